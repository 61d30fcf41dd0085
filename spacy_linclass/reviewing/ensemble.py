"""A second opinion on single labels: the mean of several learners' calibrated scores.

A model repeats some of the wrong labels that it has learned from, and an SVM's scores say little
about labels far behind the best. So in cross-validation two more learners join an ensemble. They
use other folds, and are trained without the rows that the first found most suspect.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from spacy_linclass.data.splits import in_folds
from spacy_linclass.decoding.softmax import softmax
from spacy_linclass.linear.arrays import Doubles, Flags
from spacy_linclass.reviewing.ranking import single_label_suspicions
from spacy_linclass.textcat.categorizer import Categorizer
from spacy_linclass.textcat.gold import LabelledDoc
from spacy_linclass.training.calibration import fit_temperature
from spacy_linclass.training.settings import AUTO

OTHER_LEARNERS: tuple[dict[str, Any], ...] = (
    {"learner": "logistic", "epochs": 4},
    {"learner": "naive_bayes", "vectors": False},
)
COMMON_SETTINGS = {
    "calibrate": False,
    "weighting": AUTO,
    "log_count_ratios": AUTO,
    "class_weights": None,
}
DISTRUSTED_SHARE = 0.05
FEWEST_FOR_ENSEMBLE = 50
"""With fewer documents there is too little to calibrate the learners on."""


def under_labels(scores: Doubles, own: Sequence[str], labels: Sequence[str]) -> Doubles:
    """Scores with a column for each of `labels`, from one for each of `own`. A label that the model
    does not know gets the median, as an unrelated label would."""
    columns, median = dict(zip(own, scores.T, strict=True)), np.median(scores, axis=1)
    return np.stack([columns.get(label, median) for label in labels], axis=1)


def ensemble_scores(
    first: Doubles,
    is_gold: Flags,
    docs: Sequence[LabelledDoc],
    labels: Sequence[str],
    categorizer: Categorizer,
    folds: int,
    seed: int,
) -> Doubles:
    """The ensemble's mean calibrated scores. All its learners read `categorizer`'s features."""
    if len(docs) < FEWEST_FOR_ENSEMBLE:
        return first
    suspect = single_label_suspicions(softmax(first), is_gold)
    is_trusted = suspect <= max(np.quantile(suspect, 1 - DISTRUSTED_SHARE), 0.5)
    row_of = {each.doc: row for row, each in enumerate(docs)}
    is_dense = categorizer.model.support is None  # as naive Bayes must be
    learners = [each for each in OTHER_LEARNERS if is_dense or each["learner"] != "naive_bayes"]
    others = [np.zeros_like(first) for _ in learners]
    for rest, fold in in_folds(list(row_of), folds, seed + 1):
        trusted = [docs[row] for row in map(row_of.__getitem__, rest) if is_trusted[row]]
        if len({label for each in trusted for label in each.cats}) < 2:
            continue
        for scores, settings in zip(others, learners, strict=True):
            learner = categorizer.untrained(
                replace(categorizer.settings, **COMMON_SETTINGS, **settings)
            )
            learner.fit(trusted)
            scores[[row_of[doc] for doc in fold]] = under_labels(
                learner.raw_scores(fold), learner.labels, labels
            )
    weights = np.ones(len(first))
    calibrated = [fit_temperature(x, is_gold, weights).logits(x) for x in (first, *others)]
    return np.asarray(np.mean(calibrated, axis=0))
