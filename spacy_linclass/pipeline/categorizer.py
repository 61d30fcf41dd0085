"""`linclass_textcat` and `linclass_textcat_multilabel`: the categorizer as a spaCy component."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, ClassVar, overload

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_linclass.display.explanation import Explanation
from spacy_linclass.features.tokens.batches import batches
from spacy_linclass.pipeline.cats import set_cats
from spacy_linclass.pipeline.component import Component
from spacy_linclass.pipeline.examples import Pair
from spacy_linclass.textcat.categorizer import Categorizer
from spacy_linclass.textcat.gold import LabelledDoc
from spacy_linclass.textcat.multi_label import MultiLabel
from spacy_linclass.textcat.settings import CategorizerSettings
from spacy_linclass.textcat.single_label import SingleLabel
from spacy_linclass.textcat.task import Task

SAMPLE_WEIGHT = "linclass_sample_weight"
"""In a gold Doc's `user_data`."""


class CategorizerComponent(Component):
    """Learns from `doc.cats`, and writes shares that sum to 1."""

    kind = "linclass_textcat"
    task: ClassVar[Task] = SingleLabel()

    estimator: Categorizer

    def __init__(
        self,
        nlp: Language,
        name: str,
        settings: CategorizerSettings,
        scorer: Callable[..., Any] | None,
    ) -> None:
        super().__init__(nlp, name, Categorizer(settings, self.task), scorer)

    def gold(self, examples: Sequence[Pair]) -> list[LabelledDoc]:
        return [
            LabelledDoc(doc, gold.cats, gold.user_data.get(SAMPLE_WEIGHT, 1.0))
            for doc, gold in examples
        ]

    def annotate(self, docs: Sequence[Doc]) -> None:
        set_cats(docs, list(self.labels), self.estimator.predict(docs))

    def features(self, doc: Doc) -> dict[str, float]:
        """How often each feature occurs, by name."""
        return self.estimator.features(doc)

    def raw_scores(self, doc: Doc) -> dict[str, float]:
        """Each label's score before it becomes a probability: a margin or a log-probability."""
        self._require_training()
        return dict(zip(self.labels, self.estimator.raw_scores([doc])[0].tolist(), strict=True))

    @overload
    def confidence(self, docs: Doc) -> float: ...

    @overload
    def confidence(self, docs: Sequence[Doc]) -> list[float]: ...

    def confidence(self, docs: Doc | Sequence[Doc]) -> float | list[float]:
        """How far to trust the best label, from 0 to 1. It is low where no label fits."""
        self._require_training()
        if isinstance(docs, Doc):
            return self.confidence([docs])[0]
        return [x for batch in batches(docs) for x in self.estimator.confidence(batch).tolist()]

    def explain(self, doc: Doc, label: str | None = None) -> Explanation:
        """Why `label`, or else the label with the highest score, leads or trails its runner-up."""
        return replace(self.estimator.explain(self._as_it_arrives(doc), label), doc=doc)


class MultilabelComponent(CategorizerComponent):
    """Writes an independent probability for each label."""

    kind = "linclass_textcat_multilabel"
    task = MultiLabel()

    def __init__(
        self,
        nlp: Language,
        name: str,
        settings: CategorizerSettings,
        threshold: float | None,
        scorer: Callable[..., Any] | None,
    ) -> None:
        super().__init__(nlp, name, settings, scorer)
        self._configure_threshold(threshold)

    @property
    def threshold(self) -> float:
        """The score from which a label counts as true: the config's, else dev's, else 0.5."""
        return self._threshold_or(self.tuned.get("threshold", 0.5))

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return super().score(examples, **{"threshold": self.threshold, **kwargs})
