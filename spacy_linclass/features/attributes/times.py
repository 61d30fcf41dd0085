"""Clock times, however the tokenizer has cut them."""

import re
from functools import lru_cache
from itertools import pairwise

import numpy as np

from spacy_linclass.features.attributes.attribute import Attribute, Values
from spacy_linclass.features.attributes.signs import signs
from spacy_linclass.features.tokens.scans import take
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.linear.arrays import Ids

CUT_IN_THREE = (("a", ".", "m"), ("p", ".", "m"), ("o", "'", "clock"), ("o", "\u2019", "clock"))

# Patterns of the signs of tokens. A time has minutes or a word such as pm, and is not in a date.
HALF_DAY = r"(?:A|x\.m|h|N)"
TIME = rf"(?:[12][:.h][25](?::[25])?(?![./:][125d]){HALF_DAY}?|[12]{HALF_DAY}|T{HALF_DAY}?|N)"
BARE_HOUR = r"(?<!M)(?<![125d]-)[12]"
"""It can open a range, as in 2-3 pm, unless it is the day of a date, as in May 2 - 3 pm."""
RANGE_OR_TIME = re.compile(rf"(?<![125d][./:])(?:({TIME}|{BARE_HOUR})\.?-+({TIME})|({TIME}))")
STRETCH = re.compile(r"[M125dTN][^_*]{0,40}")
ROLES = ("no", "from", "to", "alone")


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


def clock(tokens: Tokens) -> Ids:
    """Whether each token is in the first time of a range, in the second, or in a time alone."""
    text = tokens.shared(signs).astype(np.uint8).tobytes().decode("ascii")
    documents = (text[start:stop] for start, stop in pairwise(tokens.starts.tolist()))
    marked = "".join([STRETCH.sub(lambda match: _marked(match[0]), each) for each in documents])
    codes = np.frombuffer(marked.encode("ascii"), dtype=np.uint8)
    return take(tokens.lexicon.value_ids(ROLES), (codes * (codes < len(ROLES))).astype(np.int32))


@lru_cache(maxsize=10_000)
def _marked(stretch: str) -> str:
    """With the character of its role's number in the place of each token of a time."""
    for match in list(RANGE_OR_TIME.finditer(stretch)):
        for role, (start, stop) in enumerate(map(match.span, (1, 2, 3)), start=1):
            stretch = stretch[:start] + chr(role) * (stop - start) + stretch[stop:]
    return stretch


TIMES = {"clock": Attribute(clock), "timeid": Attribute(timeid, Values.FLAG)}
