"""The columns of a table that a model reads, and what a Doc keeps of them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from spacy.tokens import Doc

from spacy_linclass.data.keys import FEATURE_CELLS, TEXT_COLUMNS

Cells = Mapping[str, Any]
"""A table's row, by the names of its columns."""


class Columns(NamedTuple):
    """The names of the columns that a model reads. One without a name has its number, from 1."""

    text: tuple[str, ...] = ()
    features: tuple[str, ...] = ()


def cells_of(doc: Doc) -> dict[str, str]:
    return dict(FEATURE_CELLS.get(doc))


def with_cells(doc: Doc, cells: dict[str, str]) -> Doc:
    FEATURE_CELLS.set(doc, cells)
    return doc


def columns_read(docs: Iterable[Doc]) -> Columns:
    """The columns that these Docs were made from."""
    text: Sequence[str] = ()
    features: dict[str, str] = {}
    for doc in docs:
        text = max(text, TEXT_COLUMNS.get(doc), key=len)
        features |= FEATURE_CELLS.get(doc)
    return Columns(tuple(text), tuple(features))
