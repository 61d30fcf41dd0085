"""Precision, recall and F1, from what was taken for what.

`display` sits above this file, so the methods that show scores import it when they are called.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from itertools import chain
from statistics import fmean
from typing import Any

from spacy.scorer import PRFScore
from spacy.tokens import Doc

from spacy_linclass.data.categories import true_labels
from spacy_linclass.data.copies import copy_groups
from spacy_linclass.data.faults import MISALIGNED, OVERLAPPING
from spacy_linclass.data.mention import Mention
from spacy_linclass.data.prediction import Answer
from spacy_linclass.evaluation.confidences import Cutoff, EntityCutoff, cutoff_for
from spacy_linclass.evaluation.intervals import f1_interval
from spacy_linclass.evaluation.matching import Kind, SpanComparison
from spacy_linclass.messages import warn_ignored

Outcome = tuple[str, str]
"""A gold label and the predicted one."""

Answered = Sequence[tuple[Doc, Answer]]
"""Gold Docs, each with what one categorizer said of its text."""

NOTHING = ""
"""In a confusion matrix, the other side of a miss or a false alarm. No label is empty."""

ENTITY_MEASURE = "F1"
DECLINING = "a tagger, or a categorizer that picks one label,"


@dataclass(frozen=True, repr=False)
class Scores:
    """How one component did on some gold documents."""

    measure: str
    """What `overall["f"]` is called."""
    n_docs: int
    overall: dict[str, float]
    """Precision, recall and F1 over all labels' counts, under the keys p, r and f."""
    per_label: dict[str, dict[str, float]]
    confusion: Counter[tuple[str, str]]
    """By the gold label and the predicted one."""
    interval: tuple[float, float] = (0.0, 1.0)
    """The 95% confidence interval of `overall["f"]`."""
    absent_labels: tuple[str, ...] = ()
    """Labels that are nowhere in the gold, and so were not tested."""
    n_misaligned: int = 0
    n_overlapping: int = 0
    """Gold mentions that the pipeline cannot express. They are scored like all others."""
    n_trained_on: int = 0
    n_tuned_on: int = 0
    """Documents whose text the model was trained on, or that chose its settings."""
    confidences: tuple[tuple[float, bool], ...] = ()
    """Of each entity, or of a document's one label: its confidence, and whether it was right."""
    document_confidences: tuple[tuple[float, bool], ...] = ()
    """For entities: each document's confidence, and whether it had no mistake and no miss."""

    def __repr__(self) -> str:
        return f"{self.table()}\n\n{self.notes()}"

    def _repr_html_(self) -> str:
        from spacy_linclass.display.scores import scores_html

        return scores_html(self)

    @property
    def macro(self) -> dict[str, float]:
        """The means over the labels that are in the gold or were predicted."""
        rows = tested(self).values()
        return {key: fmean(row[key] for row in rows) if rows else 0.0 for key in "prf"}

    @property
    def leak(self) -> str:
        """A sentence on why the score is optimistic, if the data was trained or tuned on."""
        counts = {
            "overlap the training data": self.n_trained_on,
            "chose the settings": self.n_tuned_on,
        }
        reasons = [
            f"{n:,} of the {self.n_docs:,} documents {what}" for what, n in counts.items() if n
        ]
        return f"{' and '.join(reasons)}, so the score is optimistic." if reasons else ""

    @property
    def caveat(self) -> str:
        """`leak` in short, to follow a headline."""
        if self.n_tuned_on:
            return " (optimistic: used for tuning)"
        return f" (optimistic: {self.n_trained_on:,} seen in training)" * bool(self.n_trained_on)

    def cutoff_for(self, precision: float) -> Cutoff | None:
        """The confidence under which to decline, so that this share of the answers is right."""
        if not _has_confidences(self):
            raise ValueError(f"Only {DECLINING} declines by its confidence.")
        cutoff = cutoff_for(precision, self.confidences)
        if cutoff is None or self.measure != ENTITY_MEASURE:
            return cutoff
        n_right = sum(is_right for x, is_right in self.confidences if x >= cutoff.threshold)
        n_kept, n_found = cutoff.answered * len(self.confidences), _n_found(self)
        recall = n_right / gold_counts(self).total()
        return EntityCutoff(cutoff.threshold, cutoff.precision, n_kept / n_found, recall)

    def document_cutoff_for(self, precision: float) -> Cutoff | None:
        """The same for a tagger's confidence in whole documents."""
        if not self.document_confidences:
            raise ValueError("Only a tagger has this, on documents that are annotated throughout.")
        return cutoff_for(precision, self.document_confidences)

    def to_dict(self) -> dict[str, Any]:
        confusion: dict[str, dict[str, int]] = {}
        for (gold, predicted), count in sorted(self.confusion.items()):
            confusion.setdefault(gold, {})[predicted] = count
        sizes = gold_counts(self)
        per_label = {label: each | {"gold": sizes[label]} for label, each in self.per_label.items()}
        lists = {"interval": list(self.interval), "absent_labels": list(self.absent_labels)}
        return (
            {name: value for name, value in vars(self).items() if not name.endswith("confidences")}
            | lists
            | {"per_label": per_label, "confusion": confusion, "macro": self.macro}
        )

    def to_records(self) -> list[dict[str, Any]]:
        """A dict for each label. One that is neither gold nor predicted has None for its scores."""
        sizes, scored = gold_counts(self), tested(self)
        names = {"precision": "p", "recall": "r", "f1": "f"}
        return [
            {"label": label, "gold": sizes[label]}
            | {name: scored.get(label, {}).get(key) for name, key in names.items()}
            for label in sorted({*self.per_label, *self.absent_labels})
        ]

    def table(self, training: "Scores | None" = None) -> str:
        """A row for each label, with its F1 on the training data if that is given."""
        from spacy_linclass.display.scores import score_table

        return score_table(self, training)

    def confusion_table(self) -> str:
        """The confusion matrix or, of many labels, the commonest confusions."""
        from spacy_linclass.display.scores import confusion_table

        return confusion_table(self)

    def notes(self) -> str:
        """What a reader must know beside the table, a line for each thing."""
        from spacy_linclass.display.scores import score_notes

        return score_notes(self)


