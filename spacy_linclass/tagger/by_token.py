"""A tag for each token, trained one decision at a time, given the gold previous tag."""

from collections.abc import Sequence

import numpy as np

from spacy_linclass.decoding.schemes import TagSet, get_scheme
from spacy_linclass.features.attributes.vectors import WordVectors
from spacy_linclass.features.templates.parsing import PREVIOUS_LABEL
from spacy_linclass.features.tokens.lexicon import ABSENT, START
from spacy_linclass.learners.problem import Problem
from spacy_linclass.linear.arrays import one_hot
from spacy_linclass.linear.feature_table import FeatureTable, KeyedRows, Numbering
from spacy_linclass.linear.hashing import feature_key
from spacy_linclass.linear.rows import pick_rows
from spacy_linclass.linear.weights import Weights
from spacy_linclass.tagger.gold import GoldBatch
from spacy_linclass.tagger.method import Decoder, Method
from spacy_linclass.tagger.settings import TaggerSettings
from spacy_linclass.tagger.tag_decoder import TagDecoder


class ByToken(Method):
    """An instance is a token, and the outputs are the tags of a scheme."""

    compares_outputs = True

    def __init__(
        self, settings: TaggerSettings, labels: Sequence[str], vectors: WordVectors | None
    ) -> None:
        super().__init__(settings, labels, vectors)
        self.tag_set = TagSet(get_scheme(settings.scheme), labels)
        self.outputs = self.tag_set.names
        self.structure = settings.multiclass

    def problem(self, batch: GoldBatch, table: FeatureTable, number: Numbering) -> Problem:
        tokens, spans, is_known = batch
        tags = self.tag_set.encode(spans, is_known)
        names = tokens.lexicon.value_ids(self.tag_set.names)
        rows = self.rows(tokens, number, np.where(is_known, names[tags * is_known], ABSENT))
        tags = tags[is_known]
        return Problem(
            pick_rows(rows, is_known),
            one_hot(tags, len(self.outputs)),
            starts=np.arange(len(tags) + 1, dtype=np.int64),
            sample_weights=np.where(
                tags[:, None] > 0, np.float32(self.settings.miss_cost), np.float32(1)
            ),
            transitions=table.add(self.transition_rows()).features,
        )

    def decoder(self, weights: Weights, longest_span: int) -> Decoder:
        transitions = weights.score(weights.features.find(self.transition_rows()))
        return TagDecoder(self, weights, self.tag_set, transitions)

    def transition_rows(self) -> KeyedRows:
        """A row for each previous tag, and last for the start symbol, with that one feature."""
        previous = [*self.tag_set.names, START]
        keys = np.array([feature_key(PREVIOUS_LABEL, tag) for tag in previous], dtype=np.uint64)
        return KeyedRows(
            np.arange(len(previous) + 1, dtype=np.int64),
            keys if PREVIOUS_LABEL in self.settings.templates else np.zeros_like(keys),
            lambda positions: [f"{PREVIOUS_LABEL}={previous[i]}" for i in positions],
        )
