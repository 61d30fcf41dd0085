"""The cells that stand beside a text in a table, as features such as `channel=email`."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from spacy_linclass.features.attributes.attribute import Values
from spacy_linclass.linear.arrays import starts_of
from spacy_linclass.linear.embeddings import VECTOR
from spacy_linclass.linear.feature_table import BIAS, KeyedRows
from spacy_linclass.linear.hashing import feature_key

COLUMN = "column/"
"""Stands before the name of a column that could be taken for another kind of feature."""


class ColumnFeatures:
    """One feature of a fixed value for each cell that is not empty."""

    def __init__(self, columns: Sequence[str], value: float, taken: Collection[str]) -> None:
        self._value = value
        self._templates = {column: _template(column, taken) for column in columns}
        self.templates = [(name, [Values.ANY]) for name in self._templates.values()]

    def __call__(self, rows: Sequence[Mapping[str, str]]) -> KeyedRows:
        by_row = [
            [
                (name, str(row[column]))
                for column, name in self._templates.items()
                if row.get(column)
            ]
            for row in rows
        ]
        features = [feature for row in by_row for feature in row]
        return KeyedRows(
            starts_of([len(row) for row in by_row]),
            np.array([feature_key(*feature) for feature in features], dtype=np.uint64),
            lambda positions: ["=".join(features[position]) for position in positions],
            np.full(len(features), self._value, dtype=np.float32),
        )


def _template(column: str, taken: Collection[str]) -> str:
    """A feature's name is split at its first =, so the column's own must go."""
    name = column.replace("=", ":")
    return COLUMN + name if name in taken or name.startswith((BIAS, VECTOR, COLUMN)) else name
