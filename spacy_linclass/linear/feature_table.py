"""The features that a model knows: each has a key, a name, and a row of weights."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from spacy_linclass.linear.arrays import Floats, Hashes, Ids, Positions
from spacy_linclass.linear.hashing import feature_key
from spacy_linclass.linear.index import Index
from spacy_linclass.linear.products import drop_unknown
from spacy_linclass.linear.rows import Rows

BIAS = "bias"
"""The feature that every row has. It is the first in every table."""


@dataclass(frozen=True)
class KeyedRows:
    """Rows whose features are still keys. The key 0 means that no feature fired."""

    starts: Positions
    keys: Hashes
    names_at: Callable[[Positions], list[str]]
    """Spells out the keys at some positions. Names cost time, so only new features get one."""
    values: Floats | None = None

    def numbered(self, ids: Ids) -> Rows:
        return without_unknown(Rows(self.starts, ids, self.values))


Numbering = Callable[[KeyedRows], Rows]
"""The `find` or the `add` of a feature table."""


def renumber(rows: Rows, new_ids: Ids) -> Rows:
    """The rows under another table, in which each feature has a new id, or -1."""
    return without_unknown(Rows(rows.starts, new_ids[rows.features], rows.values))


def without_unknown(rows: Rows) -> Rows:
    values = None if rows.values is None else rows.values[rows.features >= 0]
    return Rows(*drop_unknown(rows.starts, rows.features), values)


class FeatureTable:
    """Numbers features in the order of their arrival, and keeps their names."""

    def __init__(self, keys: Hashes | None = None, names: Sequence[str] = (BIAS,)) -> None:
        self.index = Index([feature_key(BIAS)] if keys is None else keys)
        self.names = list(names)
        if len(self.index) != len(self.names) or self.names[:1] != [BIAS]:
            raise ValueError("the features' keys and names do not match")

    def __len__(self) -> int:
        return len(self.index)

    def id_of(self, key: int) -> int:
        """-1 if the table lacks the feature."""
        return int(self.index.find(np.array([key], dtype=np.uint64))[0])

    def find(self, keyed: KeyedRows, unknown: Index | None = None) -> Rows:
        """Number the features. Those that the table lacks are left out, or else join `unknown`,
        and get ids past the table's end."""
        ids = self.index.find(keyed.keys)
        if unknown is not None:
            is_new = (ids < 0) & (keyed.keys != 0)
            ids[is_new] = len(self) + unknown.add(keyed.keys[is_new])[0]
        return keyed.numbered(ids)

    def add(self, keyed: KeyedRows) -> Rows:
        """Number the features, and take in those that the table lacks."""
        try:
            ids, arrivals = self.index.add(keyed.keys)
            self.names += keyed.names_at(arrivals)
        except BaseException:  # spaCy saves the model after Ctrl-C, so it must stay whole
            self.index = Index(self.index.keys()[: len(self.names)])
            raise
        return keyed.numbered(ids)

    def as_row(self) -> KeyedRows:
        """All the features in one row, to be added to another table."""
        starts = np.array([0, len(self)], dtype=np.int64)
        return KeyedRows(starts, self.index.keys(), lambda at: [self.names[i] for i in at.tolist()])

    def select(self, ids: Ids | Positions) -> "FeatureTable":
        """A table of these features alone, in this order."""
        return FeatureTable(
            self.index.keys()[ids], [self.names[i] for i in np.asarray(ids).tolist()]
        )
