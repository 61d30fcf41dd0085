import numpy as np
import pytest

from spacy_linclass.decoding.boundaries import END, START, boundary_types, decode_boundaries
from spacy_linclass.decoding.calibration import sigmoid
from spacy_linclass.decoding.schemes import OUTSIDE, UNKNOWN, spans_of


def decode(fired, closed=(), starts=(0, 5)):
    """`fired` maps (gap, type, side) to a score. All others are -1."""
    n_tokens = starts[-1]
    scores = np.full((n_tokens + len(starts) - 1, 2, 2), -1, dtype=np.float32)
    for place, value in fired.items():
        scores[place] = value
    is_closed = np.isin(np.arange(n_tokens), closed)
    return decode_boundaries(scores, np.ones(n_tokens, bool), is_closed, np.array(starts), 1.0)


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
    assert spans_of(*decode(fired)[:2]) == expected


def test_a_span_stops_at_a_closed_token_and_at_the_end_of_its_document():
    assert spans_of(*decode({(0, 0, START): 1, (2, 0, START): 1}, closed=[2])[:2]) == {(0, 1, 0)}
    assert spans_of(*decode({(1, 0, START): 1}, starts=(0, 2, 5))[:2]) == {(1, 1, 0)}


def test_confidence_comes_from_both_boundaries():
    confidence = decode({(1, 0, START): 1, (3, 0, END): 2})[2]
    assert confidence[1:3] == pytest.approx([sigmoid(1.0) * sigmoid(2.0)] * 2)


def test_gold_boundaries():
    types, begins = np.array([0, 0, 1, UNKNOWN, 1]), np.array([1, 0, 1, 0, 1], dtype=bool)
    starts, ends = boundary_types(types, begins, np.array([0, 4, 5])).T.tolist()
    assert starts == [0, OUTSIDE, 1, UNKNOWN, OUTSIDE, 1, OUTSIDE]
    assert ends == [OUTSIDE, OUTSIDE, 0, 1, UNKNOWN, OUTSIDE, 1]
