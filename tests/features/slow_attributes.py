"""The attributes that look round a token, on whole columns: the slow twins of the kernels."""

import re
from functools import partial
from itertools import pairwise

import numpy as np

from spacy_linclass.features.attributes.signs import COLON, MARKUP, sign_of
from spacy_linclass.features.attributes.time_patterns import RANGE_OR_TIME, ROLES
from spacy_linclass.features.tokens.lexicon import ABSENT, AFTER_END, BEFORE_START, FALSE, TRUE


def of_flags(flags):
    return np.where(flags, np.int32(TRUE), np.int32(FALSE))


def nearest(starts, is_marked, values, side):
    """The value of the nearest marked token of the document: on its left, on its right, or on
    its left with the token itself."""
    result = np.empty(len(values), dtype=np.int32)
    for start, stop in pairwise(starts):
        for t in range(start, stop):
            places = range(t + 1, stop) if side == RIGHT else range(t + side, start - 1, -1)
            edge = AFTER_END if side == RIGHT else BEFORE_START
            result[t] = next((values[i] for i in places if is_marked[i]), edge)
    return result


def first_occurrences(starts, values):
    ranges = [range(start, stop) for start, stop in pairwise(starts)]
    return np.array([next(i for i in own if values[i] == values[t]) for own in ranges for t in own])


def take(table, ids):
    return table[ids]


def take_where(fires, table, ids):
    return np.where(fires, table[ids], ABSENT)


def signs(tokens):
    return np.array([ord(sign_of(tokens.lexicon.values[word])) for word in tokens.of_words("text")])


LEFT, HERE, RIGHT = -1, 0, 1


def opens_line(tokens):
    """A line break belongs to the line that it ends."""
    opens = tokens.is_first.copy()
    opens[1:] |= tokens.where("is_line_break")[:-1]
    return opens


def line_head(tokens):
    return nearest(tokens.starts, tokens.shared(opens_line), tokens.of_words("lower"), HERE)


def previous_line_head(tokens):
    opens = tokens.shared(opens_line)
    heads = nearest(tokens.starts, opens, tokens.of_words("lower"), LEFT)
    return nearest(tokens.starts, opens, heads, HERE)


def next_line_head(tokens):
    return nearest(tokens.starts, tokens.shared(opens_line), tokens.of_words("lower"), RIGHT)


def previous_word(tokens):
    return nearest(tokens.starts, tokens.where("is_word"), tokens.of_words("lower"), LEFT)


def next_word(tokens):
    return nearest(tokens.starts, tokens.where("is_word"), tokens.of_words("lower"), RIGHT)


def trailing_space(tokens):
    return of_flags(tokens.stored("SPACY"))


LONGEST_HEADING = 3
"""In words, for a heading on a line of its own."""


def is_content(tokens):
    """Neither markup nor a blank. A line break counts as content."""
    is_blank = tokens.is_space & ~tokens.where("is_line_break")
    return np.asarray((signs(tokens) != ord(MARKUP)) & ~is_blank)


def previous_token(tokens):
    return nearest(tokens.starts, tokens.shared(is_content), tokens.of_words("lower"), LEFT)


def next_token(tokens):
    return nearest(tokens.starts, tokens.shared(is_content), tokens.of_words("lower"), RIGHT)


# Lines


def is_first_word(tokens):
    """A word that opens its line, or whose line has had no word yet."""
    is_word, opens = tokens.where("is_word"), tokens.shared(opens_line)
    has_had_word = nearest(tokens.starts, is_word | opens, tokens.of_words("is_word"), LEFT) == TRUE
    return np.asarray(is_word & (opens | ~has_had_word))


def line_word(tokens):
    return nearest(tokens.starts, tokens.shared(is_first_word), tokens.of_words("lower"), HERE)


