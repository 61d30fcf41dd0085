"""A linear model in training."""

import math
from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np

from spacy_linclass.learners.checks import checked_number
from spacy_linclass.learners.learner import Learner, TrainingState
from spacy_linclass.learners.problem import CHAIN, Problem
from spacy_linclass.linear.arrays import Floats, Positions
from spacy_linclass.linear.feature_table import BIAS, FeatureTable
from spacy_linclass.linear.limits import MAX_WEIGHT, check_table
from spacy_linclass.linear.model_file import pack_matrix, unpack_matrix
from spacy_linclass.linear.weights import Override, Weights
from spacy_linclass.training.compaction import CANNOT_LEARN, FrozenTrainer, without_smallest

DIVERGED = (
    "The weights diverged. Lower the learner's `learn_rate`, and keep the values of any extra "
    "features near 1."
)


class Model:
    """Named features, a learner's run, and the weights that it gives."""

    def __init__(
        self, learner: Learner, structure: str, seed: int, *, drops_unused_features: bool
    ) -> None:
        """A feature is unused if training never moved its weights. Dropping those makes a model
        smaller and faster, but is wrong where rows are scaled by the features that it knows."""
        self.features = FeatureTable()
        self.learner = learner
        self.seed = seed
        self.trainer = learner.trainer(structure, seed)
        self._structure = structure
        self.is_trained = False
        self.tuned: dict[str, float] = {}
        """What was chosen on dev."""
        self._drops_unused_features = drops_unused_features
        self._n_outputs = 0
        self._overrides: dict[tuple[int, int], Override] = {}
        self._weights: Weights | None = None

    @property
    def outputs_compete(self) -> bool:
        return self._structure in ("joint", CHAIN)

    @property
    def is_compact(self) -> bool:
        return isinstance(self.trainer, FrozenTrainer)

    def check_trainable(self) -> None:
        if self.is_compact:
            raise ValueError(CANNOT_LEARN)

    def untrained(self, learner: Learner) -> "Model":
        """A model that shares these features, and starts from nothing with `learner`."""
        model = Model(
            learner, self._structure, self.seed, drops_unused_features=self._drops_unused_features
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
        if weights is None or weights.is_stale:
            matrix = self._learned()
            features, kept = self._without_unused([matrix])
            weights = Weights(features, matrix[kept]).overridden(self._overrides.values())
            self._weights = weights
        return weights

    def override(self, override: Override) -> None:
        """Override a weight in prediction. The learner goes on with its own."""
        self._overrides[override.key, override.output] = override
        self._weights = self.weights.overridden([override])
        self.is_trained = True

    def compacted(self, share: float, is_exact: Callable[[str], bool]) -> "Model":
        """A copy for deployment. The bias, and the features that are exact, keep their weights."""
        overridden, keys = {key for key, _ in self._overrides}, self.features.index.keys().tolist()
        exact = [
            name == BIAS or is_exact(name) or key in overridden
            for key, name in zip(keys, self.features.names, strict=True)
        ]
        matrix = without_smallest(
            self._learned(), np.array(exact), share, centred=self.outputs_compete
        )
        model = copy(self)
        model.features, kept = self._without_unused([matrix])
        model.trainer, model._weights = FrozenTrainer(matrix[kept]), None
        return model

    def to_dict(self) -> dict[str, Any]:
        matrix, state = self._learned(), self.trainer.state()
        features, kept = self._without_unused([matrix, *state.tables.values()])
        return {
            "is_trained": self.is_trained,
            "is_compact": self.is_compact,
            "keys": features.index.keys().astype("<u8").tobytes(),
            "names": features.names,
            "weights": pack_matrix(matrix[kept]),
            "tables": {name: pack_matrix(table[kept]) for name, table in state.tables.items()},
            "scalars": state.scalars,
            "patches": [list(each) for each in self._overrides.values()],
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
            self.trainer = FrozenTrainer(matrix.copy())
        tables = {name: unpack_matrix(table, *shape) for name, table in content["tables"].items()}
        self.trainer.restore(TrainingState(tables, content["scalars"]))
        self.is_trained = bool(content["is_trained"])
        self._n_outputs = n_outputs
        for key, name, output, weight in content["patches"]:
            weight = checked_number("weight", weight, low=-MAX_WEIGHT, high=MAX_WEIGHT)
            self._overrides[key, output] = Override(
                key, str(name), range(n_outputs)[output], weight
            )
        self._weights = Weights(self.features, matrix).overridden(self._overrides.values())

    def _learned(self) -> Floats:
        check_table(len(self.features), self._n_outputs)
        self.trainer.resize(len(self.features), self._n_outputs)
        with np.errstate(all="ignore"):
            matrix = self.trainer.weights()
        if not _is_bounded(matrix):
            raise ValueError(DIVERGED)
        return matrix

    def _without_unused(self, matrices: list[Floats]) -> tuple[FeatureTable, Positions | slice]:
        """The features to keep, and their rows."""
        if not self._drops_unused_features:
            return self.features, slice(None)
        is_used = np.logical_or.reduce([matrix.any(axis=1) for matrix in matrices])
        is_used[0] = True  # the bias
        kept = np.flatnonzero(is_used)
        return self.features.select(kept), kept


def _is_bounded(matrix: Floats) -> bool:
    """False for NaN too."""
    return bool(matrix.min(initial=0) >= -MAX_WEIGHT and matrix.max(initial=0) <= MAX_WEIGHT)
