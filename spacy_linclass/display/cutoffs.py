"""The confidence under which to decline, so that the remaining answers reach some precision."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Cutoff:
    """A threshold on the confidence, and what it gave on held-out texts."""

    threshold: float
    precision: float
    answered: float
    """The share of the texts."""


def cutoffs(confidences: Sequence[float], is_right: Sequence[bool]) -> list[Cutoff]:
    """One for each distinct confidence, from the highest down."""
    order = np.argsort(confidences)[::-1]
    ranked, n_right = np.take(confidences, order), np.cumsum(np.take(is_right, order))
    return [
        Cutoff(float(ranked[last]), int(n_right[last]) / (last + 1), (last + 1) / len(ranked))
        for last in np.flatnonzero(np.diff(ranked, append=-1)).tolist()
    ]


def cutoff_for(
    precision: float, confidences: Sequence[float], is_right: Sequence[bool]
) -> Cutoff | None:
    check_precision(precision)
    return lowest_reaching(precision, cutoffs(confidences, is_right), len(confidences))


def check_precision(precision: float | None) -> None:
    if precision is not None and not 0 < precision < 1:
        raise ValueError(f"The precision must lie between 0 and 1, as 0.95 does, not {precision}.")


def lowest_reaching(precision: float, candidates: Sequence[Cutoff], n: int) -> Cutoff | None:
    """The cutoff that answers most of the `n` texts with this precision, if there is one.

    It must reach it even with one more mistake, since it was picked for its luck on these texts.
    """
    enough = [
        each
        for each in candidates
        if each.precision * each.answered * n >= precision * (each.answered * n + 1)
    ]
    return enough[-1] if enough else None
