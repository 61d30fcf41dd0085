"""Applying the sheets of reviews to data as it is read: each correction finds its record."""

import warnings
from collections import defaultdict, deque
from collections.abc import Sequence
from pathlib import Path

from spacy.language import Language

from spacy_linclass.corrections.categories import CategoryDecisions
from spacy_linclass.corrections.decisions import Decisions
from spacy_linclass.corrections.entities import EntityDecisions
from spacy_linclass.corrections.sheet import Correction, Unfit, key_of, read_sheet
from spacy_linclass.data.categories import are_exclusive, true_labels
from spacy_linclass.data.faults import UNFIT, DataWarning, left_out
from spacy_linclass.data.keys import READING
from spacy_linclass.data.record import Record
from spacy_linclass.formats.columns import as_list
from spacy_linclass.formats.dataset import spans_key_of, with_fields_only
from spacy_linclass.formats.plan import Reading, Role
from spacy_linclass.formats.rows.cells import feature_value, joined_text
from spacy_linclass.formats.spreadsheet import KEY
from spacy_linclass.messages import counted, first_few, logger, quoted
from spacy_linclass.pipeline.components import categorizers_of, fields_of, known_labels

Features = frozenset[tuple[str, str]]


def corrected(readings: Sequence[Reading], sheets: Sequence[Path], nlp: Language) -> list[Reading]:
    """The pipeline may know labels that the data lacks."""
    if not sheets:
        return list(readings)
    label_columns = [name for each in readings for name in each.plan.names(Role.LABEL)]
    label_columns += map(str, as_list(READING.get(nlp).get("label_column")))
    by_sheet = {sheet: _corrections_in(sheet, label_columns) for sheet in sheets}
    decisions = _decisions(readings, [x for own in by_sheet.values() for x in own], nlp)
    # An entity that --fields leaves out stands in no correction's way.
    data = Index([record for each in readings for record in with_fields_only(each).records])
    original, waiting, n_waiting = list(data.records), dict(by_sheet), -1
    # A later review's sheet may come first, so what does not fit yet is tried again.
    while n_waiting != (n_waiting := sum(map(len, waiting.values()))):
        unfit = {x: data.apply(own, by_sheet[x], decisions) for x, own in waiting.items()}
        waiting = {sheet: [each for each, _ in own] for sheet, own in unfit.items()}
    for each, reason in (pair for own in unfit.values() for pair in own):
        about = quoted(each.cell("text")) if each.cell("text") else each.cell("id")
        problem = f"the correction of {about} does not fit ({reason})"
        warnings.warn(left_out(each.origin, problem, UNFIT), stacklevel=2)
    _tell(
        original, data.records, sum(map(len, by_sheet.values())) - n_waiting, n_waiting, decisions
    )
    rest = iter(data.records)
    result = [x._replace(records=[next(rest) for _ in x.records]) for x in readings]
    return [result[0]._replace(records=[*result[0].records, *rest]), *result[1:]]


class Index:
    """The records of all files by their text, id and line. Corrections replace and add to them."""

    def __init__(self, records: list[Record]) -> None:
        self.records = records
        self._by_key: dict[str, dict[Features, list[int]]] = defaultdict(dict)
        self._by_id: dict[str, list[int]] = defaultdict(list)
        self._by_line: dict[tuple[str, str], list[int]] = defaultdict(list)
        for number, record in enumerate(records):
            self._index(number, record)

    def _index(self, number: int, record: Record) -> None:
        key, origin = key_of(record.text), record.origin
        self._by_key[key].setdefault(frozenset(record.features.items()), []).append(number)
        self._by_line[key, str(origin.line)].append(number)
        if origin.own_id or origin.line is None:  # a line's number is no id, since rows move
            self._by_id[origin.id].append(number)

    def apply(
        self, corrections: Sequence[Correction], sheet: Sequence[Correction], decisions: Decisions
    ) -> list[tuple[Correction, Unfit]]:
        """Return those that do not fit."""
        has_moved = not all((x.key, x.number("line")) in self._by_line for x in sheet if x.key)
        unfit, copies = [], dict[int, Copies]()
        for each in corrections:
            try:
                numbers = self._candidates(each, has_moved)
                if not numbers:
                    record = decisions.applied(each, self._new_record(each))
                    self._index(len(self.records), record)
                    self.records.append(record)
                elif numbers[1:] and (each.cell("id") or each.cell(KEY)):
                    if numbers[0] not in copies:
                        copies[numbers[0]] = Copies(self.records, numbers)
                    copies[numbers[0]].apply(each, decisions)
                else:  # a row that names only a text is about all its copies
                    results = [decisions.applied(each, self.records[x]) for x in numbers]
                    for number, record in zip(numbers, results, strict=True):
                        self.records[number] = record
            except Unfit as reason:
                unfit.append((each, reason))
        return unfit

    def _candidates(self, each: Correction, has_moved: bool) -> Sequence[int]:
        with_id = self._by_id.get(each.cell("id")) or self._by_id.get(each.number("id"), [])
        if not each.key:
            return with_id if len(with_id) == 1 else []
        if named := [x for x in with_id if key_of(self.records[x].text) == each.key]:
            return named
        if with_id and not each.was_unlabelled:
            raise Unfit(f"the text of {each.cell('id')} has changed")
        if not has_moved and (at_line := self._by_line.get((each.key, each.number("line")))):
            return at_line
        by_features = self._by_key.get(each.key, {})
        if each.was_unlabelled and (features := self._features(each)):
            return by_features.get(frozenset(features.items()), [])
        if len(by_features) > 1:
            raise Unfit("several rows have that text, and they differ in their other columns")
        return next(iter(by_features.values()), [])

    def _features(self, each: Correction) -> dict[str, str] | None:
        """None if the sheet lacks one of the data's."""
        cells = {name: each.data_cell(name) for name in self.records[0].features}
        if None in cells.values():
            return None
        return {name: feature_value(cell) for name, cell in cells.items()}

    def _new_record(self, each: Correction) -> Record:
        """A text that was labelled in the sheet brings all that training needs."""
        like = self.records[0]
        cells = {name: each.data_cell(name) or "" for name in like.text_columns}
        texts = (each.cell("text"), joined_text(cells.values()))
        text = next((x for x in texts if key_of(x) == each.key), None)
        features = self._features(each)
        if not (each.was_unlabelled and text) or features is None:
            raise Unfit("the data has no such text")
        origin = each.origin._replace(own_id=each.cell("id") or None)
        return Record(origin, text, cells=cells, text_columns=like.text_columns, features=features)


