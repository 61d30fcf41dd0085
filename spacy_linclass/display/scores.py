"""Scores for each label, and the confusion matrix."""

from collections import Counter
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from spacy_linclass.display.cutoffs import Cutoff, cutoff_for
from spacy_linclass.display.tables import text_table
from spacy_linclass.display.words import visible

NOTHING = ""
"""In a confusion matrix, the other side of a miss or a false alarm. No label is empty."""

WIDEST_MATRIX = 30
"""With more labels than this, the commonest confusions are listed instead."""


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
    """Where a document has one label: each answer's confidence, and whether it was right."""

    def __repr__(self) -> str:
        return f"{self.table()}\n\n{self.notes()}"

    @property
    def macro(self) -> dict[str, float]:
        """The means over the labels that are in the gold or were predicted."""
        rows = self._scored().values()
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
        if not self.confidences:
            raise ValueError("Only a categorizer that picks one label declines by its confidence.")
        return cutoff_for(precision, *zip(*self.confidences, strict=True))

    def notes(self) -> str:
        """What a reader must know beside the table, a line for each thing."""
        low, high = self.interval
        lines = [f"95% interval of the {self.measure}: {100 * low:.1f} to {100 * high:.1f}."]
        if n_zeros := sum(not row["f"] for row in self._scored().values()):
            lines.append(f"Labels with an F1 of zero: {n_zeros:,} of {len(self._scored()):,}.")
        if self.absent_labels:
            lines.append(f"Absent from this data, so not tested: {', '.join(self.absent_labels)}.")
        if n_lost := self.n_misaligned + self.n_overlapping:
            lines.append(
                f"{n_lost:,} of the {self._sizes().total():,} gold mentions cannot be expressed, "
                f"and count as misses: {self.n_misaligned:,} misaligned, "
                f"{self.n_overlapping:,} overlapping."
            )
        return "\n".join(map(visible, [*lines, self.leak] if self.leak else lines))

    def to_dict(self) -> dict[str, Any]:
        confusion: dict[str, dict[str, int]] = {}
        for (gold, predicted), count in sorted(self.confusion.items()):
            confusion.setdefault(gold, {})[predicted] = count
        sizes = self._sizes()
        per_label = {label: each | {"gold": sizes[label]} for label, each in self.per_label.items()}
        lists = {"interval": list(self.interval), "absent_labels": list(self.absent_labels)}
        return (
            {name: value for name, value in vars(self).items() if name != "confidences"}
            | lists
            | {"per_label": per_label, "confusion": confusion, "macro": self.macro}
        )

    def table(self, training: "Scores | None" = None) -> str:
        sizes, scored = self._sizes(), self._scored()
        labels = sorted(
            {*self.per_label, *self.absent_labels, *(training.per_label if training else ())}
        )
        header = ["Label", "Gold", "Precision", "Recall", "F1"]
        rows = [[x, str(sizes[x]), *_percents(scored.get(x), "prf")] for x in labels]
        rows.append(["(macro)", "", *_percents(self.macro, "prf")])
        rows.append(["(all)", str(sizes.total()), *_percents(self.overall, "prf")])
        if training:
            header.append("Training F1")
            shares = [*map(training._scored().get, labels), training.macro, training.overall]
            rows = [row + _percents(each, "f") for row, each in zip(rows, shares, strict=True)]
        return text_table(header, rows, "<".ljust(len(header), ">"))

    def confusion_table(self) -> str:
        labels = sorted({label for pair in self.confusion for label in pair}, key=nothing_last)
        if len(labels) > WIDEST_MATRIX:
            mistakes = [(n, *pair) for pair, n in self.confusion.items() if pair[0] != pair[1]]
            commonest = sorted(mistakes, key=lambda row: (-row[0], row))[:WIDEST_MATRIX]
            rows = [[str(n), shown_label(gold), shown_label(found)] for n, gold, found in commonest]
            return text_table(["Times", "Gold", "Taken for"], rows, "><<")
        columns = names = list(map(shown_label, labels))
        if sum(len(name) + 2 for name in names) > 80:
            columns = [str(number) for number in range(1, len(labels) + 1)]
            names = [f"{number:>2} {name}" for number, name in zip(columns, names, strict=True)]
        rows = [
            [name, *(str(self.confusion[gold, found] or ".") for found in labels)]
            for name, gold in zip(names, labels, strict=True)
        ]
        return text_table(["Gold \\ predicted", *columns], rows, "<" + ">" * len(labels))

    def _scored(self) -> dict[str, dict[str, float]]:
        """Without the labels that are neither gold nor predicted, whose scores are 0 / 0."""
        met = {label for pair in self.confusion for label in pair}
        return {label: row for label, row in self.per_label.items() if label in met}

    def _sizes(self) -> Counter[str]:
        sizes: Counter[str] = Counter()
        for (gold, _), count in self.confusion.items():
            sizes[gold] += count * (gold != NOTHING)
        return sizes


def headline(scores: Scores) -> str:
    return f"{scores.measure} {100 * scores.overall['f']:.1f}"


def _percents(shares: dict[str, float] | None, keys: str) -> list[str]:
    return [f"{100 * shares[key]:.1f}" if shares else "-" for key in keys]


def shown_label(label: str) -> str:
    return "(none)" if label == NOTHING else label


def nothing_last(label: str) -> tuple[bool, str]:
    return label == NOTHING, label
