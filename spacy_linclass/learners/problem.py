"""What a learner is given to solve."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_linclass.linear.arrays import Floats, Ids, Positions, starts_of
from spacy_linclass.linear.rows import Rows, stack_rows
from spacy_linclass.linear.support import Support

MULTICLASS = ("joint", "one_vs_all")
INDEPENDENT = "independent"
"""Trained as one against all, but any number of labels may be true."""
CHAIN = "chain"
"""A whole sequence of tags."""


@dataclass(frozen=True)
class Problem:
    """Training data. An instance is a run of rows that is decided, and corrected, at once."""

    rows: Rows
    gold: NDArray[Any]
    """For each row and output, whether it is right; or, for a chain's moves, how often."""
    starts: Positions
    """The first row of each instance, and the end of the last."""
    costs: Floats | None = None
    """Added to the scores in training (loss-augmented decoding): gold must beat a wrong output by
    its cost too. An output with -inf is out of the question, so nothing is learned about it."""
    sample_weights: Floats | None = None
    """How much each row counts, as a column; or each row and output, as a matrix."""
    step_scales: Floats | None = None
    """A factor on the steps of each feature, as a column; or of each weight, as a matrix."""
    transitions: Ids = field(default_factory=lambda: np.empty(0, dtype=np.int32))
    """The features that stand for the previous label."""
    support: Support | None = None
    """The weights that there are, if the model is sparse."""

    def __len__(self) -> int:
        return len(self.starts) - 1


def stack_problems(parts: Sequence[Problem]) -> Problem:
    """The instances of like problems, one part after the other, without step scales."""
    costs = [part.costs for part in parts if part.costs is not None]
    weights = [part.sample_weights for part in parts if part.sample_weights is not None]
    return Problem(
        stack_rows([part.rows for part in parts]),
        np.concatenate([part.gold for part in parts]),
        starts_of(np.concatenate([np.diff(part.starts) for part in parts])),
        np.concatenate(costs) if costs else None,
        np.concatenate(weights) if weights else None,
        transitions=parts[0].transitions,
    )
