"""`linclass_textcat_multilabel`: the categorizer with a yes-or-no model for each label."""

from collections.abc import Iterable, Sequence
from typing import Any

from spacy.language import Language
from spacy.training import Example

from spacy_linclass.decoding.calibration import best_threshold
from spacy_linclass.learners.learner import INDEPENDENT, Problem, checked_number
from spacy_linclass.pipeline.categories import Independent
from spacy_linclass.pipeline.categorizer import Categorizer
from spacy_linclass.pipeline.examples import Pair


class MultilabelCategorizer(Categorizer):
    kind = "linclass_textcat_multilabel"
    categories = Independent()

    def __init__(self, nlp: Language, name: str, config: dict[str, Any]) -> None:
        super().__init__(nlp, name, config | {"multiclass": "one_vs_all"})
        if config["threshold"] is not None:
            self.cfg["threshold"] = checked_number("threshold", config["threshold"], low=0, high=1)

    @property
    def threshold(self) -> float:
        """The score from which a label counts as true: the config's, else dev's, else 0.5."""
        # `spacy find-threshold` writes to cfg, so it is read at each use.
        configured = self.cfg.get("threshold")
        return float(self._tuned.get("threshold", 0.5) if configured is None else configured)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return super().score(examples, **{"threshold": self.threshold, **kwargs})

    def _structure(self) -> str:
        return INDEPENDENT

    def _finish_fit(self, corpus: Problem | None, dev: Sequence[Pair]) -> None:
        super()._finish_fit(corpus, dev)
        docs, gold = self._annotated(dev)
        if gold.is_true.any():
            scores = self.categories.probabilities(self._scores(docs), self._calibration)
            threshold, _ = best_threshold(scores[gold.is_known], gold.is_true[gold.is_known])
            self._tuned = self._tuned | {"threshold": max(threshold, 0.0)}
