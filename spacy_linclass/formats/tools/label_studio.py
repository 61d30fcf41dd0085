"""Label Studio's exports: the full one, of tasks, and the flat ones, JSON-MIN and CSV."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from spacy_linclass.data.faults import DOUBTS, DataWarning, left_out
from spacy_linclass.formats.columns import LABEL_NAMES, TEXT_NAMES, among
from spacy_linclass.formats.options import Request
from spacy_linclass.formats.rows.cells import holds_names, holds_prose, is_filled, value_of
from spacy_linclass.formats.rows.entities import holds_spans
from spacy_linclass.formats.rows.table import NamedRow, Rows, Table, Tool, sound
from spacy_linclass.formats.tools.label_studio_results import (
    Results,
    is_result,
    objects,
    with_answers,
)

BOOKKEEPING = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")
ANSWER_NAMES = (*LABEL_NAMES, "choice", "choices")


@dataclass(frozen=True, kw_only=True)
class Tasks(Tool):
    """A task's columns are under `data`, and each control becomes a column beside them."""

    name = "Label Studio"
    picks_answers = is_in_browser = True

    controls: frozenset[str]

    @classmethod
    def recognised(cls, table: Table, request: Request) -> Tool | None:
        if among(table.names, TEXT_NAMES) or not table.holds("data", lambda x: isinstance(x, dict)):
            return None
        tasks = (row.cells for row in table.rows)
        return cls(
            controls=frozenset(x for y in tasks for each in _done(y) for x in _results(each))
        )

    def plain(self, rows: Rows, needs_labels: bool) -> Rows:
        """Predictions and drafts are not gold, and are not read."""
        if not needs_labels:
            return (self._flat(row) if isinstance(row, NamedRow) else row for row in rows)
        return with_answers([each for row in rows for each in self._annotated(row)])

    def answers(self, table: Table, free: Sequence[str]) -> list[str]:
        controls = [x for x in free if x.removesuffix(" (spans)") in self.controls]
        return _pooled(table, [name for name in controls if table.values(name)])

    def _flat(self, row: NamedRow) -> NamedRow:
        data = value_of(row.cells.get("data"))
        cells = {key: row.cells[key] for key in ["id"] if key in row.cells}
        for name, cell in data.items() if isinstance(data, dict) else ():
            cells[f"{name} (input)" if name in self.controls else name] = cell
        return NamedRow(row.origin, cells)

    def _annotated(
        self, row: NamedRow | DataWarning
    ) -> Iterator[tuple[NamedRow, Results] | DataWarning]:
        if isinstance(row, DataWarning):
            yield row
            return
        done = sorted(_done(row.cells), key=lambda x: (bool(x.get("ground_truth")), _time(x)))
        *others, results = list(map(_results, done)) or [{}]
        if any(_content(other) != _content(results) for other in others):
            which = "ground truth" if done[-1].get("ground_truth") else "latest"
            problem = f"the task's annotations differ, and the {which} is read"
            yield DataWarning(row.origin, DOUBTS, problem)
        yield self._flat(row)._replace(is_annotated=bool(done)), results


