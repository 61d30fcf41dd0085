"""`linclass_textcat` and `linclass_textcat_multilabel`: the categorizer as a spaCy component."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_linclass.display.explanation import Explanation
from spacy_linclass.pipeline.cats import set_cats
from spacy_linclass.pipeline.component import Component
from spacy_linclass.pipeline.examples import Pair
from spacy_linclass.textcat.categorizer import Categorizer
from spacy_linclass.textcat.gold import LabelledDoc
from spacy_linclass.textcat.multi_label import MultiLabel
from spacy_linclass.textcat.settings import CategorizerSettings
from spacy_linclass.textcat.single_label import SingleLabel
from spacy_linclass.textcat.task import Task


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
        return [LabelledDoc(predicted, reference.cats) for predicted, reference in examples]

    @property
    def _attributes(self) -> Sequence[str]:
        return [self.estimator.settings.attribute]

    def annotate(self, docs: Sequence[Doc]) -> None:
        set_cats(docs, list(self.labels), self.estimator.predict(self._on_own_tokens(docs)))

    def features(self, doc: Doc) -> dict[str, float]:
        """How often each feature occurs, by name."""
        return self.estimator.features(*self._on_own_tokens([doc]))

    def raw_scores(self, doc: Doc) -> dict[str, float]:
        """Each label's score before it becomes a probability: a margin or a log-probability."""
        self._require_training()
        [scores] = self.estimator.raw_scores(self._on_own_tokens([doc])).tolist()
        return dict(zip(self.labels, scores, strict=True))

    def explain(self, doc: Doc, label: str | None = None) -> Explanation:
        """Why `label`, or else the label with the highest score, leads or trails its runner-up."""
        [own] = self._on_own_tokens([arrived := self._as_it_arrives(doc)])
        return replace(self.estimator.explain(own, label), doc=doc if own is arrived else own)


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
