"""The input of every model: sparse rows. A document is one row, and a token sequence several."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spacy_linclass.linear.arrays import Flags, Floats, Ids, Positions, starts_of
from spacy_linclass.linear.embeddings import Embeddings, stack_embeddings


@dataclass(frozen=True)
class Rows:
    """A CSR matrix: row i holds `features[starts[i]:starts[i + 1]]`, each with its value."""

    starts: Positions
    features: Ids
    values: Floats | None = None
    """None if every value is 1."""
    embeddings: Embeddings | None = None

    def __len__(self) -> int:
        return len(self.starts) - 1

    def mean_squared_length(self) -> float:
        if self.values is None:
            # Weighted by length, so that a chain's one-feature transition rows hardly count.
            return float(np.square(np.diff(self.starts)).sum()) / len(self.features)
        return float(np.square(self.values).sum(dtype=np.float64)) / len(self)


def dense_rows(values: Floats) -> Rows:
    """Rows that all have the same features: the first ones."""
    n_rows, width = values.shape
    features = np.arange(width, dtype=np.int32)
    return Rows(np.arange(n_rows + 1) * width, np.tile(features, n_rows), values.ravel())


def stack_rows(parts: Sequence[Rows]) -> Rows:
    """One part below the other. Either all have values or none has."""
    if len(parts) == 1:
        return parts[0]
    values = [part.values for part in parts if part.values is not None]
    return Rows(
        starts_of(np.concatenate([np.diff(part.starts) for part in parts])),
        np.concatenate([part.features for part in parts]),
        np.concatenate(values) if values else None,
        stack_embeddings([part.embeddings for part in parts], list(map(len, parts))),
    )


def pick_rows(rows: Rows, is_kept: Flags) -> Rows:
    if is_kept.all():
        return rows
    lengths = np.diff(rows.starts)
    entries = is_kept.repeat(lengths)
    values = None if rows.values is None else rows.values[entries]
    embeddings = rows.embeddings and rows.embeddings[is_kept]
    return Rows(starts_of(lengths[is_kept]), rows.features[entries], values, embeddings)


def slice_rows(rows: Rows, start: int, stop: int) -> Rows:
    entries = slice(rows.starts[start], rows.starts[stop])
    values = None if rows.values is None else rows.values[entries]
    starts = rows.starts[start : stop + 1] - entries.start
    return Rows(
        starts, rows.features[entries], values, rows.embeddings and rows.embeddings[start:stop]
    )
