"""Scores for training rows, from models that were trained without them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from spacy_linclass.data.splits import Splitter
from spacy_linclass.learners.problem import Problem
from spacy_linclass.learners.ratios import count_presence, step_scales
from spacy_linclass.linear.arrays import Doubles, Flags
from spacy_linclass.linear.rows import pick_rows
from spacy_linclass.training.model import Model
from spacy_linclass.training.threads import in_threads
from spacy_linclass.training.tuning import train

N_FOLDS = 5
ENOUGH_ROWS = 1000
"""One fold of a large corpus is enough. A small one is cross-validated, which is cheap."""
FEWEST_ROWS = 50
"""Fewer different rows are too few to fit a curve to, so then each copy counts as a row."""
MOST_SCORES = 10_000_000
"""Rows times outputs, in one fold."""


def held_out_scores(
    model: Model, problem: Problem, groups: Sequence[int], epochs: int, threads: int | None
) -> tuple[Flags, Doubles]:
    """Which rows were held out, and their scores. `model` only lends its features and learner."""
    folds = folds_to_hold_out(problem, groups, model.seed)
    scores_of = partial(scores_of_fold, model, problem, epochs)
    scores = np.concatenate(list(in_threads(scores_of, folds, threads)))
    return np.any(folds, axis=0), scores[np.argsort(np.nonzero(folds)[1])]


def folds_to_hold_out(problem: Problem, groups: Sequence[int], seed: int) -> list[Flags]:
    """Each row is an instance of its own. Those of one group of copies share a fold."""
    rows = range(len(problem.rows))
    splitter = Splitter(rows, groups, FEWEST_ROWS)
    n_groups, n_parts = len(splitter.groups), max(N_FOLDS, problem.gold.size // MOST_SCORES)
    splitter.reorder(np.random.default_rng(seed).permutation(n_groups).argsort().tolist())
    n_folds = min(N_FOLDS, math.ceil(ENOUGH_ROWS * N_FOLDS / n_groups))
    return [np.isin(rows, splitter.fold(number, n_parts)[1]) for number in range(n_folds)]


def scores_of_fold(model: Model, problem: Problem, epochs: int, fold: Flags) -> Doubles:
    rest = _pick(problem, ~fold)
    if problem.step_scales is not None:
        # The ratios come from the labels, so they must not see the held-out ones.
        presence = count_presence(rest.rows, rest.gold, len(model.features))
        rest = replace(rest, step_scales=step_scales(presence, cautious=bool(rest.rows.embeddings)))
    epochs = min(epochs, model.learner.epochs_to_settle)
    weights = train(model.untrained(model.learner), rest, epochs).weights
    return weights.score(pick_rows(problem.rows, fold), np.float64)


def _pick(problem: Problem, is_kept: Flags) -> Problem:
    return Problem(
        pick_rows(problem.rows, is_kept),
        problem.gold[is_kept],
        np.arange(np.count_nonzero(is_kept) + 1, dtype=np.int64),
        costs=None if problem.costs is None else problem.costs[is_kept],
        sample_weights=None if problem.sample_weights is None else problem.sample_weights[is_kept],
    )
