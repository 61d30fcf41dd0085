"""doccano's exports. Keys that were imported with a text are exported again beside the answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from spacy_linclass.formats.columns import among
from spacy_linclass.formats.options import Request
from spacy_linclass.formats.rows.entities import holds_spans
from spacy_linclass.formats.rows.table import NamedRow, Rows, Table, Tool

SIGNS = (("id", "text", "comments"), ("id", "data", "label"), ("text", "entities", "relations"))
ANSWERS = (("entities", "relations"), ("entities", "cats"), ("annotations",), ("label",))
"""The keys of each kind of project: relations, intents with slots, early versions, and the rest."""


@dataclass(frozen=True, kw_only=True)
class Doccano(Tool):
    """An empty list means that the text was reviewed, and holds nothing."""

    name = "doccano"
    picks_answers = is_in_browser = True
    text_names = ("data",)
    label_separator = "#"

    has_class_objects: bool
    """Early versions give each category as an object: `{"label": 8, "user": 1}`."""
    has_several: bool

    @classmethod
    def recognised(cls, table: Table, request: Request) -> Tool | None:
        lists = [value for value in table.values("annotations") if isinstance(value, list)]
        classes = [] if holds_spans(table, "annotations") else list(map(_classes, lists))
        has_signs = any(len(among(table.names, each)) == len(each) for each in SIGNS)
        if not (has_signs or any(classes)):
            return None
        # A table that spells it differently may have its own use for a column of comments.
        is_own = {"id", "Comments"} <= set(table.names)
        return cls(
            bookkeeping=("relations", "annotation_approver", *["Comments"] * is_own),
            has_class_objects=any(classes),
            has_several=any(each[1:] for each in classes),
        )

    def plain(self, rows: Rows, needs_labels: bool) -> Rows:
        for row in rows:
            if needs_labels and self.has_class_objects and isinstance(row, NamedRow):
                labels = _classes(row.cells.get("annotations"))
                cell = labels if labels or self.has_several else None
                row = row._replace(cells=row.cells | {"annotations": cell})
            yield row

    def answers(self, table: Table, free: Sequence[str]) -> list[str] | None:
        fitting = (keys for keys in ANSWERS if len(among(table.names, keys)) == len(keys))
        return among(free, next(fitting, ())) or None


def _classes(annotations: Any) -> list[Any]:
    objects = annotations if isinstance(annotations, list) else []
    return [each["label"] for each in objects if isinstance(each, dict) and "label" in each]
