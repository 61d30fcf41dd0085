"""Rows for prediction: those of `TokenFeatures` and `FeatureTable.find`, with far less hashing.

Most templates read a single value. Which feature that gives is looked up once for each value in
the lexicon, and not once for each token. Only conjunctions are hashed token by token.
"""

from collections.abc import Sequence
from threading import Lock

import numpy as np

from spacy_linclass.features.gather import gather_rows
from spacy_linclass.features.lexicon import Lexicon
from spacy_linclass.features.slots import Slots
from spacy_linclass.features.templates import Template
from spacy_linclass.features.token_features import TokenFeatures, attribute_names, read_columns
from spacy_linclass.features.tokens import Tokens
from spacy_linclass.linear.arrays import Ids, with_room
from spacy_linclass.linear.feature_table import FeatureTable
from spacy_linclass.linear.rows import Rows


class KnownFeatures:
    def __init__(
        self, templates: Sequence[Template], table: FeatureTable, lexicon: Lexicon
    ) -> None:
        self._table = table
        self.lexicon = lexicon
        singles = [template for template in templates if len(template.terms) == 1]
        self._conjunctions = TokenFeatures([t for t in templates if len(t.terms) > 1])
        self._attributes = attribute_names(singles)
        reads = [
            (self._attributes.index(template.terms[0].attribute), offset, number)
            for number, template in enumerate(singles)
            for offset in template.terms[0].offsets
        ]
        self._reads = np.array(reads, dtype=np.int32).reshape(-1, 3)
        self._slots = Slots((str(template), [(0, 0)], True) for template in singles)
        self._feature_of: Ids = np.zeros((0, len(singles)), dtype=np.int32)
        self._n_values = 0
        self._lock = Lock()

    def __call__(self, tokens: Tokens) -> Rows:
        columns = read_columns(self._attributes, tokens)
        others = self._table.index.find(self._conjunctions(tokens).keys)
        others = others.reshape(len(tokens), self._conjunctions.n_slots)
        return gather_rows(columns, tokens.starts, self._reads, self._up_to_date(), others)

    def _up_to_date(self) -> Ids:
        """The feature id, or -1, for each value in the lexicon and each template."""
        with self._lock:
            n_old, n_values = self._n_values, len(self.lexicon.values)
            if n_values > n_old:
                new = np.arange(n_old, n_values, dtype=np.int32)
                keys = self._slots.keys(new[None], np.array([0, len(new)]), self.lexicon.hashes)
                self._feature_of = with_room(self._feature_of, n_values, len(self._slots))
                found = self._table.index.find(keys)
                self._feature_of[n_old:n_values] = found.reshape(len(new), len(self._slots))
                self._n_values = n_values
            return self._feature_of
