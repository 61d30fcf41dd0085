"""Attributes of a token's place: its line, and the words beyond any punctuation around it."""

from spacy_linclass.features.attributes.attribute import Attribute, Values
from spacy_linclass.features.tokens.scans import nearest
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.linear.arrays import Flags, Ids

LEFT, HERE, RIGHT = -1, 0, 1


def opens_line(tokens: Tokens) -> Flags:
    """A line break belongs to the line that it ends."""
    opens = tokens.is_first.copy()
    opens[1:] |= tokens.where("is_line_break")[:-1]
    return opens


def line_head(tokens: Tokens) -> Ids:
    return nearest(tokens.starts, tokens.shared(opens_line), tokens.of_words("lower"), HERE)


def previous_line_head(tokens: Tokens) -> Ids:
    opens = tokens.shared(opens_line)
    heads = nearest(tokens.starts, opens, tokens.of_words("lower"), LEFT)
    return nearest(tokens.starts, opens, heads, HERE)


def next_line_head(tokens: Tokens) -> Ids:
    return nearest(tokens.starts, tokens.shared(opens_line), tokens.of_words("lower"), RIGHT)


def previous_word(tokens: Tokens) -> Ids:
    return nearest(tokens.starts, tokens.where("is_word"), tokens.of_words("lower"), LEFT)


def next_word(tokens: Tokens) -> Ids:
    return nearest(tokens.starts, tokens.where("is_word"), tokens.of_words("lower"), RIGHT)


def trailing_space(tokens: Tokens) -> Ids:
    return tokens.of_flags(tokens.stored("SPACY"))


LAYOUT = {
    column.__name__: Attribute(column, Values.LOWER_CASE, is_another_word=True)
    for column in (line_head, previous_line_head, next_line_head, previous_word, next_word)
} | {"trailing_space": Attribute(trailing_space, Values.FLAG)}
