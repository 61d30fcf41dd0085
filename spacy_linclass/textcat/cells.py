"""What a Doc keeps of the table's row that it was made from. This file imports nothing compiled."""

from collections.abc import Iterable

from spacy.tokens import Doc

CELLS = "linclass_cells"
"""The key in `doc.user_data` of a dict from each feature column's name to its cell, as a string."""

TEXT_COLUMNS = "linclass_text_columns"
"""The key of the names of the columns that the text was taken from."""


def cells_of(doc: Doc) -> dict[str, str]:
    return dict(doc.user_data.get(CELLS, {}))


def with_cells(doc: Doc, cells: dict[str, str]) -> Doc:
    if cells:
        doc.user_data[CELLS] = cells
    return doc


def column_settings(docs: Iterable[Doc]) -> dict[str, list[str]]:
    """The categorizer's settings that say how these Docs were read."""
    text: list[str] = []
    features: dict[str, str] = {}
    for doc in docs:
        text = max(text, list(doc.user_data.get(TEXT_COLUMNS, ())), key=len)
        features |= cells_of(doc)
    return {"text_columns": text, "feature_columns": list(features)}
