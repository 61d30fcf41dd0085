"""Spans from start and end tags at the gaps between tokens (Freitag and Kushmerick 2000).

A document of n tokens has n + 1 gaps, and gap i lies before token i. Scores have a row for each
gap, and two columns for each class: that it starts there, and that it ends there.
"""

import numpy as np

from spacy_linclass.decoding.calibration import sigmoid
from spacy_linclass.decoding.schemes import OUTSIDE, UNKNOWN, ends_of
from spacy_linclass.linear.arrays import Flags, Floats, Ids, Positions

START, END = range(2)


def gaps_before(starts: Positions) -> Positions:
    """For each token of the documents that begin at `starts`, the row of the gap before it."""
    return np.arange(starts[-1]) + np.arange(len(starts) - 1).repeat(np.diff(starts))


def boundary_types(types: Ids, begins: Flags, starts: Positions) -> Ids:
    """For each gap, the type that starts and the type that ends there; or OUTSIDE, or UNKNOWN."""
    gaps = gaps_before(starts)
    result = np.full((len(types) + len(starts) - 1, 2), OUTSIDE, dtype=np.int32)
    result[gaps, START] = np.where(begins | (types == UNKNOWN), types, OUTSIDE)
    result[gaps + 1, END] = np.where(ends_of(types, begins) | (types == UNKNOWN), types, OUTSIDE)
    return result


def decode_boundaries(
    scores: Floats, may_start: Flags, is_closed: Flags, starts: Positions, slope: float
) -> tuple[Ids, Flags, Floats]:
    """Scan for a start, then for its end. Return types, begins and each token's confidence.

    `scores` is gaps by types by 2, and a tag fires if it is the best of its kind and above zero.
    """
    winners, margins = scores.argmax(axis=1), scores.max(axis=1)
    fired = np.where(margins > 0, winners, OUTSIDE)
    gaps = gaps_before(starts)
    # A span is closed at the latest where its text ends, or a closed token comes.
    is_wall = np.ones(len(scores), dtype=bool)
    is_wall[gaps] = is_closed
    opens = np.zeros(len(scores), dtype=bool)
    opens[gaps] = may_start & ~is_closed & (fired[gaps, START] != OUTSIDE)

    types = np.full(len(scores), OUTSIDE, dtype=np.int32)
    begins, confidence = np.zeros_like(opens), np.ones(len(scores), dtype=np.float32)
    first, label = 0, OUTSIDE
    for gap in np.flatnonzero(opens | is_wall | (fired[:, END] != OUTSIDE)).tolist():
        # An end is applied before a start, so that spans which touch both survive.
        if label != OUTSIDE and (fired[gap, END] == label or is_wall[gap]):
            types[first:gap], begins[first] = label, True
            evidence = np.array([scores[first, label, START], scores[gap, label, END]])
            confidence[first:gap] = sigmoid(slope * evidence).prod()
            label = OUTSIDE
        if label == OUTSIDE and opens[gap]:
            first, label = gap, fired[gap, START]
    return types[gaps], begins[gaps], confidence[gaps]
