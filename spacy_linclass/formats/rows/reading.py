"""Named rows to records, by the roles of their columns."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from spacy_linclass.data.faults import BROKEN_TAGS, SKIPPED, DataWarning, leave_out
from spacy_linclass.data.mention import Mention
from spacy_linclass.data.origin import Origin
from spacy_linclass.data.record import Record
from spacy_linclass.formats.offsets import CHARACTER_UNITS, MarkedText, Unit, as_mentions
from spacy_linclass.formats.plan import Plan, Role
from spacy_linclass.formats.rows.cells import (
    are_strings,
    cell_text,
    feature_value,
    is_list,
    joined_text,
    value_of,
)
from spacy_linclass.formats.rows.entities import answer_of, marks_of, tags_in
from spacy_linclass.formats.rows.labels import Spelling, joined_cats
from spacy_linclass.formats.rows.table import BadRow, NamedRow, ReadRows, Tool
from spacy_linclass.formats.source import Source
from spacy_linclass.formats.tokens.tags import LETTER_FIRST, Scheme, laid_out, read_tag, tagged


@dataclass(frozen=True, kw_only=True)
class RowPlan(Plan):
    """Each row is a document."""

    rows: ReadRows
    tool: Tool
    keeps_spaces: bool
    """Those round a table's cell are no part of its text, unless offsets count them."""
    spellings: Mapping[str, Spelling]
    """Of each column of labels."""
    scheme: Scheme = LETTER_FIRST
    """Of the tags."""
    unit: Unit = Unit.CHARACTERS
    """Of the spans' offsets."""

    def read(self, source: Source) -> Iterator[Record]:
        for row in self.tool.plain(self.rows(source), self.request.needs_labels):
            if isinstance(row, DataWarning):
                warnings.warn(row, stacklevel=2)
                continue
            try:
                record = self.inputs(row)
                yield self._with_gold(record, row) if self.has_gold and row.is_annotated else record
            except BadRow as error:
                leave_out(row.origin, SKIPPED, str(error))
            except RecursionError:
                leave_out(row.origin, SKIPPED, "the row is nested too deeply")

    def inputs(self, row: NamedRow) -> Record:
        """The row without its gold. This is all that prediction does for each row."""
        origin, cells, texts = row.origin, row.cells, self._texts
        if len(texts) != 1:
            text = joined_text(map(cells.get, texts)) if texts else " ".join(self._words(row))
        elif isinstance(cell := cells.get(texts[0]), str):
            text = cell if self.keeps_spaces else cell.strip()
        elif isinstance(cell, int | float) or (cell is None and self._features):
            text = cell_text(cell)
        elif not (text := " ".join(self._words(row))):
            raise BadRow(f"the row has no string {texts[0]!r} (--text-column names another key)")
        if self._id and (own_id := cell_text(cells.get(self._id)).strip()):
            origin = Origin(origin.file, origin.line, own_id, origin.row)
        record = Record(origin, text, cells=cells, text_columns=self._text_columns)
        if self._features:
            values = {known_as: feature_value(cells.get(x)) for known_as, x in self._features}
            return record._replace(features=values)
        return record

    def spans(self, row: NamedRow) -> list[Any] | None:
        """As the file has them. None if the row has no list of them."""
        values = (value_of(row.cells.get(name)) for name in self.names(Role.SPANS))
        lists = list(filter(is_list, values))
        distinct = (each for i, each in enumerate(lists) if each not in lists[:i])
        return [span for each in distinct for span in each] if lists else None

    def marked(self, record: Record, row: NamedRow, spans: Sequence[Any]) -> MarkedText:
        text, tokens = laid_out(self._words(row), record.text)
        marks = [mark for span in spans for mark in marks_of(span, row.origin)]
        return MarkedText(row.origin, record.text, marks, tokens if text == record.text else ())

    def _words(self, row: NamedRow) -> list[str]:
        values = (value_of(row.cells.get(name)) for name in self.names(Role.TOKENS))
        return next(filter(are_strings, values), [])

    def _with_gold(self, record: Record, row: NamedRow) -> Record:
        for name in self.names(Role.TAGS):
            if tags := tags_in(row.cells.get(name)):
                record = self._with_tags(record, row, tags)
        if (spans := self.spans(row)) is not None:
            record = self._with_spans(record, row, spans)
        elif any(str(row.cells.get(name)).startswith("[") for name in self.names(Role.SPANS)):
            raise BadRow("the row's annotation is not valid JSON")
        if self.request.has_pool and all(
            value_of(row.cells.get(x)) in ("", None) for x in self.spellings
        ):
            return record
        return record._replace(cats=joined_cats(self.spellings, row.cells, row.origin))

    def _with_tags(self, record: Record, row: NamedRow, tags: list[Any]) -> Record:
        words = self._words(row) or record.text.split()
        if len(words) != len(tags):
            raise BadRow(f"the row has {len(words)} tokens but {len(tags)} tags")
        if None in tags:
            raise BadRow("the row has a token without a tag")
        pairs = [(word, str(tag)) for word, tag in zip(words, tags, strict=True) if word.strip()]
        parsed = [read_tag(tag, self.scheme, row.origin) for _, tag in pairs]
        new = tagged(record.origin, [word for word, _ in pairs], parsed, record.text)
        return new._replace(
            cells=record.cells, text_columns=record.text_columns, features=record.features
        )

    def _with_spans(self, record: Record, row: NamedRow, spans: list[Any]) -> Record:
        for span in spans:
            if not marks_of(span, row.origin):
                leave_out(row.origin, BROKEN_TAGS, f"{span!r} is not a start, an end and a label")
            elif answer_of(span) and not row.is_partial:
                leave_out(row.origin, BROKEN_TAGS, f"a span has the answer {answer_of(span)!r}")

        def mentions(answer: str | None) -> tuple[Mention, ...]:
            marked = self.marked(record, row, [x for x in spans if answer_of(x) == answer])
            # A row's own quotes tell characters from UTF-16 better than the whole file does.
            is_open = self.unit in CHARACTER_UNITS and self.request.options.offsets is None
            unit = (marked.quoted_unit() if is_open else None) or self.unit
            return as_mentions(record.text, marked.counted_in(unit), row.origin.file)

        return record._replace(
            mentions=mentions(None),
            rejected=mentions("reject") if any(map(answer_of, spans)) else (),
            unknown=((0, len(record.text)),) * row.is_partial,
        )

    @cached_property
    def _texts(self) -> list[str]:
        return self.names(Role.TEXT)

    @cached_property
    def _text_columns(self) -> tuple[str, ...]:
        return tuple(column.known_as for column in self.columns if column.role is Role.TEXT)

    @cached_property
    def _features(self) -> list[tuple[str, str]]:
        return [(x.known_as, x.name) for x in self.columns if x.role is Role.FEATURE]

    @cached_property
    def _id(self) -> str | None:
        return next(iter(self.names(Role.ID)), None)
