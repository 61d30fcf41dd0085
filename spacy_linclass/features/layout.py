"""Attributes of a token's place: its line, and the words beyond any punctuation around it."""

import numpy as np

from spacy_linclass.features.lexicon import AFTER_END, BEFORE_START
from spacy_linclass.features.tokens import Column, Tokens
from spacy_linclass.linear.arrays import Flags, Ids


def last_before(tokens: Tokens, is_marked: Flags, values: Ids) -> Ids:
    """For each token, the value of the nearest marked token to its left in its document."""
    offered = np.where(is_marked, values, BEFORE_START)
    nearest = np.maximum.accumulate(np.arange(len(tokens)) * (is_marked | tokens.is_first))
    result = np.full_like(values, BEFORE_START)
    result[1:] = offered[nearest[:-1]]
    result[tokens.is_first] = BEFORE_START
    return result


def first_after(tokens: Tokens, is_marked: Flags, values: Ids) -> Ids:
    """For each token, the value of the nearest marked token to its right in its document."""
    is_stop = is_marked | tokens.is_first
    offered = np.append(np.where(tokens.is_first, AFTER_END, values)[is_stop], AFTER_END)
    return offered.astype(np.int32)[np.cumsum(is_stop)]


def opens_line(tokens: Tokens) -> Flags:
    """A line break belongs to the line that it ends."""
    opens = tokens.is_first.copy()
    opens[1:] |= tokens.where("is_line_break")[:-1]
    return opens


def along_line(tokens: Tokens, values: Ids) -> Ids:
    """For each token, the value of the first token of its line."""
    firsts = np.flatnonzero(tokens.shared(opens_line))
    return np.repeat(values[firsts], np.diff(firsts, append=len(tokens)))


def line_head(tokens: Tokens) -> Ids:
    return along_line(tokens, tokens.of_words("lower"))


def previous_line_head(tokens: Tokens) -> Ids:
    heads = last_before(tokens, tokens.shared(opens_line), tokens.of_words("lower"))
    return along_line(tokens, heads)


def next_line_head(tokens: Tokens) -> Ids:
    return first_after(tokens, tokens.shared(opens_line), tokens.of_words("lower"))


def previous_word(tokens: Tokens) -> Ids:
    return last_before(tokens, tokens.where("is_word"), tokens.of_words("lower"))


def next_word(tokens: Tokens) -> Ids:
    return first_after(tokens, tokens.where("is_word"), tokens.of_words("lower"))


def trailing_space(tokens: Tokens) -> Ids:
    return tokens.of_flags(tokens.stored("SPACY"))


OTHER_WORDS: dict[str, Column] = {
    attribute.__name__: attribute
    for attribute in (line_head, previous_line_head, next_line_head, previous_word, next_word)
}
LAYOUT: dict[str, Column] = {**OTHER_WORDS, "trailing_space": trailing_space}
