"""Which part of a name a word is, here and at its other mentions.

A lone "Lee" is more likely a person if "Ann Lee" stands elsewhere. A name is a run of words that
could be names.
"""

import numpy as np

from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.linear.arrays import Ids, Positions

PARTS = ("whole", "first", "last", "middle")
NO_OTHER = "none"
SHOWN = np.array([next((x for x in (1, 2, 3, 0) if parts >> x & 1), 4) for parts in range(16)])
"""For each set of parts, as bits, the one that says most."""


def name_part(tokens: Tokens) -> Ids:
    return _at_names(tokens, tokens.shared(_parts))


def other_name_part(tokens: Tokens) -> Ids:
    """A part that the word is elsewhere in its document, and is not here."""
    at, bits = np.flatnonzero(tokens.where("could_be_name")), 1 << tokens.shared(_parts)
    words = tokens.starts.searchsorted(at, "right") << 32 | tokens.of_words("lower")[at]
    distinct, word_of = np.unique(words, return_inverse=True)
    anywhere = np.zeros(len(distinct), bits.dtype)
    np.bitwise_or.at(anywhere, word_of, bits)
    return _at_names(tokens, SHOWN[anywhere[word_of] & ~bits])


def _parts(tokens: Tokens) -> Ids:
    """For each word that could be a name, the number of its part."""
    is_name = tokens.where("could_be_name")
    follows = is_name & np.roll(is_name, 1) & ~tokens.is_first
    return np.asarray(2 * follows + np.roll(follows, -1), np.int32)[is_name]


def _at_names(tokens: Tokens, numbers: Ids | Positions) -> Ids:
    result = np.zeros(len(tokens), np.int32)
    result[tokens.where("could_be_name")] = tokens.lexicon.constant_ids((*PARTS, NO_OTHER))[numbers]
    return result
