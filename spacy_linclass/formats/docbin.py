"""spaCy's own `.spacy` files."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

from spacy.tokens import Doc, DocBin

from spacy_linclass.data.cells import cells_of
from spacy_linclass.data.gold import (
    check_gold_key,
    gold_key,
    gold_mentions,
    is_annotated,
    rejected_mentions,
    unknown_stretches,
)
from spacy_linclass.data.keys import TEXT_COLUMNS
from spacy_linclass.data.mention import trimmed
from spacy_linclass.data.origin import Origin
from spacy_linclass.data.record import Record
from spacy_linclass.formats.files import MAX_BYTES, check_size, read_bytes
from spacy_linclass.formats.options import Request
from spacy_linclass.formats.plan import Format, Plan, by_suffix
from spacy_linclass.formats.source import Source


@dataclass(frozen=True, kw_only=True)
class DocBinPlan(Plan):
    """A file of Docs. A document's number stands in for its line."""

    def read(self, source: Source) -> Iterator[Record]:
        docs, wanted = _docs(source), self.request.options.spans_key
        if self.request.needs_labels:
            check_gold_key(docs, wanted)
        key = gold_key(docs, wanted)
        for number, doc in enumerate(docs, start=1):
            yield _record(Origin(source.name, number), doc, key)


def _docs(source: Source) -> list[Doc]:
    data = read_bytes(source.path)
    try:
        n_unpacked = len(zlib.decompressobj().decompress(data, MAX_BYTES + 1))
        docs = DocBin().from_bytes(data) if n_unpacked <= MAX_BYTES else DocBin()
    except (zlib.error, ValueError, LookupError, TypeError) as error:
        raise ValueError(f"{source.name} is damaged, or is not a .spacy file.") from error
    check_size(source.path, n_unpacked)
    return list(docs.get_docs(source.vocab))


def _record(origin: Origin, doc: Doc, key: str | None) -> Record:
    """With the gold of the span group `key`, or else of the entities."""
    record = Record(
        origin,
        doc.text,
        {label: value for label, value in doc.cats.items() if value is not None} or None,
        rejected=tuple(rejected_mentions(doc)),
        doc=doc,
        text_columns=tuple(TEXT_COLUMNS.get(doc)),
        features=cells_of(doc),
    )
    if not is_annotated(doc, key):
        return record
    mentions = tuple(replace(each, line=origin.line or 0) for each in gold_mentions(doc, key))
    if key is None:
        unknown = tuple((t.idx, t.idx + len(t)) for t in doc if not t.ent_iob)
        return record._replace(mentions=mentions, unknown=unknown)
    mentions = trimmed(mentions, record.text, origin.file)
    return record._replace(mentions=mentions, unknown=tuple(unknown_stretches(doc, key)))


def detect(source: Source, request: Request) -> Plan:
    return DocBinPlan(description="spaCy's Docs", request=request)


FORMATS = [
    Format(("spacy",), "spaCy's Docs", by_suffix(".spacy"), detect, (".spacy",), is_text=False)
]
