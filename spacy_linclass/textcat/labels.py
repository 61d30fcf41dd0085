"""What the values in `cats` mean."""

MAX_LABELS = 10_000

TRUE_FROM = 0.5
"""The value in `cats` from which a label counts as true."""


def true_labels(cats: dict[str, float]) -> list[str]:
    return [label for label, value in cats.items() if value and value >= TRUE_FROM]
