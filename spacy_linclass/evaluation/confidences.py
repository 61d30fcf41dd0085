"""What a confidence is worth on held-out data: under which to decline, and how reliable it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

Judgements = Sequence[tuple[float, bool]]
"""Each answer's confidence, and whether it was right."""

N_BINS = 10


@dataclass(frozen=True)
class Cutoff:
    """A threshold on the confidence, and what it gave on held-out texts."""

    threshold: float
    precision: float
    answered: float
    """The share of the texts, or of the entities that were found."""


@dataclass(frozen=True)
class EntityCutoff(Cutoff):
    """A threshold on the confidence of entities."""

    recall: float


@dataclass(frozen=True)
class ReliabilityBin:
    """Answers of about the same confidence."""

    confidence: float
    """Their mean."""
    share_right: float
    n_answers: int


def cutoffs(answers: Judgements) -> list[Cutoff]:
    """One for each distinct confidence, from the highest down."""
    ranked, is_right = np.array(sorted(answers, reverse=True)).reshape(-1, 2).T
    n_right = np.cumsum(is_right)
    return [
        Cutoff(float(ranked[last]), int(n_right[last]) / (last + 1), (last + 1) / len(ranked))
        for last in np.flatnonzero(np.diff(ranked, append=-1)).tolist()
    ]


def cutoff_for(precision: float, answers: Judgements) -> Cutoff | None:
    check_precision(precision)
    return lowest_reaching(precision, cutoffs(answers), len(answers))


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


def reliability(answers: Judgements) -> list[ReliabilityBin]:
    """In bins of equal width."""
    bins: list[list[tuple[float, bool]]] = [[] for _ in range(N_BINS)]
    for answer in answers:
        bins[min(int(answer[0] * N_BINS), N_BINS - 1)].append(answer)
    return [
        ReliabilityBin(fmean(x for x, _ in own), fmean(x for _, x in own), len(own))
        for own in filter(None, bins)
    ]
