"""What the categorizer learns from."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from spacy_linclass.linear.arrays import Flags, Floats
from spacy_linclass.textcat.labels import TRUE_FROM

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
    weights: Floats
    """Each document's own, as a column."""

    @classmethod
    def of(cls, docs: Sequence[LabelledDoc], labels: Sequence[str]) -> "Gold":
        """A label missing from `cats` is unknown. One missing from `labels` is ignored."""
        values = np.full((len(docs), len(labels) + 1), np.nan, dtype=np.float32)
        column_of = defaultdict(lambda: len(labels), zip(labels, count()))
        cats = [each.cats for each in docs]
        rows = np.arange(len(cats)).repeat([len(each) for each in cats])
        columns = [column_of[label] for each in cats for label in each]
        values[rows, columns] = np.array([v for each in cats for v in each.values()], np.float32)
        values = values[:, :-1]
        weights = np.array([each.weight for each in docs], dtype=np.float32)[:, None]
        return cls(values >= TRUE_FROM, ~np.isnan(values), weights)

    def __getitem__(self, rows: Flags) -> "Gold":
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
