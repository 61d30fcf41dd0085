"""spaCy's own `.spacy` files."""

import zlib
from collections.abc import Iterator

from spacy.tokens import DocBin

from spacy_linclass.formats.data_warnings import Place
from spacy_linclass.formats.files import MAX_BYTES, check_size
from spacy_linclass.formats.format import Certainty, Format
from spacy_linclass.formats.records import Record
from spacy_linclass.formats.source import Source


def read_docbin(source: Source) -> Iterator[Record]:
    """A document's number stands in for its line."""
    check_size(source.path, source.path.stat().st_size)
    data = source.path.read_bytes()
    try:
        n_unpacked = len(zlib.decompressobj().decompress(data, MAX_BYTES + 1))
        docs = DocBin().from_bytes(data) if n_unpacked <= MAX_BYTES else DocBin()
    except (zlib.error, ValueError, LookupError, TypeError) as error:
        raise ValueError(f"{source.name} is damaged, or is not a .spacy file.") from error
    check_size(source.path, n_unpacked)
    for number, doc in enumerate(docs.get_docs(source.vocab), start=1):
        yield Record.of_doc(Place(source.name, number), doc)


FORMATS = [
    Format("spacy", "spaCy's Docs", read_docbin, lambda _: Certainty.NO, (".spacy",), is_text=False)
]
