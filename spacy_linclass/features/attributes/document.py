"""Attributes that look at the other mentions of a word in its document.

A name that is hard to spot in one place is often plain in another, as after "Speaker:". These
attributes fire only on words that could be names: those that start with a letter that is not
lower case. Mentions are compared in lower case.
"""

from functools import partial

import numpy as np

from spacy_linclass.features.attributes.attribute import Attribute, Values
from spacy_linclass.features.attributes.layout import line_head, next_word, previous_word
from spacy_linclass.features.attributes.past_markup import heading
from spacy_linclass.features.tokens.scans import first_occurrences, take, take_where
from spacy_linclass.features.tokens.tokens import Column, Tokens
from spacy_linclass.linear.arrays import Flags, Ids

COUNTS = ("0", "1", "2", "3", "many")


def first_mentions(tokens: Tokens) -> Ids:
    return first_occurrences(tokens.starts, tokens.of_words("lower"))


def is_repeated_name(tokens: Tokens) -> Flags:
    is_repeated: Flags = tokens.shared(first_mentions) != np.arange(len(tokens), dtype=np.int32)
    return tokens.where("could_be_name") & is_repeated


def at_first_mention(attribute: Column, tokens: Tokens) -> Ids:
    fires, firsts = tokens.shared(is_repeated_name), tokens.shared(first_mentions)
    return take_where(fires, tokens.shared(attribute), firsts)


def mentions(tokens: Tokens) -> Ids:
    firsts = tokens.shared(first_mentions)
    counts = np.bincount(firsts).clip(max=len(COUNTS) - 1).astype(np.int32)
    names = take(tokens.lexicon.value_ids(COUNTS), counts)
    return take_where(tokens.where("could_be_name"), names, firsts)


def seen_in_lower(tokens: Tokens) -> Ids:
    firsts = tokens.shared(first_mentions)
    seen = np.bincount(firsts, tokens.where("is_lower")) > 0
    return take_where(tokens.where("could_be_name"), tokens.of_flags(seen), firsts)


DOCUMENT = {
    f"first_{column.__name__}": Attribute(partial(at_first_mention, column), Values.LOWER_CASE)
    for column in (previous_word, next_word, line_head, heading)
} | {"mentions": Attribute(mentions), "seen_in_lower": Attribute(seen_in_lower, Values.FLAG)}
