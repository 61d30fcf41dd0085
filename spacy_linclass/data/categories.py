"""What the values in `cats` mean."""

import unicodedata
from collections.abc import Iterable

Cats = dict[str, float]

MAX_LABELS = 10_000

TRUE_FROM = 0.5
"""The value in `cats` from which a label counts as true."""


def true_labels(cats: dict[str, float]) -> list[str]:
    return [label for label, value in cats.items() if value and value >= TRUE_FROM]


def are_exclusive(all_cats: Iterable[Cats]) -> bool:
    """Whether each text has exactly one true label."""
    return all(len(true_labels(cats)) == 1 for cats in all_cats)


def clean_label(label: str) -> str:
    """Without stray spaces, and with accents composed, as macOS leaves them apart in file names."""
    return unicodedata.normalize("NFC", " ".join(label.replace("\u200b", "").split()))


def as_cats(labels: list[str]) -> Cats:
    return dict.fromkeys(filter(None, map(clean_label, labels)), 1.0)
