"""From counts to the values that a learner sees."""

import numpy as np

from spacy_linclass.linear.arrays import Floats
from spacy_linclass.linear.rows import Rows

WEIGHTINGS = ("counts", "binary", "tfidf")


def inverse_document_frequency(counts: Rows, n_features: int) -> Floats:
    """idf = 1 + log (1 + documents) / (1 + documents with the feature)"""
    frequency = np.bincount(counts.features, minlength=n_features)
    return np.asarray(1 + np.log((1 + len(counts)) / (1 + frequency)), dtype=np.float32)


def weigh(counts: Rows, weighting: str, idf: Floats) -> Rows:
    """tfidf = (1 + log count) · idf, and each row is then scaled to length 1."""
    assert counts.values is not None
    if weighting == "counts":
        return counts
    if weighting == "binary":
        return Rows(counts.starts, counts.features, np.ones_like(counts.values))
    # A feature that arrived after the statistics were taken has the last entry: the rarest's.
    values = (1 + np.log(counts.values)) * idf.take(counts.features, mode="clip")
    row_of = np.repeat(np.arange(len(counts)), np.diff(counts.starts))
    values /= np.sqrt(np.bincount(row_of, np.square(values)))[row_of]
    return Rows(counts.starts, counts.features, values)
