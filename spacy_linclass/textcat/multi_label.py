"""Any number of labels for each document."""

from collections.abc import Sequence

import numpy as np

from spacy_linclass.decoding.probabilities import Calibration, sigmoid
from spacy_linclass.linear.arrays import Doubles, Floats
from spacy_linclass.textcat.gold import Gold, LabelledDoc, check_values, describe
from spacy_linclass.textcat.task import Task
from spacy_linclass.training.calibration import best_threshold, fit_sigmoid

MOST_BALANCED_WEIGHT = 8


class MultiLabel(Task):
    """Each label is true, false or unknown by itself."""

    is_exclusive = False

    def check(self, docs: Sequence[LabelledDoc]) -> None:
        check_values(docs)

    def require_two_classes(self, docs: Sequence[LabelledDoc], labels: Sequence[str]) -> None:
        gold = self.gold(docs, labels)
        answers = set(gold.is_true[gold.is_known].tolist())
        if len(answers) == 1:
            number = int(gold.is_known.any(axis=1).argmax())
            raise ValueError(
                f"{describe(docs, number)} has only {str(answers.pop()).lower()} "
                "labels, as do all the others. Training needs two classes: give 1.0 for true and "
                "0.0 for false. A label that is missing from `cats` counts as unknown."
            )

    def balanced_weights(self, gold: Gold) -> Floats:
        """√(false / true), within a bound. At the full ratio, a rare label's few documents are
        repeated hundreds of times, and learned by heart."""
        n_true = gold.is_true.sum(axis=0)
        n_false = gold.is_known.sum(axis=0) - n_true
        ratios = np.where(n_true * n_false > 0, n_false / np.maximum(n_true, 1), 1)
        return np.asarray(np.minimum(np.sqrt(ratios), MOST_BALANCED_WEIGHT), np.float32)

    def sample_weights(self, gold: Gold, class_weights: Floats) -> Floats:
        if (class_weights == 1).all():
            return np.ones((len(gold.is_true), 1), dtype=np.float32)
        return np.where(gold.is_true, class_weights, np.float32(1))

    def probabilities(self, scores: Doubles, calibration: Calibration) -> Doubles:
        return sigmoid(calibration.logits(scores))

    def leads(self, scores: Doubles) -> Doubles:
        """These labels do not compete, so a probability is already low where none fits."""
        return np.ones(len(scores))

    def calibrate(self, scores: Doubles, gold: Gold, sample_weights: Floats) -> Calibration:
        known = gold.is_known
        weights = np.broadcast_to(sample_weights, known.shape)[known].astype(np.float64)
        return fit_sigmoid(scores[known], gold.is_true[known], weights)

    def quality(self, scores: Doubles, gold: Gold, sample_weights: Floats) -> float:
        """Micro-averaged F1 at the best threshold."""
        return best_threshold(scores[gold.is_known], gold.is_true[gold.is_known])[1]
