"""A linear model in training: named features, a learner's run, and the weights that it gives."""

from typing import Any

import numpy as np

from spacy_linclass.learners.learner import CHAIN, Learner, Problem, TrainingState, checked_number
from spacy_linclass.linear.arrays import Floats, Positions
from spacy_linclass.linear.feature_table import FeatureTable
from spacy_linclass.linear.model_file import pack_matrix, unpack_matrix
from spacy_linclass.linear.weights import Patch, Weights

MAX_WEIGHT = 1e9
"""Far above any trained weight, and low enough that no sum of weights overflows."""


class Model:
    def __init__(
        self, learner: Learner, structure: str, seed: int, *, drops_idle_features: bool
    ) -> None:
        """A feature is idle if training never moved its weights. Dropping those makes a model
        smaller and faster, but is wrong where rows are scaled by the features that it knows."""
        self.features = FeatureTable()
        self.learner = learner
        self.seed = seed
        self.trainer = learner.trainer(structure, seed)
        self._structure = structure
        self.is_trained = False
        self._drops_idle_features = drops_idle_features
        self._n_outputs = 0
        self._patches: dict[tuple[int, int], Patch] = {}
        self._weights: Weights | None = None

    @property
    def outputs_compete(self) -> bool:
        return self._structure in ("joint", CHAIN)

    def untrained(self, learner: Learner) -> "Model":
        """A model that shares these features, and starts from nothing with `learner`."""
        model = Model(
            learner, self._structure, self.seed, drops_idle_features=self._drops_idle_features
        )
        model.features = self.features
        return model

    def learn(self, problem: Problem) -> float:
        self.resize(problem.gold.shape[1])
        self.is_trained = True
        return self.trainer.learn(problem)

    def resize(self, n_outputs: int) -> None:
        self._n_outputs = n_outputs
        self._weights = None
        self.trainer.resize(len(self.features), n_outputs)

    @property
    def weights(self) -> Weights:
        if self._weights is None or len(self._weights.features) != len(self._weights.matrix):
            self.resize(self._n_outputs)
            matrix = self.trainer.weights()
            if not np.isfinite(matrix).all():
                raise ValueError("The weights diverged. Lower the learner's `learn_rate`.")
            if self._drops_idle_features:
                kept = _busy_rows([matrix])
                learned = Weights(self.features.select(kept), matrix[kept])
            else:
                learned = Weights(self.features, matrix)
            self._weights = learned.patched(self._patches.values())
        return self._weights

    def patch(self, patch: Patch) -> None:
        """Override a weight in prediction. The learner goes on with its own."""
        self._patches[patch.key, patch.output] = patch
        self._weights = self.weights.patched([patch])
        self.is_trained = True

    def to_dict(self) -> dict[str, Any]:
        self.resize(self._n_outputs)
        matrix, state = self.trainer.weights(), self.trainer.state()
        kept = np.arange(len(matrix))
        if self._drops_idle_features:
            kept = _busy_rows([matrix, *state.tables.values()])
        features = self.features.select(kept)
        return {
            "is_trained": self.is_trained,
            "keys": features.index.keys().astype("<u8").tobytes(),
            "names": features.names,
            "weights": pack_matrix(matrix[kept]),
            "tables": {name: pack_matrix(table[kept]) for name, table in state.tables.items()},
            "scalars": state.scalars,
            "patches": [list(patch) for patch in self._patches.values()],
        }

    def restore(self, content: dict[str, Any], n_outputs: int) -> None:
        """Take over what `to_dict` returned, checking all that a kernel will rely on."""
        keys = np.frombuffer(content["keys"], dtype="<u8").astype(np.uint64)
        self.features = FeatureTable(keys, [str(name) for name in content["names"]])
        shape = len(self.features), n_outputs
        tables = {name: unpack_matrix(table, *shape) for name, table in content["tables"].items()}
        self.trainer.restore(TrainingState(tables, content["scalars"]))
        self.is_trained = bool(content["is_trained"])
        self._n_outputs = n_outputs
        self._weights = Weights(self.features, unpack_matrix(content["weights"], *shape))
        for key, name, output, weight in content["patches"]:
            weight = checked_number("weight", weight, low=-MAX_WEIGHT, high=MAX_WEIGHT)
            self._patches[key, output] = Patch(key, str(name), range(n_outputs)[output], weight)
        self._weights = self._weights.patched(self._patches.values())


def _busy_rows(matrices: list[Floats]) -> Positions:
    is_busy = np.logical_or.reduce([matrix.any(axis=1) for matrix in matrices])
    is_busy[0] = True  # the bias
    return np.flatnonzero(is_busy)
