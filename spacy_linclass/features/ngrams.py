"""A row of features for each document: the n-grams of a token attribute."""

import numpy as np

from spacy_linclass.features.attributes import get_attribute
from spacy_linclass.features.slots import Slots
from spacy_linclass.features.tokens import Tokens
from spacy_linclass.linear.arrays import starts_of
from spacy_linclass.linear.feature_table import KeyedRows


class WordNgrams:
    """Features such as `lower=new york`. White space is skipped, so line breaks do not matter."""

    def __init__(self, attribute: str, sizes: range) -> None:
        self._attribute = get_attribute(attribute)
        self._slots = Slots((attribute, [(0, i) for i in range(size)], False) for size in sizes)

    def __call__(self, tokens: Tokens) -> KeyedRows:
        is_kept = ~tokens.is_space
        columns = tokens.shared(self._attribute)[None, is_kept].astype(np.int32, copy=False)
        starts = starts_of(is_kept)[tokens.starts]
        return KeyedRows(
            starts * len(self._slots),
            self._slots.keys(columns, starts, tokens.lexicon.hashes),
            lambda at: self._slots.names(columns, starts, tokens.lexicon.values, at),
        )
