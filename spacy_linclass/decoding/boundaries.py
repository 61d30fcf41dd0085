"""Spans from start and end tags at the gaps between tokens (Freitag and Kushmerick 2000).

A document of n tokens has n + 1 gaps, and gap i lies before token i. Scores have a row for each
gap, and two columns for each class: that it starts there, and that it ends there.
"""

from dataclasses import replace

import numpy as np

from spacy_linclass.decoding.probabilities import sigmoid
from spacy_linclass.decoding.spans import OUTSIDE, UNKNOWN, Spans
from spacy_linclass.linear.arrays import Flags, Floats, Ids, Positions

START, END = range(2)


def gaps_before(starts: Positions) -> Positions:
    """For each token of the documents that begin at `starts`, the row of the gap before it."""
    return np.arange(starts[-1]) + np.arange(len(starts) - 1).repeat(np.diff(starts))


def boundary_types(spans: Spans, is_known: Flags, starts: Positions) -> Ids:
    """For each gap, the type that starts and the type that ends there; or OUTSIDE, or UNKNOWN."""
    gaps = gaps_before(starts)
    result = np.full((len(gaps) + len(starts) - 1, 2), OUTSIDE, dtype=np.int32)
    result[gaps[~is_known], START] = result[gaps[~is_known] + 1, END] = UNKNOWN
    result[gaps[spans.starts], START] = result[gaps[spans.ends - 1] + 1, END] = spans.types
    return result


def scan_boundaries(
    scores: Floats,
    is_space: Flags,
    is_blocked: Flags,
    starts: Positions,
    inverse_temperature: float,
) -> Spans:
    """Scan for a start, then for its end.

    `scores` is gaps by types by 2, and a tag fires if it is the best of its kind and above zero.
    """
    winners, margins = scores.argmax(axis=1), scores.max(axis=1)
    fired = np.where(margins > 0, winners, OUTSIDE)
    gaps = gaps_before(starts)
    # A span is closed at the latest where its text ends, or a blocked token comes.
    must_end = np.ones(len(scores), dtype=bool)
    must_end[gaps] = is_blocked
    opens = np.zeros(len(scores), dtype=bool)
    opens[gaps] = ~is_space & ~is_blocked & (fired[gaps, START] != OUTSIDE)

    found, first, label = [], 0, OUTSIDE
    for gap in np.flatnonzero(opens | must_end | (fired[:, END] != OUTSIDE)).tolist():
        # An end is applied before a start, so that spans which touch both survive.
        if label != OUTSIDE and (fired[gap, END] == label or must_end[gap]):
            found.append((first, gap, label))
            label = OUTSIDE
        if label == OUTSIDE and opens[gap]:
            first, label = gap, fired[gap, START]

    at_gaps = Spans.of(found)
    edges = scores[at_gaps.starts, at_gaps.types, START], scores[at_gaps.ends, at_gaps.types, END]
    confidences = sigmoid(inverse_temperature * np.array(edges)).prod(axis=0)
    firsts = np.searchsorted(gaps, at_gaps.starts)
    spans = replace(at_gaps, starts=firsts, ends=firsts + at_gaps.lengths, confidences=confidences)
    return spans.trimmed(is_space)
