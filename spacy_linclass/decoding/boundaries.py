"""Spans from start and end tags at the gaps between tokens (Freitag and Kushmerick 2000).

A document of n tokens has n + 1 gaps, and gap i lies before token i. Scores have a row for each
gap, and for each type two log-odds: that it starts there, and that it ends there.
"""

from dataclasses import replace

import numpy as np

from spacy_linclass.decoding.probabilities import sigmoid
from spacy_linclass.decoding.spans import OUTSIDE, UNKNOWN, Spans
from spacy_linclass.linear.arrays import Flags, Floats, Ids, Positions, starts_of

START, END = range(2)

COST_PER_TOKEN = 0.05
"""So that a start takes the nearer of two like ends, and not that of the next mention."""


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


def pair_boundaries(
    scores: Floats, is_space: Flags, is_blocked: Flags, starts: Positions, longest: int
) -> Spans:
    """Score each start and end of one type, up to `longest` tokens apart, by

        score of the start + score of the end - COST_PER_TOKEN · tokens

    Of those that score above zero, take the ones with the highest sum that do not overlap.
    """
    # One of the two must be above zero, so only the gaps within reach of such a one are tried.
    at, types, edges = (each[:, None] for each in np.nonzero(scores > 0))
    lengths = np.arange(1, min(longest, len(scores)) + 1)
    firsts, ends = (
        np.where(edges == START, at, at - lengths),
        np.where(edges == START, at + lengths, at),
    )
    is_inside = (firsts >= 0) & (ends < len(scores))
    firsts, ends, types = (
        firsts[is_inside],
        ends[is_inside],
        types.repeat(len(lengths), 1)[is_inside],
    )

    # For the token after each gap. After a document's last gap there is none.
    gaps, (is_barred, is_blank) = gaps_before(starts), np.ones((2, len(scores)), dtype=bool)
    is_barred[gaps], is_blank[gaps] = is_blocked, is_space
    n_barred = starts_of(is_barred)
    is_legal = (n_barred[firsts] == n_barred[ends]) & ~is_blank[firsts] & ~is_blank[ends - 1]
    totals = (
        scores[firsts, types, START] + scores[ends, types, END] - COST_PER_TOKEN * (ends - firsts)
    )
    good = np.flatnonzero(is_legal & (totals > 0))
    candidates = Spans(firsts, ends, types.astype(np.int32), totals)[good]
    return _on_tokens(_best_apart(candidates), scores, gaps)


def _best_apart(candidates: Spans) -> Spans:
    """Weighted interval scheduling, with each span's score in the place of its confidence."""
    spans = candidates[np.argsort(candidates.ends, kind="stable")]
    n_before = np.searchsorted(spans.ends, spans.starts, side="right").tolist()
    best = [0.0]  # best[i] is the highest sum among the first i spans
    for before, score in zip(n_before, spans.confidences.tolist(), strict=True):
        best.append(max(best[-1], best[before] + score))
    taken, i = [], len(spans)
    while i:
        if best[i] > best[i - 1]:
            taken.append(i - 1)
        i = n_before[i - 1] if best[i] > best[i - 1] else i - 1
    return spans[np.array(taken[::-1], dtype=np.int64)]


def scan_boundaries(scores: Floats, is_space: Flags, is_blocked: Flags, starts: Positions) -> Spans:
    """Scan for a start, then for its end. A tag fires if it is the best of its kind and above 0."""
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

    return _on_tokens(Spans.of(found), scores, gaps).trimmed(is_space)


def _on_tokens(at_gaps: Spans, scores: Floats, gaps: Positions) -> Spans:
    """A span's confidence is the probability of its start times that of its end."""
    edges = scores[at_gaps.starts, at_gaps.types, START], scores[at_gaps.ends, at_gaps.types, END]
    confidences, firsts = (
        sigmoid(np.array(edges)).prod(axis=0),
        np.searchsorted(gaps, at_gaps.starts),
    )
    return replace(at_gaps, starts=firsts, ends=firsts + at_gaps.lengths, confidences=confidences)
