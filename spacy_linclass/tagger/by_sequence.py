"""A tag for each token, trained a whole sequence at a time: the CRF and its relatives."""

from collections.abc import Iterable, Sequence

import numpy as np

from spacy_linclass.decoding.spans import UNKNOWN
from spacy_linclass.learners.problem import CHAIN, Problem
from spacy_linclass.linear.arrays import Flags, Floats, Ids, Positions, one_hot, starts_of
from spacy_linclass.linear.feature_table import FeatureTable
from spacy_linclass.linear.rows import Rows, slice_rows, stack_rows
from spacy_linclass.tagger.by_token import ByToken, known_rows
from spacy_linclass.tagger.gold import GoldBatch
from spacy_linclass.tagger.settings import TaggerSettings

CUT_EVERY = 20
"""Sequences are cut about this often, between outside tokens, since large steps overshoot."""


class BySequence(ByToken):
    """An instance is a run of tokens with known tags, and below it the rows of the transitions."""

    def __init__(self, settings: TaggerSettings, labels: Sequence[str]) -> None:
        super().__init__(settings, labels)
        self.structure = CHAIN

    def problem(self, batches: Iterable[GoldBatch], table: FeatureTable) -> Problem | None:
        moves, move_mask = table.add(self.transition_rows()), self.tag_set.transition_mask()
        rows: list[Rows] = []
        gold, costs = [], []
        for tokens, spans, is_known in batches:
            all_tags = self.tag_set.encode(spans, is_known)
            token_rows, tags = known_rows(self.rows(tokens), is_known, table), all_tags[is_known]
            starts = _run_starts(all_tags, tokens.is_first)
            mask = np.zeros((len(tags), len(self.outputs)), dtype=np.float32)
            self.tag_set.forbid(mask, tokens.is_space[is_known], np.zeros(len(tags), bool), starts)
            # To call a token of an entity outside is a worse mistake than any other.
            mask[tags > 0, 0] = self.settings.miss_cost - 1
            for start, stop in zip(starts[:-1].tolist(), starts[1:].tolist(), strict=True):
                run = tags[start:stop]
                taken = np.zeros_like(move_mask)
                np.add.at(taken, (np.append(-1, run[:-1]), run), 1)
                rows += [slice_rows(token_rows, start, stop), moves]
                gold += [one_hot(run, len(self.outputs)), taken]
                costs += [mask[start:stop], move_mask]
        if not rows:
            return None
        all_rows = stack_rows(rows)
        return Problem(
            all_rows,
            np.concatenate(gold),
            starts=starts_of([len(part) for part in rows])[::2].copy(),
            costs=np.concatenate(costs),
            step_scales=_damping(all_rows, len(table), n_tokens=sum(map(len, rows[::2]))),
            transitions=moves.features,
        )


def _damping(rows: Rows, n_features: int, n_tokens: int) -> Floats:
    """Smaller steps for common features, whose corrections add up along a sequence:

    (1 + 1000 · share of the other tokens that have the feature) ^ -0.3, with a mean of 1
    """
    counts = np.bincount(rows.features, minlength=n_features)
    scales = (1 + np.maximum(counts - 1, 0) * (1000 / n_tokens)) ** -0.3
    return np.asarray(scales[:, None] / scales[rows.features].mean(), dtype=np.float32)


def _run_starts(tags: Ids, is_first: Flags) -> Positions:
    """Where runs begin among the known tags: at a document, after an unknown tag, or at a cut."""
    known, previous = tags != UNKNOWN, np.roll(tags, 1)
    may_cut = (tags == 0) & (previous == 0) & (np.arange(len(tags)) % CUT_EVERY == 0)
    opens = (is_first | (previous == UNKNOWN) | may_cut)[known]
    return np.append(np.flatnonzero(opens), len(opens))
