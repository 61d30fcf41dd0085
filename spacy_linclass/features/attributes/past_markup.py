"""Attributes that look past markup, so that `**Speaker:** Ann` reads as `Speaker: Ann` does."""

import numpy as np

from spacy_linclass.features.attributes.attribute import Attribute, Values
from spacy_linclass.features.attributes.layout import HERE, LEFT, RIGHT, opens_line, previous_word
from spacy_linclass.features.attributes.signs import COLON, MARKUP, signs
from spacy_linclass.features.tokens.lexicon import ABSENT, TRUE
from spacy_linclass.features.tokens.scans import nearest
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.linear.arrays import Flags, Ids

LONGEST_HEADING = 3
"""In words, for a heading on a line of its own."""


def is_content(tokens: Tokens) -> Flags:
    """Neither markup nor a blank. A line break counts as content."""
    is_blank = tokens.is_space & ~tokens.where("is_line_break")
    return np.asarray((tokens.shared(signs) != ord(MARKUP)) & ~is_blank)


def previous_token(tokens: Tokens) -> Ids:
    return nearest(tokens.starts, tokens.shared(is_content), tokens.of_words("lower"), LEFT)


def next_token(tokens: Tokens) -> Ids:
    return nearest(tokens.starts, tokens.shared(is_content), tokens.of_words("lower"), RIGHT)


# Lines


def is_first_word(tokens: Tokens) -> Flags:
    """A word that opens its line, or whose line has had no word yet."""
    is_word, opens = tokens.where("is_word"), tokens.shared(opens_line)
    has_had_word = nearest(tokens.starts, is_word | opens, tokens.of_words("is_word"), LEFT) == TRUE
    return np.asarray(is_word & (opens | ~has_had_word))


def line_word(tokens: Tokens) -> Ids:
    return nearest(tokens.starts, tokens.shared(is_first_word), tokens.of_words("lower"), HERE)


def heading(tokens: Tokens) -> Ids:
    """The word before the line's last colon so far; else the last word of a short line above."""
    starts, is_word, firsts = tokens.starts, tokens.where("is_word"), tokens.shared(is_first_word)
    follows_letters = nearest(starts, is_word, tokens.of_words("is_alpha"), LEFT) == TRUE
    is_colon = (tokens.shared(signs) == ord(COLON)) & follows_letters  # and not that of 3:30
    n_words = np.cumsum(is_word, dtype=np.int32)
    n_words_above = n_words - nearest(starts, firsts, n_words, LEFT)
    has_line_above = nearest(starts, firsts, tokens.of_words("is_word"), LEFT) == TRUE
    is_named = is_colon | (has_line_above & (n_words_above <= LONGEST_HEADING))
    names = np.where(is_named, tokens.shared(previous_word), np.int32(ABSENT))
    return nearest(starts, is_colon | firsts, names, HERE)


# Runs of words that could be names, seen from each word in them


def ends_names(tokens: Tokens) -> Flags:
    return np.asarray(tokens.shared(is_content) & ~tokens.where("could_be_name"))


def _beside_names(tokens: Tokens, values: Ids, side: int) -> Ids:
    found = nearest(tokens.starts, tokens.shared(ends_names), values, side)
    return np.where(tokens.where("could_be_name"), found, np.int32(ABSENT))


def before_name(tokens: Tokens) -> Ids:
    return _beside_names(tokens, tokens.of_words("lower"), LEFT)


def after_name(tokens: Tokens) -> Ids:
    return _beside_names(tokens, tokens.of_words("lower"), RIGHT)


def last_of_name(tokens: Tokens) -> Ids:
    return _beside_names(tokens, tokens.shared(previous_token), RIGHT)


PAST_MARKUP = {
    column.__name__: Attribute(column, Values.LOWER_CASE, is_another_word=True)
    for column in (
        *(previous_token, next_token, line_word, heading),
        *(before_name, after_name, last_of_name),
    )
}
