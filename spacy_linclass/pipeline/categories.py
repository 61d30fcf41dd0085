"""The two kinds of `doc.cats`: what gold means, and what scores mean."""

import warnings
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from spacy_linclass.decoding.calibration import (
    Calibration,
    best_threshold,
    fit_sigmoid,
    fit_temperature,
    sigmoid,
    softmax,
)
from spacy_linclass.formats.records import TRUE_FROM, true_labels
from spacy_linclass.linear.arrays import Doubles, Flags, Floats
from spacy_linclass.pipeline.examples import Pair, describe

NUMBER = (float, int, np.number, np.bool_)


@dataclass(frozen=True)
class Gold:
    """Documents by labels."""

    is_true: Flags
    is_known: Flags

    def __getitem__(self, rows: Flags) -> "Gold":
        return Gold(self.is_true[rows], self.is_known[rows])


class Categories(ABC):
    def check(self, examples: Sequence[Pair]) -> None:
        for number, example in enumerate(examples):
            for label, value in example.reference.cats.items():
                if value is not None and not (isinstance(value, NUMBER) and 0 <= value <= 1):
                    raise ValueError(
                        f"{describe(number, example)} has the value {value!r} for {label!r}. "
                        "Use a number from 0 to 1, or leave the label out if it is unknown."
                    )

    def gold(self, examples: Sequence[Pair], labels: Sequence[str]) -> Gold:
        """A label missing from `cats` is unknown. One missing from `labels` is ignored."""
        values = np.full((len(examples), len(labels) + 1), np.nan, dtype=np.float32)
        column_of = defaultdict(lambda: len(labels), zip(labels, count()))
        cats = [example.reference.cats for example in examples]
        rows = np.arange(len(cats)).repeat([len(each) for each in cats])
        columns = [column_of[label] for each in cats for label in each]
        values[rows, columns] = np.array([v for each in cats for v in each.values()], np.float32)
        values = values[:, :-1]
        return Gold(values >= TRUE_FROM, ~np.isnan(values))

    @abstractmethod
    def require_two_classes(self, examples: Sequence[Pair], labels: Sequence[str]) -> None: ...

    @abstractmethod
    def balanced_weights(self, gold: Gold) -> Floats:
        """For each label, the weight under which its documents count as much as the others."""

    @abstractmethod
    def importance(self, gold: Gold, class_weights: Floats) -> Floats:
        """A column with a weight for each document, or a matrix with one for each label too."""

    @abstractmethod
    def probabilities(self, scores: Doubles, calibration: Calibration) -> Doubles: ...

    @abstractmethod
    def calibrate(self, scores: Doubles, gold: Gold, importance: Floats) -> Calibration: ...

    @abstractmethod
    def quality(self, scores: Doubles, gold: Gold, importance: Floats) -> float:
        """What tuning on dev maximises."""


class Exclusive(Categories):
    """One label is true, so all the others are known to be false."""

    def check(self, examples: Sequence[Pair]) -> None:
        super().check(examples)
        undecided = []
        for number, example in enumerate(examples):
            cats = example.reference.cats
            true = true_labels(cats)
            if len(true) > 1:
                raise ValueError(
                    f"{describe(number, example)} has several true labels: {true}. Keep one, or "
                    "use linclass_textcat_multilabel."
                )
            if cats and not true:
                undecided.append(number)
        if undecided:
            warnings.warn(
                f"{describe(undecided[0], examples[undecided[0]])} has no label of {TRUE_FROM} or "
                f"more. Such examples are left out: {len(undecided)} in all.",
                stacklevel=2,
            )

    def gold(self, examples: Sequence[Pair], labels: Sequence[str]) -> Gold:
        is_true = super().gold(examples, labels).is_true
        return Gold(is_true, is_true.any(axis=1, keepdims=True).repeat(len(labels), axis=1))

    def require_two_classes(self, examples: Sequence[Pair], labels: Sequence[str]) -> None:
        numbers, columns = np.nonzero(self.gold(examples, labels).is_true)
        if len(set(columns)) == 1:
            raise ValueError(
                f"{describe(numbers[0], examples[numbers[0]])} has the label "
                f"{labels[columns[0]]!r}, and no example has another. Training needs two classes. "
                "For one yes-or-no label, use linclass_textcat_multilabel."
            )

    def balanced_weights(self, gold: Gold) -> Floats:
        sizes = gold.is_true.sum(axis=0)
        mean_size = sizes.sum() / np.count_nonzero(sizes)
        return np.where(sizes > 0, mean_size / np.maximum(sizes, 1), 1).astype(np.float32)

    def importance(self, gold: Gold, class_weights: Floats) -> Floats:
        return np.asarray(class_weights[gold.is_true.argmax(axis=1), None])

    def probabilities(self, scores: Doubles, calibration: Calibration) -> Doubles:
        return softmax(calibration.slope * scores)

    def calibrate(self, scores: Doubles, gold: Gold, importance: Floats) -> Calibration:
        usable = (gold.is_true & gold.is_known).any(axis=1) & (gold.is_known.sum(axis=1) > 1)
        if not usable.any():
            return Calibration()
        weights = importance[usable, 0].astype(np.float64)
        return fit_temperature(scores[usable], gold.is_true[usable], weights)

    def quality(self, scores: Doubles, gold: Gold, importance: Floats) -> float:
        """Accuracy, with the class weights."""
        is_right = gold.is_true[np.arange(len(scores)), scores.argmax(axis=1)]
        return float(np.average(is_right, weights=importance[:, 0]))


class Independent(Categories):
    """Each label is true, false or unknown by itself."""

    def require_two_classes(self, examples: Sequence[Pair], labels: Sequence[str]) -> None:
        gold = self.gold(examples, labels)
        answers = set(gold.is_true[gold.is_known].tolist())
        if len(answers) == 1:
            number = int(gold.is_known.any(axis=1).argmax())
            raise ValueError(
                f"{describe(number, examples[number])} has only {str(answers.pop()).lower()} "
                "labels, as do all the others. Training needs two classes: give 1.0 for true and "
                "0.0 for false. A label that is missing from `cats` counts as unknown."
            )

    def balanced_weights(self, gold: Gold) -> Floats:
        n_true = gold.is_true.sum(axis=0)
        n_false = gold.is_known.sum(axis=0) - n_true
        return np.where(n_true * n_false > 0, n_false / np.maximum(n_true, 1), 1).astype(np.float32)

    def importance(self, gold: Gold, class_weights: Floats) -> Floats:
        return np.where(gold.is_true, class_weights, np.float32(1))

    def probabilities(self, scores: Doubles, calibration: Calibration) -> Doubles:
        return sigmoid(calibration.slope * scores + calibration.offset)

    def calibrate(self, scores: Doubles, gold: Gold, importance: Floats) -> Calibration:
        known = gold.is_known
        return fit_sigmoid(scores[known], gold.is_true[known], importance[known].astype(np.float64))

    def quality(self, scores: Doubles, gold: Gold, importance: Floats) -> float:
        """Micro-averaged F1 at the best threshold."""
        return best_threshold(scores[gold.is_known], gold.is_true[gold.is_known])[1]
