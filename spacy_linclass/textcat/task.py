"""What differs between the two kinds of `doc.cats`: what gold means, and what scores mean."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from spacy_linclass.decoding.probabilities import Calibration
from spacy_linclass.linear.arrays import Doubles, Floats
from spacy_linclass.linear.limits import check_rows
from spacy_linclass.textcat.gold import Gold, LabelledDoc


class Task(ABC):
    """One label a document, or any number."""

    is_exclusive: bool

    @abstractmethod
    def check(self, docs: Sequence[LabelledDoc]) -> None:
        """Refuse gold that makes no sense."""

    def gold(self, docs: Sequence[LabelledDoc], labels: Sequence[str]) -> Gold:
        check_rows(len(docs), len(labels), one_label=self.is_exclusive)
        return Gold.of(docs, labels, is_exclusive=self.is_exclusive)

    @abstractmethod
    def require_two_classes(self, docs: Sequence[LabelledDoc], labels: Sequence[str]) -> None: ...

    @abstractmethod
    def balanced_weights(self, gold: Gold) -> Floats:
        """For each label, the weight under which its documents count as much as the others."""

    @abstractmethod
    def sample_weights(self, gold: Gold, class_weights: Floats) -> Floats:
        """A column with a weight for each document, or a matrix with one for each label too."""

    @abstractmethod
    def probabilities(self, scores: Doubles, calibration: Calibration) -> Doubles: ...

    @abstractmethod
    def leads(self, scores: Doubles) -> Doubles:
        """For each document, how far its best score stands out. Never below 0."""

    @abstractmethod
    def calibrate(self, scores: Doubles, gold: Gold, sample_weights: Floats) -> Calibration: ...

    @abstractmethod
    def quality(self, scores: Doubles, gold: Gold, sample_weights: Floats) -> float:
        """What tuning on dev maximises."""