def tested(scores: Scores) -> dict[str, dict[str, float]]:
    """`per_label` without the labels that are neither gold nor predicted, which score 0 / 0."""
    met = {label for pair in scores.confusion for label in pair}
    return {label: row for label, row in scores.per_label.items() if label in met}


def gold_counts(scores: Scores) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for (gold, _), count in scores.confusion.items():
        sizes[gold] += count * (gold != NOTHING)
    return sizes


def _n_found(scores: Scores) -> int:
    return sum(count for (_, found), count in scores.confusion.items() if found != NOTHING)


def _has_confidences(scores: Scores) -> bool:
    return bool(scores.confidences or scores.document_confidences)


def entity_scores(
    compared: Sequence[SpanComparison], labels: Collection[str], threshold: float = 0.0
) -> Scores:
    """Under `threshold`, some entities were dropped, so what a lower one would give is unknown."""

    def label(span: Mention | None) -> str:
        return span.label if span else NOTHING

    outcomes = [[(label(a), label(b)) for a, b in each.exact_matches()] for each in compared]
    scores = _scores(ENTITY_MEASURE, [each.gold_doc for each in compared], outcomes, labels)
    faults = Counter(fault for each in compared for fault in _faults(each))
    return replace(
        scores,
        n_misaligned=faults[MISALIGNED],
        n_overlapping=faults[OVERLAPPING],
        confidences=tuple(x for each in compared for x in _judged(each) if x[0] >= threshold),
        document_confidences=tuple(
            (each.prediction.confidence, each.gold == each.found)
            for each in compared
            if each.prediction.confidence is not None and not each.unknown
        ),
    )


