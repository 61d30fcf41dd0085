"""The features that a user's own function gives for a document."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Real

import numpy as np
from spacy.tokens import Doc

from spacy_linclass.linear.arrays import starts_of
from spacy_linclass.linear.feature_table import KeyedRows
from spacy_linclass.linear.hashing import feature_key
from spacy_linclass.linear.limits import MAX_WEIGHT

Extractor = Callable[[Doc], Iterable[str] | Mapping[str, float]]

EXTRA = "extra"


def extra_features(extractor: Extractor, docs: Sequence[Doc]) -> tuple[KeyedRows, KeyedRows]:
    """The features that came as names, to be counted, and those that came with their values."""
    named: list[list[str]] = []
    valued: list[Mapping[str, float]] = []
    for doc in docs:
        result = extractor(doc)
        if isinstance(result, str) or not isinstance(result, Iterable):
            raise ValueError(
                "`extra_features` must return a list of names, or a dict from names to numbers, "
                f"not {result!r}."
            )
        named.append([] if isinstance(result, Mapping) else list(result))
        valued.append(result if isinstance(result, Mapping) else {})
        for name, value in valued[-1].items():
            if not isinstance(value, Real | np.bool_) or not abs(float(value)) <= MAX_WEIGHT:
                raise ValueError(
                    f"`extra_features` gave {name!r} the value {value!r}. Use a number near 1."
                )
    values = np.array([value for row in valued for value in row.values()], dtype=np.float32)
    return _keyed(named), replace(_keyed(valued), values=values)


def _keyed(rows: Sequence[Iterable[str]]) -> KeyedRows:
    lists = [list(map(str, row)) for row in rows]
    names = [name for row in lists for name in row]
    return KeyedRows(
        starts_of([len(row) for row in lists]),
        np.array([feature_key(EXTRA, name) for name in names], dtype=np.uint64),
        lambda positions: [f"{EXTRA}={names[position]}" for position in positions],
    )
