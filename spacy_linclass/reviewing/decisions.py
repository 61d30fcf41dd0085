"""What one correction makes of its record."""

import json
from collections.abc import Set
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches

from spacy_linclass.data.categories import clean_label, true_labels
from spacy_linclass.data.gold import set_mentions
from spacy_linclass.data.mention import Mention, Stretch
from spacy_linclass.data.record import CATEGORIES, Record
from spacy_linclass.formats.spreadsheet import TAGGED
from spacy_linclass.messages import first_few, quoted
from spacy_linclass.reviewing.passages import Passage, find_passage
from spacy_linclass.reviewing.sheet import Cell, Correction

KEEP, MODEL, NONE = "keep", "model", "none"
WORDS = {KEEP: KEEP, MODEL: MODEL, NONE: NONE, "no entity": NONE, "no label": NONE}
"""A label of the same name goes first. In brackets, they always have their meaning here."""
MARKS = {"ok", "yes", "no", "y", "n", "x", "right", "wrong", "?", "-", "✓", "✔"}
"""They could be about either side."""


class Unfit(Exception):
    """Why a correction is not applied."""


@dataclass(frozen=True)
class Decisions:
    """Reads decisions in the light of the labels that the data has."""

    categories: Set[str]
    fields: Set[str]
    is_exclusive: bool
    names_false_labels: bool
    may_overlap: bool

    def applied(self, correction: Correction, record: Record) -> Record:
        """A record that already is as the decision says is only marked as settled."""
        decision, word = correction.decision, self._word(correction.decision)
        if span := correction.stretch():
            return self._with_span(correction, span, record)
        if isinstance(decision, str) and (whole := self._passage(decision, record, None)):
            return _with_mentions(record, whole[:2], set(whole.mentions))
        answers = correction.guesses or [correction.labels_cell("answer")]
        guessed = correction.cell(TAGGED)
        if guessed and word in (MODEL, NONE):
            # Of a model with both kinds, only the first word settles both.
            answers = answers[:-1] if _are_spans(answers[-1]) else answers
            if word == MODEL or not answers:
                tagged = guessed if word == MODEL else record.text
                record = self.applied(replace(correction, decision=tagged), record)
            if not answers:
                return record
        elif guessed and isinstance(decision, str) and self._are_only_entities(decision):
            raise Unfit("it is not the whole text with pairs of tags in it")
        return self._with_categories(correction, answers, record)

    def _are_only_entities(self, decision: str) -> bool:
        return decision not in self.categories and ("</" in decision or not self.categories)

    def _word(self, decision: Cell) -> str | None:
        if not isinstance(decision, str) or decision in self.categories | self.fields:
            return None
        return WORDS.get(decision.strip("()").casefold())

    # Categories

    def _with_categories(
        self, correction: Correction, answers: list[Cell], record: Record
    ) -> Record:
        true, word = set(true_labels(record.cats or {})), self._word(correction.decision)
        has_gold = "gold" in correction.cells or correction.was_unlabelled
        before = self._labels(correction.labels_cell("gold")) if has_gold else true
        if word == KEEP and correction.was_unlabelled:
            raise Unfit("the text has no label to keep")
        answer = set[str]().union(*map(self._labels, answers)) if word == MODEL else set()
        if word == MODEL and self.is_exclusive and not answer:
            raise Unfit("the row has no answer of the model")
        if word:
            new = {KEEP: before, MODEL: answer, NONE: set[str]()}[word]
        else:
            new = {_spelled(x, self.categories) for x in self._labels(correction.decision)}
        # Labels beside those that were reviewed may be another component's.
        others = true - before if correction.cell("component") and before <= true else set()
        if true not in (before | others, new):
            raise Unfit(f"the label is now {_named(true)}, and no longer {_named(before)}")
        if self.is_exclusive and len(new | others) > 1:
            raise Unfit(
                f"the data has one label a text, and this would give {_named(new | others)}"
            )
        false = self.categories if record.cats is None else record.cats.keys() | true
        cats = dict.fromkeys(sorted(false) if self.names_false_labels else (), 0.0)
        cats |= dict.fromkeys(sorted(new | others), 1.0)
        is_unlabelled = self.is_exclusive and not new | others
        return record._replace(
            cats=None if is_unlabelled else cats, settled=(*record.settled, CATEGORIES)
        )

    def _labels(self, cell: Cell) -> set[str]:
        if isinstance(cell, str) and cell not in self.categories:
            with suppress(ValueError):
                cell = json.loads(cell) if cell.startswith("[") else cell
        if isinstance(cell, str):
            splits = ([x.strip() for x in cell.split(sign)] for sign in "\0|,;")
            cell = next((x for x in splits if self.categories >= set(x)), cell.split("|"))
        if not all(isinstance(each, str | int) for each in cell):
            raise Unfit("it is no list of labels. Write entities as tags in the text")
        return set(filter(None, (clean_label(str(each)) for each in cell)))

    # Entities

    def _with_span(self, correction: Correction, span: Stretch, record: Record) -> Record:
        if span[1] > len(record.text) or not isinstance(decision := correction.decision, str):
            raise Unfit("it is no label, and no passage with tags, for a span of this text")
        mentions, word = {replace(x, line=0) for x in record.mentions or ()}, self._word(decision)
        before = {Mention(*span, x) for x in [correction.cell("gold")] if x}
        answer = correction.stretch("answer ")
        old = set(before)
        if word == MODEL:
            new = {Mention(*answer, correction.cell("answer"))} if answer else set()
        elif word:
            new = before if word == KEEP else set()
        elif decision not in self.fields and (passage := self._passage(decision, record, span)):
            new, offered = (
                set(passage.mentions),
                self._passage(correction.cell(TAGGED), record, span),
            )
            if not offered or passage.start < offered.start or offered.end < passage.end:
                old |= {x for x in mentions if passage.start <= x.start and x.end <= passage.end}
        elif decision in self.fields or not (len(decision.split()) > 2 or "<" in decision):
            new = {Mention(*span, _spelled(decision, self.fields))}
        else:
            raise Unfit("it is not a passage round the span, with pairs of tags in it")
        new = {replace(x, label=_spelled(x.label, self.fields)) for x in new}
        there = {x for x in mentions if x.overlaps(*span) and not self.may_overlap} - new
        is_as_reviewed = before <= mentions if before else not there
        if not is_as_reviewed and (there or not new <= mentions):
            raise Unfit(f"the gold of {quoted(record.text[slice(*span)])} has changed since")
        old |= {x for x in mentions for y in new if self._clash(x, y)}
        edges = [*span, *(edge for x in new for edge in x.edges), *(answer or ())]
        return _with_mentions(record, (min(edges), max(edges)), mentions - old | new)

    def _clash(self, one: Mention, other: Mention) -> bool:
        return one.overlaps(*other.edges) and (one.label == other.label or not self.may_overlap)

    def _passage(self, tagged: str, record: Record, span: Stretch | None) -> Passage | None:
        if span is None and tagged in self.categories:  # a text may be the name of a label
            return None
        for spelling in (tagged, "'" + tagged):  # a spreadsheet may have taken the apostrophe
            if found := find_passage(spelling, record.text, self.fields, span):
                labelled = [
                    replace(x, label=_spelled(x.label, self.fields)) for x in found.mentions
                ]
                return found._replace(mentions=labelled)
        return None


def _with_mentions(record: Record, settled: Stretch, mentions: set[Mention]) -> Record:
    if record.doc is not None and not record.doc.spans:
        set_mentions(record.doc, mentions, record.origin.file, record.unknown)
    return record._replace(mentions=tuple(sorted(mentions)), settled=(*record.settled, settled))


def _spelled(label: str, known: Set[str]) -> str:
    """A new label is fine, but not one that looks like a slip or a tick."""
    folded = {each.casefold(): each for each in known}
    if label in known or label.casefold() in folded:
        return label if label in known else folded[label.casefold()]
    if label.casefold() in MARKS:
        raise Unfit(f"{label!r} is no label. Write a label, or {KEEP}, {MODEL} or {NONE}")
    if close := get_close_matches(label.casefold(), folded, 1, cutoff=0.8):
        raise Unfit(f"{label!r} is no label, and may be a slip for {folded[close[0]]!r}")
    return label


def _are_spans(guess: Cell) -> bool:
    return guess in ("", "[]", []) or str(guess).startswith("[{")


def _named(labels: Set[str]) -> str:
    return first_few(map(repr, labels)) or NONE
