"""What the package tells its user while it works, and how it words numbers and users' texts."""

import logging
import re
import unicodedata
import warnings
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any

from tqdm import tqdm

logger = logging.getLogger("spacy_linclass")
"""Tells what was read, chosen and saved, at the level INFO. The command prints that."""

NEW_EMOJI = "\U0001f000-\U0001faff"
EMOJI = f"\xa9\xae\u203c\u2049\u2122\u2139\u2190-\u2bff\u3030\u303d\u3297\u3299{NEW_EMOJI}"
JOINING_SCRIPTS = (
    "\u0620-\u06dc\u06de-\u06ff\u0710-\u088f\u08a0-\u08e1\u08e3-\u109f\u1780-\u180a\u1820-\u18aa"
)
"""From Arabic over the scripts of India to Myanmar; Khmer and Mongolian."""
IDEOGRAPHS = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"

PART_OF_A_SIGN = re.compile(
    f"(?<=[{EMOJI}])(?:[\ufe0e\ufe0f]\u200d?|\u200d)"
    "|(?<=[0-9#*])\ufe0f(?=\u20e3)"  # a keycap
    "|(?<=\U0001f3f4)[\U000e0030-\U000e007a]{3,7}\U000e007f"  # the flag of a region
    f"|(?<=[{JOINING_SCRIPTS}])[\u200c\u200d\u180b-\u180f]|[\u200c\u200d](?=[{JOINING_SCRIPTS}])"
    f"|(?<=[{IDEOGRAPHS}])[\ufe00-\ufe0f\U000e0100-\U000e01ef]"
    f"|[{NEW_EMOJI}]"  # which Python's tables may not have yet
)
"""Characters that are invisible alone, but here change how their neighbours are drawn."""


def warn_ignored(option: str, reason: str) -> None:
    warnings.warn(f"{option} is ignored: {reason}.", stacklevel=3)


def progress_bar(title: str, total: int, unit: str, *, is_wanted: bool) -> Any:
    is_hidden = not is_wanted or None  # None leaves it to whether stderr is a terminal
    return tqdm(None, title, total, leave=False, unit=unit, disable=is_hidden)


def visible(text: str) -> str:
    """The text with line breaks and other invisible characters escaped, as Python writes them."""
    if text.isascii() and text.isprintable():
        return text
    return visible_pieces([text])[0]


def visible_pieces(pieces: Sequence[str]) -> list[str]:
    """`visible` for a text in pieces, such as tokens, which may part an emoji."""
    text = "".join(pieces)
    signs = [ascii(sign)[1:-1] if _is_invisible(sign) else sign for sign in text]
    for match in PART_OF_A_SIGN.finditer(text):
        signs[match.start() : match.end()] = match[0]
    edges = pairwise(accumulate(map(len, pieces), initial=0))
    return ["".join(signs[start:end]) for start, end in edges]


def _is_invisible(sign: str) -> bool:
    # Python takes variation selectors and fillers for printable, but they leave no ink.
    name = unicodedata.name(sign, "")
    return not sign.isprintable() or "VARIATION SELECTOR" in name or name.endswith("FILLER")


def check_characters(text: str, what: str) -> None:
    """Python's strings may hold surrogates, which neither spaCy nor a file can take."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        at = error.start
        nearby = visible(text[max(at - 30, 0) : at + 30])
        raise ValueError(
            f'{what} has the lone surrogate U+{ord(text[at]):X} at offset {at:,}, in "{nearby}". '
            "That is half of a character, or a byte that is not UTF-8. Remove it, or decode the "
            "text with its own encoding."
        ) from None


def percent(share: float) -> str:
    """Rounding never turns a doubt into a certainty."""
    return "over 99%" if share > 0.995 else "under 1%" if 0 < share < 0.005 else f"{share:.0%}"


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 'es' if noun.endswith('s') else 's'}"


def shortened(text: str, length: int = 60) -> str:
    """On one line, and without its middle if it is long."""
    text = " ".join(text.split()) or text
    return text if len(text) <= length else f"{text[: length // 2]}…{text[1 - length // 2 :]}"


def quoted(text: str) -> str:
    if text.isspace():  # which a page would show as empty marks
        return "white space"
    return f"“{shortened(text)}”" if '"' in text else f'"{shortened(text)}"'


def short_name(name: str) -> str:
    """A long path keeps its file and the folder of that."""
    *folders, last = re.split(r"[/\\]", name)
    if len(name) <= 30 and not name.startswith("/"):
        return name
    is_enough = not folders or re.search(r":\d+$", last)
    return shortened(last if is_enough or len(folders[-1] + last) > 40 else f"{folders[-1]}/{last}")


def first_few(names: Iterable[str], most: int = 5) -> str:
    """In sorted order, for a message. Dots stand for the rest."""
    ordered = sorted(names)
    return ", ".join(ordered[:most]) + ", ..." * (len(ordered) > most)
