"""How likely a document's one label is to be wrong.

    suspicion = 1 - softmax(mean over the judges of their calibrated scores)[gold]

A model that has learned from wrong labels shares some of them, and an SVM's scores say little about
labels far behind the best. So in cross-validation two more learners give their opinion, in other
folds, and without the rows that the first found most suspect.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.decoding.probabilities import softmax
from spacy_linclass.linear.arrays import Doubles, Flags
from spacy_linclass.recipes.review.judges import untrained
from spacy_linclass.recipes.training import in_folds
from spacy_linclass.textcat.labels import true_labels
from spacy_linclass.training.calibration import fit_temperature
from spacy_linclass.training.settings import AUTO

SECOND_OPINIONS: tuple[dict[str, Any], ...] = (
    {"learner": "logistic", "epochs": 4},
    {"learner": "naive_bayes", "vectors": False},
)
COMMON_SETTINGS = {"calibrate": False, "weighting": AUTO, "log_count_ratios": AUTO}
DISTRUSTED_SHARE = 0.05
FEWEST_FOR_SECOND_OPINIONS = 50
"""With fewer documents there is too little to weigh the judges by."""


def under_labels(
    scores: Doubles, own: Sequence[str], known: Collection[str], labels: Sequence[str]
) -> Doubles:
    """Scores with a column for each of `labels`, from one for each of `own`. A label that the judge
    has not `known` gets the median, as an unrelated label would."""
    columns = {label: i for i, label in enumerate(own) if label in known}
    median = np.median(scores[:, list(columns.values())], axis=1)
    return np.stack([scores[:, columns[x]] if x in columns else median for x in labels], axis=1)


def suspicions(scores: Doubles, is_gold: Flags) -> Doubles:
    return np.asarray((softmax(scores) * ~is_gold).sum(axis=1).clip(max=1))


def with_second_opinions(
    first: Doubles,
    is_gold: Flags,
    labels: Sequence[str],
    bare: Mapping[Doc, Doc],
    nlp: Language,
    name: str,
    folds: int,
    seed: int,
) -> Doubles:
    """The judges' mean scores. `bare` has, for each row, the gold Doc and the one to predict on."""
    if len(bare) < FEWEST_FOR_SECOND_OPINIONS:
        return first
    row_of = {doc: row for row, doc in enumerate(bare)}
    suspect = suspicions(first, is_gold)
    is_distrusted = suspect > max(np.quantile(suspect, 1 - DISTRUSTED_SHARE), 0.5)
    opinions = [first]
    for number, settings in enumerate(SECOND_OPINIONS, start=1):
        pipe: Any = untrained(nlp, [name], **COMMON_SETTINGS, **settings).get_pipe(name)
        scores = np.zeros_like(first)
        for rest, fold in in_folds(list(bare), folds, seed + number):
            trusted = [doc for doc in rest if not is_distrusted[row_of[doc]]]
            known = {label for doc in trusted for label in true_labels(doc.cats)}
            if len(known) > 1:
                own = pipe.fit(trusted).scores_of([bare[doc] for doc in fold])
                scores[[row_of[doc] for doc in fold]] = under_labels(
                    own, pipe.labels, known, labels
                )
        opinions.append(scores)
    weights = np.ones(len(first))
    return np.asarray(
        np.mean([fit_temperature(x, is_gold, weights).logits(x) for x in opinions], axis=0)
    )
