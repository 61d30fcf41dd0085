"""The weights that a model predicts with. All that reads them goes through this class."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from spacy_linclass.linear.arrays import Flags, Floats, Ids, Positions
from spacy_linclass.linear.feature_table import FeatureTable
from spacy_linclass.linear.products import score
from spacy_linclass.linear.rows import Rows
from spacy_linclass.linear.support import Support, cell


class Override(NamedTuple):
    """A weight that the user has set."""

    key: int
    name: str
    output: int
    weight: float


@dataclass(frozen=True)
class Weights:
    """A weight for each feature and output."""

    features: FeatureTable
    matrix: Floats

    @property
    def n_outputs(self) -> int:
        return int(self.matrix.shape[1])

    @property
    def is_stale(self) -> bool:
        """Whether training has since added features to the table."""
        return len(self.features) != len(self.matrix)

    def score(self, rows: Rows, dtype: DTypeLike = np.float32) -> NDArray[Any]:
        """rows · weights. Long rows need float64 for their sums."""
        return score(rows, self.matrix, dtype)

    def row(self, features: int | Ids | Positions | list[int]) -> Floats:
        """A feature's weight for each output; or such a row for each of several features."""
        return np.asarray(self.matrix[features])

    def strongest(
        self, n: int, is_ranked: Flags, *, centred: bool
    ) -> list[list[tuple[str, float]]]:
        """For each output, the `n` ranked features with the largest weights above zero.

        `centred` first takes away each feature's mean weight: where outputs compete, what a feature
        gives to all of them alike decides nothing.
        """
        baseline, result = self.matrix.mean(axis=1) if centred else 0, []
        for column in self.matrix.T:
            strengths = column - baseline
            helpful = np.flatnonzero(is_ranked & (strengths > 0))
            best = helpful[np.argsort(-strengths[helpful], kind="stable")[:n]].tolist()
            result.append([(self.features.names[row], float(strengths[row])) for row in best])
        return result

    def overridden(self, overrides: Iterable[Override]) -> "Weights":
        """Write into this matrix if it has all the features, and else into a longer copy."""
        overrides = list(overrides)
        features, matrix = self._features_with(overrides), self.matrix
        if features is not self.features:
            matrix = np.pad(matrix, ((0, len(features) - len(self.features)), (0, 0)))
        for each in overrides:
            matrix[features.id_of(each.key), each.output] = each.weight
        return Weights(features, matrix)

    def _features_with(self, overrides: list[Override]) -> FeatureTable:
        features = self.features
        new = {each.key: each.name for each in overrides if features.id_of(each.key) < 0}
        if not new:
            return features
        keys = np.append(features.index.keys(), np.array(list(new), dtype=np.uint64))
        return FeatureTable(keys, [*features.names, *new.values()])


@dataclass(frozen=True)
class SparseWeights(Weights):
    """The matrix is one column, with a weight for each cell of the support. All others are 0."""

    support: Support

    @property
    def n_outputs(self) -> int:
        return self.support.n_outputs

    @property
    def is_stale(self) -> bool:
        return len(self.features) != self.support.n_features

    def score(self, rows: Rows, dtype: DTypeLike = np.float32) -> NDArray[Any]:
        return score(rows, self.matrix, dtype, self.support)

    def row(self, features: int | Ids | Positions | list[int]) -> Floats:
        # -1 is the last feature, as in a dense matrix. The kernel checks no bounds.
        ids = np.array(features, dtype=np.int32, ndmin=1) % np.int32(self.support.n_features)
        return self.score(Rows(np.arange(len(ids) + 1), ids)).reshape(*np.shape(features), -1)

    def strongest(
        self, n: int, is_ranked: Flags, *, centred: bool
    ) -> list[list[tuple[str, float]]]:
        features, outputs, strengths = (
            self.support.features,
            self.support.outputs,
            self.matrix[:, 0],
        )
        if centred:
            means = np.bincount(features, strengths) / self.n_outputs
            strengths = (strengths - means[features]).astype(np.float32)
        helpful = np.flatnonzero(is_ranked[features] & (strengths > 0))
        helpful = helpful[np.lexsort([-strengths[helpful], outputs[helpful]])]
        by_output = np.split(helpful, outputs[helpful].searchsorted(np.arange(1, self.n_outputs)))
        return [
            [(self.features.names[features[at]], float(strengths[at])) for at in cells[:n]]
            for cells in by_output
        ]

    def overridden(self, overrides: Iterable[Override]) -> "SparseWeights":
        overrides = list(overrides)
        features = self._features_with(overrides)
        cells = np.array([cell(features.id_of(x.key), x.output) for x in overrides], np.int64)
        support = self.support.extended(cells, len(features), self.n_outputs)
        matrix = support.relaid(self.matrix, self.support)
        matrix[support.cells.searchsorted(cells), 0] = [each.weight for each in overrides]
        return SparseWeights(features, matrix, support)
