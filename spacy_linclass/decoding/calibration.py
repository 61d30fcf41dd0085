"""From raw scores to probabilities that can be thresholded (Platt 1999; Guo et al. 2017).

    exclusive labels:    P = softmax(slope · scores)
    independent labels:  P = sigmoid(slope · score + offset)

All labels share the two numbers and the slope is positive, so the order of labels never changes.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from spacy_linclass.linear.arrays import Doubles, Flags

SLOPES = (1e-4, 1e3)


@dataclass(frozen=True)
class Calibration:
    slope: float = 1.0
    """The inverse of the temperature."""
    offset: float = 0.0


def softmax(scores: Doubles) -> Doubles:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def sigmoid(scores: Doubles) -> Doubles:
    return np.asarray(np.exp(-np.logaddexp(0, -scores)))


def fit_temperature(scores: Doubles, is_gold: Flags, importance: Doubles) -> Calibration:
    """The slope that minimises log loss, where the expected score equals that of the targets."""
    # As if there were one more mistake, so that flawless data does not give certainty.
    doubt = 1 / (len(scores) + 2)
    runner_up = np.where(is_gold, -np.inf, scores).max(axis=1)
    target = (1 - doubt) * scores[is_gold] + doubt * runner_up

    def gradient(log_slope: float) -> float:
        expected = (softmax(np.exp(log_slope) * scores) * scores).sum(axis=1)
        return float(importance @ (expected - target))

    return Calibration(float(np.exp(_root(gradient, *np.log(SLOPES)))))


def fit_sigmoid(scores: Doubles, is_gold: Flags, importance: Doubles) -> Calibration:
    """The slope and offset that minimise log loss, by Newton's method with step halving."""
    n_gold = int(is_gold.sum())
    target = np.where(is_gold, (n_gold + 1) / (n_gold + 2), 1 / (len(scores) - n_gold + 2))
    inputs = np.stack([scores, np.ones_like(scores)], axis=1)

    def loss(line: Doubles) -> float:
        logits = inputs @ line
        return float(importance @ (np.logaddexp(0, logits) - target * logits))

    line = np.array([SLOPES[0], 0.0])
    for _ in range(50):
        p = sigmoid(inputs @ line)
        hessian = (inputs.T * (importance * p * (1 - p))) @ inputs + 1e-9 * np.eye(2)
        step = np.linalg.solve(hessian, inputs.T @ (importance * (p - target)))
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


def _root(increasing: Callable[[float], float], low: float, high: float) -> float:
    for _ in range(20):
        middle = (low + high) / 2
        low, high = (middle, high) if increasing(middle) < 0 else (low, middle)
    return (low + high) / 2
