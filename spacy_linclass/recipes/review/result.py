"""A review, and the forms in which it can be written."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from spacy_linclass.display.review import ReviewData
from spacy_linclass.display.review_page import review_page
from spacy_linclass.formats.formula_guard import not_a_formula
from spacy_linclass.recipes.output_rows import csv_line
from spacy_linclass.recipes.review.label_sheet import LabelSheet
from spacy_linclass.recipes.review.lists import (
    Row,
    conflict_columns,
    conflict_rows,
    suspect_columns,
    suspect_rows,
)
from spacy_linclass.recipes.review.terminal import as_text

LISTS = SUSPECTS, CONFLICTS, NEXT = "suspects", "conflicts", "next"


@dataclass(frozen=True, repr=False)
class Review(ReviewData):
    """What `review` has found. A page shows all its lists, and a table holds one."""

    sheet: LabelSheet | None = None

    def __repr__(self) -> str:
        return self.to_text()

    def to_text(self, top: int = 10) -> str:
        """The head of each list."""
        return as_text(self, top)

    def to_html(self) -> str:
        """One page that needs no other file."""
        return review_page(self)

    def to_csv(self, which: str | None = None) -> str:
        """The whole of one list: `suspects`, `conflicts` or `next`. By default, `main_list`."""
        if (which := self._checked(which)) == NEXT and self.sheet:
            return "".join(self.sheet.csv(self.to_label))
        columns, rows = self._table(which)
        return csv_line(columns) + "".join(csv_line(map(_cell, row.values())) for row in rows)

    def to_jsonl(self, which: str | None = None) -> str:
        """As `to_csv`."""
        if (which := self._checked(which)) == NEXT and self.sheet:
            return "".join(self.sheet.jsonl(self.to_label))
        return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in self._table(which)[1])

    @property
    def main_list(self) -> str:
        """What to label next, unless most documents have gold that is new to the model."""
        scores = [each.scores for each in self.findings if each.scores]
        n_new = max((each.n_docs - each.n_trained_on for each in scores), default=0)
        n_unlabelled = len(self.to_label) + self.n_near_duplicates
        return NEXT if self.sheet and n_unlabelled >= n_new else SUSPECTS

    def _checked(self, which: str | None) -> str:
        which = which or self.main_list
        check_list(which)
        if which == NEXT and not self.sheet:
            raise ValueError("What to label next needs a trained model, and texts without labels.")
        if which != NEXT and not self.findings:
            raise ValueError(f"The data has no labels, so it has no {which}.")
        return which

    def _table(self, which: str) -> tuple[list[str], Iterator[Row]]:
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
