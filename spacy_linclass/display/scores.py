"""Scores for each label, and the confusion matrix."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from spacy_linclass.display.tables import text_table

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

    def __repr__(self) -> str:
        return self.table()

    def to_dict(self) -> dict[str, Any]:
        confusion: dict[str, dict[str, int]] = {}
        for (gold, predicted), count in sorted(self.confusion.items()):
            confusion.setdefault(gold, {})[predicted] = count
        sizes = self._sizes()
        per_label = {label: each | {"gold": sizes[label]} for label, each in self.per_label.items()}
        return vars(self) | {"per_label": per_label, "confusion": confusion}

    def table(self, training: "Scores | None" = None) -> str:
        sizes = self._sizes()
        labels = sorted({*self.per_label, *(training.per_label if training else ())})
        header = ["Label", "Gold", "Precision", "Recall", "F1"]
        rows = [[x, str(sizes[x]), *_percents(self.per_label.get(x), "prf")] for x in labels]
        rows.append(["(all)", str(sizes.total()), *_percents(self.overall, "prf")])
        if training:
            header.append("Training F1")
            shares = [*map(training.per_label.get, labels), training.overall]
            rows = [row + _percents(each, "f") for row, each in zip(rows, shares, strict=True)]
        return text_table(header, rows, "<".ljust(len(header), ">"))

    def confusion_table(self) -> str:
        labels = sorted({label for pair in self.confusion for label in pair}, key=_nothing_last)
        if len(labels) > WIDEST_MATRIX:
            mistakes = [(n, *pair) for pair, n in self.confusion.items() if pair[0] != pair[1]]
            commonest = sorted(mistakes, key=lambda row: (-row[0], row))[:WIDEST_MATRIX]
            rows = [[str(n), _shown(gold), _shown(found)] for n, gold, found in commonest]
            return text_table(["Times", "Gold", "Taken for"], rows, "><<")
        columns = names = list(map(_shown, labels))
        if sum(len(name) + 2 for name in names) > 80:
            columns = [str(number) for number in range(1, len(labels) + 1)]
            names = [f"{number:>2} {name}" for number, name in zip(columns, names, strict=True)]
        rows = [
            [name, *(str(self.confusion[gold, found] or ".") for found in labels)]
            for name, gold in zip(names, labels, strict=True)
        ]
        return text_table(["Gold \\ predicted", *columns], rows, "<" + ">" * len(labels))

    def _sizes(self) -> Counter[str]:
        sizes: Counter[str] = Counter()
        for (gold, _), count in self.confusion.items():
            sizes[gold] += count * (gold != NOTHING)
        return sizes


def _percents(shares: dict[str, float] | None, keys: str) -> list[str]:
    return [f"{100 * shares[key]:.1f}" if shares else "-" for key in keys]


def _shown(label: str) -> str:
    return "(none)" if label == NOTHING else label


def _nothing_last(label: str) -> tuple[bool, str]:
    return label == NOTHING, label
