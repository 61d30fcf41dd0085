"""Which word an attribute's value was read from, so that an explanation can shade it."""

import numpy as np

from spacy_linclass.features.layout import OTHER_WORDS
from spacy_linclass.features.lexicon import AFTER_END
from spacy_linclass.features.tokens import Tokens
from spacy_linclass.linear.arrays import Ids

FIRST = AFTER_END + 1


class Numbered(Tokens):
    """Tokens whose words are their positions. To fetch a word is then to find its place."""

    def of_words(self, name: str, source: str = "ORTH") -> Ids:
        if name == "lower":
            return np.arange(FIRST, FIRST + len(self), dtype=np.int32)
        return super().of_words(name, source)


def source_positions(attribute: str, tokens: Tokens) -> Ids:
    """For each token, the position of the word behind its value; negative if there is none."""
    numbered = Numbered(tokens.docs, tokens.lexicon)
    fetch = OTHER_WORDS.get(attribute)
    return (fetch(numbered) if fetch else numbered.of_words("lower")) - FIRST
