"""What a review has found, as plain data.

No list here is cut. Reasons are costly and are worked out on demand, so a page shows the head of
each list, asks only for those reasons, and counts what it leaves out.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum

from spacy_linclass.display.cutoffs import Cutoff
from spacy_linclass.display.explanation import Explanation
from spacy_linclass.display.scores import Scores


class Kind(Enum):
    """How an answer stands to the gold. A multi-label categorizer has misses and false alarms."""

    RIGHT = "right"
    WRONG_LABEL = "wrong label"
    MISS = "miss"
    FALSE_ALARM = "false alarm"
    WRONG_EDGES = "wrong edges"
    WRONG_TYPE = "wrong type"
    UNLABELLED = "unlabelled"


@dataclass(frozen=True, eq=False)
class Document:
    """One text of the data, and where it stands."""

    id: str
    """The file's own, else its place, else its position among the Docs, counted from 1."""
    file: str
    """Empty if the Doc was not read from a file."""
    line: int | None
    """None if the text is a whole file."""
    text: str


@dataclass(frozen=True, order=True)
class Entity:
    """A labelled span of a document's characters."""

    start: int
    end: int
    label: str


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
    gold_span: Entity | None = None
    answer_span: Entity | None = None
    line: int | None = None
    """In the file: the span's own if that is known, else the document's."""
    label: str = ""
    """What the case is about: the gold's label if it has one here, else the answer's."""

    @property
    def span(self) -> Entity | None:
        return self.gold_span or self.answer_span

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
    span: Entity | None = None
    """A phrase's place. Its label is empty where it is not tagged."""
    line: int | None = None


@dataclass(frozen=True)
class Conflict:
    """A text with different labels, or a phrase that is not tagged alike everywhere."""

    text: str
    occurrences: Sequence[Occurrence]
    """Those with the rarest labels first."""


@dataclass(frozen=True)
class Confusion:
    """The mistakes of one kind between two labels. A side without a label is empty."""

    kind: Kind
    gold: str
    answer: str
    examples: Sequence[Case]
    """All of them, the most suspect first."""


@dataclass(frozen=True)
class ReliabilityBin:
    """Answers of about the same confidence."""

    confidence: float
    """Their mean."""
    share_right: float
    n_answers: int


@dataclass(frozen=True)
class CurvePoint:
    """The held-out score, from 0 to 1, after training on so many documents."""

    n_docs: int
    score: float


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
        return self.name == "ents"


@dataclass(frozen=True)
class Candidate:
    """A text without gold that is worth labelling."""

    document: Document
    confidence: float
    """That of the model's least sure answer in it, or 1 if it gives none."""
    guesses: Sequence[Case]
    """One for each categorizer, and one for each entity that was found."""


@dataclass(frozen=True, repr=False)
class ReviewData:
    """All that a page needs."""

    method: str
    """A sentence on where the answers come from, such as cross-validation in five folds."""
    documents: Sequence[Document]
    """All, in the order of the data."""
    findings: Sequence[Findings]
    """One for the entities and one for each categorizer, if the data has gold for them."""
    to_label: Sequence[Candidate] = ()
    """In the order in which to label them."""
    n_near_duplicates: int = 0
    """Unlabelled texts that were left out of `to_label`, being so like another."""
    notes: Sequence[str] = ()
    """What a reader must know, such as that this looks like the model's training data."""
