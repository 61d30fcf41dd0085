"""One label for each document."""

import warnings
from collections.abc import Sequence

import numpy as np

from spacy_linclass.data.categories import TRUE_FROM, true_labels
from spacy_linclass.decoding.probabilities import Calibration
from spacy_linclass.decoding.softmax import softmax
from spacy_linclass.linear.arrays import Doubles, Floats
from spacy_linclass.textcat.gold import Gold, LabelledDoc, check_values, describe
from spacy_linclass.textcat.task import Task
from spacy_linclass.training.calibration import fit_temperature


class SingleLabel(Task):
    """One label is true, so all the others are known to be false."""

    is_exclusive = True

    def check(self, docs: Sequence[LabelledDoc]) -> None:
        check_values(docs)
        undecided = []
        for number, (_, cats, _) in enumerate(docs):
            true = true_labels(cats)
            if len(true) > 1:
                raise ValueError(
                    f"{describe(docs, number)} has several true labels: {true}. Keep one, or "
                    "use linclass_textcat_multilabel."
                )
            if cats and not true:
                undecided.append(number)
        if undecided:
            warnings.warn(
                f"{describe(docs, undecided[0])} has no label of {TRUE_FROM} or "
                f"more. Such examples are left out: {len(undecided)} in all.",
                stacklevel=2,
            )

    def require_two_classes(self, docs: Sequence[LabelledDoc], labels: Sequence[str]) -> None:
        numbers, columns = np.divmod(np.flatnonzero(self.gold(docs, labels).is_true), len(labels))
        if len(set(columns)) == 1:
            raise ValueError(
                f"{describe(docs, numbers[0])} has the label "
                f"{labels[columns[0]]!r}, and no example has another. Training needs two classes. "
                "For one yes-or-no label, use linclass_textcat_multilabel."
            )

    def balanced_weights(self, gold: Gold) -> Floats:
        sizes = gold.is_true.sum(axis=0)
        mean_size = sizes.sum() / np.count_nonzero(sizes)
        return np.where(sizes > 0, mean_size / np.maximum(sizes, 1), 1).astype(np.float32)

    def sample_weights(self, gold: Gold, class_weights: Floats) -> Floats:
        return np.asarray(class_weights[gold.is_true.argmax(axis=1), None])

    def probabilities(self, scores: Doubles, calibration: Calibration) -> Doubles:
        return softmax(scores, calibration.inverse_temperature)  # to which an offset is nothing

    def leads(self, scores: Doubles) -> Doubles:
        """Of the best score over the median. A sort is vectorised, and faster than `np.median`."""
        if (n := scores.shape[1]) == 1:
            return np.ones(len(scores))
        ranked = np.sort(scores, axis=1)
        return np.asarray(ranked[:, -1] - (ranked[:, (n - 1) // 2] + ranked[:, n // 2]) / 2)

    def calibrate(self, scores: Doubles, gold: Gold, sample_weights: Floats) -> Calibration:
        usable = (gold.is_true & gold.is_known).any(axis=1) & (gold.is_known.sum(axis=1) > 1)
        if not usable.any():
            return Calibration()
        weights = sample_weights[usable, 0].astype(np.float64)
        return fit_temperature(scores[usable], gold.is_true[usable], weights)

    def quality(self, scores: Doubles, gold: Gold, sample_weights: Floats) -> float:
        """Accuracy, with the class weights."""
        is_right = gold.is_true[np.arange(len(scores)), scores.argmax(axis=1)]
        return float(np.average(is_right, weights=sample_weights[:, 0]))
