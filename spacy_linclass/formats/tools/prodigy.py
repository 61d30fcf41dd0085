"""Prodigy's exports. Each row is a question about an input, with the annotator's answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from spacy_linclass.data.faults import DataWarning, left_out
from spacy_linclass.formats.columns import SPAN_NAMES
from spacy_linclass.formats.offsets import Unit
from spacy_linclass.formats.options import Request
from spacy_linclass.formats.rows.cells import value_of
from spacy_linclass.formats.rows.entities import holds_spans
from spacy_linclass.formats.rows.table import NamedRow, Rows, Table, Tool

ANSWERS = ("accept", "reject", "ignore")
SIGNS = ("label", "accept", "options", "cats", "_input_hash", *SPAN_NAMES)
BOOKKEEPING = (
    *("answer", "options", "config", "score", "priority", "flagged", "versions", "sessions"),
    *("session_id", "view_id", "annotator_id", "input_hash", "task_hash", "timestamp"),
)

Task = dict[str, Any]


@dataclass
class Input:
    """The answers about one text."""

    row: NamedRow
    asked: set[str] = field(default_factory=set)
    """The labels that were in question."""
    chosen: dict[str, bool] | None = None
    spans: list[Any] | None = None
    is_partial: bool = True


@dataclass(frozen=True, kw_only=True)
class Prodigy(Tool):
    """The rows of one input make one document."""

    name = "Prodigy"

    asks_each_span: bool
    """Whether the rows that do not name their view are yes-or-no questions about a span."""
    has_spans: bool

    @classmethod
    def recognised(cls, table: Table, request: Request) -> Tool | None:
        is_own = table.holds("answer", ANSWERS.__contains__) and set(SIGNS) & set(table.names)
        if not is_own or request.options.label_column == "answer":
            return None
        tasks = [row.cells for row in table.rows]
        return cls(
            bookkeeping=BOOKKEEPING,
            unit=Unit.CHARACTERS if "_input_hash" in table.names else None,
            asks_each_label=any(map(_is_binary, tasks)),
            asks_each_span=_are_span_questions([x for x in tasks if not x.get("_view_id")]),
            has_spans=any(holds_spans(table, name) for name in ("label", *SPAN_NAMES)),
        )

    def plain(self, rows: Rows, needs_labels: bool) -> Rows:
        if not needs_labels:
            return rows
        result: list[Input | NamedRow | DataWarning] = []
        inputs: dict[str, Input] = {}
        for row in rows:
            if not isinstance(row, NamedRow) or row.cells.get("answer") not in ANSWERS:
                result.append(row)
                continue
            task, answer = row.cells, row.cells["answer"]
            is_question = _is_binary(task) or self._is_span_question(task)
            if answer == "ignore" or (answer == "reject" and not is_question):
                result.append(left_out(row.origin, f"the row has the answer {answer!r}"))
                continue
            key, asked = repr(task.get("text") or task.get("_input_hash", row.origin)), _asked(task)
            # A second answer to one question is a document of its own, for `review` to compare.
            is_again = key in inputs and (inputs[key].asked & asked or not self._adds(task))
            if key not in inputs or is_again:
                result.append(own := Input(row))
                inputs.setdefault(key, own)
            self._add(own if is_again else inputs[key], task, asked)
        return [self._row(each) if isinstance(each, Input) else each for each in result]

    def _is_span_question(self, task: Task) -> bool:
        view = task.get("_view_id")
        return bool(_spans(task)) and (view in ("ner", "spans") if view else self.asks_each_span)

    def _adds(self, task: Task) -> bool:
        """Whether its answer is in Prodigy's own keys, which are the ones that are merged."""
        return bool(_asked(task) or _spans(task) or task.get("_view_id") or "_input_hash" in task)

    def _add(self, own: Input, task: Task, asked: set[str]) -> None:
        own.asked |= asked
        if _is_binary(task):
            own.chosen = (own.chosen or {}) | {task["label"]: task["answer"] == "accept"}
        elif _is_choice(task):
            chosen = dict.fromkeys(map(str, _list(task, "accept")), True)
            own.chosen = (own.chosen or {}) | dict.fromkeys(sorted(asked), False) | chosen
        spans, is_manual = _spans(task), task.get("_view_id") in ("ner_manual", "spans_manual")
        if self._is_span_question(task):
            verdict = {"answer": "reject"} if task["answer"] == "reject" else {}
            own.spans = [*(own.spans or ()), *(span | verdict for span in spans)]
        elif spans or is_manual or (self.has_spans and not (asked or task.get("cats"))):
            # There is no key where nothing was marked.
            own.spans, own.is_partial = [*(own.spans or ()), *spans], False

    def _row(self, own: Input) -> NamedRow:
        cells = own.row.cells | {"spans": own.spans}
        if self.asks_each_label:
            cells = {name: cell for name, cell in cells.items() if name != "accept"}
            cells["label"] = own.chosen
        elif own.chosen is not None:
            cells["accept"] = [label for label, is_true in own.chosen.items() if is_true]
        return NamedRow(own.row.origin, cells, own.is_partial and own.spans is not None)


def _list(task: Task, key: str) -> list[Any]:
    return value if isinstance(value := value_of(task.get(key)), list) else []


def _is_choice(task: Task) -> bool:
    return any(isinstance(value_of(task.get(key)), list) for key in ("accept", "options"))


def _is_binary(task: Task) -> bool:
    """Whether the question was if one label suits the text."""
    label, is_answered = value_of(task.get("label")), task.get("answer") in ANSWERS
    is_named = isinstance(label, str) and bool(label)
    return is_answered and is_named and not (_is_choice(task) or _spans(task))


def _asked(task: Task) -> set[str]:
    options = (x.get("id") if isinstance(x, dict) else x for x in _list(task, "options"))
    return (
        {task["label"]} if _is_binary(task) else set(map(str, (*options, *_list(task, "accept"))))
    )


def _spans(task: Task) -> list[Any]:
    """Where the question is about the whole text, spans only highlight words."""
    spans, view = _list(task, "spans"), task.get("_view_id")
    is_about_text = _is_choice(task) or isinstance(task.get("label"), str)
    are_matches = all(isinstance(x, dict) and ("pattern" in x or "label" not in x) for x in spans)
    if view in ("choice", "classification") or (not view and is_about_text and are_matches):
        return []
    return [span for span in spans if isinstance(span, dict)] or spans


def _are_span_questions(tasks: Sequence[Task]) -> bool:
    """Each has one span, and some are scored, rejected or about the same text."""
    spans = [_spans(task) for task in tasks if not _asked(task)]
    if not spans or any(len(each) != 1 or not isinstance(each[0], dict) for each in spans):
        return False
    metas = (task.get("meta") for task in tasks)
    is_scored = any(isinstance(x, dict) and "score" in x for x in (*metas, *(x[0] for x in spans)))
    texts = [repr(task.get("text")) for task in tasks if not _asked(task)]
    is_rejected = any(task.get("answer") == "reject" and _spans(task) for task in tasks)
    return is_scored or is_rejected or len(set(texts)) < len(texts)
