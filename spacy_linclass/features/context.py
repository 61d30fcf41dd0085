"""Attributes that look at the other mentions of a word in its document.

A name that is hard to spot in one place is often plain in another, as after "Speaker:". These
attributes fire only on words that could be names: those that start with a letter that is not
lower case. Mentions are compared in lower case.
"""

from functools import partial

import numpy as np

from spacy_linclass.features.layout import line_head, next_word, previous_word
from spacy_linclass.features.lexicon import ABSENT
from spacy_linclass.features.tokens import Column, Tokens
from spacy_linclass.linear.arrays import Ids, Positions
from spacy_linclass.linear.index import Index

COUNTS = ("0", "1", "2", "3", "many")


def first_mentions(tokens: Tokens) -> Positions:
    """For each token, the position of the first token of its document with the same word."""
    doc_and_word = (np.cumsum(tokens.is_first) << 32) | tokens.of_words("lower")
    ids, firsts = Index(capacity=len(tokens)).add(doc_and_word.view(np.uint64))
    return firsts[ids]


def at_first_mention(attribute: Column, tokens: Tokens) -> Ids:
    firsts = tokens.shared(first_mentions)
    fires = tokens.where("could_be_name") & (firsts != np.arange(len(tokens)))
    return np.where(fires, tokens.shared(attribute)[firsts], ABSENT)


def mentions(tokens: Tokens) -> Ids:
    firsts = tokens.shared(first_mentions)
    counts = tokens.lexicon.value_ids(COUNTS).take(np.bincount(firsts)[firsts], mode="clip")
    return np.where(tokens.where("could_be_name"), counts, ABSENT)


def seen_in_lower(tokens: Tokens) -> Ids:
    firsts = tokens.shared(first_mentions)
    seen = np.zeros(len(tokens), dtype=bool)
    seen[firsts[tokens.where("is_lower")]] = True
    return np.where(tokens.where("could_be_name"), tokens.of_flags(seen[firsts]), ABSENT)


CONTEXT: dict[str, Column] = {
    "first_previous_word": partial(at_first_mention, previous_word),
    "first_next_word": partial(at_first_mention, next_word),
    "first_line_head": partial(at_first_mention, line_head),
    "mentions": mentions,
    "seen_in_lower": seen_in_lower,
}
