"""Binary classifiers for the start and the end of each type, at the gaps between tokens."""

from collections.abc import Iterable, Sequence

import numpy as np

from spacy_linclass.decoding.boundaries import boundary_types, decode_boundaries
from spacy_linclass.decoding.schemes import OUTSIDE, UNKNOWN
from spacy_linclass.features.gaps import Gaps
from spacy_linclass.features.token_features import TokenFeatures
from spacy_linclass.features.tokens import Tokens
from spacy_linclass.learners.learner import Problem
from spacy_linclass.learners.model import Weights
from spacy_linclass.linear.arrays import Flags, Floats, Ids
from spacy_linclass.linear.feature_table import FeatureTable
from spacy_linclass.linear.rows import stack_rows
from spacy_linclass.pipeline.tagger_settings import TaggerSettings
from spacy_linclass.pipeline.tagging.method import Annotated, Decoder, Method


class ByBoundary(Method):
    """The outputs are a start and an end for each class: "no tag" if it is on, then the types."""

    structure = "one_vs_all"

    def __init__(self, settings: TaggerSettings, labels: Sequence[str]) -> None:
        super().__init__(settings, labels)
        self._classes = np.arange(OUTSIDE if settings.no_tag else 0, len(labels))
        self.n_outputs = 2 * len(self._classes)
        self._features = TokenFeatures(self.templates)

    def places(self, tokens: Tokens) -> Tokens:
        return Gaps(tokens)

    def problem(self, batches: Iterable[Annotated], table: FeatureTable) -> Problem | None:
        rows, parts = [], []
        for tokens, types, begins in batches:
            if (types != UNKNOWN).any():
                rows.append(table.add(self._features(Gaps(tokens))))
                parts.append(boundary_types(types, begins, tokens.starts))
        if not (rows and self.labels):
            return None
        types = np.concatenate(parts)[:, None, :]
        gold = (types == self._classes[:, None]).reshape(len(types), -1)
        is_unknown = np.tile(types[:, 0] == UNKNOWN, len(self._classes))
        is_edge = (types >= 0).any(axis=2)
        return Problem(
            stack_rows(rows),
            gold.astype(np.float32),
            starts=np.arange(len(gold) + 1, dtype=np.int64),
            handicaps=np.where(is_unknown, np.float32(-np.inf), np.float32(0)),
            importance=np.where(is_edge, self.settings.miss_cost, 1).astype(np.float32),
        )

    def decoder(self, weights: Weights) -> Decoder:
        def decode(scores: Floats, tokens: Tokens, is_closed: Flags) -> tuple[Ids, Flags, Floats]:
            scores = scores.reshape(len(scores), -1, 2)
            if self.settings.no_tag:
                # A tag then fires if it beats "no tag", even below zero.
                scores = scores[:, 1:] - scores[:, :1]
            return decode_boundaries(scores, ~tokens.is_space, is_closed, tokens.starts, self.slope)

        return decode
