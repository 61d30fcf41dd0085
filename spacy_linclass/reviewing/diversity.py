"""Ordering texts to label, so that they are both uncertain and diverse.

    priority = uncertainty · (1 - similarity²)

The similarity is to the closest text that is labelled or comes earlier: the cosine of their sets of
words, weighted by idf. Uncertainty alone would fill the head of the list with one kind of text.
"""

import re
from collections.abc import Sequence
from heapq import nsmallest
from itertools import chain

import numpy as np
from spacy.strings import get_string_id

from spacy_linclass.linear.arrays import Doubles

NEAR_DUPLICATE = 0.85
MOST_WORDS = 64
"""Of a longer text, those with the smallest hashes are kept, so like texts keep like words."""
SMALLEST_UNCERTAINTY = 1e-9

WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|\w+")
"""Scripts without spaces are taken a character at a time."""
NUMBER = re.compile(r"\d+")


class Similarities:
    """An inverted index of some texts."""

    def __init__(self, texts: Sequence[str]) -> None:
        sets = list(map(_words, texts))
        sizes = list(map(len, sets))
        self._starts = np.cumsum([0, *sizes])
        owners = np.repeat(np.arange(len(sets)), sizes)
        keys = np.fromiter(chain(*sets), np.uint64)
        _, self._words, counts = np.unique(keys, return_inverse=True, return_counts=True)
        idf = (1 + np.log(len(sets) / counts))[self._words]
        self._values = idf / np.sqrt(np.bincount(owners, idf**2))[owners]
        by_word, edges = np.argsort(self._words), np.cumsum(counts)[:-1]
        self._postings = list(
            zip(
                np.split(owners[by_word], edges),
                np.split(self._values[by_word], edges),
                strict=True,
            )
        )

    def to(self, text: int) -> Doubles:
        result, own = np.zeros(len(self._starts) - 1), slice(*self._starts[text : text + 2])
        for word, value in zip(self._words[own].tolist(), self._values[own].tolist(), strict=True):
            owners, values = self._postings[word]
            result[owners] += value * values
        return result


def by_priority(texts: Sequence[str], uncertainties: Doubles, labelled: Sequence[str]) -> list[int]:
    """The positions of the texts, without near-duplicates."""
    similarities, n = Similarities([*texts, *labelled]), len(texts)
    closest, uncertainties = np.zeros(n), uncertainties + SMALLEST_UNCERTAINTY
    for text in range(n, n + len(labelled)):
        np.maximum(closest, similarities.to(text)[:n], out=closest)
    order = []
    while (priorities := uncertainties * (1 - closest**2) * (closest < NEAR_DUPLICATE)).any():
        order.append(int(priorities.argmax()))
        np.maximum(closest, similarities.to(order[-1])[:n], out=closest)
    return order


def _words(text: str) -> list[int]:
    """Never none. All numbers are alike, since rows from one form often differ only in those."""
    words = WORD.findall(NUMBER.sub("0", text.casefold())) or [text]
    return nsmallest(MOST_WORDS, set(map(get_string_id, words)))
