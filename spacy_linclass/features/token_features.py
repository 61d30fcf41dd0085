"""A row of features for each token, from templates."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from spacy_linclass.features.attributes import get_attribute
from spacy_linclass.features.lexicon import ABSENT
from spacy_linclass.features.slots import Slots
from spacy_linclass.features.templates import LABEL, Template
from spacy_linclass.features.tokens import Tokens
from spacy_linclass.linear.arrays import Ids
from spacy_linclass.linear.feature_table import BIAS, KeyedRows


def attribute_names(templates: Sequence[Template]) -> list[str]:
    return list(dict.fromkeys(term.attribute for template in templates for term in template.terms))


def read_columns(names: Sequence[str], tokens: Tokens, labels: Ids | int = ABSENT) -> Ids:
    columns = np.empty((len(names), len(tokens)), dtype=np.int32)
    for column, name in enumerate(names):
        columns[column] = labels if name == LABEL else tokens.shared(get_attribute(name))
    return columns


class TokenFeatures:
    def __init__(self, templates: Sequence[Template]) -> None:
        self._attributes = attribute_names(templates)
        slots: list[tuple[str, list[tuple[int, int]], bool]] = [(BIAS, [], True)]
        for template in templates:
            columns = [self._attributes.index(term.attribute) for term in template.terms]
            # A bag is a slot for each offset, all under one name. It holds real tokens only.
            sees_edges = template.n_features == 1
            for offsets in product(*(term.offsets for term in template.terms)):
                slots.append((str(template), list(zip(columns, offsets, strict=True)), sees_edges))
        self._slots = Slots(slots)
        self.n_slots = len(slots)
        self.reads = [[(self._attributes[c], offset) for c, offset in slot[1]] for slot in slots]
        """For each slot, the attributes and the offsets that it reads."""

    def __call__(self, tokens: Tokens, labels: Ids | int = ABSENT) -> KeyedRows:
        """`labels` holds the value ids that `label[-1]` reads, if that is among the templates."""
        columns = read_columns(self._attributes, tokens, labels)
        return KeyedRows(
            np.arange(len(tokens) + 1, dtype=np.int64) * self.n_slots,
            self._slots.keys(columns, tokens.starts, tokens.lexicon.hashes),
            lambda at: self._slots.names(columns, tokens.starts, tokens.lexicon.values, at),
        )
