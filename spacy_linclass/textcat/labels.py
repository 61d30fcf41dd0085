"""What the values in `cats` mean."""

MAX_LABELS = 10_000

TRUE_FROM = 0.5
"""The value in `cats` from which a label counts as true."""

SAMPLE_WEIGHT = "linclass_sample_weight"
"""The key in a gold Doc's `user_data` of how much it counts in training."""


def true_labels(cats: dict[str, float]) -> list[str]:
    return [label for label, value in cats.items() if value and value >= TRUE_FROM]