def _judged(compared: SpanComparison) -> Iterator[tuple[float, bool]]:
    """Beside our tagger, a ruler's span counts as sure, since no threshold drops it."""
    for match in compared.exact_matches():
        if match.found and compared.prediction.confidence is not None:
            confidence = compared.prediction.mentions[match.found]
            yield 1.0 if confidence is None else confidence, match.kind == Kind.RIGHT


def category_scores(answered: Answered, labels: Set[str], *, is_exclusive: bool) -> Scores:
    """Gold of other labels is left out."""
    docs = [doc for doc, _ in answered]
    is_complete = name_all_labels(docs)

    def outcomes_of(doc: Doc, found: list[str]) -> list[Outcome]:
        gold = [label for label in true_labels(doc.cats) if label in labels]
        if is_exclusive and gold[1:]:
            raise ValueError(
                f"The model picks one label, but {doc.text[:40]!r} has {sorted(gold)}."
            )
        if is_exclusive:
            return [(min(gold, default=NOTHING), min(found, default=NOTHING))] * bool(gold or found)
        wrong = [x for x in found if x not in gold and (is_complete or x in doc.cats)]
        return [(x, x if x in found else NOTHING) for x in gold] + [(NOTHING, x) for x in wrong]

    outcomes = [outcomes_of(doc, answer.labels) for doc, answer in answered]
    scores = _scores("accuracy" if is_exclusive else "micro-F1", docs, outcomes, labels)
    confidences = [
        (answer.confidence, gold == found)
        for (_, answer), own in zip(answered, outcomes, strict=True)
        for gold, found in own * is_exclusive
    ]
    per_label = {x: scores.per_label.get(x) or PRFScore().to_dict() for x in sorted(labels)}
    return replace(scores, per_label=per_label, confidences=tuple(confidences))


def name_all_labels(docs: Iterable[Doc]) -> bool:
    """Where every document names the same labels, a label that none names is false, not unknown."""
    return len({len(doc.cats) for doc in docs}) == 1


def cutoffs_by_name(
    scores: Mapping[str, Scores], precision: float | None
) -> dict[str, Cutoff | None]:
    """For those components that can decline by their confidence."""
    if precision is None:
        return {}
    found = {
        name: each.cutoff_for(precision) for name, each in scores.items() if _has_confidences(each)
    }
    if not found:
        warn_ignored("--precision", f"it needs {DECLINING} and held-out data")
    return found


def _scores(
    measure: str, docs: Sequence[Doc], outcomes: Sequence[Sequence[Outcome]], labels: Iterable[str]
) -> Scores:
    """Not spaCy's `score_cats`, which visits every label of every document."""
    confusion = Counter(chain(*outcomes))
    counts: dict[str, PRFScore] = defaultdict(PRFScore)
    for (gold, found), n in confusion.items():
        counts[gold].tp += n * (gold == found)
        counts[gold].fn += n * (gold != found)
        counts[found].fp += n * (gold != found)
    hits = [sum(gold == found for gold, found in each) for each in outcomes]
    trials = [sum(2 - pair.count(NOTHING) for pair in each) / 2 for each in outcomes]
    per_label = {label: counts[label].to_dict() for label in sorted(counts.keys() - {NOTHING})}
    return Scores(
        measure,
        len(docs),
        sum((counts[label] for label in per_label), PRFScore()).to_dict(),
        per_label,
        confusion,
        interval=f1_interval(copy_groups(docs), hits, trials),
        absent_labels=tuple(sorted(set(labels) - {gold for gold, _ in confusion})),
    )


def _faults(compared: SpanComparison) -> Iterator[str]:
    """For each gold mention that the pipeline cannot express, why."""
    for mention in compared.gold:
        if compared.prediction.doc.char_span(*mention.edges) is None:
            yield MISALIGNED
        elif mention in compared.overlapping:
            yield OVERLAPPING
