"""The weights that a model predicts with, and those among them that were set by hand."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spacy_linclass.linear.arrays import Floats
from spacy_linclass.linear.feature_table import FeatureTable


class Patch(NamedTuple):
    key: int
    name: str
    output: int
    weight: float


@dataclass(frozen=True)
class Weights:
    """All that prediction needs: row i of `matrix` belongs to feature i."""

    features: FeatureTable
    matrix: Floats

    def of(self, key: int) -> Floats:
        """A feature's weight for each output. An unknown feature's are zero."""
        row = self.features.id_of(key)
        return np.where(row >= 0, self.matrix[row], np.float32(0))

    def patched(self, patches: Iterable[Patch]) -> "Weights":
        """Write into this matrix if it has all the features, and else into a longer copy."""
        features, matrix, patches = self.features, self.matrix, list(patches)
        new = {patch.key: patch.name for patch in patches if features.id_of(patch.key) < 0}
        if new:
            keys = np.append(features.index.keys(), np.array(list(new), dtype=np.uint64))
            features = FeatureTable(keys, [*features.names, *new.values()])
            matrix = np.pad(matrix, ((0, len(new)), (0, 0)))
        for patch in patches:
            matrix[features.id_of(patch.key), patch.output] = patch.weight
        return Weights(features, matrix)
