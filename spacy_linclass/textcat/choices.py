"""The settings that the first corpus decides, where the user has left them open.

The usual ones were chosen on short texts with some dozen labels.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from spacy.tokens import Doc

from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.textcat.settings import CategorizerSettings
from spacy_linclass.training.settings import AUTO

USUAL: dict[str, Any] = {
    "word_ngrams": [1, 2],
    "word_skips": 1,
    "char_ngrams": [1, 5],
    "min_count": 1,
}

LONG_TEXT, LARGE_CORPUS = 100, 250_000
"""In tokens. A smaller corpus trains in seconds with any features."""
RARELY = 0.1
"""The share of new tokens that are unknown words, as Good and Turing estimate it. Above it, as in
Finnish or in text without spaces, only the characters tell much of a word."""
MOST_CELLS_WITH_PAIRS = 200_000
"""The words of a sample of that size, times the labels. Pairs of words make a model seven times as
large, and with many labels no more accurate."""
MANY_LABELS = 500

SMALL_L2 = {"svm": 5e-6, "logistic": 2e-6}
"""Far below the usual. Each value in the row of a long text is small, so its weights must grow,
and one label among very many is seen too seldom to make up for the shrinking."""


def left_open(given: CategorizerSettings) -> list[str]:
    """A learner that is given by its name alone leaves its penalty open."""
    names = [name for name in USUAL if getattr(given, name) is AUTO]
    return names + ["learner"] * isinstance(given.learner, str)


def reopened(settings: CategorizerSettings, names: Collection[str]) -> CategorizerSettings:
    """As they were given, for training afresh on another corpus."""
    given: dict[str, Any] = dict.fromkeys(USUAL, AUTO) | {"learner": settings.learner.name}
    return replace(settings, **{name: given[name] for name in names})


def chosen_for(
    docs: Sequence[Doc],
    tokens_of: Callable[[Sequence[Doc]], Tokens],
    n_labels: int,
    given: CategorizerSettings,
) -> dict[str, Any]:
    """Only what differs from the usual."""
    # Shorter runs of characters stand with every label, so they would take most of the time.
    chosen: dict[str, Any] = {"char_ngrams": [4, 5]} if n_labels >= MANY_LABELS else {}
    n_tokens = len(tokens_of(docs))
    if n_tokens >= max(LARGE_CORPUS, LONG_TEXT * len(docs)) and given.word_ngrams != []:
        sample = tokens_of(docs[:: n_tokens // LARGE_CORPUS]).of_words("lower")
        _, counts = np.unique(sample, return_counts=True)
        if np.count_nonzero(counts == 1) < RARELY * len(sample):
            chosen = {"word_skips": 0, "char_ngrams": [], "min_count": 2}
            if len(counts) * n_labels > MOST_CELLS_WITH_PAIRS:
                chosen["word_ngrams"] = [1, 1]
    if chosen and (l2 := SMALL_L2.get(str(given.learner))):
        chosen["learner"] = {"name": given.learner, "l2": l2}
    return {name: chosen[name] for name in left_open(given) if name in chosen}
