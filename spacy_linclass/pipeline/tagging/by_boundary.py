"""Binary classifiers for the start and the end of each type, at the gaps between tokens."""

from collections.abc import Iterable, Sequence

import numpy as np

from spacy_linclass.decoding.boundaries import END, START, boundary_types, decode_boundaries
from spacy_linclass.decoding.schemes import OUTSIDE, UNKNOWN
from spacy_linclass.features.gaps import Gaps
from spacy_linclass.features.token_features import TokenFeatures
from spacy_linclass.features.tokens import Tokens
from spacy_linclass.learners.learner import Problem
from spacy_linclass.linear.arrays import Doubles, Flags, Floats, Ids
from spacy_linclass.linear.feature_table import FeatureTable
from spacy_linclass.linear.rows import stack_rows
from spacy_linclass.linear.weights import Weights
from spacy_linclass.pipeline.tagger_settings import TaggerSettings
from spacy_linclass.pipeline.tagging.method import (
    Annotated,
    Contest,
    Decoder,
    Duel,
    Method,
    Referee,
)

EDGES = ("start", "end")


class ByBoundary(Method):
    """The outputs are a start and an end for each class: "no tag" if it is on, then the types."""

    structure = "one_vs_all"
    compares_outputs = False

    def __init__(self, settings: TaggerSettings, labels: Sequence[str]) -> None:
        super().__init__(settings, labels)
        self._classes = np.arange(OUTSIDE if settings.no_tag else 0, len(labels))
        suffixes = [""] * settings.no_tag + [f"-{label}" for label in labels]
        self.outputs = [
            f"{edge}{suffix}" if suffix else f"no-{edge}" for suffix in suffixes for edge in EDGES
        ]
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

    def referee(
        self,
        weights: Weights,
        scores: Doubles,
        tokens: Tokens,
        is_closed: Flags,
        types: Ids,
        begins: Flags,
    ) -> Referee:
        def duel(token: int, edge: int) -> Duel:
            """The two best among the tags for this edge, and firing none."""
            gap = token + edge
            options = [None] * (not self.settings.no_tag) + [*range(edge, self.n_outputs, 2)]
            options.sort(key=lambda output: 0 if output is None else -scores[gap, output])
            return Duel(token, gap, *options[:2])

        def name(output: int | None, edge: int) -> str:
            return f"no-{EDGES[edge]}" if output is None else self.outputs[output]

        def contest(places: range) -> Contest:
            duels = [duel(places[0], START), duel(places[-1], END)]
            return Contest(
                [name(each.answer, edge) for edge, each in enumerate(duels)],
                [name(each.rival, edge) for edge, each in enumerate(duels)],
                sum(each.difference(scores[each.row]) for each in duels),
                duels,
            )

        return contest
