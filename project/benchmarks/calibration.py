"""How far confidences lie from the share of answers that are right."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

N_BINS = 10


def calibration_error(confidence: NDArray[Any], is_right: NDArray[Any]) -> float:
    """The gap between confidence and accuracy in bins of equal width, weighted by their sizes."""
    bins = np.minimum(confidence * N_BINS, N_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, is_right - confidence)).sum() / len(confidence))
