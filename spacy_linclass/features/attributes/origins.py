"""Which word an attribute's value was read from, so that an explanation can shade it."""

import numpy as np

from spacy_linclass.features.attributes.attribute import Attribute
from spacy_linclass.features.tokens.lexicon import AFTER_END
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.linear.arrays import Ids

FIRST = AFTER_END + 1


class Numbered(Tokens):
    """Tokens whose words are their positions. To fetch a word is then to find its place."""

    def of_words(self, name: str, stored: str = "ORTH") -> Ids:
        if name == "lower":
            return np.arange(FIRST, FIRST + len(self), dtype=np.int32)
        return super().of_words(name, stored)


def origins(attribute: Attribute, tokens: Tokens) -> Ids:
    """For each token, the position of the word behind its value; negative if there is none."""
    numbered = Numbered(tokens.docs, tokens.lexicon)
    words = attribute.column(numbered) if attribute.is_another_word else numbered.of_words("lower")
    return words - FIRST