def heading(tokens):
    """The word before the line's last colon so far; else the last word of a short line above."""
    starts, is_word, firsts = tokens.starts, tokens.where("is_word"), tokens.shared(is_first_word)
    follows_letters = nearest(starts, is_word, tokens.of_words("is_alpha"), LEFT) == TRUE
    is_colon = (signs(tokens) == ord(COLON)) & follows_letters  # and not that of 3:30
    n_words = np.cumsum(is_word, dtype=np.int32)
    n_words_above = n_words - nearest(starts, firsts, n_words, LEFT)
    has_line_above = nearest(starts, firsts, tokens.of_words("is_word"), LEFT) == TRUE
    is_named = is_colon | (has_line_above & (n_words_above <= LONGEST_HEADING))
    names = np.where(is_named, tokens.shared(previous_word), np.int32(ABSENT))
    return nearest(starts, is_colon | firsts, names, HERE)


# Runs of words that could be names, seen from each word in them


def ends_names(tokens):
    return np.asarray(tokens.shared(is_content) & ~tokens.where("could_be_name"))


def _beside_names(tokens, values, side):
    found = nearest(tokens.starts, tokens.shared(ends_names), values, side)
    return np.where(tokens.where("could_be_name"), found, np.int32(ABSENT))


def before_name(tokens):
    return _beside_names(tokens, tokens.of_words("lower"), LEFT)


def after_name(tokens):
    return _beside_names(tokens, tokens.of_words("lower"), RIGHT)


def last_of_name(tokens):
    return _beside_names(tokens, tokens.shared(previous_token), RIGHT)


COUNTS = ("0", "1", "2", "3", "many")


def first_mentions(tokens):
    return first_occurrences(tokens.starts, tokens.of_words("lower"))


def is_repeated_name(tokens):
    is_repeated = tokens.shared(first_mentions) != np.arange(len(tokens), dtype=np.int32)
    return tokens.where("could_be_name") & is_repeated


def at_first_mention(attribute, tokens):
    fires, firsts = tokens.shared(is_repeated_name), tokens.shared(first_mentions)
    return take_where(fires, tokens.shared(attribute), firsts)


def mentions(tokens):
    firsts = tokens.shared(first_mentions)
    counts = np.bincount(firsts).clip(max=len(COUNTS) - 1).astype(np.int32)
    names = take(tokens.lexicon.value_ids(COUNTS), counts)
    return take_where(tokens.where("could_be_name"), names, firsts)


def seen_in_lower(tokens):
    firsts = tokens.shared(first_mentions)
    seen = np.bincount(firsts, tokens.where("is_lower")) > 0
    return take_where(tokens.where("could_be_name"), of_flags(seen), firsts)


CUT_IN_THREE = (("a", ".", "m"), ("p", ".", "m"), ("o", "'", "clock"), ("o", "\u2019", "clock"))

STRETCH = re.compile(r"[M125dTN][^_*]{0,40}")


def timeid(tokens):
    """True on a time word, or on the first of its pieces."""
    flags, words = tokens.where("is_time_word").copy(), tokens.of_words("lower")
    patterns = tokens.lexicon.value_ids(sum(CUT_IN_THREE, ())).reshape(-1, 3)
    ends = np.logical_or.reduce([words[2:] == third for third in set(patterns[:, 2].tolist())])
    at = np.flatnonzero(ends)
    at = at[~(tokens.is_first[at + 1] | tokens.is_first[at + 2])]
    is_match = (words[at[:, None, None] + np.arange(3)] == patterns).all(axis=2).any(axis=1)
    flags[at[is_match]] = True
    return of_flags(flags)


def clock(tokens):
    """Whether each token is in the first time of a range, in the second, or in a time alone."""
    text = signs(tokens).astype(np.uint8).tobytes().decode("ascii")
    documents = (text[start:stop] for start, stop in pairwise(tokens.starts.tolist()))
    marked = "".join([STRETCH.sub(lambda match: _marked(match[0]), each) for each in documents])
    codes = np.frombuffer(marked.encode("ascii"), dtype=np.uint8)
    return take(tokens.lexicon.value_ids(ROLES), (codes * (codes < len(ROLES))).astype(np.int32))


def _marked(stretch):
    """With the character of its role's number in the place of each token of a time."""
    for match in list(RANGE_OR_TIME.finditer(stretch)):
        for role, (start, stop) in enumerate(map(match.span, (1, 2, 3)), start=1):
            stretch = stretch[:start] + chr(role) * (stop - start) + stretch[stop:]
    return stretch


for column in previous_word, next_word, line_head, heading:
    globals()[f"first_{column.__name__}"] = partial(at_first_mention, column)
