"""`timeid`: am, pm, noon and the like, however the tokenizer has cut them."""

import numpy as np

from spacy_linclass.features.tokens import Tokens
from spacy_linclass.linear.arrays import Ids

CUT_IN_THREE = (("a", ".", "m"), ("p", ".", "m"), ("o", "'", "clock"), ("o", "\u2019", "clock"))


def timeid(tokens: Tokens) -> Ids:
    """True on a time word, or on the first of its pieces."""
    flags, words = tokens.where("is_time_word"), tokens.of_words("lower")
    for pieces in CUT_IN_THREE:
        first, second, third = tokens.lexicon.value_ids(pieces)
        at = np.flatnonzero(words[2:] == third)
        in_one_doc = ~(tokens.is_first[at + 1] | tokens.is_first[at + 2])
        flags[at[(words[at] == first) & (words[at + 1] == second) & in_one_doc]] = True
    return tokens.of_flags(flags)
