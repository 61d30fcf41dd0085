import numpy as np
import pytest

from spacy_linclass.decoding.probabilities import sigmoid
from spacy_linclass.decoding.softmax import softmax
from spacy_linclass.training.calibration import best_threshold, fit_sigmoid, fit_temperature

RNG = np.random.default_rng


@pytest.mark.parametrize("slope", [0.01, 1, 30])
def test_the_temperature_that_made_the_labels_is_found(slope):
    logits = RNG(0).normal(0, 2, (5000, 4))
    labels = (softmax(logits).cumsum(axis=1) < RNG(1).random((5000, 1))).sum(axis=1)
    found = fit_temperature(logits / slope, np.eye(4, dtype=bool)[labels], np.ones(5000))
    assert found.inverse_temperature == pytest.approx(slope, rel=0.06)


@pytest.mark.parametrize("slope", [0.01, 1, 30])
def test_the_sigmoid_that_made_the_labels_is_found(slope):
    logits = RNG(0).normal(-1, 2, 20_000)
    is_gold = RNG(1).random(20_000) < sigmoid(logits)
    found = fit_sigmoid((logits - 0.7) / slope, is_gold, np.ones(20_000))
    assert (found.inverse_temperature, found.offset) == pytest.approx((slope, 0.7), rel=0.08)


@pytest.mark.parametrize("sign", [1, -1])
def test_flawless_or_hopeless_scores_give_a_positive_slope_and_no_certainty(sign):
    is_gold = np.eye(2, dtype=bool)[[0, 1] * 30]
    scores = sign * is_gold.astype(float)
    temperature = fit_temperature(scores, is_gold, np.ones(60))
    line = fit_sigmoid(scores.ravel(), is_gold.ravel(), np.ones(120))
    assert (
        temperature.inverse_temperature > 0
        and softmax(temperature.inverse_temperature * scores).max() < 0.99
    )
    assert (
        line.inverse_temperature > 0
        and sigmoid(line.inverse_temperature * scores + line.offset).max() < 0.99
    )


def test_the_best_threshold_does_not_part_equal_scores():
    scores, is_gold = np.array([0.1, 0.9, 0.5, 0.5, 0.0]), np.array([0, 1, 1, 0, 0], dtype=bool)
    assert best_threshold(scores, is_gold) == pytest.approx((0.3, 0.8))
