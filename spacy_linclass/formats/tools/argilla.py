"""Argilla's records, with the gold under `annotation` and a model's under `prediction`."""

from collections.abc import Sequence
from dataclasses import dataclass

from spacy_linclass.data.faults import left_out
from spacy_linclass.formats.offsets import Unit
from spacy_linclass.formats.options import Request
from spacy_linclass.formats.rows.table import NamedRow, Rows, Table, Tool

BOOKKEEPING = (
    *("prediction", "prediction_agent", "annotation_agent", "multi_label", "status", "explanation"),
    *("metrics", "search_keywords", "event_timestamp", "vectors", "inputs"),
)


@dataclass(frozen=True, kw_only=True)
class Argilla(Tool):
    """A record's texts are under `inputs`, and a single one under `text` too."""

    name = "Argilla"
    picks_answers = True

    @classmethod
    def recognised(cls, table: Table, request: Request) -> Tool | None:
        names = set(table.names)
        is_own = "annotation" in names and names & {"annotation_agent", "multi_label"}
        return cls(bookkeeping=BOOKKEEPING, unit=Unit.CHARACTERS) if is_own else None

    def plain(self, rows: Rows, needs_labels: bool) -> Rows:
        for row in rows:
            if not isinstance(row, NamedRow):
                yield row
            elif needs_labels and row.cells.get("status") == "Discarded":
                yield left_out(row.origin, "the record was discarded")
            else:
                inputs = row.cells.get("inputs")
                yield row._replace(cells=row.cells | (inputs if isinstance(inputs, dict) else {}))

    def answers(self, table: Table, free: Sequence[str]) -> list[str]:
        return ["annotation"]
