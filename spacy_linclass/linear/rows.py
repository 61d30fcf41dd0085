"""The input of every model: sparse rows. A document is one row, and a token sequence several."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spacy_linclass.linear.arrays import Floats, Ids, Positions, starts_of


@dataclass(frozen=True)
class Rows:
    """Row i holds `features[starts[i]:starts[i + 1]]`, each with its value."""

    starts: Positions
    features: Ids
    values: Floats | None = None
    """None if every value is 1."""

    def __len__(self) -> int:
        return len(self.starts) - 1

    def mean_squared_length(self) -> float:
        if self.values is None:
            return len(self.features) / len(self)
        return float(np.square(self.values).sum(dtype=np.float64)) / len(self)


def stack_rows(parts: Sequence[Rows]) -> Rows:
    """One part below the other. Either all have values or none has."""
    values = [part.values for part in parts if part.values is not None]
    return Rows(
        starts_of(np.concatenate([np.diff(part.starts) for part in parts])),
        np.concatenate([part.features for part in parts]),
        np.concatenate(values) if values else None,
    )


def with_bias(rows: Rows) -> Rows:
    """Put feature 0, with the value 1, at the start of each row."""
    at = rows.starts[:-1]
    return Rows(
        rows.starts + np.arange(len(rows.starts)),
        np.insert(rows.features, at, 0),
        None if rows.values is None else np.insert(rows.values, at, 1),
    )
