"""spaCy's own `.spacy` files."""

import zlib
from collections.abc import Iterator
from dataclasses import replace

from spacy.tokens import Doc, DocBin

from spacy_linclass.data.gold import check_gold_key, gold_key, gold_mentions, unknown_stretches
from spacy_linclass.data.mention import trimmed
from spacy_linclass.data.origin import Origin
from spacy_linclass.data.record import Record
from spacy_linclass.formats.files import MAX_BYTES, check_size
from spacy_linclass.formats.format import Certainty, Format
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
    read = list(docs.get_docs(source.vocab))
    if source.needs_labels:
        check_gold_key(read, source.options.spans_key)
    key = gold_key(read, source.options.spans_key)
    for number, doc in enumerate(read, start=1):
        record = Record.of_doc(Origin(source.name, number), doc)
        yield record if key is None else _with_group(record, doc, key)


def _with_group(record: Record, doc: Doc, key: str) -> Record:
    if key not in doc.spans:
        return replace(record, mentions=None, unknown=())
    mentions = (replace(each, line=record.origin.line or 0) for each in gold_mentions(doc, key))
    return replace(
        record,
        mentions=trimmed(mentions, record.text, record.origin.file),
        unknown=tuple(unknown_stretches(doc, key)),
    )


FORMATS = [
    Format("spacy", "spaCy's Docs", read_docbin, lambda _: Certainty.NO, (".spacy",), is_text=False)
]
