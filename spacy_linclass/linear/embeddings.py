"""The dense part of rows: word vectors, which many rows share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from spacy_linclass.linear.arrays import Flags, Floats, Ids

VECTOR = "vector"
"""Starts the name of every feature that reads a vector."""

NO_VECTORS = -1


@dataclass(frozen=True)
class Embeddings:
    """Row i also holds the values `table[ids[i]]`, end to end, for the features `features`.

    Written out, they would take thirty times the memory of a token's other features.
    """

    table: Floats
    ids: Ids
    """Rows by vectors. A row that is filled with NO_VECTORS has none."""
    features: Ids
    """-1 for one that the model does not know."""

    def __getitem__(self, rows: Flags | slice) -> "Embeddings":
        return replace(self, ids=self.ids[rows])


def stack_embeddings(parts: Sequence[Embeddings | None], sizes: Sequence[int]) -> Embeddings | None:
    """For parts of rows of these sizes. Equal vectors are kept once, so that they stay cached."""
    given = [part for part in parts if part is not None]
    if not given:
        return None
    tables = {id(part.table): part.table for part in given}
    table = np.concatenate(list(tables.values()))
    whole_rows = table.view(f"V{table.strides[0]}").ravel()
    _, firsts, numbers = np.unique(whole_rows, return_index=True, return_inverse=True)
    pieces = np.split(numbers, np.cumsum([len(each) for each in tables.values()]))
    new_ids = {
        key: np.append(piece, NO_VECTORS) for key, piece in zip(tables, pieces, strict=False)
    }
    ids = [
        np.full((size, given[0].ids.shape[1]), NO_VECTORS)
        if part is None
        else new_ids[id(part.table)][part.ids]
        for part, size in zip(parts, sizes, strict=True)
    ]
    return Embeddings(table[firsts], np.concatenate(ids, dtype=np.int32), given[0].features)
