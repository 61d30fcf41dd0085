"""A linear model in training: named features, a learner's run, and the weights that it gives."""

import math
from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np

from spacy_linclass.learners.compaction import Finished, without_smallest
from spacy_linclass.learners.learner import CHAIN, Learner, Problem, TrainingState, checked_number
from spacy_linclass.linear.arrays import Floats, Positions
from spacy_linclass.linear.feature_table import BIAS, FeatureTable
from spacy_linclass.linear.limits import MAX_WEIGHT, check_table
from spacy_linclass.linear.model_file import pack_matrix, unpack_matrix
from spacy_linclass.linear.weights import Patch, Weights

DIVERGED = (
    "The weights diverged. Lower the learner's `learn_rate`, and keep the values of any extra "
    "features near 1."
)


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

    @property
    def is_compact(self) -> bool:
        return isinstance(self.trainer, Finished)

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
        loss = self.trainer.learn(problem)
        if not math.isfinite(loss):
            raise ValueError(DIVERGED)
        return loss

    def resize(self, n_outputs: int) -> None:
        check_table(len(self.features), n_outputs)
        self.trainer.resize(len(self.features), n_outputs)
        self._n_outputs = n_outputs
        self._weights = None

    @property
    def weights(self) -> Weights:
        weights = self._weights  # read once, since threads share it
        if weights is None or len(weights.features) != len(weights.matrix):
            matrix = self._learned()
            features, kept = self._without_idle([matrix])
            weights = Weights(features, matrix[kept]).patched(self._patches.values())
            self._weights = weights
        return weights

    def patch(self, patch: Patch) -> None:
        """Override a weight in prediction. The learner goes on with its own."""
        self._patches[patch.key, patch.output] = patch
        self._weights = self.weights.patched([patch])
        self.is_trained = True

    def compacted(self, share: float, is_exact: Callable[[str], bool]) -> "Model":
        """A copy for deployment. The bias, and the features that are exact, keep their weights."""
        patched, keys = {key for key, _ in self._patches}, self.features.index.keys().tolist()
        exact = [
            name == BIAS or is_exact(name) or key in patched
            for key, name in zip(keys, self.features.names, strict=True)
        ]
        matrix = without_smallest(
            self._learned(), np.array(exact), share, centred=self.outputs_compete
        )
        model = copy(self)
        model.features, kept = self._without_idle([matrix])
        model.trainer, model._weights = Finished(matrix[kept]), None
        return model

    def to_dict(self) -> dict[str, Any]:
        matrix, state = self._learned(), self.trainer.state()
        features, kept = self._without_idle([matrix, *state.tables.values()])
        return {
            "is_trained": self.is_trained,
            "is_compact": self.is_compact,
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
        self.features = FeatureTable(keys, list(map(str, content["names"])))
        shape = len(self.features), n_outputs
        matrix = unpack_matrix(content["weights"], *shape)
        if not _is_bounded(matrix):
            raise ValueError(f"it has a weight above {MAX_WEIGHT:g}")
        if content["is_compact"]:
            self.trainer = Finished(matrix.copy())
        tables = {name: unpack_matrix(table, *shape) for name, table in content["tables"].items()}
        self.trainer.restore(TrainingState(tables, content["scalars"]))
        self.is_trained = bool(content["is_trained"])
        self._n_outputs = n_outputs
        for key, name, output, weight in content["patches"]:
            weight = checked_number("weight", weight, low=-MAX_WEIGHT, high=MAX_WEIGHT)
            self._patches[key, output] = Patch(key, str(name), range(n_outputs)[output], weight)
        self._weights = Weights(self.features, matrix).patched(self._patches.values())

    def _learned(self) -> Floats:
        check_table(len(self.features), self._n_outputs)
        self.trainer.resize(len(self.features), self._n_outputs)
        with np.errstate(all="ignore"):
            matrix = self.trainer.weights()
        if not _is_bounded(matrix):
            raise ValueError(DIVERGED)
        return matrix

    def _without_idle(self, matrices: list[Floats]) -> tuple[FeatureTable, Positions | slice]:
        """The features to keep, and their rows."""
        if not self._drops_idle_features:
            return self.features, slice(None)
        is_busy = np.logical_or.reduce([matrix.any(axis=1) for matrix in matrices])
        is_busy[0] = True  # the bias
        kept = np.flatnonzero(is_busy)
        return self.features.select(kept), kept


def _is_bounded(matrix: Floats) -> bool:
    """False for NaN too."""
    return bool(matrix.min(initial=0) >= -MAX_WEIGHT and matrix.max(initial=0) <= MAX_WEIGHT)
