"""What a user may write as a decision: a label, or one of three words."""

from collections.abc import Set
from difflib import get_close_matches
from unicodedata import normalize

from spacy_linclass.corrections.sheet import Cell, Unfit
from spacy_linclass.data.categories import clean_label

KEEP, MODEL, NONE = "keep", "model", "none"
WORDS = {KEEP: KEEP, MODEL: MODEL, NONE: NONE, "no entity": NONE, "no label": NONE}
MARKS = {"ok", "yes", "no", "y", "n", "x", "right", "wrong", "?", "-", "✓", "✔"}
"""They could be about either side."""


def word_of(decision: Cell, labels: Set[str]) -> str | None:
    """A label of the same name goes first. In brackets, a word always has its meaning here."""
    if not isinstance(decision, str) or decision in labels:
        return None
    return WORDS.get(normalize("NFKC", decision).strip("().").casefold())


def spelled(label: str, known: Set[str]) -> str:
    """As the data spells it. A new label is fine, but not one that looks like a slip or a tick."""
    if label in known:
        return label
    label = clean_label(label)
    folded = {each.casefold(): each for each in known}
    # pandas writes 3.0 for 3 in a column that has an empty cell.
    if same := folded.get(label.casefold()) or folded.get(label.removesuffix(".0")):
        return same
    if label.casefold() in MARKS:
        raise Unfit(f"{label!r} is no label. Write a label, or {KEEP}, {MODEL} or {NONE}")
    meant = WORDS | folded
    if close := get_close_matches(label.casefold(), meant, 1, cutoff=0.8):
        raise Unfit(f"{label!r} is no label, and may be a slip for {meant[close[0]]!r}")
    return label
