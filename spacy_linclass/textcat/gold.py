"""What the categorizer learns from."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from spacy_linclass.data.categories import TRUE_FROM
from spacy_linclass.linear.arrays import Flags, Floats, Positions

NUMBER = (float, int, np.number, np.bool_)


class LabelledDoc(NamedTuple):
    """A Doc to read features from, and apart from it its gold."""

    doc: Doc
    cats: dict[str, float]
    weight: float = 1.0
    """How much it counts in training, beside the others."""


@dataclass(frozen=True)
class Gold:
    """Documents by labels."""

    is_true: Flags
    is_known: Flags
    """One column where the labels are exclusive: a true one makes all the others false."""
    weights: Floats
    """Each document's own, as a column."""

    @classmethod
    def of(
        cls, docs: Sequence[LabelledDoc], labels: Sequence[str], *, is_exclusive: bool
    ) -> "Gold":
        """A label missing from `cats` is unknown. One missing from `labels` is ignored."""
        column_of = defaultdict(lambda: -1, zip(labels, count()))
        cats = [each.cats for each in docs]
        rows = np.arange(len(cats)).repeat([len(each) for each in cats])
        columns = np.fromiter(map(column_of.__getitem__, chain(*cats)), np.intp, len(rows))
        values = np.array([value for each in cats for value in each.values()], np.float32)

        def flags(is_set: Flags) -> Flags:
            matrix, is_set = np.zeros((len(docs), len(labels)), dtype=bool), is_set & (columns >= 0)
            matrix[rows[is_set], columns[is_set]] = True
            return matrix

        is_true = flags(values >= TRUE_FROM)
        is_known = is_true.any(axis=1, keepdims=True) if is_exclusive else flags(~np.isnan(values))
        return cls(
            is_true,
            np.asarray(is_known),
            np.array([x.weight for x in docs], np.float32).reshape(-1, 1),
        )

    def costs(self) -> Floats | None:
        """Nothing is learned of a label that is unknown."""
        if self.is_known.all():
            return None
        return np.where(self.is_known, np.float32(0), np.float32(-np.inf))

    def __getitem__(self, rows: Flags | Positions) -> "Gold":
        return Gold(self.is_true[rows], self.is_known[rows], self.weights[rows])


def check_values(docs: Sequence[LabelledDoc]) -> None:
    for number, each in enumerate(docs):
        for label, value in each.cats.items():
            if value is not None and not (isinstance(value, NUMBER) and 0 <= value <= 1):
                raise ValueError(
                    f"{describe(docs, number)} has the value {value!r} for {label!r}. "
                    "Use a number from 0 to 1, or leave the label out if it is unknown."
                )


def describe(docs: Sequence[LabelledDoc], number: int) -> str:
    text = docs[number].doc.text
    return f"Example {number} ({text[:40] + '...' * (len(text) > 40)!r})"
