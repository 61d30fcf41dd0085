"""What a correction makes of a record's categories."""

import json
from collections.abc import Set
from contextlib import suppress
from dataclasses import dataclass

from spacy_linclass.corrections.sheet import Cell, Correction, Unfit
from spacy_linclass.corrections.wording import KEEP, MODEL, NONE, spelled
from spacy_linclass.data.categories import clean_label, true_labels
from spacy_linclass.data.record import CATEGORIES, Record
from spacy_linclass.messages import first_few


@dataclass(frozen=True)
class CategoryDecisions:
    """Reads decisions in the light of the categories that the data has."""

    labels: Set[str]
    is_exclusive: bool
    names_false_labels: bool

    def applied(self, correction: Correction, word: str | None, record: Record) -> Record:
        true = set(true_labels(record.cats or {}))
        before = self._reviewed(correction, true)
        new = self._decided(correction, word, before)
        # Labels beside those that were reviewed may be another component's.
        others = true - before if correction.cell("component") and before <= true else set()
        if true not in (before | others, new):
            raise Unfit(f"the label is now {_named(true)}, and no longer {_named(before)}")
        return self._with_labels(record, new | others)

    def _reviewed(self, correction: Correction, true: set[str]) -> set[str]:
        """The gold as the sheet has it."""
        if correction.was_unlabelled:
            return set()
        return self._in(correction.labels_cell("gold")) if "gold" in correction.cells else true

    def _decided(self, correction: Correction, word: str | None, before: set[str]) -> set[str]:
        if word == NONE:
            return set()
        if word == KEEP:
            if correction.was_unlabelled:
                raise Unfit("the text has no label to keep")
            return before
        if word == MODEL:
            answer = set[str]().union(*map(self._in, correction.answers))
            if not correction.answers or (self.is_exclusive and not answer):
                raise Unfit("the row has no answer of the model")
            return answer
        return {spelled(label, self.labels) for label in self._in(correction.decision)}

    def _with_labels(self, record: Record, true: set[str]) -> Record:
        if self.is_exclusive and len(true) > 1:
            raise Unfit(f"the data has one label a text, and this would give {_named(true)}")
        known = self.labels if record.cats is None else record.cats
        cats = dict.fromkeys(sorted(known) if self.names_false_labels else (), 0.0)
        cats |= dict.fromkeys(sorted(true), 1.0)
        return record._replace(
            cats=None if self.is_exclusive and not true else cats,
            settled=(*record.settled, CATEGORIES),
        )

    def _in(self, cell: Cell) -> set[str]:
        """The labels in a cell: one, a JSON list, or several with a sign between them."""
        if isinstance(cell, str) and cell.startswith("[") and cell not in self.labels:
            with suppress(ValueError):
                cell = json.loads(cell)
        if isinstance(cell, str):
            splits = ([x.strip() for x in cell.split(sign)] for sign in "|,;")
            readings = [cell], [cell.removesuffix(".0")], *splits
            cell = next((x for x in readings if self.labels >= set(x)), cell.split("|"))
        if not all(isinstance(each, str | int) for each in cell):
            raise Unfit("it is no list of labels. Write entities as tags in the text")
        return set(filter(None, (clean_label(str(each)) for each in cell)))


def _named(labels: Set[str]) -> str:
    return first_few(map(repr, labels)) or NONE
