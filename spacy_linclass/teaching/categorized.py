"""A teacher's probabilities as gold for its student."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from spacy.tokens import Doc

from spacy_linclass.data.categories import TRUE_FROM, Cats
from spacy_linclass.data.keys import SAMPLE_WEIGHT
from spacy_linclass.linear.arrays import Doubles
from spacy_linclass.teaching.teacher import Lesson

GUESS, SURE = 0.03, 0.3
"""The sample weights of a teacher's answers. The user's label has 1."""
MOST_BALANCING = 2
"""A student neglects rare categories, so their texts count up to so much more, and others less."""


def categorized(lesson: Lesson, docs: Sequence[Doc], probabilities: Doubles) -> list[Doc]:
    """Copies with the likeliest answer as `cats`, weighted by its lead over the next likeliest."""
    answer = _exclusive if lesson.is_exclusive else _independent
    all_cats, weights = answer(list(lesson.categories), probabilities)
    result = [doc.copy() for doc in docs]
    for doc, cats, weight in zip(result, all_cats, weights.tolist(), strict=True):
        doc.cats = cats
        SAMPLE_WEIGHT.set(doc, weight)
    return result


def _exclusive(categories: list[str], probabilities: Doubles) -> tuple[list[Cats], Doubles]:
    best = probabilities.argmax(axis=1)
    leads = [np.ptp(np.sort(row)[-2:]) for row in probabilities]
    rarity = len(best) / len(categories) / np.bincount(best)[best]
    weights = _by_lead(leads) * rarity.clip(1 / MOST_BALANCING, MOST_BALANCING)
    return [{categories[k]: 1.0} for k in best], weights


def _independent(categories: list[str], probabilities: Doubles) -> tuple[list[Cats], Doubles]:
    @cache  # Every false category must be named too, so Docs with one answer share their `cats`.
    def cats(*true: int) -> Cats:
        return dict.fromkeys(categories, 0.0) | {categories[k]: 1.0 for k in true}

    leads = [2 * np.abs(row - TRUE_FROM).min() for row in probabilities]
    return [cats(*np.flatnonzero(row >= TRUE_FROM)) for row in probabilities], _by_lead(leads)


def _by_lead(leads: Sequence[float]) -> Doubles:
    return np.interp(leads, (0, 1), (GUESS, SURE))
