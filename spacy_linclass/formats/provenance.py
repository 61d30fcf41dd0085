"""What a Doc keeps of where it was read."""

from typing import NamedTuple

from spacy.tokens import Doc

from spacy_linclass.formats.named_rows import cell_named, cell_text
from spacy_linclass.formats.records import Record

PROVENANCE = "linclass_provenance"
"""The key in `doc.user_data`."""


class Provenance(NamedTuple):
    """A Doc's id and place and, if its text was joined from several columns, their cells."""

    id: str
    file: str = ""
    line: int | None = None
    texts: tuple[str, ...] = ()


def with_provenance(doc: Doc, record: Record) -> Doc:
    columns = record.text_columns if record.text_columns[1:] else ()
    texts = tuple(cell_text(cell_named(record.cells, name)) for name in columns)
    # Plain values, so that a DocBin can hold them.
    doc.user_data[PROVENANCE] = str(record.id), str(record.place.file), record.place.line, texts
    return doc


def provenance_of(doc: Doc, number: int) -> Provenance:
    """A Doc that was not read from a file goes by its `user_data["id"]`, or else by `number`."""
    return Provenance(*doc.user_data.get(PROVENANCE, [str(doc.user_data.get("id", number))]))
