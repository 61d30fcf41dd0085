"""Label Studio's exports: the full one, of tasks, and the minimal one, of flat rows."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from spacy_linclass.data.categories import as_cats
from spacy_linclass.data.faults import DOUBTS, SKIPPED, leave_out, warn
from spacy_linclass.data.origin import Origin
from spacy_linclass.data.record import Record
from spacy_linclass.formats.columns import LABEL_NAMES, TEXT_NAMES, matches
from spacy_linclass.formats.drafts import (
    BadRow,
    Draft,
    JsonRow,
    is_span,
    key_of,
    marks_of,
    own_id,
)
from spacy_linclass.formats.offsets import UNITS, Mark, doubled_in, n_quoted, recounted
from spacy_linclass.formats.source import Source

BOOKKEEPING = (
    *("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement"),
)
ANSWER_NAMES = (*LABEL_NAMES, "choice", "choices")
RESULT = re.compile(r'\[\s*\{\s*"(start|end|text|labels|taxonomy)"|\{\s*"choices"')
"""How annotation begins where it is written into a cell."""


def is_task(row: JsonRow) -> bool:
    return isinstance(row.get("data"), dict) and key_of(row, None, TEXT_NAMES) is None


def is_minimal(row: JsonRow) -> bool:
    """Other tools may name an annotator too, but they write spans and categories differently."""
    if "annotation_id" not in row or "annotator" not in row or "cats" in row:
        return False
    items = (item for value in row.values() if isinstance(value, list) for item in value)
    return not any(isinstance(item, list) or (is_span(item) and "label" in item) for item in items)


def text_key(data: JsonRow, source: Source) -> str | None:
    """The key with a usual name. A project names its own keys, so else the only string's."""
    strings = {k: v for k, v in data.items() if isinstance(v, str) and k not in BOOKKEEPING}
    if key := key_of(strings, source.text_column, TEXT_NAMES):
        return key
    others = [key for key in strings if not matches([key], None, ANSWER_NAMES)]
    return others[0] if len(others) == 1 and source.text_column is None else None


def draft_of_task(task: JsonRow, text: str, origin: Origin, source: Source) -> Draft:
    """Predictions and drafts are not gold, and are not read."""
    annotations = _objects(task.get("annotations") or task.get("completions"))
    done = [each for each in annotations if not (each.get("was_cancelled") or each.get("skipped"))]
    if not done:
        raise BadRow("the task was skipped" if annotations else "the task has no annotation")
    done.sort(key=lambda each: (bool(each.get("ground_truth")), _time(each)))
    *others, results = (_results(each, source) for each in done)
    if any(_content(other) != _content(results) for other in others):
        which = "ground truth" if done[-1].get("ground_truth") else "latest"
        warn(origin, DOUBTS, f"the task's annotations differ, and the {which} is read")
    return _draft(Record(origin, text).with_id(own_id(task)), results)


def draft_of_minimal(row: JsonRow, origin: Origin, source: Source) -> Draft:
    if (key := text_key(row, source)) is None:
        raise ValueError(f"{origin}: no key is known to hold the text. Give --text-column.")
    record = Record(origin, row[key]).with_id(own_id(row))
    if not source.needs_labels or row.get("annotation_id", True) in (None, ""):
        return Draft(record)
    values = [
        _decoded(row[name]) for name in _answer_keys(row, key, origin, source) if row[name] != ""
    ]
    if any(isinstance(value, str) and RESULT.search(value) for value in values):
        raise BadRow("the row's annotation is not valid JSON")
    results = [each for value in values for each in (value if isinstance(value, list) else [value])]
    return _draft(record, [r if isinstance(r, dict) else {"choices": [r]} for r in results])


def latest_only(rows: Sequence[tuple[Origin, Any]]) -> Iterator[tuple[Origin, Any]]:
    """A minimal export has a row for each annotation of a task."""

    def task_of(row: Any) -> str | None:
        return own_id(row) if isinstance(row, dict) and is_minimal(row) else None

    of_tasks = sorted((row for _, row in rows if task_of(row)), key=_time)
    latest = {task_of(row): row for row in of_tasks}
    for origin, row in rows:
        if latest.get(task_of(row), row) is row:
            yield origin, row
        else:
            leave_out(origin, SKIPPED, f"the row is an earlier annotation of task {row['id']}")


def _draft(record: Record, results: list[JsonRow]) -> Draft:
    spans = [each for each in results if is_span(each) and "labels" in each]
    chosen = [name for each in results if not is_span(each) for name in _choices(each)]
    marks = marks_of(spans, record.origin)
    # A browser shows CRLF as one character, and some versions count it so.
    text = max(record.text, record.text.replace("\r\n", "\n"), key=lambda t: _agreement(t, marks))
    record = Record(record.origin, text, as_cats(chosen) or None)
    return Draft(record, marks if spans else None, from_browser=True, is_reviewed=True)


def _agreement(text: str, marks: list[Mark]) -> int:
    return max(n_quoted(text, recounted(marks, doubled_in(text, unit))) for unit in UNITS)


def _choices(result: JsonRow) -> Iterator[str]:
    choices = result.get("choices") or result.get("taxonomy")
    for choice in choices if isinstance(choices, list) else ():
        if choice is not None:
            yield "/".join(map(str, choice)) if isinstance(choice, list) else str(choice)


def _results(annotation: JsonRow, source: Source) -> list[JsonRow]:
    wanted = source.options.label_column
    results = _objects(annotation.get("result"))
    return _objects([r.get("value") for r in results if wanted in (None, r.get("from_name"))])


def _content(results: list[JsonRow]) -> list[str]:
    return sorted(
        repr([each.get("start"), each.get("end"), each.get("labels"), sorted(_choices(each))])
        for each in results
    )


def _answer_keys(row: JsonRow, text: str, origin: Origin, source: Source) -> list[str]:
    """The keys that hold annotation, and not the data that was imported with the text."""
    if (given := source.options.label_column) is not None:
        return [key for key in [key_of(row, given, ())] if key]
    keys = list(row)
    filled = [key for key in keys if key not in (text, *BOOKKEEPING) and row[key] not in (None, "")]
    if {"id", "annotator"} <= set(keys):
        # The exporter of JSON writes the data, the id, the answers and then the annotator.
        first, last = keys.index("id"), keys.index("annotator")
        if keys.index(text) < first < last:
            return [key for key in keys[first:last] if key in filled]
    regions = [key for key in filled if _is_result(_decoded(row[key]))]
    named = [key for key in keys if key not in regions and matches([key], None, ANSWER_NAMES)]
    chosen = [key for key in named if key in filled]
    if len(chosen) > 1 or (filled and not (regions or named)):
        names = " or ".join(map(repr, chosen or filled))
        raise ValueError(f"{origin}: the label could be {names}. Give --label-column.")
    return regions + chosen


def _is_result(value: Any) -> bool:
    results = _objects(value if isinstance(value, list) else [value])
    return any(is_span(each) or "choices" in each or "taxonomy" in each for each in results)


def _decoded(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(value.strip())
    return value


def _objects(value: Any) -> list[JsonRow]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _time(annotation: JsonRow) -> str:
    return str(annotation.get("updated_at") or annotation.get("created_at") or "")
