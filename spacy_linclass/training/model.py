"""A linear model in training."""

import math
import warnings
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from spacy_linclass.learners.checks import checked_number
from spacy_linclass.learners.learner import Learner, TrainingState
from spacy_linclass.learners.problem import CHAIN, Problem
from spacy_linclass.linear.arrays import Floats, Positions
from spacy_linclass.linear.feature_table import BIAS, FeatureTable
from spacy_linclass.linear.limits import MAX_WEIGHT, check_table
from spacy_linclass.linear.model_file import pack_matrix, unpack_matrix
from spacy_linclass.linear.support import Support
from spacy_linclass.linear.weights import Override, SparseWeights, Weights
from spacy_linclass.training.compaction import CANNOT_LEARN, FrozenTrainer, without_smallest
from spacy_linclass.training.threads import stop_if_abandoned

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
        self._has_warned = False
        self.support: Support | None = None
        """Which weights there are, if the model is sparse."""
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

    def is_full(self, max_features: int) -> bool:
        """Whether to take no new features. The first corpus has no such limit."""
        is_full = self.is_trained and len(self.features) >= max_features
        if is_full and not self._has_warned:
            self._has_warned = True
            warnings.warn(
                f"The model has {len(self.features):,} features and takes no new ones, so that "
                "memory stays bounded. Raise `max_features` to let it grow.",
                stacklevel=2,
            )
        return is_full

    def untrained(self, learner: Learner) -> "Model":
        """A model that shares these features, and starts from nothing with `learner`."""
        model = Model(
            learner, self._structure, self.seed, drops_unused_features=self._drops_unused_features
        )
        model.features, model.support = self.features, self.support
        return model

    def learn(self, problem: Problem) -> float:
        stop_if_abandoned()
        self.resize(problem.gold.shape[1])
        self.is_trained = True
        loss = self.trainer.learn(replace(problem, support=self.support))
        if not math.isfinite(loss):
            raise ValueError(DIVERGED)
        return loss

    def resize(self, n_outputs: int) -> None:
        self._n_outputs, self._weights = n_outputs, None
        self._make_room()

    def make_sparse(self) -> None:
        """Before training: keep weights only for the cells that `admit` is given."""
        self.trainer = self.learner.trainer(self._structure, self.seed)
        self.support = Support.empty()

    def admit(self, cells: Positions) -> None:
        """Extend the support to these cells, and to all the present features and outputs."""
        old, state = self.support, self.trainer.state()
        assert old is not None
        new = self.support = old.extended(cells, len(self.features), self._n_outputs)
        if len(old) < len(new) and any(table.size for table in state.tables.values()):
            tables = {name: new.relaid(table, old) for name, table in state.tables.items()}
            self.trainer.restore(replace(state, tables=tables))

    @property
    def _shape(self) -> tuple[int, int]:
        """Of each of the trainer's tables."""
        if self.support is None:
            return len(self.features), self._n_outputs
        return len(self.support), 1

    def _make_room(self) -> None:
        if self.support is not None:
            self.admit(np.zeros(0, dtype=np.int64))
        check_table(*self._shape)
        self.trainer.resize(*self._shape)

    def _as_weights(self, features: FeatureTable, matrix: Floats) -> Weights:
        support = self.support
        weights = (
            Weights(features, matrix)
            if support is None
            else SparseWeights(features, matrix, support)
        )
        return weights.overridden(self._overrides.values())

    @property
    def weights(self) -> Weights:
        weights = self._weights  # read once, since threads share it
        if weights is None or weights.is_stale:
            matrix = self._learned()
            features, kept = self._without_unused([matrix])
            weights = self._weights = self._as_weights(features, matrix[kept])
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
        matrix, is_dense = self._learned(), self.support is None
        by_row = np.array(exact)[slice(None) if self.support is None else self.support.features]
        matrix = without_smallest(matrix, by_row, share, centred=self.outputs_compete and is_dense)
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
            "support": None if self.support is None else self.support.cells.astype("<i8").tobytes(),
            "weights": pack_matrix(matrix[kept]),
            "tables": {name: pack_matrix(table[kept]) for name, table in state.tables.items()},
            "scalars": state.scalars,
            "patches": [list(each) for each in self._overrides.values()],
        }

    def restore(self, content: dict[str, Any], n_outputs: int) -> None:
        """Take over what `to_dict` returned, checking all that a kernel will rely on."""
        keys = np.frombuffer(content["keys"], dtype="<u8").astype(np.uint64)
        self.features = FeatureTable(keys, list(map(str, content["names"])))
        self._n_outputs = n_outputs
        if content.get("support") is not None:
            cells = np.frombuffer(content["support"], dtype="<i8").astype(np.int64)
            self.support = Support(cells, len(self.features), n_outputs)
            may_be_sparse = not (self._drops_unused_features or self.learner.counts_once)
            if not (may_be_sparse and self.support.is_sound()):
                raise ValueError("its sparse weights do not match its features and labels")
        matrix = unpack_matrix(content["weights"], *self._shape)
        if not _is_bounded(matrix):
            raise ValueError(f"it has a weight above {MAX_WEIGHT:g}")
        if content["is_compact"]:
            self.trainer = FrozenTrainer(matrix.copy())
        tables = {name: unpack_matrix(x, *self._shape) for name, x in content["tables"].items()}
        self.trainer.restore(TrainingState(tables, content["scalars"]))
        self.is_trained = bool(content["is_trained"])
        for key, name, output, weight in content["patches"]:
            weight = checked_number("weight", weight, low=-MAX_WEIGHT, high=MAX_WEIGHT)
            self._overrides[key, output] = Override(
                key, str(name), range(n_outputs)[output], weight
            )
        self._weights = self._as_weights(self.features, matrix)

    def _learned(self) -> Floats:
        self._make_room()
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