@dataclass(frozen=True, kw_only=True)
class FlatRows(Tool):
    """A row for each annotation, in which the answers stand among the imported columns."""

    name = "Label Studio"
    picks_answers = is_in_browser = True

    results: tuple[str, ...]
    """The columns that hold spans or choices as objects, and so are surely answers."""
    placed: tuple[str, ...]
    """JSON-MIN has the data, the id, the answers and then the annotator."""

    @classmethod
    def recognised(cls, table: Table, request: Request) -> Tool | None:
        """Other tools may name an annotator too, but they write their gold differently."""
        if len(among(table.names, BOOKKEEPING[:2])) < 2 or "cats" in table.names:
            return None
        results = [name for name in table.names if any(map(is_result, table.values(name)))]
        if not results and any(holds_spans(table, name) for name in table.names):
            return None
        placed: dict[str, None] = {}
        for keys in (list(row.cells) for row in table.rows):
            if "id" in keys[1:] and "annotator" in keys:
                placed |= dict.fromkeys(keys[keys.index("id") + 1 : keys.index("annotator")])
        is_in_order = table.is_json and set(placed).isdisjoint(TEXT_NAMES)
        return cls(bookkeeping=BOOKKEEPING, results=tuple(results), placed=(*placed,) * is_in_order)

    def plain(self, rows: Rows, needs_labels: bool) -> Rows:
        if not needs_labels:
            return rows
        rows = list(rows)
        by_time = sorted(sound(rows), key=lambda row: _time(row.cells))
        latest = {task: row for row in by_time if (task := _own(row.cells, "id"))}
        return with_answers([self._annotated(row, latest) for row in rows])

    def answers(self, table: Table, free: Sequence[str]) -> list[str]:
        free = [name for name in free if not self.placed or name in self.placed]
        results = [
            x for x in free if x.removesuffix(" (spans)") in self.results and table.values(x)
        ]
        plain = [x for x in free if x not in self.results and table.values(x) and x not in results]
        plain = [x for x in plain if not _holds_notes(table, x)] or ([] if results else plain)
        if self.placed:
            is_open = len(results + plain) > 1 and not all(_holds_choices(table, x) for x in plain)
        else:
            # What a task has before it is annotated was imported.
            waiting = [row.cells for row in table.rows if not row.is_annotated]
            plain = [x for x in plain if not any(row.get(x) for row in waiting)] or plain
            if not all(holds_spans(table, name) for name in results):
                plain = []
            elif (usual := among(plain, ANSWER_NAMES)) or results:
                plain = [x for x in plain if x in usual or (usual and holds_names(table.counts(x)))]
            is_open = len(plain) > 1
        if is_open:
            raise ValueError(
                f"{table.file} does not tell answers from notes and imported columns. The label "
                f"could be {' or '.join(map(repr, results + plain))}. Give --label-column one, or "
                "several with commas."
            )
        return _pooled(table, results + plain)

    def _annotated(
        self, row: NamedRow | DataWarning, latest: dict[str, NamedRow]
    ) -> tuple[NamedRow, Results] | DataWarning:
        if isinstance(row, DataWarning):
            return row
        if latest.get(task := _own(row.cells, "id"), row) is not row:
            return left_out(row.origin, f"the row is an earlier annotation of task {task}")
        results: Results = {}
        for name in self.results:
            if isinstance(value := value_of(row.cells.get(name)), str) and value[:1] in ("[", "{"):
                return left_out(row.origin, "the row's annotation is not valid JSON")
            values = value if isinstance(value, list) else [value] * is_filled(value)
            results[name] = [x if isinstance(x, dict) else {"choices": [x]} for x in values]
        return row._replace(is_annotated=bool(_own(row.cells, "annotation_id"))), results


def _pooled(table: Table, controls: list[str]) -> list[str]:
    """The choices of all controls become labels, unless yes and no would equal no and yes."""
    choices = {
        name: {str(x) for y in table.values(name) for x in (y if isinstance(y, list) else [y])}
        for name in controls
        if not holds_spans(table, name)
    }
    for one, other in combinations(choices, 2):
        if shared := choices[one] & choices[other]:
            raise ValueError(
                f"{table.file}: the controls {one!r} and {other!r} share the answer "
                f"{min(shared)!r}. Say which: --label-column {one!r} or --label-column {other!r}."
            )
    return controls


def _holds_notes(table: Table, name: str) -> bool:
    """A text area gives phrases that seldom recur, and a rating objects."""
    counts = table.counts(name)
    are_objects = table.holds(name, lambda value: isinstance(value, dict) or objects(value))
    return are_objects or (holds_prose(counts) and 2 * len(counts) > counts.total())


def _holds_choices(table: Table, name: str) -> bool:
    return 2 * len(table.values(name)) > len(table.rows) and "…" not in table.counts(name)


def _done(task: dict[str, Any]) -> list[dict[str, Any]]:
    annotations = objects(value_of(task.get("annotations") or task.get("completions")))
    return [each for each in annotations if not (each.get("was_cancelled") or each.get("skipped"))]


def _results(annotation: dict[str, Any]) -> Results:
    results: Results = {}
    for result in objects(annotation.get("result")):
        control = str(result.get("from_name") or "label")
        results.setdefault(control, []).extend(objects([result.get("value")]))
    return results


def _content(results: Results) -> list[str]:
    values = (value for each in results.values() for value in each if is_result(value))
    parts = ((x.get("start"), x.get("end"), x.get("labels"), x.get("choices")) for x in values)
    return sorted(
        repr([sorted(map(str, x)) if isinstance(x, list) else x for x in y]) for y in parts
    )


def _own(cells: dict[str, Any], name: str) -> str:
    """One of Label Studio's own fields, however a spreadsheet has spelled its name."""
    value = cells[name] if name in cells else next(map(cells.get, among(cells, [name])), None)
    return "" if value is None else str(value).strip()


def _time(annotation: dict[str, Any]) -> str:
    return _own(annotation, "updated_at") or _own(annotation, "created_at")
