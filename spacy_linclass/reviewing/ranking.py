"""How suspect a gold label is, and how uncertain an answer: pure functions of labels and
probabilities. A matrix has a row for each document and a column for each label."""

from collections.abc import Iterable
from heapq import nlargest
from math import exp, log

import numpy as np

from spacy_linclass.evaluation.matching import Kind
from spacy_linclass.linear.arrays import Doubles, Flags

AGREEMENT_WEIGHT = 0.5
PRIOR_LOG_ODDS = {Kind.WRONG_TYPE: 1.0, Kind.WRONG_EDGES: -0.5, Kind.RIGHT: -5.0}
"""Chosen on data with errors put in. A tagger seldom mistakes a type, and often an edge."""


def single_label_suspicions(probabilities: Doubles, is_gold: Flags) -> Doubles:
    """suspicion = 1 - P(gold label)"""
    return np.asarray((probabilities * ~is_gold).sum(axis=1).clip(max=1))


def label_doubts(probabilities: Doubles, is_gold: Flags, is_known: Flags) -> Doubles:
    """For independent labels, the probability that the gold is wrong about each."""
    return np.asarray(np.where(is_gold, 1 - probabilities, probabilities) * is_known)


def multi_label_suspicions(doubts: Doubles) -> Doubles:
    """suspicion = 1 - P(the gold is right about all labels)"""
    return np.asarray(1 - np.prod(1 - doubts, axis=1))


def span_suspicion(kind: Kind, confidence: float | None, agreement: float) -> float:
    """logit(suspicion) = logit(confidence) + ½ logit(agreement) + prior[kind]

    The agreement is how often the gold itself, elsewhere, treats the phrase as the model does here.
    A miss has no confidence, so there the agreement counts in full. A right answer has only
    -logit(confidence) and its prior.
    """
    sure = 0.0 if confidence is None else _log_odds(confidence)
    if kind == Kind.RIGHT:
        evidence = -sure
    else:
        evidence = sure + _log_odds(agreement) * (1 if kind == Kind.MISS else AGREEMENT_WEIGHT)
    return 1 / (1 + exp(-evidence - PRIOR_LOG_ODDS.get(kind, 0)))


def uncertainty(probabilities: Iterable[float], threshold: float | None) -> float:
    """uncertainty = P(runner-up) / P(answer)

    Without a threshold, the labels compete. With one, the label that is closest to it counts.
    """
    if threshold is not None:
        return max((_odds_ratio(share, threshold) for share in probabilities), default=0.0)
    best, *second = nlargest(2, probabilities)
    return second[0] / best if second else 0.0


def _odds_ratio(share: float, threshold: float) -> float:
    """1 at the threshold, and 0 at certainty on either side."""
    low, high = sorted([share * (1 - threshold), (1 - share) * threshold])
    return low / high if high else 0.0


def _log_odds(share: float) -> float:
    return log(max(share, 1e-6) / max(1 - share, 1e-6))
