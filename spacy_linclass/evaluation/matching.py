"""Pairing predicted spans with gold ones. They are compared by their characters, since tokens
cannot express every gold mention."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from enum import Enum
from itertools import chain
from typing import NamedTuple, cast

from spacy.tokens import Doc

from spacy_linclass.data.mention import Mention, Stretch
from spacy_linclass.data.prediction import Prediction


class Kind(Enum):
    """How an answer stands to the gold. A multi-label categorizer has misses and false alarms."""

    RIGHT = "right"
    WRONG_LABEL = "wrong label"
    MISS = "miss"
    FALSE_ALARM = "false alarm"
    WRONG_EDGES = "wrong edges"
    WRONG_TYPE = "wrong type"
    UNLABELLED = "unlabelled"


class Match(NamedTuple):
    """A gold span and the predicted one in its place. One of them may be lacking."""

    gold: Mention | None
    found: Mention | None

    @property
    def span(self) -> Mention:
        return cast(Mention, self.gold or self.found)

    @property
    def kind(self) -> Kind:
        if not (self.gold and self.found):
            return Kind.MISS if self.gold else Kind.FALSE_ALARM
        if self.gold.label != self.found.label:
            return Kind.WRONG_TYPE
        return Kind.RIGHT if self.gold == self.found else Kind.WRONG_EDGES


@dataclass(frozen=True)
class SpanComparison:
    """One document's spans on both sides."""

    gold_doc: Doc
    prediction: Prediction
    gold: Set[Mention]
    found: Set[Mention]
    unknown: Sequence[Stretch]
    """What is found where nothing is annotated is neither right nor wrong."""
    overlapping: Set[Mention]
    """The gold that the pipeline cannot express, because it writes to `doc.ents` alone."""

    def exact_matches(self) -> Iterator[Match]:
        """For scores: each span is in one match, so a wrong edge is a miss and a false alarm."""
        paired, missed, wrong = self._with_the_same_edges()
        yield from paired
        yield from (Match(each, None) for each in missed)
        yield from (Match(None, each) for each in wrong if self._is_known(each))

    def loose_matches(self) -> Iterator[Match]:
        """For a reader: spans that overlap match too. One that was cut in two matches twice."""
        paired, missed, wrong = self._with_the_same_edges()
        alarms = [Match(_overlapping(each, missed), each) for each in wrong]
        taken = {match.gold for match in alarms}
        yield from paired
        yield from (match for match in alarms if match.gold or self._is_known(match.span))
        yield from (Match(each, _overlapping(each, wrong)) for each in missed if each not in taken)

    def _with_the_same_edges(self) -> tuple[list[Match], list[Mention], list[Mention]]:
        """Those matches, and then the gold and the predicted spans that are left."""
        paired, wrong = [Match(each, each) for each in sorted(self.gold & self.found)], []
        missed = defaultdict(list)
        for each in sorted(self.gold - self.found):
            missed[each.edges].append(each)
        for each in sorted(self.found - self.gold):
            if missed.get(each.edges):
                paired.append(Match(missed[each.edges].pop(0), each))
            else:
                wrong.append(each)
        return paired, list(chain.from_iterable(missed.values())), wrong

    def _is_known(self, span: Mention) -> bool:
        return not any(span.overlaps(*stretch) for stretch in self.unknown)


def _overlapping(span: Mention, others: Sequence[Mention]) -> Mention | None:
    """The first, or the first with the same label if there is one."""
    candidates = (each for each in others if each.overlaps(*span.edges))
    return max(candidates, key=lambda each: each.label == span.label, default=None)
