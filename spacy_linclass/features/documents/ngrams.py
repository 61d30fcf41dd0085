"""Word n-grams, over any token attribute."""

import numpy as np

from spacy_linclass.features.attributes.catalog import get_attribute
from spacy_linclass.features.templates.compiled import Slot
from spacy_linclass.features.templates.keys import SlotKeys
from spacy_linclass.features.tokens.scans import framed
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.linear.arrays import Hashes
from spacy_linclass.linear.feature_table import KeyedRows, Numbering
from spacy_linclass.linear.rows import Rows

WORDS, WORDS_AND_EDGES = range(2)


class WordNgrams:
    """Features such as `lower=york`, `lower=<start> new` and, with a word skipped,
    `lower/skip1=not good`. White space is left out, so line breaks do not matter."""

    def __init__(self, attribute: str, sizes: range, max_skip: int) -> None:
        self._attribute = get_attribute(attribute)
        shapes = [(attribute, list(range(size))) for size in sizes]
        shapes += [(f"{attribute}/skip{n}", [0, n + 1]) for n in range(1, max_skip + 1)]
        self.shapes = shapes
        """Each template's name, with the offsets of its words."""
        self._slots = [
            Slot(name, tuple((WORDS_AND_EDGES if at[1:] else WORDS, i) for i in at), False)
            for name, at in shapes
        ]
        self._keys = SlotKeys(self._slots)
        self.templates = [(name, [self._attribute.values] * len(at)) for name, at in shapes]
        """Each name that stands before an =, with the kinds of the values after it."""

    def __call__(self, tokens: Tokens, number: Numbering) -> Rows:
        return number(self._keyed(tokens))

    def origins(self, tokens: Tokens) -> tuple[Hashes, list[list[int]]]:
        """Each key of a single document, with the tokens that it was made from."""
        words = np.flatnonzero(~tokens.is_space).tolist()
        return self._keyed(tokens).keys, [
            [words[first + i] for _, i in slot.terms if 0 <= first + i < len(words)]
            for first in range(-1, len(words) + 1)
            for slot in self._slots
        ]

    def _keyed(self, tokens: Tokens) -> KeyedRows:
        words = tokens.shared(self._attribute.column)
        starts, columns = framed(tokens.starts, tokens.is_space, words)
        return KeyedRows(
            starts * len(self._slots),
            self._keys.keys(columns, starts, tokens.lexicon.hashes),
            lambda at: self._keys.names(columns, starts, tokens.lexicon.values, at),
        )
