"""Rows that stand in for earlier training data, so that resuming on a few labels does not make the
model forget the others (pseudo-rehearsal; Robins 1995).

A row of a label holds each feature with the probability that the label's documents had it.
"""

from dataclasses import replace

import numpy as np

from spacy_linclass.learners.problem import Problem, stack_problems
from spacy_linclass.linear.arrays import Floats, Positions, one_hot, starts_of
from spacy_linclass.linear.pooling import side_by_side
from spacy_linclass.linear.rows import Rows
from spacy_linclass.textcat.statistics import Statistics
from spacy_linclass.training.model import Model

ROWS_PER_LABEL = 5
"""More would pull the model towards these rows, which are no match for real ones."""


def with_rehearsal(
    problem: Problem, model: Model, statistics: Statistics, *, is_exclusive: bool
) -> Problem:
    """Add rows for those labels of the first corpus that no row of the problem has."""
    presence = statistics.presence[:, :-1]
    n_first = presence.shape[1]
    absent = np.flatnonzero((presence[0] > 0) & (problem.gold[:, :n_first].sum(axis=0) == 0))
    if not len(absent):
        return problem
    labels = absent.repeat(ROWS_PER_LABEL)
    drawn = _drawn(presence, labels, model.seed)
    values = statistics.idf[drawn.features]
    # As long as the real rows, less their bias.
    squared_length = (problem.rows.mean_squared_length() - 1) * len(drawn)
    values *= np.sqrt(max(squared_length, 0) / max(float(values @ values), 1))
    rows = side_by_side([replace(drawn, values=values)])
    gold = one_hot(labels, problem.gold.shape[1])
    if not is_exclusive:
        gold[:, :n_first][model.weights.score(rows)[:, :n_first] > 0] = 1
    assert problem.sample_weights is not None
    weights = np.ones((len(rows), problem.sample_weights.shape[1]), dtype=np.float32)
    costs = None if problem.costs is None else np.zeros_like(gold)
    rehearsal = Problem(rows, gold, np.arange(len(rows) + 1), costs, weights)
    return replace(stack_problems([problem, rehearsal]), step_scales=problem.step_scales)


def _drawn(presence: Floats, labels: Positions, seed: int) -> Rows:
    random, rows = np.random.default_rng(seed), []
    for label in labels:
        features = np.flatnonzero(presence[1:, label]) + 1
        chances = presence[features, label] / presence[0, label]  # all documents have the bias
        rows.append(features[random.random(len(features)) < chances])
    return Rows(starts_of(list(map(len, rows))), np.concatenate(rows, dtype=np.int32))
