"""How far a score could be from the one that endless data of the same kind would give."""

import math
from collections.abc import Sequence

import numpy as np

Z = 1.96
"""Standard errors on each side, for 95%."""


def f1_interval(
    texts: Sequence[int], hits_of_each: Sequence[float], trials_of_each: Sequence[float]
) -> tuple[float, float]:
    """From each document's text key, and its counts.

    F1 = hits / trials, where trials = (gold + predicted) / 2. With one label a document, that is
    the accuracy. The interval is Wilson's, for the number of independent trials that these are
    worth: copies of a text add nothing, and the mistakes in one text may come together.
    """
    _, text, copies = np.unique(np.array(texts, np.uint64), return_inverse=True, return_counts=True)
    hits, trials = np.bincount(text, hits_of_each), np.bincount(text, trials_of_each)
    if not (total := trials.sum()):
        return 0.0, 1.0
    f1 = hits.sum() / total
    n = total**2 / (copies * trials).sum()
    if variance := np.square(hits - f1 * trials).sum() / total**2:  # of a ratio, over the texts
        n = min(n, f1 * (1 - f1) / variance)
    return _wilson(float(f1), float(n))


def _wilson(share: float, n: float) -> tuple[float, float]:
    """The p for which |share - p| = Z · sqrt(p · (1 - p) / n)."""
    centre = share + Z**2 / (2 * n)
    radius = Z * math.sqrt(share * (1 - share) / n + (Z / (2 * n)) ** 2)
    low, high = ((centre + sign * radius) / (1 + Z**2 / n) for sign in (-1, 1))
    return (low if share > 0 else 0.0), (high if share < 1 else 1.0)
