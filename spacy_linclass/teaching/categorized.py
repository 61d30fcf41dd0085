"""A teacher's probabilities as gold for its student."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from spacy.tokens import Doc

from spacy_linclass.data.categories import TRUE_FROM, Cats
from spacy_linclass.data.keys import SAMPLE_WEIGHT
from spacy_linclass.linear.arrays import Doubles
from spacy_linclass.teaching.teacher import Lesson

HEAVIEST, LIGHTEST = 0.3, 0.03
"""The sample weights of a teacher's sure answer and of its guess. The user's label has 1."""


def categorized(lesson: Lesson, docs: Sequence[Doc], probabilities: Doubles) -> list[Doc]:
    """Copies with the likeliest answer as `cats`, weighted by its lead over the next likeliest."""
    categories = list(lesson.categories)

    @cache  # Every false category must be named too, so Docs with one answer share their `cats`.
    def independent(true: tuple[int, ...]) -> Cats:
        return dict.fromkeys(categories, 0.0) | {categories[k]: 1.0 for k in true}

    result = [doc.copy() for doc in docs]
    for doc, row in zip(result, probabilities, strict=True):
        if lesson.is_exclusive:
            doc.cats = {categories[row.argmax()]: 1.0}
            lead = np.ptp(np.sort(row)[-2:])
        else:
            doc.cats = independent(tuple(np.flatnonzero(row >= TRUE_FROM).tolist()))
            lead = 2 * np.abs(row - TRUE_FROM).min()
        SAMPLE_WEIGHT.set(doc, float(np.interp(lead, (0, 1), (LIGHTEST, HEAVIEST))))
    return result
