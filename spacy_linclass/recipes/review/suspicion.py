"""How likely a document's one label is to be wrong.

    suspicion = 1 - softmax(mean over the judges of their calibrated scores)[gold]

A model repeats some of the wrong labels that it has learned from, and an SVM's scores say little
about labels far behind the best. So in cross-validation two more learners give their opinion, in
other folds, and trained without the rows that the first found most suspect.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from spacy_linclass.decoding.softmax import softmax
from spacy_linclass.linear.arrays import Doubles, Flags
from spacy_linclass.recipes.training import in_folds
from spacy_linclass.textcat.categorizer import Categorizer
from spacy_linclass.textcat.gold import LabelledDoc
from spacy_linclass.training.calibration import fit_temperature
from spacy_linclass.training.settings import AUTO

SECOND_OPINIONS: tuple[dict[str, Any], ...] = (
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
FEWEST_FOR_SECOND_OPINIONS = 50
"""With fewer documents there is too little to weigh the judges by."""


def under_labels(scores: Doubles, own: Sequence[str], labels: Sequence[str]) -> Doubles:
    """Scores with a column for each of `labels`, from one for each of `own`. A label that the judge
    does not know gets the median, as an unrelated label would."""
    columns, median = dict(zip(own, scores.T, strict=True)), np.median(scores, axis=1)
    return np.stack([columns.get(label, median) for label in labels], axis=1)


def suspicions(scores: Doubles, is_gold: Flags) -> Doubles:
    return np.asarray((softmax(scores) * ~is_gold).sum(axis=1).clip(max=1))


def with_second_opinions(
    first: Doubles,
    is_gold: Flags,
    docs: Sequence[LabelledDoc],
    labels: Sequence[str],
    categorizer: Categorizer,
    folds: int,
    seed: int,
) -> Doubles:
    """The judges' mean scores. The others read the features that `categorizer` does."""
    if len(docs) < FEWEST_FOR_SECOND_OPINIONS:
        return first
    suspect = suspicions(first, is_gold)
    is_trusted = suspect <= max(np.quantile(suspect, 1 - DISTRUSTED_SHARE), 0.5)
    row_of = {each.doc: row for row, each in enumerate(docs)}
    is_dense = categorizer.model.support is None  # as naive Bayes must be
    opinions = [each for each in SECOND_OPINIONS if is_dense or each["learner"] != "naive_bayes"]
    others = [np.zeros_like(first) for _ in opinions]
    for rest, fold in in_folds(list(row_of), folds, seed + 1):
        trusted = [docs[row] for row in map(row_of.__getitem__, rest) if is_trusted[row]]
        if len({label for each in trusted for label in each.cats}) < 2:
            continue
        for scores, settings in zip(others, opinions, strict=True):
            judge = categorizer.untrained(
                replace(categorizer.settings, **COMMON_SETTINGS, **settings)
            )
            judge.fit(trusted)
            scores[[row_of[doc] for doc in fold]] = under_labels(
                judge.raw_scores(fold), judge.labels, labels
            )
    weights = np.ones(len(first))
    calibrated = [fit_temperature(x, is_gold, weights).logits(x) for x in (first, *others)]
    return np.asarray(np.mean(calibrated, axis=0))
