"""`timeid`: am, pm, noon and the like, however the tokenizer has cut them."""

import numpy as np

from spacy_linclass.features.attributes.attribute import Attribute, Values
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.linear.arrays import Ids

CUT_IN_THREE = (("a", ".", "m"), ("p", ".", "m"), ("o", "'", "clock"), ("o", "\u2019", "clock"))


def timeid(tokens: Tokens) -> Ids:
    """True on a time word, or on the first of its pieces."""
    flags, words = tokens.where("is_time_word").copy(), tokens.of_words("lower")
    patterns = tokens.lexicon.value_ids(sum(CUT_IN_THREE, ())).reshape(-1, 3)
    ends = np.logical_or.reduce([words[2:] == third for third in set(patterns[:, 2].tolist())])
    at = np.flatnonzero(ends)
    at = at[~(tokens.is_first[at + 1] | tokens.is_first[at + 2])]
    is_match = (words[at[:, None, None] + np.arange(3)] == patterns).all(axis=2).any(axis=1)
    flags[at[is_match]] = True
    return tokens.of_flags(flags)


TIMES = {"timeid": Attribute(timeid, Values.FLAG)}
