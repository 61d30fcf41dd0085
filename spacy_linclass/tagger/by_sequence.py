"""A tag for each token, trained a whole sequence at a time: the CRF and its relatives."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from spacy_linclass.decoding.spans import UNKNOWN
from spacy_linclass.features.attributes.vectors import WordVectors
from spacy_linclass.learners.problem import CHAIN, Problem
from spacy_linclass.linear.arrays import Flags, Floats, Ids, Positions, one_hot, starts_of
from spacy_linclass.linear.feature_table import FeatureTable, Numbering
from spacy_linclass.linear.rows import Rows, pick_rows, slice_rows, stack_rows
from spacy_linclass.tagger.by_token import ByToken
from spacy_linclass.tagger.gold import GoldBatch
from spacy_linclass.tagger.settings import TaggerSettings

CUT_EVERY = 20
"""Sequences are cut about this often, between outside tokens, since large steps overshoot."""


class BySequence(ByToken):
    """An instance is a run of tokens with known tags, and below it the rows of the transitions."""

    def __init__(
        self, settings: TaggerSettings, labels: Sequence[str], vectors: WordVectors | None
    ) -> None:
        super().__init__(settings, labels, vectors)
        self.structure = CHAIN

    def problem(self, batch: GoldBatch, table: FeatureTable, number: Numbering) -> Problem:
        tokens, spans, is_known = batch
        moves, move_mask = table.add(self.transition_rows()), self.tag_set.transition_mask()
        token_rows = pick_rows(self.rows(tokens, number), is_known)
        all_tags = self.tag_set.encode(spans, is_known)
        tags, starts = all_tags[is_known], _run_starts(all_tags, tokens.is_first)
        mask = np.zeros((len(tags), len(self.outputs)), dtype=np.float32)
        self.tag_set.forbid(mask, tokens.is_space[is_known], np.zeros(len(tags), bool), starts)
        # To call a token of an entity outside is a worse mistake than any other.
        mask[tags > 0, 0] = self.settings.miss_cost - 1
        rows, gold, costs = [], [], []
        for start, stop in pairwise(starts.tolist()):
            run = tags[start:stop]
            taken = np.zeros_like(move_mask)
            np.add.at(taken, (np.append(-1, run[:-1]), run), 1)
            rows += [slice_rows(token_rows, start, stop), moves]
            gold += [one_hot(run, len(self.outputs)), taken]
            costs += [mask[start:stop], move_mask]
        return Problem(
            stack_rows(rows),
            np.concatenate(gold),
            starts=starts_of(np.diff(starts) + len(moves)),
            costs=np.concatenate(costs),
            transitions=moves.features,
        )

    def joined(self, parts: Sequence[Problem], n_features: int) -> Problem:
        problem = super().joined(parts, n_features)
        n_tokens = len(problem.rows) - len(problem) * (len(self.outputs) + 1)
        return replace(problem, step_scales=_damping(problem.rows, n_features, n_tokens))


def _damping(rows: Rows, n_features: int, n_tokens: int) -> Floats:
    """Smaller steps for common features, whose corrections add up along a sequence:

    (1 + 1000 · share of the other tokens that have the feature) ^ -0.3, with a mean of 1
    """
    counts = np.zeros(n_features, np.int64)
    np.add.at(counts, rows.features, 1)  # `bincount` would copy them all to 64 bits
    n_others = np.maximum(counts - 1, 0)
    if rows.embeddings:
        n_others[rows.embeddings.features] = n_tokens - 1  # every token has each dimension
    scales = (1 + n_others * (1000 / n_tokens)) ** -0.3
    return np.asarray(scales[:, None] / np.average(scales, weights=counts), dtype=np.float32)


def _run_starts(tags: Ids, is_first: Flags) -> Positions:
    """Where runs begin among the known tags: at a document, after an unknown tag, or at a cut."""
    known, previous = tags != UNKNOWN, np.roll(tags, 1)
    may_cut = (tags == 0) & (previous == 0) & (np.arange(len(tags)) % CUT_EVERY == 0)
    opens = (is_first | (previous == UNKNOWN) | may_cut)[known]
    return np.append(np.flatnonzero(opens), len(opens))
