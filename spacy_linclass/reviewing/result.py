"""A review, and the forms in which it can be written.

`display` sits above this file, so the methods that show a review import it when they are called.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from spacy_linclass.formats.spreadsheet import csv_line, not_a_formula
from spacy_linclass.reviewing.findings import Candidate, Document, Findings
from spacy_linclass.reviewing.label_sheet import LabelSheet
from spacy_linclass.reviewing.lists import (
    conflict_columns,
    conflict_rows,
    suspect_columns,
    suspect_rows,
)

LISTS = SUSPECTS, CONFLICTS, NEXT = "suspects", "conflicts", "next"


@dataclass(frozen=True, repr=False)
class Review:
    """What `review` has found. A page shows all its lists, and a table holds one."""

    method: str
    """A sentence on where the answers come from, such as cross-validation in five folds."""
    documents: Sequence[Document]
    """All, in the order of the data."""
    findings: Sequence[Findings]
    """One for the entities and one for each categorizer, if the data has gold for them."""
    to_label: Sequence[Candidate] = ()
    """In the order in which to label them."""
    n_near_duplicates: int = 0
    """Unlabelled texts that were left out of `to_label`, being so like another."""
    notes: Sequence[str] = ()
    """What a reader must know, such as that this looks like the model's training data."""
    sheet: LabelSheet | None = None

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        from spacy_linclass.display.review.summary import review_tables

        return review_tables(self)

    def to_text(self, top: int = 10) -> str:
        """The head of each list."""
        from spacy_linclass.display.review.terminal import review_text

        return review_text(self, top)

    def to_html(self) -> str:
        """One page that needs no other file."""
        from spacy_linclass.display.review.page import review_page

        return review_page(self)

    def to_csv(self, which: str | None = None) -> str:
        """The whole of one list: `suspects`, `conflicts` or `next`. By default, `main_list`."""
        if (which := self.checked_list(which)) == NEXT and self.sheet:
            return "".join(self.sheet.csv(self.to_label))
        columns, rows = self._table(which)
        return csv_line(columns) + "".join(csv_line(map(_cell, row.values())) for row in rows)

    def to_jsonl(self, which: str | None = None) -> str:
        """As `to_csv`."""
        return "".join(json.dumps(x, ensure_ascii=False) + "\n" for x in self.to_records(which))

    def to_records(self, which: str | None = None) -> list[dict[str, Any]]:
        """The rows of `to_jsonl`, as `pandas.DataFrame` takes them."""
        if (which := self.checked_list(which)) == NEXT and self.sheet:
            return list(self.sheet.rows(self.to_label))
        return list(self._table(which)[1])

    @property
    def main_list(self) -> str:
        """What to label next, unless most documents have gold that is new to the model."""
        scores = [each.scores for each in self.findings if each.scores]
        n_new = max((each.n_docs - each.n_trained_on for each in scores), default=0)
        n_unlabelled = len(self.to_label) + self.n_near_duplicates
        return NEXT if self.sheet and n_unlabelled >= n_new else SUSPECTS

    def checked_list(self, which: str | None) -> str:
        which = which or self.main_list
        check_list(which)
        if which == NEXT and not self.sheet:
            raise ValueError("What to label next needs a trained model, and texts without labels.")
        if which != NEXT and not self.findings:
            raise ValueError(f"The data has no labels, so it has no {which}.")
        return which

    def _table(self, which: str) -> tuple[list[str], Iterator[dict[str, Any]]]:
        if which == CONFLICTS:
            return conflict_columns(self.findings), conflict_rows(self.findings)
        return suspect_columns(self.findings), suspect_rows(self.findings)


def check_list(name: str) -> None:
    if name not in LISTS:
        raise ValueError(f"Unknown list {name!r}. Use one of: {', '.join(LISTS)}.")


def _cell(value: Any) -> str:
    if value is None:
        return ""
    return not_a_formula("|".join(value) if isinstance(value, list) else str(value))
