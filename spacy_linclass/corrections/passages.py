"""Entities in a sheet: a passage of the text with inline tags, written and found again."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from spacy_linclass.data.mention import Mention, Stretch
from spacy_linclass.formats.inline import with_any_tags

CONTEXT = 80
"""Characters on either side of a span, at most."""


class Passage(NamedTuple):
    """A stretch of a text, and the entities in it. All offsets count from the text's start."""

    start: int
    end: int
    mentions: Sequence[Mention]

    def shifted(self) -> list[Mention]:
        return [Mention(x.start - self.start, x.end - self.start, x.label) for x in self.mentions]

    def tagged(self, text: str) -> str:
        return with_any_tags(text[self.start : self.end], self.shifted())


def stretch_round(text: str, spans: Sequence[Mention], others: Iterable[Mention]) -> Stretch:
    """The spans with some whole words on each side. It stops short of the other entities, so that
    one row's correction cannot undo another's."""
    first, last = min(x.start for x in spans), max(x.end for x in spans)
    start, end = max(first - CONTEXT, 0), min(last + CONTEXT, len(text))
    while 0 < start < first and not text[start - 1].isspace():
        start += 1
    while last < end < len(text) and not text[end].isspace():
        end -= 1
    for other in others:
        start = max(start, other.end) if other.end <= first else start
        end = min(end, other.start) if other.start >= last else end
    return first - len(text[start:first].lstrip()), last + len(text[last:end].rstrip())


def find_passage(
    tagged: str, text: str, labels: Collection[str], span: Stretch | None
) -> Passage | None:
    """The one place where it holds the span, or without one, the whole text.

    White space does not count. What looks like a tag is text wherever the text has it too.
    """
    names = "|".join([*map(re.escape, sorted(labels, key=len, reverse=True)), "[^<>]+"])
    pieces = re.split(f"(</?(?:{names})>)", tagged)
    places = [at for at, sign in enumerate(text) if not sign.isspace()]
    squeezed = "".join(text.split())
    first, last = (bisect_left(places, edge) for edge in span or (0, len(text)))
    found = defaultdict(list)
    for start in range(max(first - len(tagged), 0), last if span else 1):
        end, spans = _aligned(pieces, squeezed, start)
        if end > first if span else end == last > 0:
            mentions = [Mention(places[a], places[b - 1] + 1, label) for a, b, label in spans]
            fit = start <= first and last <= end, end - start
            found[fit].append(Passage(places[start], places[end - 1] + 1, mentions))
    best = found[max(found)] if found else []
    return best[0] if len(best) == 1 else None


def _aligned(
    pieces: Sequence[str], squeezed: str, at: int
) -> tuple[int, list[tuple[int, int, str]]]:
    """Where the pieces end, and their spans. Every second is a possible tag. The end is 0 if they
    do not match from `at` on, or if their tags do not pair."""
    opened: dict[str, int] = {}
    spans, start = [], at
    for number, piece in enumerate(pieces):
        if squeezed.startswith(bare := "".join(piece.split()), at):
            at += len(bare)
        elif number % 2 and piece[1] != "/" and piece[1:-1] not in opened:
            opened[piece[1:-1]] = at
        elif number % 2 and piece[1] == "/" and opened.get(piece[2:-1], at) < at:
            spans.append((opened.pop(piece[2:-1]), at, piece[2:-1]))
        else:
            return 0, []
    return (0, []) if opened or at == start else (at, spans)
