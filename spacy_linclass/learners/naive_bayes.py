"""Multinomial naive Bayes: count, smooth, take logarithms.

    weight[f, k] = log P(f | k) = log (count[f, k] + alpha) / (sum of count[:, k] + alpha · V)
    bias[k]      = log P(k)     = log rows[k] / (sum of rows)

V is the number of features, so a row's score is log P(k, row) up to a constant
(McCallum and Nigam 1998). In a tagger, the smoothed log P(k | previous label) replaces the prior,
as in a hidden Markov model, and the previous label is no part of V.
"""

from dataclasses import dataclass

import numpy as np

from spacy_linclass.learners.checks import checked_number
from spacy_linclass.learners.learner import Learner, Trainer, TrainingState, around
from spacy_linclass.learners.problem import Problem
from spacy_linclass.linear.arrays import Doubles, Flags, Floats, with_room
from spacy_linclass.linear.products import add_transposed

NEVER = -1e6
"""Stands for log 0, the prior of a label without examples. Weights stay finite."""


@dataclass
class NaiveBayes(Learner):
    """Naive Bayes's settings."""

    name = "naive_bayes"
    counts_once = True

    alpha: float = 1.0

    def __post_init__(self) -> None:
        self.alpha = checked_number("alpha", self.alpha, low=0, low_allowed=False)

    def inverse_temperature(self, n_features: int) -> float:
        # Overlapping features count the same evidence many times.
        return min(1.0, 5 / n_features)

    def alternatives(self) -> list[dict[str, float]]:
        return around("alpha", self.alpha, (0.003, 0.01, 0.03, 0.1, 0.3, 3, 10))

    def trainer(self, structure: str, seed: int) -> Trainer:
        return CountingTrainer(self.alpha, structure)


def joint_weights(counts: Doubles, is_transition: Flags, alpha: float) -> Doubles:
    """The weights of one model over all the columns of `counts`. Row 0 counts the rows."""
    rows = counts[0]
    is_emission = ~is_transition
    is_emission[0] = False
    smoothed = counts + alpha
    weights: Doubles = np.log(smoothed)
    if is_emission.any():
        weights[is_emission] -= np.log(smoothed[is_emission].sum(axis=0))
    weights[is_transition] -= np.log(smoothed[is_transition].sum(axis=-1, keepdims=True))
    with np.errstate(divide="ignore", invalid="ignore"):
        prior = 0 if is_transition.any() else np.log(rows / rows.sum(axis=-1, keepdims=True))
    weights[0] = np.where(rows > 0, prior, NEVER)
    return weights


class CountingTrainer(Trainer):
    """Counts each feature with each label and, for one against all, with each label's rest."""

    def __init__(self, alpha: float, structure: str) -> None:
        self._alpha = alpha
        self._structure = structure
        self._gold_counted_in = {"counts": 1} if structure == "joint" else {"counts": 1, "rest": 0}
        nothing = np.zeros((0, 0), dtype=np.float32)
        names = [*self._gold_counted_in, "is_transition"]
        self._tables: dict[str, Floats] = dict.fromkeys(names, nothing)
        self._n_features = 0

    def resize(self, n_features: int, n_outputs: int) -> None:
        old_outputs = self._tables["counts"].shape[1]
        for name, table in self._tables.items():
            self._tables[name] = with_room(table, n_features, n_outputs)
        self._n_features = n_features
        if self._structure == "one_vs_all" and 0 < old_outputs < n_outputs:
            # Every row so far belongs to the rest of a new label.
            counts, rest = self._tables["counts"], self._tables["rest"]
            rest[:, old_outputs:] = counts[:, :1] + rest[:, :1]

    def learn(self, problem: Problem) -> float:
        if problem.rows.values is not None and (problem.rows.values < 0).any():
            raise ValueError("Naive Bayes counts features, so their values cannot be negative.")
        for name, gold in self._gold_counted_in.items():
            chosen = (problem.gold == gold).astype(np.float32)
            if problem.sample_weights is not None:
                chosen *= problem.sample_weights
            if problem.costs is not None:
                chosen *= np.isfinite(problem.costs)
            add_transposed(problem.rows, chosen, self._tables[name])
        self._tables["is_transition"][problem.transitions, 0] = 1
        return 0.0

    def restart_average(self) -> None:
        """Counts keep their worth."""

    def weights(self) -> Floats:
        tables = self.state().tables
        counts = tables["counts"].astype(np.float64)
        if not counts[0].any():
            return np.zeros_like(tables["counts"])  # nothing is known, so nothing is ruled out
        is_transition = tables["is_transition"].sum(axis=1) > 0
        if "rest" not in tables:
            return joint_weights(counts, is_transition, self._alpha).astype(np.float32)
        # For each label a model with two classes, whose difference is the log odds.
        both = joint_weights(np.stack([counts, tables["rest"]], -1), is_transition, self._alpha)
        return (both[..., 0] - both[..., 1]).astype(np.float32)

    def state(self) -> TrainingState:
        return TrainingState({name: t[: self._n_features] for name, t in self._tables.items()}, {})

    def restore(self, state: TrainingState) -> None:
        self._tables = {name: state.tables[name] for name in self._tables}
        self._n_features = len(self._tables["counts"])
