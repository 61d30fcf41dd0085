"""What templates mean, worked out once. Rows, scores, names and explanations all read this."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from spacy_linclass.features.attributes.catalog import families_of
from spacy_linclass.features.templates.keys import SlotKeys
from spacy_linclass.features.templates.parsing import LABEL, PREVIOUS_LABEL, Template
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.linear.arrays import Ids
from spacy_linclass.linear.feature_table import BIAS, KeyedRows


class Slot(NamedTuple):
    """Gives each token at most one feature: a name, with the values at some terms."""

    name: str
    terms: tuple[tuple[int, int], ...]
    """The column and the offset of each."""
    sees_edges: bool
    """Past the edge of its document it reads <start> or <end> if so, and else does not fire."""


class CompiledTemplates:
    """The attributes that some templates read, as numbered columns, and their slots."""

    def __init__(self, templates: Sequence[Template]) -> None:
        names = dict.fromkeys(term.attribute for template in templates for term in template.terms)
        self._families = families_of([name for name in names if name != LABEL])
        self.attributes = [*(name for family in self._families for name in family.names), LABEL]
        slots = [Slot(BIAS, (), True)]
        for template in templates:
            columns = [self.attributes.index(term.attribute) for term in template.terms]
            # A bag is a slot for each offset, all under one name. It holds real tokens only.
            slots += [
                Slot(str(template), tuple(zip(columns, at, strict=True)), template.n_features == 1)
                for at in product(*(term.offsets for term in template.terms))
            ]
        self.slots = [slot for slot in slots if slot.name != PREVIOUS_LABEL]
        """The bias, and then those that read the text. The previous label is the decoder's part."""
        self._keys, self._keys_with_label = SlotKeys(self.slots), SlotKeys(slots)

    def columns(self, tokens: Tokens) -> list[Ids]:
        """The attributes in their order, but for the label: matrices of some, and single ones."""
        return [tokens.shared(family.columns) for family in self._families]

    def rows(self, tokens: Tokens, labels: Ids | None = None) -> KeyedRows:
        """A row for each token, with a key for each slot.

        In training, `labels` holds the gold tags' value ids, and `label[-1]` gets a key too.
        """
        keys = self._keys if labels is None else self._keys_with_label
        parts = [*self.columns(tokens), *([] if labels is None else [labels])]
        columns = np.vstack([np.zeros((0, len(tokens)), np.int32), *parts], dtype=np.int32)
        return KeyedRows(
            np.arange(len(tokens) + 1, dtype=np.int64) * len(keys),
            keys.keys(columns, tokens.starts, tokens.lexicon.hashes),
            lambda at: keys.names(columns, tokens.starts, tokens.lexicon.values, at),
        )
