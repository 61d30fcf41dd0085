"""Naive Bayes as advice to another learner (Wang and Manning 2012).

    ratio[f, k] = log P(f | label k) / P(f | any other label)

A weight whose feature says much about its label takes larger steps. That is the same as scaling
the feature for that label, or penalising the weight less.
"""

import numpy as np

from spacy_linclass.linear.arrays import Flags, Floats
from spacy_linclass.linear.products import add_transposed
from spacy_linclass.linear.rows import Rows

PRIOR_DOCUMENTS = 1.0
"""Smoothing: each feature is also seen this often, shared out as the labels are."""

FLOOR = 0.2
"""The least step. A feature that says nothing alone may still matter beside others."""

FEW_DOCUMENTS = 50
"""The ratios of a label with fewer are mostly chance."""


def count_presence(rows: Rows, gold: Flags | Floats, n_features: int) -> Floats:
    """In how many rows each feature stands: with each label, and in a last column at all."""
    counts = np.zeros((n_features, gold.shape[1] + 1), dtype=np.float32)
    labelled = np.hstack([gold, np.ones((len(gold), 1), dtype=bool)], dtype=np.float32)
    add_transposed(Rows(rows.starts, rows.features), labelled, counts)
    return counts


def step_scales(presence: Floats, *, cautious: bool = False) -> Floats:
    """|ratio|, scaled so that a feature's mean occurrence takes a step of 1.

    `cautious` makes the steps of a label with few documents smaller and more alike, so that words
    that it has by chance do not drown the word vectors.
    """
    with_label, in_all = presence[:, :-1], presence[:, -1:]
    share = (with_label.sum(axis=0) + 1) / (in_all.sum() + 2)
    scales = with_label / share + PRIOR_DOCUMENTS
    scales /= (in_all - with_label) / (1 - share) + PRIOR_DOCUMENTS
    np.abs(np.log(scales, out=scales), out=scales)
    mean = np.einsum("f,fk->k", in_all[1:, 0], scales[1:]) / max(in_all[1:].sum(), 1)
    n_documents = with_label[0]  # which all have the bias
    doubt = np.maximum(1 - n_documents / FEW_DOCUMENTS, 0) if cautious else 0
    floors = FLOOR + (1 - FLOOR) * doubt
    scales *= (1 - floors) / np.maximum(mean, 0.1)
    scales += floors
    scales *= 1 - 0.8 * doubt
    scales[0] = scales[in_all[:, 0] == 0] = 1 - 0.5 * doubt  # the bias, and the word vectors
    return np.asarray(scales, dtype=np.float32)
