"""Word n-grams, over any token attribute."""

import numpy as np

from spacy_linclass.features.attributes import get_attribute
from spacy_linclass.features.scans import framed
from spacy_linclass.features.slots import Slots
from spacy_linclass.features.tokens import Tokens
from spacy_linclass.linear.arrays import Hashes
from spacy_linclass.linear.feature_table import KeyedRows, Numbering
from spacy_linclass.linear.rows import Rows

WORDS, WORDS_AND_EDGES = range(2)


class WordNgrams:
    """Features such as `lower=york`, `lower=<start> new` and, with a word skipped,
    `lower/skip1=not good`. White space is left out, so line breaks do not matter."""

    def __init__(self, attribute: str, sizes: range, max_skip: int) -> None:
        self._attribute = attribute
        self._shapes = [(attribute, list(range(size))) for size in sizes]
        self._shapes += [(f"{attribute}/skip{n}", [0, n + 1]) for n in range(1, max_skip + 1)]
        self._slots = Slots(
            (name, [(WORDS_AND_EDGES if len(offsets) > 1 else WORDS, i) for i in offsets], False)
            for name, offsets in self._shapes
        )
        self.templates = [(name, [attribute] * len(offsets)) for name, offsets in self._shapes]
        """Each name that stands before an =, with the attributes of the values after it."""

    def __call__(self, tokens: Tokens, number: Numbering) -> Rows:
        return number(self._keyed(tokens))

    def sources(self, tokens: Tokens) -> tuple[Hashes, list[list[int]]]:
        """Each key of a single document, with the tokens that it was made from."""
        words = np.flatnonzero(~tokens.is_space).tolist()
        return self._keyed(tokens).keys, [
            [words[first + i] for i in offsets if 0 <= first + i < len(words)]
            for first in range(-1, len(words) + 1)
            for _, offsets in self._shapes
        ]

    def _keyed(self, tokens: Tokens) -> KeyedRows:
        words = tokens.shared(get_attribute(self._attribute))
        starts, columns = framed(tokens.starts, tokens.is_space, words)
        return KeyedRows(
            starts * len(self._slots),
            self._slots.keys(columns, starts, tokens.lexicon.hashes),
            lambda at: self._slots.names(columns, starts, tokens.lexicon.values, at),
        )
