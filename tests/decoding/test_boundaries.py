import numpy as np
import pytest

from spacy_linclass.decoding.boundaries import (
    END,
    START,
    boundary_types,
    pair_boundaries,
    scan_boundaries,
)
from spacy_linclass.decoding.probabilities import sigmoid
from spacy_linclass.decoding.spans import OUTSIDE, UNKNOWN, Spans


def decode(fired, closed=(), starts=(0, 5)):
    """`fired` maps (gap, type, side) to a score. All others are -1."""
    n_tokens = starts[-1]
    scores = np.full((n_tokens + len(starts) - 1, 2, 2), -1, dtype=np.float32)
    for place, value in fired.items():
        scores[place] = value
    is_blocked = np.isin(np.arange(n_tokens), closed)
    return scan_boundaries(scores, np.zeros(n_tokens, bool), is_blocked, np.array(starts))


def firsts_and_lasts(spans):
    return {(start, end - 1, label) for start, end, label in spans.as_set()}


@pytest.mark.parametrize(
    ("fired", "expected"),
    [
        ({(1, 0, START): 1, (3, 0, END): 1}, {(1, 2, 0)}),
        ({(1, 0, START): 0, (3, 0, END): 1}, set()),
        ({(1, 0, START): 1, (1, 1, START): 2, (2, 0, END): 1, (3, 1, END): 1}, {(1, 2, 1)}),
        ({(0, 0, START): 1, (1, 0, END): 1, (1, 1, END): 2, (2, 0, END): 1}, {(0, 1, 0)}),
        (
            {(0, 0, START): 1, (2, 0, END): 1, (2, 0, START): 5, (3, 0, END): 1},
            {(0, 1, 0), (2, 2, 0)},
        ),
        ({(0, 0, START): 1, (1, 1, START): 9, (2, 0, END): 1}, {(0, 1, 0)}),
        ({(3, 1, START): 1, (3, 1, END): 1}, {(3, 4, 1)}),
        ({(5, 0, START): 1}, set()),
    ],
    ids=["plain", "zero", "starts", "ends", "touching", "inner start", "open", "last gap"],
)
def test_scanning(fired, expected):
    assert firsts_and_lasts(decode(fired)) == expected


def test_a_span_stops_at_a_closed_token_and_at_the_end_of_its_document():
    assert firsts_and_lasts(decode({(0, 0, START): 1, (2, 0, START): 1}, closed=[2])) == {(0, 1, 0)}
    assert firsts_and_lasts(decode({(1, 0, START): 1}, starts=(0, 2, 5))) == {(1, 1, 0)}


def test_confidence_comes_from_both_boundaries():
    confidence = decode({(1, 0, START): 1, (3, 0, END): 2}).confidences
    assert confidence == pytest.approx([sigmoid(1.0) * sigmoid(2.0)])


def test_gold_boundaries():
    spans, is_known = Spans.of([(0, 2, 0), (2, 3, 1), (4, 5, 1)]), np.arange(5) != 3
    starts, ends = boundary_types(spans, is_known, np.array([0, 4, 5])).T.tolist()
    assert starts == [0, OUTSIDE, 1, UNKNOWN, OUTSIDE, 1, OUTSIDE]
    assert ends == [OUTSIDE, OUTSIDE, 0, 1, UNKNOWN, OUTSIDE, 1]


def pairs(fired, blocked=(), starts=(0, 9), longest=4):
    scores = np.full((starts[-1] + len(starts) - 1, 2, 2), -9, dtype=np.float32)
    for place, value in fired.items():
        scores[place] = value
    is_blocked, is_space = np.isin(np.arange(starts[-1]), blocked), np.zeros(starts[-1], bool)
    return pair_boundaries(scores, is_space, is_blocked, np.array(starts), longest).as_set()


@pytest.mark.parametrize(
    ("fired", "options", "expected"),
    [
        ({(1, 0, START): 3, (3, 0, END): -1}, {}, {(1, 3, 0)}),
        ({(1, 0, START): -1, (3, 0, END): 3}, {}, {(1, 3, 0)}),
        ({(1, 0, START): 3, (3, 1, END): 3}, {}, set()),
        ({(1, 0, START): 3, (6, 0, END): 3}, {}, set()),
        ({(1, 0, START): 3, (3, 0, END): 3}, {"blocked": [2]}, set()),
        ({(1, 0, START): 3, (4, 0, END): 3}, {"starts": (0, 2, 9)}, set()),
        ({(4, 1, START): 3, (5, 1, END): 3}, {"starts": (0, 2, 9)}, {(3, 4, 1)}),
        (
            {(0, 0, START): 5, (2, 0, END): 1, (2, 0, START): 1, (4, 0, END): 5},
            {},
            {(0, 2, 0), (2, 4, 0)},
        ),
    ],
    ids=[
        "weak end",
        "weak start",
        "types",
        "too long",
        "blocked",
        "two texts",
        "second",
        "touching",
    ],
)
def test_pairing_by_the_summed_score(fired, options, expected):
    assert pairs(fired, **options) == expected
