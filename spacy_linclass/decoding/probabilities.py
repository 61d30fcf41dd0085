"""From raw scores to probabilities."""

from dataclasses import dataclass

import numpy as np

from spacy_linclass.linear.arrays import Doubles


@dataclass(frozen=True)
class Calibration:
    """logits = inverse temperature · scores + offset

    All labels share the two numbers and the first is positive, so their order never changes.
    """

    inverse_temperature: float = 1.0
    offset: float = 0.0

    def logits(self, scores: Doubles) -> Doubles:
        return self.inverse_temperature * scores + self.offset


def sigmoid(scores: Doubles) -> Doubles:
    return np.asarray(np.exp(-np.logaddexp(0, -scores)))
