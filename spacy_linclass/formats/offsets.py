"""Spans as a file gives them, and what their offsets count.

Python counts characters. JavaScript, and so a tool in a browser, counts UTF-16 units, of which an
emoji has two. Corpora often count tokens.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import NamedTuple

from spacy_linclass.data.faults import BROKEN_TAGS, leave_out, warn
from spacy_linclass.data.mention import Mention, Stretch, trimmed
from spacy_linclass.data.origin import Origin
from spacy_linclass.formats.options import Request

WIDE = re.compile("[\U00010000-\U0010ffff]")
WORD = re.compile(r"\S+")
INSIDE_WORD = re.compile(r"(?<=\w)\w")
MAJORITY = 4
"""A unit wins if: spans that fit only it > MAJORITY * spans that fit only the other."""


class Unit(Enum):
    """What offsets count."""

    CHARACTERS = "characters"
    UTF16 = "utf-16"
    TOKENS = "tokens"
    TOKENS_INCLUSIVE = "tokens-inclusive"
    """The end is the last token, and not the one after it."""


CHARACTER_UNITS = (Unit.CHARACTERS, Unit.UTF16)
TOKEN_UNITS = (Unit.TOKENS, Unit.TOKENS_INCLUSIVE)


@dataclass(frozen=True)
class Mark(Mention):
    """A mention whose offsets are not yet known to count characters."""

    quote: str | None = None
    """Its own text, if the file repeats it."""


class MarkedText(NamedTuple):
    """A text with its marks, and with its tokens if the file has them."""

    origin: Origin
    text: str
    marks: Sequence[Mark]
    tokens: Sequence[Stretch] = ()

    @property
    def words(self) -> Sequence[Stretch]:
        return self.tokens or [match.span() for match in WORD.finditer(self.text)]

    def counted_in(self, unit: Unit) -> list[Mark]:
        """The marks in characters. One that lies beyond the tokens lies beyond the text."""
        if unit in CHARACTER_UNITS:
            return recounted(self.marks, doubled_in(self.text, unit))
        words, back = self.words, unit is Unit.TOKENS
        return [
            replace(mark, start=words[mark.start][0], end=words[mark.end - back][1])
            if mark.start <= mark.end - back < len(words)
            else replace(mark, end=len(self.text) + 1)
            for mark in self.marks
        ]

    def quoted_unit(self) -> Unit | None:
        """Characters or UTF-16, if more marks cover their quotes under one than under the other."""
        narrow, wide = (n_quoted(self.text, self.counted_in(unit)) for unit in CHARACTER_UNITS)
        return None if narrow == wide else Unit.CHARACTERS if narrow > wide else Unit.UTF16


def given_unit(request: Request) -> Unit | None:
    if (given := request.options.offsets) is None:
        return None
    units = {unit.value: unit for unit in Unit}
    if not (unit := units.get(given.lower().replace("utf16", "utf-16"))):
        raise ValueError(f"Unknown --offsets {given!r}. Use: {', '.join(units)}.")
    return unit


def doubled_in(text: str, unit: Unit) -> list[int]:
    """The positions of the characters that count as two."""
    return [match.start() for match in WIDE.finditer(text)] if unit is Unit.UTF16 else []


def recounted(marks: Iterable[Mark], doubled: Iterable[int]) -> list[Mark]:
    """In characters, from offsets for which the characters at `doubled` count as two."""
    second_halves = [position + n for n, position in enumerate(sorted(doubled), start=1)]

    def index(offset: int) -> int:
        return offset - bisect_left(second_halves, offset)

    return [replace(mark, start=index(mark.start), end=index(mark.end)) for mark in marks]


def n_quoted(text: str, marks: Iterable[Mark]) -> int:
    """How many of the marks cover the text that they quote."""

    def plain(words: str) -> list[str]:
        return words.replace("\\n", "\n").casefold().split()  # Label Studio escapes line breaks

    return sum(
        mark.quote is not None and plain(mark.quote) == plain(text[mark.start : mark.end])
        for mark in marks
    )


def token_unit(texts: Sequence[MarkedText]) -> Unit | None:
    """Offsets count tokens if they are small enough, and as characters would mostly cut words."""
    marks = [(each, mark) for each in texts for mark in each.marks]
    n_whole = sum(_is_whole_words(each.text, mark) for each, mark in marks)
    n_beyond = sum(mark.end > len(words) for x in texts for words in [x.words] for mark in x.marks)
    if 2 * n_whole >= len(marks) or 10 * n_beyond > len(marks):
        return None
    quoted = {unit: sum(n_quoted(x.text, x.counted_in(unit)) for x in texts) for unit in Unit}
    if quoted[best := max(quoted, key=quoted.__getitem__)]:
        return best if best in TOKEN_UNITS else None
    # Where the end is included, a span of one token starts and ends at the same number.
    is_inclusive = any(mark.start == mark.end for _, mark in marks)
    unit = Unit.TOKENS_INCLUSIVE if is_inclusive else Unit.TOKENS
    if all(each.tokens for each in texts):
        return unit
    each, mark = next(pair for pair in marks if not _is_whole_words(pair[0].text, pair[1]))
    if len(marks) > 1:
        raise ValueError(
            f"{each.origin}: as characters, the offsets give {each.text[mark.start : mark.end]!r}, "
            f"and most others cut words too. If they count words, give --offsets {unit.value}, "
            "and otherwise --offsets characters."
        )
    return None


def character_unit(texts: Iterable[MarkedText], from_browser: bool) -> Unit:
    """The unit under which the marks of a whole file fall on the edges of words.

    Quotes decide for their own text, or else are as right, or as wrong, in both units.
    """
    fits: Counter[tuple[bool, bool]] = Counter()
    doubt = None
    for each in (each for each in texts if WIDE.search(each.text) and not each.quoted_unit()):
        text = each.text
        for narrow, wide in zip(each.marks, each.counted_in(Unit.UTF16), strict=True):
            first, second = (text[mark.start : mark.end].strip() for mark in (narrow, wide))
            differs = wide.end <= len(text) and (first != second or narrow.end > len(text))
            if differs and narrow.quote is None:
                fits_wide = _is_whole_words(text, wide) or narrow.end > len(text)
                fits[_is_whole_words(text, narrow), fits_wide] += 1
                doubt = doubt or (
                    f"{each.origin}: the span is {first!r} if offsets count characters, and "
                    f"{second!r} if they count an emoji as two, as browsers do"
                )
    if fits[True, False] > MAJORITY * fits[False, True]:
        return Unit.CHARACTERS
    if fits[False, True] > MAJORITY * fits[True, False]:
        return Unit.UTF16
    # A script without spaces has no edges to go by, so only the tool can speak for UTF-16.
    if doubt and (from_browser or fits[True, True] or fits[False, True]):
        raise ValueError(f"{doubt}. Say which: --offsets characters or --offsets utf-16.")
    return Unit.CHARACTERS


def as_mentions(text: str, marks: Iterable[Mark], file: str) -> tuple[Mention, ...]:
    """The marks must count characters. One that lies outside the text is a warning."""
    inside = []
    for mark in marks:
        origin, span = Origin(file, mark.line), f"the {mark.label} from {mark.start} to {mark.end}"
        if not 0 <= mark.start <= mark.end <= len(text):
            leave_out(origin, BROKEN_TAGS, f"{span} is not within the text")
            continue
        if mark.quote is not None and not n_quoted(text, [mark]):
            found = text[mark.start : mark.end]
            warn(origin, BROKEN_TAGS, f"{span} is {found!r}, but the file says {mark.quote!r}")
        inside.append(mark)
    return trimmed(inside, text, file)


def _is_whole_words(text: str, mark: Mark) -> bool:
    is_inside = 0 <= mark.start < mark.end <= len(text) and bool(
        text[mark.start : mark.end].strip()
    )
    return is_inside and not any(INSIDE_WORD.match(text, at) for at in (mark.start, mark.end))
