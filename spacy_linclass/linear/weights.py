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
        features, matrix, overrides = self.features, self.matrix, list(overrides)
        new = {each.key: each.name for each in overrides if features.id_of(each.key) < 0}
        if new:
            keys = np.append(features.index.keys(), np.array(list(new), dtype=np.uint64))
            features = FeatureTable(keys, [*features.names, *new.values()])
            matrix = np.pad(matrix, ((0, len(new)), (0, 0)))
        for each in overrides:
            matrix[features.id_of(each.key), each.output] = each.weight
        return Weights(features, matrix)
