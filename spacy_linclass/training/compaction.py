"""A model for deployment: without its smallest weights, and without the means to learn more."""

import numpy as np

from spacy_linclass.learners.learner import Trainer, TrainingState
from spacy_linclass.learners.problem import Problem
from spacy_linclass.linear.arrays import Flags, Floats

DROPPED_SHARE = 0.01

CANNOT_LEARN = (
    "A compacted model has no training state. Go on from the model as it was before `compact`, or "
    "train afresh."
)


def without_smallest(matrix: Floats, is_exact: Flags, share: float, *, centred: bool) -> Floats:
    """Zero the smallest weights, which together hold `share` of the sum of squares.

    Rows that are marked as exact stay as they are. The others are first centred if outputs compete:
    a weight is small if it hardly differs from its rivals, which in naive Bayes is far from zero.
    """
    rows = matrix[~is_exact]
    if centred:
        rows -= np.median(rows, axis=1, keepdims=True)
    sizes = np.sort(np.abs(rows[rows != 0]))
    if len(sizes):
        mass = np.cumsum(np.square(sizes, dtype=np.float64))
        rows[np.abs(rows) < sizes[np.searchsorted(mass[:-1], share * mass[-1])]] = 0
    result = matrix.copy()
    result[~is_exact] = rows
    return result


class FrozenTrainer(Trainer):
    """Stands in for the trainer of a compacted model."""

    def __init__(self, matrix: Floats) -> None:
        self._matrix = matrix

    def resize(self, n_features: int, n_outputs: int) -> None:
        if (n_features, n_outputs) != self._matrix.shape:
            raise ValueError(CANNOT_LEARN)

    def learn(self, problem: Problem) -> float:
        raise ValueError(CANNOT_LEARN)

    def restart_average(self) -> None:
        raise ValueError(CANNOT_LEARN)

    def weights(self) -> Floats:
        return self._matrix.copy()

    def state(self) -> TrainingState:
        return TrainingState({}, {})

    def restore(self, state: TrainingState) -> None:
        """There is none."""