class Copies:
    """Records with one text, of which any will do that no other row of the sheet was about."""

    def __init__(self, records: list[Record], numbers: Sequence[int]) -> None:
        self._records = records
        self._taken: dict[tuple[str, str], int] = {}
        self._free: dict[object, deque[int]] = defaultdict(deque)
        for number in sorted(numbers, key=lambda x: bool(records[x].settled)):
            self._free[_gold(records[number])].append(number)

    def apply(self, each: Correction, decisions: Decisions) -> None:
        """Of those with the same gold, one is tried. One that the correction changes goes first."""
        records, row = self._records, (each.cell("id"), each.cell("line"))
        is_taken = any(row) and row in self._taken
        results, reason = {}, Unfit("each row with that text has another correction")
        for number in [self._taken[row]] if is_taken else [x[0] for x in self._free.values() if x]:
            try:
                results[number] = decisions.applied(each, records[number])
            except Unfit as error:
                reason = error
        if not results:
            raise reason
        number = max(results, key=lambda x: _gold(results[x]) != _gold(records[x]))
        if not is_taken:
            self._free[_gold(records[number])].popleft()
        self._taken[row], records[number] = number, results[number]


def _corrections_in(sheet: Path, label_columns: Sequence[str]) -> list[Correction]:
    result = []
    for each in read_sheet(sheet, label_columns):
        if isinstance(each, DataWarning):
            warnings.warn(each, stacklevel=2)
        else:
            result.append(each)
    if not result:
        warnings.warn(f"{sheet} has nothing in its column `correction`.", stacklevel=2)
    return result


def _decisions(
    readings: Sequence[Reading], corrections: Sequence[Correction], nlp: Language
) -> Decisions:
    records = [record for reading in readings for record in reading.records]
    given = [record.cats for record in records if record.cats is not None]
    categories = CategoryDecisions(
        {label for cats in given for label in cats} | (known_labels(nlp) - set(fields_of(nlp))),
        is_exclusive=are_exclusive(given) if given else _gives_one_label(nlp, corrections),
        names_false_labels=any(len(true_labels(cats)) < len(cats) for cats in given),
    )
    entities = EntityDecisions(
        {x.label for record in records for x in record.mentions or ()}.union(fields_of(nlp)),
        may_overlap=any(map(spans_key_of, readings)),
    )
    return Decisions(categories, entities)


def _gives_one_label(nlp: Language, corrections: Sequence[Correction]) -> bool:
    """Where the data has no categories to tell it, the model does, or else the sheets."""
    if categorizers := categorizers_of(nlp):
        return len(categorizers) == 1 and categorizers[0].is_exclusive
    cells = (cell for each in corrections for cell in (each.decision, *each.answers))
    return not any(isinstance(x, list) or x.startswith("[") or "|" in x for x in cells)


def _gold(record: Record) -> tuple[object, ...]:
    mentions = record.mentions and frozenset((*x.edges, x.label) for x in record.mentions)
    return None if record.cats is None else frozenset(true_labels(record.cats)), mentions


def _tell(
    before: list[Record], after: list[Record], n_fit: int, n_unfit: int, known: Decisions
) -> None:
    changed = [
        y for x, y in zip(before, after, strict=False) if x is not y and _gold(x) != _gold(y)
    ]
    added = after[len(before) :]
    logger.info(
        f"Applied {counted(n_fit, 'correction')}, changing {counted(len(changed), 'document')}."
        + f" Labelled texts that the data lacked, and that join it: {len(added):,}." * bool(added)
        + f" Left out: {n_unfit:,}." * bool(n_unfit)
    )
    labels = {x for y in (*changed, *added) for x in true_labels(y.cats or {})}
    labels |= {x.label for y in (*changed, *added) for x in y.mentions or ()}
    if (old := known.labels) and (new := labels - old):
        warnings.warn(f"The corrections bring new labels: {first_few(new)}.", stacklevel=2)
