"""Applying the sheets of reviews to data as it is read: each correction finds its record."""

import warnings
from collections import defaultdict
from collections.abc import Sequence, Set
from pathlib import Path

from spacy_linclass.data.categories import true_labels
from spacy_linclass.data.faults import UNFIT, DataWarning, left_out
from spacy_linclass.data.record import Record
from spacy_linclass.formats.plan import Reading
from spacy_linclass.formats.rows.cells import feature_value, joined_text
from spacy_linclass.messages import counted, first_few, logger, quoted
from spacy_linclass.reviewing.decisions import Decisions, Unfit
from spacy_linclass.reviewing.sheet import Correction, key_of, read_sheet


def corrected(
    readings: Sequence[Reading], sheets: Sequence[Path], categories: Set[str], fields: Set[str]
) -> list[Reading]:
    """The labels that are given are a model's, which the data may lack."""
    if not sheets:
        return list(readings)
    data = Data([record for reading in readings for record in reading.records])
    by_sheet = {sheet: _corrections_in(sheet) for sheet in sheets}
    decisions = _decisions(data.records, readings[0], categories, fields)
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


class Data:
    """The records of all files, which corrections replace and add to."""

    def __init__(self, records: list[Record]) -> None:
        self.records = records
        self._by_key: dict[str, list[int]] = defaultdict(list)
        self._by_id: dict[str, list[int]] = defaultdict(list)
        self._by_line: dict[tuple[str, str], list[int]] = defaultdict(list)
        for number, record in enumerate(records):
            self._index(number, record)

    def _index(self, number: int, record: Record) -> None:
        key, origin = key_of(record.text), record.origin
        self._by_key[key].append(number)
        self._by_line[key, str(origin.line)].append(number)
        if origin.own_id or origin.line is None:  # a line's number is no id, since rows move
            self._by_id[origin.id].append(number)

    def apply(
        self, corrections: Sequence[Correction], sheet: Sequence[Correction], decisions: Decisions
    ) -> list[tuple[Correction, Unfit]]:
        """Return those that do not fit."""
        has_moved = not all((x.key, x.cell("line")) in self._by_line for x in sheet if x.key)
        unfit, taken = [], dict[int, str]()
        for each in corrections:
            try:
                if numbers := self._candidates(each, has_moved):
                    self._apply_to_one(each, numbers, taken, decisions)
                else:
                    record = decisions.applied(each, self._new_record(each))
                    taken[len(self.records)] = each.cell("id")
                    self._index(len(self.records), record)
                    self.records.append(record)
            except Unfit as reason:
                unfit.append((each, reason))
        return unfit

    def _candidates(self, each: Correction, has_moved: bool) -> list[int]:
        with_id = self._by_id.get(each.cell("id"), [])
        if not each.key:
            return with_id if len(with_id) == 1 else []
        if named := [x for x in with_id if key_of(self.records[x].text) == each.key]:
            return named
        if with_id and not each.was_unlabelled:
            raise Unfit(f"the text of {each.cell('id')} has changed")
        at_line = None if has_moved else self._by_line.get((each.key, each.cell("line")))
        copies = at_line or self._by_key.get(each.key, [])
        if copies[1:] and len({tuple(self.records[x].features.items()) for x in copies}) > 1:
            raise Unfit("several rows have that text, and they differ in their other columns")
        return copies

    def _apply_to_one(
        self, each: Correction, numbers: list[int], taken: dict[int, str], decisions: Decisions
    ) -> None:
        """Copies of a text are alike, so any will do that no other row of the sheet was about. One
        that the correction changes comes first."""
        results, reason = [], Unfit("each row with that text has another correction")
        for number in numbers:
            if numbers[1:] and taken.get(number, each.cell("id")) != each.cell("id"):
                continue
            try:
                results.append((number, decisions.applied(each, self.records[number])))
            except Unfit as error:
                reason = error
                continue
            if _gold(results[-1][1]) != _gold(self.records[number]):
                results = results[-1:]
                break
        if not results:
            raise reason
        number, self.records[number] = results[0]
        taken[number] = each.cell("id")

    def _new_record(self, each: Correction) -> Record:
        """A text that was labelled in the sheet brings all that training needs."""
        like = self.records[0]
        texts = (each.cell("text"), joined_text(each.cell(x.lower()) for x in like.text_columns))
        text = next((x for x in texts if key_of(x) == each.key), None)
        has_features = all(name.lower() in each.cells for name in like.features)
        if not (each.was_unlabelled and text and has_features):
            raise Unfit("the data has no such text")
        features = {name: feature_value(each.cell(name.lower())) for name in like.features}
        origin = each.origin._replace(own_id=each.cell("id") or None)
        cells = {name: each.cell(name.lower()) for name in like.text_columns}
        return Record(origin, text, cells=cells, text_columns=like.text_columns, features=features)


def _corrections_in(sheet: Path) -> list[Correction]:
    result = []
    for each in read_sheet(sheet):
        if isinstance(each, DataWarning):
            warnings.warn(each, stacklevel=2)
        else:
            result.append(each)
    if not result:
        warnings.warn(f"{sheet} has nothing in its column `correction`.", stacklevel=2)
    return result


def _decisions(
    records: Sequence[Record], first: Reading, categories: Set[str], fields: Set[str]
) -> Decisions:
    given = [record.cats for record in records if record.cats is not None]
    sizes = [len(true_labels(cats)) for cats in given]
    return Decisions(
        {label for cats in given for label in cats}.union(categories),
        {x.label for record in records for x in record.mentions or ()}.union(fields),
        is_exclusive=set(sizes) == {1},
        names_false_labels=sum(sizes) < sum(map(len, given)),
        may_overlap=bool(first.plan.request.options.spans_key),
    )


def _gold(record: Record) -> tuple[object, ...]:
    mentions = record.mentions and {(*each.edges, each.label) for each in record.mentions}
    return record.cats and set(true_labels(record.cats)), mentions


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
    if (old := known.categories | known.fields) and (new := labels - old):
        warnings.warn(f"The corrections bring new labels: {first_few(new)}.", stacklevel=2)
