"""From records to Docs: with their gold for training, or bare for prediction."""

from collections.abc import Sequence

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.data.cells import Cells, with_cells
from spacy_linclass.data.faults import SKIPPED, leave_out
from spacy_linclass.data.gold import gold_key, set_mentions
from spacy_linclass.data.keys import LOST_MENTIONS, REJECTED_MENTIONS, SETTLED, TEXT_COLUMNS
from spacy_linclass.data.mention import Stretch
from spacy_linclass.data.origin import set_origin
from spacy_linclass.data.record import Record
from spacy_linclass.data.untokenized import Untokenized
from spacy_linclass.formats.catalog import read
from spacy_linclass.formats.checks import check
from spacy_linclass.formats.combining import completed_cats
from spacy_linclass.formats.plan import Plan, Reading
from spacy_linclass.formats.rows.cells import cell_named, cell_text
from spacy_linclass.formats.source import Source


def usable(reading: Reading) -> Reading:
    """Without the records that lack a text or a label. Some must be left."""
    name, plan = reading.name, reading.plan
    keeps_all = plan.request.options.keep_unlabelled
    if not (records := [record for record in reading.records if _is_usable(record, keeps_all)]):
        raise ValueError(
            f"{name}, read as {plan}, holds no text with a label. See --format, "
            "--text-column and --label-column."
        )
    return Reading(name, plan, records)


def read_all(source: Source, plan: Plan) -> Reading:
    return Reading(source.name, plan, list(read(source, plan)))


def as_docs(
    readings: Sequence[Reading],
    nlp: Language,
    keep_tokens: bool = False,
    *,
    needs_tokens: bool = True,
) -> list[Doc]:
    """The files as one data set. Unless it `needs_tokens`, data without spans is `Untokenized`."""
    _check_fields(readings)
    readings = list(map(with_fields_only, readings))
    check(readings)
    key = next(filter(None, map(spans_key_of, readings)), None)
    records = [record for reading in readings for record in reading.records]
    has_one_field = len({x.label for r in records for x in (*(r.mentions or ()), *r.rejected)}) == 1
    needs_tokens, docs = needs_tokens or any(x.mentions is not None for x in records), []
    for record, cats in zip(records, completed_cats(readings), strict=True):
        doc = _with_own_tokens(record, nlp) if keep_tokens else _as_doc(record, nlp, needs_tokens)
        if record.mentions is not None and not (doc is record.doc and key is None):
            unknown = _unknown(record) if has_one_field else record.unknown
            set_mentions(
                doc, record.mentions, record.mentions_file or record.origin.file, unknown, key
            )
        REJECTED_MENTIONS.set(doc, [(x.start, x.end, x.label) for x in record.rejected])
        SETTLED.set(doc, list(record.settled))
        doc.cats = cats
        docs.append(_with_origin(doc, record))
    return docs


def bare_doc(record: Record, nlp: Language) -> Doc:
    return _with_origin(_as_doc(record, nlp), record)


def other_cells(record: Record, plan: Plan) -> Cells:
    """Its row, but for the `id` and `text` that the record holds."""
    cells = dict(record.cells)
    if plan.request.options.id_column in (None, "id") and record.origin.own_id is not None:
        cells.pop("id", None)
    if record.text_columns == ("text",):
        cells.pop("text", None)
    return cells


def _is_usable(record: Record, keeps_unlabelled: bool) -> bool:
    has_label = keeps_unlabelled or record.has_gold
    if not (record.text.strip() and has_label):
        what = "file" if record.origin.line is None else "row"
        leave_out(record.origin, SKIPPED, f"the {what} has no {'text' if has_label else 'label'}")
        return False
    return True


def spans_key_of(reading: Reading) -> str | None:
    docs = [record.doc for record in reading.records if record.doc is not None]
    return reading.plan.request.options.spans_key or gold_key(docs, None)


def _check_fields(readings: Sequence[Reading]) -> None:
    """Refuse an entity label in --fields that no file marks."""
    request = readings[0].plan.request
    found = {m.label for each in readings for r in each.records for m in r.mentions or ()}
    if request.is_given("fields") and (unknown := set(request.options.fields or ()) - found):
        name = " with ".join(reading.name for reading in readings)
        raise ValueError(f"--fields names {sorted(unknown)}, which {name} does not mark.")


def with_fields_only(reading: Reading) -> Reading:
    if (fields := reading.plan.request.options.fields) is None:
        return reading
    for doc in (record.doc for record in reading.records if record.doc is not None):
        others = [entity for entity in doc.ents if entity.label_ not in fields]
        doc.set_ents([], outside=others, default="unmodified")
        LOST_MENTIONS.set(doc, [each for each in LOST_MENTIONS.get(doc) if each[2] in fields])
    records = [
        record._replace(
            mentions=record.mentions and tuple(x for x in record.mentions if x.label in fields),
            rejected=tuple(x for x in record.rejected if x.label in fields),
        )
        for record in reading.records
    ]
    return reading._replace(records=records)


def _unknown(record: Record) -> Sequence[Stretch]:
    """Where there is one label, a word that was rejected on its own is outside entities."""
    stretches = list(record.unknown)
    for word in (x for x in record.rejected if len(record.text[x.start : x.end].split()) == 1):
        parts = (((a, min(b, word.start)), (max(a, word.end), b)) for a, b in stretches)
        stretches = [(start, end) for pair in parts for start, end in pair if start < end]
    return stretches


def _with_origin(doc: Doc, record: Record) -> Doc:
    joined = record.text_columns if record.text_columns[1:] else ()
    set_origin(doc, record.origin, [cell_text(cell_named(record.cells, name)) for name in joined])
    return doc


def _with_own_tokens(record: Record, nlp: Language) -> Doc:
    if record.doc is not None or not record.tokens:
        return _as_doc(record, nlp) if record.doc is None else record.doc
    words = [record.text[start:end] for start, end in record.tokens]
    starts = [start for start, _ in record.tokens[1:]] + [len(record.text)]
    spaces = [end < start for (_, end), start in zip(record.tokens, starts, strict=True)]
    return _with_columns(Doc(nlp.vocab, words, spaces), record)


def _as_doc(record: Record, nlp: Language, needs_tokens: bool = True) -> Doc:
    if len(record.text) > nlp.max_length:
        raise ValueError(
            f"{record.origin}: the text has {len(record.text):,} characters, and spaCy's limit is "
            f"{nlp.max_length:,}. Split it, or give --lines if each line is a document."
        )
    doc = nlp.make_doc(record.text) if needs_tokens else Untokenized(nlp, record.text)
    return _with_columns(doc, record)


def _with_columns(doc: Doc, record: Record) -> Doc:
    TEXT_COLUMNS.set(doc, list(record.text_columns))
    return with_cells(doc, dict(record.features))
