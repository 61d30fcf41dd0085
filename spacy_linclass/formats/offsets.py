"""Spans as a file gives them, and what their offsets count.

Python counts characters. JavaScript, and so a tool in a browser, counts UTF-16 units, of which an
emoji has two.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from spacy_linclass.data.faults import BROKEN_TAGS, leave_out, warn
from spacy_linclass.data.mention import Mention, trimmed
from spacy_linclass.data.origin import Origin
from spacy_linclass.formats.source import Source

CHARACTERS, UTF16 = UNITS = ("characters", "utf-16")
WIDE = re.compile("[\U00010000-\U0010ffff]")
INSIDE_WORD = re.compile(r"(?<=\w)\w")
MAJORITY = 4
"""A unit wins if: spans that fit only it > MAJORITY * spans that fit only the other."""


class Mark(NamedTuple):
    """A span whose offsets are not yet known to count characters."""

    start: int
    end: int
    label: str
    origin: Origin
    quote: str | None = None
    """The span's own text, if the file repeats it."""


def given_unit(source: Source) -> str | None:
    if (given := source.options.offsets) is None:
        return None
    if (unit := given.lower().replace("utf16", UTF16)) not in UNITS:
        raise ValueError(f"Unknown --offsets {given!r}. Use: {', '.join(UNITS)}.")
    return unit


def doubled_in(text: str, unit: str) -> list[int]:
    """The positions of the characters that count as two."""
    return [match.start() for match in WIDE.finditer(text)] if unit == UTF16 else []


def recounted(marks: Iterable[Mark], doubled: Iterable[int]) -> list[Mark]:
    """In characters, from offsets for which the characters at `doubled` count as two."""
    second_halves = [position + n for n, position in enumerate(sorted(doubled), start=1)]

    def index(offset: int) -> int:
        return offset - bisect_left(second_halves, offset)

    return [mark._replace(start=index(mark.start), end=index(mark.end)) for mark in marks]


def n_quoted(text: str, marks: Iterable[Mark]) -> int:
    """How many of the marks cover the text that they quote."""

    def plain(words: str) -> list[str]:
        return words.replace("\\n", "\n").casefold().split()  # Label Studio escapes line breaks

    return sum(
        mark.quote is not None and plain(mark.quote) == plain(text[mark.start : mark.end])
        for mark in marks
    )


def quoted_unit(text: str, marks: Sequence[Mark]) -> str | None:
    """The unit under which more of the marks cover their quotes, if there is one."""
    narrow, wide = (n_quoted(text, recounted(marks, doubled_in(text, unit))) for unit in UNITS)
    return None if narrow == wide else CHARACTERS if narrow > wide else UTF16


def fitting_unit(texts: Iterable[tuple[str, Sequence[Mark]]], from_browser: bool) -> str:
    """The unit under which the marks of a whole file fall on the edges of words."""
    fits: Counter[tuple[bool, bool]] = Counter()
    doubt = None
    for text, marks in texts:
        for narrow, wide in zip(marks, recounted(marks, doubled_in(text, UTF16)), strict=True):
            first, second = (text[mark.start : mark.end].strip() for mark in (narrow, wide))
            if wide.end <= len(text) and (first != second or narrow.end > len(text)):
                fits_wide = _is_whole_words(text, wide) or narrow.end > len(text)
                fits[_is_whole_words(text, narrow), fits_wide] += 1
                doubt = doubt or (
                    f"{narrow.origin}: the span is {first!r} if offsets count characters, and "
                    f"{second!r} if they count an emoji as two, as browsers do"
                )
    if fits[True, False] > MAJORITY * fits[False, True]:
        return CHARACTERS
    if fits[False, True] > MAJORITY * fits[True, False]:
        return UTF16
    # A script without spaces has no edges to go by, so only the tool can speak for UTF-16.
    if doubt and (from_browser or fits[True, True] or fits[False, True]):
        raise ValueError(f"{doubt}. Say which: --offsets characters or --offsets utf-16.")
    return CHARACTERS


def as_mentions(text: str, marks: Iterable[Mark], file: str) -> tuple[Mention, ...]:
    """The marks must count characters. One that lies outside the text is a warning."""
    mentions = []
    for mark in marks:
        span = f"the {mark.label} from {mark.start} to {mark.end}"
        if not 0 <= mark.start <= mark.end <= len(text):
            leave_out(mark.origin, BROKEN_TAGS, f"{span} is not within the text")
            continue
        if mark.quote is not None and not n_quoted(text, [mark]):
            found = text[mark.start : mark.end]
            warn(mark.origin, BROKEN_TAGS, f"{span} is {found!r}, but the file says {mark.quote!r}")
        mentions.append(Mention(mark.start, mark.end, mark.label, mark.origin.line or 0))
    return trimmed(mentions, text, file)


def _is_whole_words(text: str, mark: Mark) -> bool:
    is_inside = 0 <= mark.start < mark.end <= len(text) and bool(
        text[mark.start : mark.end].strip()
    )
    return is_inside and not any(INSIDE_WORD.match(text, at) for at in (mark.start, mark.end))
