"""What a review has found, as plain data.

No list here is cut. Reasons are costly and are worked out on demand, so a page shows the head of
each list, asks only for those reasons, and counts what it leaves out.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress

from spacy.tokens import Doc

from spacy_linclass.corrections.passages import Passage
from spacy_linclass.data.explanation import Explanation
from spacy_linclass.data.mention import Mention, Stretch
from spacy_linclass.data.origin import Origin
from spacy_linclass.data.record import CATEGORIES
from spacy_linclass.evaluation.confidences import Cutoff, ReliabilityBin, cutoffs, reliability
from spacy_linclass.evaluation.cross_validation import CurvePoint
from spacy_linclass.evaluation.matching import Kind
from spacy_linclass.evaluation.runs import ENTITIES
from spacy_linclass.evaluation.scores import NOTHING, Scores

LISTED_SHARE = 0.1
"""Of the cases, so many of the most suspect are listed even if the answer is right."""


@dataclass(frozen=True, eq=False)
class Document:
    """One text of the data, and where it stands."""

    origin: Origin
    text: str
    settled: Sequence[Stretch] = ()
    """As in a `Record`."""

    def is_settled(self, span: Mention | None) -> bool:
        """Whether a correction has decided on that span, or else on the text's labels."""
        return any(span.overlaps(*x) if span else tuple(x) == CATEGORIES for x in self.settled)

    @property
    def id(self) -> str:
        return self.origin.id

    @property
    def file(self) -> str:
        return self.origin.file

    @property
    def line(self) -> int | None:
        return self.origin.line

    def line_of(self, span: Mention | None) -> int | None:
        """The span's line if the text is a whole file, else the line on which the text starts."""
        if span and self.line is None and self.file:
            return 1 + self.text.count("\n", 0, span.start)
        return self.line


Documents = Mapping[Doc, Document]
"""In the order of the data."""


@dataclass(frozen=True, eq=False)
class Case:
    """One answer beside its gold: a document's label, or one span.

    Of a multi-label document, it holds the labels on both sides, and is about one of them, `label`.
    """

    document: Document
    kind: Kind
    gold: tuple[str, ...]
    """The labels. A false alarm of a tagger has none."""
    answer: tuple[str, ...]
    """The labels. A miss of a tagger has none."""
    confidence: float | None
    """In the answer, from 0 to 1. A miss of a tagger has none."""
    suspicion: float
    """From 0 to 1: the higher, the likelier that the gold is wrong. It is not calibrated."""
    explain: Callable[[], Explanation | None] = field(repr=False)
    """Sets the gold against the answer where they differ, else the answer against its runner-up.
    None if no model of ours gave the answer."""
    gold_span: Mention | None = None
    answer_span: Mention | None = None
    label: str = ""
    """What the case is about: the gold's label if it has one here, else the answer's."""
    passage: Passage | None = field(default=None, repr=False)
    """The words round a span, with the model's answer there."""

    @property
    def span(self) -> Mention | None:
        return self.gold_span or self.answer_span

    @property
    def line(self) -> int | None:
        return self.document.line_of(self.span)

    @property
    def text(self) -> str:
        """The span's, or else the document's."""
        text = self.document.text
        return text[self.span.start : self.span.end] if self.span else text


@dataclass(frozen=True)
class Occurrence:
    """One place of a text or a phrase, with its gold there."""

    document: Document
    labels: tuple[str, ...]
    """Empty where a phrase is not tagged."""
    span: Mention | None = None
    """A phrase's place. Its label is empty where it is not tagged."""

    @property
    def line(self) -> int | None:
        return self.document.line_of(self.span)


@dataclass(frozen=True)
class Conflict:
    """A text with different labels, or a phrase that is not tagged alike everywhere."""

    text: str
    occurrences: Sequence[Occurrence]
    """Those with the rarest labels first."""

    @property
    def is_settled(self) -> bool:
        """Whether the places that no correction has decided on agree."""
        is_open = [not x.document.is_settled(x.span) for x in self.occurrences]
        return len({x.labels for x in compress(self.occurrences, is_open)}) < 2


@dataclass(frozen=True)
class Confusion:
    """The mistakes of one kind between two labels. A side without a label is empty."""

    kind: Kind
    gold: str
    answer: str
    examples: Sequence[Case]
    """All of them, the most suspect first."""


@dataclass(frozen=True)
class Findings:
    """About one categorizer, or about the entities."""

    name: str
    """As in `evaluate`: `ents`, or the categorizer's."""
    labels: Sequence[str]
    scores: Scores | None = None
    """With the confusion matrix. None if the data has no gold for it."""
    cases: Sequence[Case] = ()
    """Every labelled document or span, right or wrong, in the order of the data."""
    suspects: Sequence[Case] = ()
    """The most suspect first. All mistakes, and the right answers that came closest to one."""
    conflicts: Sequence[Conflict] = ()
    confusions: Sequence[Confusion] = ()
    """The commonest first."""
    cutoffs: Sequence[Cutoff] = ()
    """Precision and share answered, from the highest threshold down. For entities and for several
    labels, the share is of all that the model finds."""
    reliability: Sequence[ReliabilityBin] = ()
    learning_curve: Sequence[CurvePoint] = ()
    """Empty without cross-validation."""

    @property
    def has_spans(self) -> bool:
        return self.name == ENTITIES

    @property
    def is_multilabel(self) -> bool:
        return self.scores is not None and self.scores.measure == "micro-F1"


@dataclass(frozen=True)
class Candidate:
    """A text without gold that is worth labelling."""

    document: Document
    confidence: float
    """That of the model's least sure answer in it, or 1 if it gives none."""
    guesses: Sequence[Case]
    """One for each categorizer, and one for each entity that was found."""


def findings_of(
    name: str,
    scores: Scores,
    documents: Documents,
    cases: Sequence[Case],
    listable: Sequence[Case],
    conflicts: Sequence[Conflict],
) -> Findings:
    """`listable` has one of the cases for each document or span."""
    position = {document: number for number, document in enumerate(documents.values())}

    def ranked(some: Iterable[Case]) -> list[Case]:
        return sorted(some, key=lambda case: (-case.suspicion, position[case.document]))

    fewest = math.ceil(LISTED_SHARE * len(listable))
    listed = (x for rank, x in enumerate(ranked(listable)) if rank < fewest or x.kind != Kind.RIGHT)
    # A span that overlaps two gold spans is in two cases, and is one answer.
    answered = {
        (x.document, x.answer_span or x.label): x for x in cases if x.confidence is not None
    }
    answers = [(case.confidence or 0.0, case.kind == Kind.RIGHT) for case in answered.values()]
    return Findings(
        name,
        sorted({*scores.per_label, *scores.absent_labels}),
        scores,
        sorted(cases, key=lambda case: position[case.document]),
        [case for case in listed if not case.document.is_settled(case.span)],
        [conflict for conflict in conflicts if not conflict.is_settled],
        _confusions(ranked(case for case in cases if case.kind != Kind.RIGHT)),
        cutoffs(answers),
        reliability(answers),
    )


def _confusions(mistakes: Sequence[Case]) -> list[Confusion]:
    examples = defaultdict(list)
    for case in mistakes:
        if case.kind in (Kind.MISS, Kind.FALSE_ALARM):
            sides = (case.label, NOTHING) if case.kind == Kind.MISS else (NOTHING, case.label)
        else:
            sides = case.label, "".join(case.answer)
        examples[case.kind, sides[0], sides[1]].append(case)
    confusions = [Confusion(*key, own) for key, own in examples.items()]
    return sorted(confusions, key=lambda each: (-len(each.examples), each.gold, each.answer))
