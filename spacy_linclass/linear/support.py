"""Which weights a sparse model has: those of a feature and an output that met in training.

With thousands of labels, a table of all features by all labels outgrows the memory, and nearly all
of it would stay zero. CRFsuite does the same by default.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spacy_linclass.linear.arrays import Flags, Floats, Ids, Positions, starts_of
from spacy_linclass.linear.rows import Rows

OUTPUT_BITS = 16


@dataclass(frozen=True)
class Support:
    """A sparse table is one column, with a weight for each of `cells`."""

    cells: Positions
    """feature · 2¹⁶ + output, in rising order."""
    n_features: int
    n_outputs: int

    @classmethod
    def empty(cls) -> "Support":
        return cls(np.zeros(0, dtype=np.int64), 1, 0)

    def __len__(self) -> int:
        return len(self.cells)

    @cached_property
    def features(self) -> Ids:
        return (self.cells >> OUTPUT_BITS).astype(np.int32)

    @cached_property
    def outputs(self) -> Ids:
        return np.asarray(self.cells % 2**OUTPUT_BITS, dtype=np.int32)

    @cached_property
    def starts(self) -> Positions:
        """Of each feature's cells."""
        return starts_of(np.bincount(self.features, minlength=self.n_features))

    def is_sound(self) -> bool:
        return bool(
            len(self)
            and (np.diff(self.cells, prepend=-1) > 0).all()
            and self.cells.max(initial=0) >> OUTPUT_BITS < self.n_features
            and self.outputs.max(initial=-1) < self.n_outputs
        )

    def extended(self, cells: Positions, n_features: int, n_outputs: int) -> "Support":
        """The bias has a weight for every output. With nothing new, this is the same object."""
        cells = np.append(cells, np.arange(n_outputs))
        new = cells[np.append(self.cells, -1)[self.cells.searchsorted(cells)] != cells]
        if not len(new) and (n_features, n_outputs) == (self.n_features, self.n_outputs):
            return self
        every = np.sort(np.append(self.cells, new))  # np.unique takes ten times as long
        return Support(every[np.diff(every, prepend=-1) > 0], n_features, n_outputs)

    def relaid(self, table: Floats, smaller: "Support") -> Floats:
        """A table of a smaller support, with zeros for the cells that this one adds."""
        if len(smaller) == len(self):
            return table
        result = np.zeros((len(self), 1), dtype=np.float32)
        result[self.cells.searchsorted(smaller.cells)] = table
        return result


def cell(features: Ids | int, outputs: Positions | int) -> Positions:
    return np.asarray((np.asarray(features, dtype=np.int64) << OUTPUT_BITS) + outputs)


def cells_that_meet(rows: Rows, is_right: Flags) -> Positions:
    """Each feature of a row with each of that row's right outputs."""
    owners, outputs = np.divmod(np.flatnonzero(is_right), is_right.shape[1])
    lengths = np.diff(rows.starts)[owners]
    shifts = rows.starts[owners] - starts_of(lengths)[:-1]
    entries = np.arange(lengths.sum()) + shifts.repeat(lengths)
    return cell(rows.features[entries], outputs.repeat(lengths))
