"""Named rows to records, by the roles of their columns."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from spacy_linclass.data.faults import BROKEN_TAGS, SKIPPED, DataWarning, leave_out
from spacy_linclass.data.origin import Origin
from spacy_linclass.data.record import Record
from spacy_linclass.formats.offsets import (
    CHARACTER_UNITS,
    Mark,
    MarkedText,
    Unit,
    as_mentions,
)
from spacy_linclass.formats.plan import Plan, Role
from spacy_linclass.formats.rows.cells import (
    are_strings,
    cell_text,
    feature_value,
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
    is_json: bool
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
        """The row without its gold. All that prediction does for each row is here."""
        origin, cells = row.origin, row.cells
        texts, known_as, features, id_column, keeps_spaces = self._input_columns
        if len(texts) != 1:
            text = joined_text(map(cells.get, texts)) if texts else " ".join(self._words(row))
        elif isinstance(cell := cells.get(texts[0]), str):
            text = cell if keeps_spaces else cell.strip()
        elif isinstance(cell, int | float) or (cell is None and features):
            text = cell_text(cell)
        elif not (text := " ".join(self._words(row))):
            raise BadRow(f"the row has no string {texts[0]!r} (--text-column names another key)")
        if id_column and (own_id := cell_text(cells.get(id_column)).strip()):
            origin = Origin(origin.file, origin.line, own_id)
        record = Record(origin, text, cells=cells, text_columns=known_as)
        if features:
            values = {known: feature_value(cells.get(name)) for known, name in features}
            return record._replace(features=values)
        return record

    def marked(self, record: Record, row: NamedRow) -> tuple[MarkedText, list[object]] | None:
        """The text without marks, and the row's spans. None if it has no list of them."""
        values = (value_of(row.cells.get(name)) for name in self.names(Role.SPANS))
        if (
            spans := max((x for x in values if isinstance(x, list)), key=len, default=None)
        ) is None:
            return None
        text, tokens = laid_out(self._words(row), record.text)
        return MarkedText(
            record.origin, record.text, (), tokens if text == record.text else ()
        ), spans

    @cached_property
    def _input_columns(
        self,
    ) -> tuple[list[str], tuple[str, ...], list[tuple[str, str]], str | None, bool]:
        """Spaces round a table's cell are no part of its text, unless offsets count them."""
        texts = [column for column in self.columns if column.role is Role.TEXT]
        return (
            [column.name for column in texts],
            tuple(column.known_as for column in texts),
            [(x.known_as, x.name) for x in self.columns if x.role is Role.FEATURE],
            next(iter(self.names(Role.ID)), None),
            self.is_json or bool(self.names(Role.SPANS)),
        )

    def _words(self, row: NamedRow) -> list[str]:
        values = (value_of(row.cells.get(name)) for name in self.names(Role.TOKENS))
        return next(filter(are_strings, values), [])

    def _with_gold(self, record: Record, row: NamedRow) -> Record:
        for name in self.names(Role.TAGS):
            record = self._with_tags(record, row, tags_in(row.cells.get(name)))
        if marked := self.marked(record, row):
            record = self._with_spans(record, row, *marked)
        elif any(str(row.cells.get(name))[:1] == "[" for name in self.names(Role.SPANS)):
            raise BadRow("the row's annotation is not valid JSON")
        return record._replace(cats=joined_cats(self.spellings, row.cells, record.origin))

    def _with_tags(self, record: Record, row: NamedRow, tags: list[object]) -> Record:
        words = self._words(row) or record.text.split()
        if not tags:
            return record
        if len(words) != len(tags):
            raise BadRow(f"the row has {len(words)} tokens but {len(tags)} tags")
        if None in tags:
            raise BadRow("the row has a token without a tag")
        pairs = [(word, str(tag)) for word, tag in zip(words, tags, strict=True) if word.strip()]
        parsed = [read_tag(tag, self.scheme, record.origin) for _, tag in pairs]
        new = tagged(record.origin, [word for word, _ in pairs], parsed, record.text)
        return new._replace(
            cells=record.cells, text_columns=record.text_columns, features=record.features
        )

    def _with_spans(
        self, record: Record, row: NamedRow, text: MarkedText, spans: list[object]
    ) -> Record:
        marks: dict[str | None, list[Mark]] = {None: [], "reject": [], "ignore": []}
        for span in spans:
            if (answer := answer_of(span)) and not row.is_partial:
                leave_out(record.origin, BROKEN_TAGS, f"a span has the answer {answer!r}")
            for each in marks_of([span], record.origin):
                if isinstance(each, Mark):
                    marks[answer].append(each)
                else:
                    warnings.warn(each, stacklevel=2)
        # Where it matters, a row's own quotes tell characters from UTF-16 better than the file does.
        is_open = self.unit in CHARACTER_UNITS and self.request.options.offsets is None
        quoted = (
            is_open and not text.text.isascii() and text._replace(marks=marks[None]).quoted_unit()
        )
        mentions, rejected = (
            as_mentions(
                text.text, text._replace(marks=x).counted_in(quoted or self.unit), text.origin.file
            )
            for x in (marks[None], marks["reject"])
        )
        unknown = ((0, len(record.text)),) if row.is_partial else ()
        return record._replace(mentions=mentions, rejected=rejected, unknown=unknown)
