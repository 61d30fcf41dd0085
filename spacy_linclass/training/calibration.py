"""Fitting probabilities and thresholds to held-out scores (Platt 1999; Guo et al. 2017)."""

from collections.abc import Callable
from typing import Any

import numpy as np

from spacy_linclass.decoding.probabilities import Calibration, sigmoid
from spacy_linclass.decoding.softmax import softmax
from spacy_linclass.learners.checks import checked_number
from spacy_linclass.linear.arrays import Doubles, Flags

INVERSE_TEMPERATURES = (1e-4, 1e3)


def fit_temperature(scores: Doubles, is_gold: Flags, sample_weights: Doubles) -> Calibration:
    """Minimise log loss: at the minimum, the expected score equals that of the targets."""
    # As if there were one more mistake, so that flawless data does not give certainty.
    doubt = 1 / (len(scores) + 2)
    runner_up = np.where(is_gold, -np.inf, scores).max(axis=1)
    target = (1 - doubt) * scores[is_gold] + doubt * runner_up

    def gradient(log_factor: float) -> float:
        expected = (softmax(scores, np.exp(log_factor)) * scores).sum(axis=1)
        return float(sample_weights @ (expected - target))

    return Calibration(float(np.exp(_root(gradient, *np.log(INVERSE_TEMPERATURES)))))


def fit_sigmoid(scores: Doubles, is_gold: Flags, sample_weights: Doubles) -> Calibration:
    """Minimise log loss, by Newton's method with step halving."""
    n_gold = int(is_gold.sum())
    target = np.where(is_gold, (n_gold + 1) / (n_gold + 2), 1 / (len(scores) - n_gold + 2))
    inputs = np.stack([scores, np.ones_like(scores)], axis=1)

    def loss(line: Doubles) -> float:
        logits = inputs @ line
        return float(sample_weights @ (np.logaddexp(0, logits) - target * logits))

    line = np.array([INVERSE_TEMPERATURES[0], 0.0])
    for _ in range(50):
        p = sigmoid(inputs @ line)
        hessian = (inputs.T * (sample_weights * p * (1 - p))) @ inputs + 1e-9 * np.eye(2)
        step = np.linalg.solve(hessian, inputs.T @ (sample_weights * (p - target)))
        before = loss(line)
        while np.abs(step).max() > 1e-7 and (line[0] - step[0] <= 0 or loss(line - step) > before):
            step /= 2
        if np.abs(step).max() <= 1e-7:
            break
        line -= step
    return Calibration(float(line[0]), float(line[1]))


def best_threshold(scores: Doubles, is_gold: Flags) -> tuple[float, float]:
    """The threshold with the highest micro-averaged F1, halfway between two scores, and that F1."""
    order = np.argsort(-scores)
    ranked = scores[order]
    f1 = 2 * np.cumsum(is_gold[order]) / (np.arange(1, len(scores) + 1) + is_gold.sum())
    following = np.append(ranked[1:], ranked[-1] - 1)
    cut = np.argmax(np.where(ranked > following, f1, -1))  # equal scores cannot be parted
    return float(ranked[cut] + following[cut]) / 2, float(f1[cut])


def calibration_to_dict(calibration: Calibration) -> dict[str, float]:
    """Model files call the inverse temperature the slope."""
    return {"slope": calibration.inverse_temperature, "offset": calibration.offset}


def calibration_from_dict(content: dict[str, Any]) -> Calibration:
    slope = checked_number("slope", content["slope"], low=0)
    return Calibration(slope, checked_number("offset", content["offset"]))


def _root(increasing: Callable[[float], float], low: float, high: float) -> float:
    for _ in range(20):
        middle = (low + high) / 2
        low, high = (middle, high) if increasing(middle) < 0 else (low, middle)
    return (low + high) / 2
