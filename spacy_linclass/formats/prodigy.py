"""Prodigy's exports, in which each row is a question with the annotator's answer."""

from collections.abc import Iterable
from dataclasses import replace

from spacy_linclass.formats.drafts import BadRow, Draft, JsonRow
from spacy_linclass.formats.offsets import CHARACTERS

ANSWERS = ("accept", "reject", "ignore")


def is_answered(row: JsonRow) -> bool:
    return row.get("answer") in ANSWERS


def is_binary(row: JsonRow) -> bool:
    """Whether the question was if one label suits the text."""
    has_spans = row.get("spans") and row.get("_view_id") != "classification"
    is_choice = "accept" in row or "options" in row
    return isinstance(row.get("label"), str) and not (has_spans or is_choice)


def accepted(row: JsonRow, is_question: bool) -> JsonRow:
    """The row as plain annotation."""
    if is_question and row["answer"] != "ignore":
        return {"label": {row["label"]: row["answer"] == "accept"}}
    if row["answer"] != "accept":
        raise BadRow(f"the row has the answer {row['answer']!r}")
    return {"accept": []} | row if "options" in row else row


def complete(draft: Draft, row: JsonRow) -> None:
    """Add what an accepted row implies: the unit of its offsets, and what is not an entity."""
    if "_input_hash" in row:
        draft.unit = CHARACTERS
    if row.get("_view_id") == "ner":  # only one span was in question
        draft.record = replace(draft.record, unknown=((0, len(draft.record.text)),))
    elif (draft.marks, draft.record.cats, draft.record.mentions) == (None, None, None):
        draft.marks = []  # there is no key where nothing was marked


def merged(drafts: Iterable[tuple[Draft, bool]]) -> list[Draft]:
    """Binary questions about different labels of one text make one document."""
    result: list[Draft] = []
    asked: dict[str, Draft] = {}
    for draft, is_question in drafts:
        earlier = asked.setdefault(draft.record.text, draft) if is_question else draft
        known, new = earlier.record.cats or {}, draft.record.cats or {}
        if earlier is draft or known.keys() & new.keys():
            result.append(draft)
        else:
            earlier.record = replace(earlier.record, cats=known | new)
    return result
