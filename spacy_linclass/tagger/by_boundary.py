"""Binary classifiers for the start and the end of each type, at the gaps between tokens."""

from collections.abc import Sequence

import numpy as np

from spacy_linclass.decoding.boundaries import (
    COST_PER_TOKEN,
    START,
    boundary_types,
    gaps_before,
    pair_boundaries,
    scan_boundaries,
)
from spacy_linclass.decoding.probabilities import sigmoid
from spacy_linclass.decoding.spans import OUTSIDE, UNKNOWN, Spans
from spacy_linclass.features.attributes.vectors import WordVectors
from spacy_linclass.features.tokens.gaps import Gaps
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.learners.problem import Problem
from spacy_linclass.linear.arrays import Doubles, Flags, Floats
from spacy_linclass.linear.feature_table import FeatureTable, Numbering
from spacy_linclass.linear.weights import Weights
from spacy_linclass.tagger.boundary_comparer import EDGES, BoundaryComparer
from spacy_linclass.tagger.comparison import Comparer
from spacy_linclass.tagger.confidence import Decoded
from spacy_linclass.tagger.gold import GoldBatch
from spacy_linclass.tagger.method import Decoder, Method
from spacy_linclass.tagger.settings import TaggerSettings

ALWAYS_ALLOWED = 8
"""A span may have so many tokens even if training saw none as long."""
EDGE_BONUSES = {"svm": 1.0, "logistic": 1.0}
"""Added to the log-odds of each edge, since these learners give a new word far too low a score.
The perceptron keeps no margin, so a bonus would lift every gap over zero."""


class ByBoundary(Method):
    """The outputs are a start and an end for each class: "no tag" if it is on, then the types."""

    structure = "one_vs_all"
    compares_outputs = False

    def __init__(
        self, settings: TaggerSettings, labels: Sequence[str], vectors: WordVectors | None
    ) -> None:
        super().__init__(settings, labels, vectors)
        self._classes = np.arange(OUTSIDE if settings.no_tag else 0, len(labels))
        suffixes = [""] * settings.no_tag + [f"-{label}" for label in labels]
        self.outputs = [
            f"{edge}{suffix}" if suffix else f"no-{edge}" for suffix in suffixes for edge in EDGES
        ]

    def positions(self, tokens: Tokens) -> Tokens:
        return Gaps(tokens)

    def problem(self, batch: GoldBatch, table: FeatureTable, number: Numbering) -> Problem:
        tokens, spans, is_known = batch
        types = boundary_types(spans, is_known, tokens.starts)[:, None, :]
        gold = (types == self._classes[:, None]).reshape(len(types), -1)
        is_unknown = np.tile(types[:, 0] == UNKNOWN, len(self._classes))
        is_edge = (types >= 0).any(axis=2)
        return Problem(
            self.rows(tokens, number),
            gold.astype(np.float32),
            starts=np.arange(len(gold) + 1, dtype=np.int64),
            costs=np.where(is_unknown, np.float32(-np.inf), np.float32(0)),
            sample_weights=np.where(is_edge, self.settings.miss_cost, 1).astype(np.float32),
        )

    def decoder(self, weights: Weights, longest_span: int) -> Decoder:
        return BoundaryDecoder(self, weights, longest_span)


class BoundaryDecoder(Decoder):
    """Joins starts and ends into spans."""

    def __init__(self, method: ByBoundary, weights: Weights, longest_span: int) -> None:
        super().__init__(method, weights)
        self._outputs, self._no_tag = method.outputs, method.settings.no_tag
        self._inverse_temperature = method.inverse_temperature
        self._scans = method.settings.pairing == "scan"
        self._longest = max(longest_span, ALWAYS_ALLOWED)
        bonus = EDGE_BONUSES.get(method.settings.learner.name, 0.0)
        self._bonus = bonus if longest_span else 0  # weights set by hand mean what they say

    def _logits(self, tokens: Tokens) -> Floats:
        scores = self.scores(tokens)
        scores = scores.reshape(len(scores), -1, 2)
        if self._no_tag:
            # A tag then fires if it beats "no tag", even below zero.
            scores = scores[:, 1:] - scores[:, :1]
        return self._inverse_temperature * scores

    def spans(self, tokens: Tokens, is_blocked: Flags) -> Spans:
        logits = self._logits(tokens)
        if self._scans:
            return scan_boundaries(logits, tokens.is_space, is_blocked, tokens.starts)
        logits += self._bonus
        return pair_boundaries(logits, tokens.is_space, is_blocked, tokens.starts, self._longest)

    def decoded(self, tokens: Tokens, is_blocked: Flags) -> Decoded:
        best = self._logits(tokens)[gaps_before(tokens.starts), :, START].max(axis=1)
        shares = np.asarray(sigmoid(best) * ~(tokens.is_space | is_blocked), dtype=np.float32)
        return Decoded(self.spans(tokens, is_blocked), shares)

    def comparer(self, tokens: Tokens, is_blocked: Flags, scores: Doubles) -> Comparer:
        return BoundaryComparer(
            self._outputs,
            self._no_tag,
            scores,
            self.spans(tokens, is_blocked),
            tokens.is_space,
            is_blocked,
            self._longest,
            self._pairing,
        )

    def _pairing(self, length: int) -> float:
        """What `spans` adds to the scores of a span's two edges, on the scale of those."""
        added = 0 if self._scans else 2 * self._bonus - COST_PER_TOKEN * length
        return added / self._inverse_temperature
