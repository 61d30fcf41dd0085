"""The categorizer's settings and their defaults, which were chosen by measurement.

This file imports nothing compiled: the factories read it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from spacy_linclass.training.settings import AUTO, Settings, added


@dataclass
class CategorizerSettings(Settings):
    """docs/reference/categorizers.md describes each."""

    attribute: str = "lower"
    word_ngrams: list[int] = AUTO
    word_skips: int = AUTO
    char_ngrams: list[int] = AUTO
    extra_features: Callable[..., Any] | None = None
    weighting: str = AUTO
    min_count: int = AUTO
    log_count_ratios: bool = AUTO
    class_weights: str | dict[str, float] | None = None
    calibrate: bool = True
    text_columns: list[str] = added([], before=[])  # noqa: RUF009
    feature_columns: list[str] = added([], before=[])  # noqa: RUF009


FEWEST_EPOCHS, MOST_EPOCHS, ENOUGH_STEPS = 10, 50, 40_000
"""Weights on word vectors settle slowly, so with those a first corpus gets so many steps."""

CELL_IN_TFIDF, CELL_IN_NAIVE_BAYES = 0.3, 4.0
"""The value of a feature column's cell: beside blocks of unit length, and beside counts in which
the n-grams of each word repeat its evidence many times."""

# What a learner that is given by name takes in place of its own defaults.
LEARNER_DEFAULTS = {
    "naive_bayes": {"alpha": 0.1},
    "svm": {"l2": 2e-4, "learn_rate": 1.0},
    "logistic": {"l2": 2e-5, "learn_rate": 4.0},
}
