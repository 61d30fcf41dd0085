"""`linclass_textcat` and `linclass_textcat_multilabel`: the categorizer as a spaCy component."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any, ClassVar, TypeVar

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_linclass.data.categories import TRUE_FROM
from spacy_linclass.data.explanation import Explanation
from spacy_linclass.data.gold import category_labels
from spacy_linclass.data.keys import SAMPLE_WEIGHT
from spacy_linclass.features.tokens.batches import DOCS_PER_BATCH, batches
from spacy_linclass.features.tokens.word_keys import WordKeys, of_texts
from spacy_linclass.linear.arrays import Doubles
from spacy_linclass.pipeline.cats import set_cats
from spacy_linclass.pipeline.component import Component
from spacy_linclass.pipeline.examples import Pair, Scorer
from spacy_linclass.pipeline.host.own_tokens import has_our_tokenizer
from spacy_linclass.textcat.categorizer import Categorizer
from spacy_linclass.textcat.descriptions import describe, independent_verdict, label_verdict
from spacy_linclass.textcat.gold import LabelledDoc
from spacy_linclass.textcat.multi_label import MultiLabel
from spacy_linclass.textcat.settings import CategorizerSettings
from spacy_linclass.textcat.single_label import SingleLabel
from spacy_linclass.textcat.task import Task
from spacy_linclass.training.threads import in_threads

T = TypeVar("T")

CHARACTERS_PER_BATCH = 60_000
SCORES_PER_BATCH = 1_000_000
"""Documents times labels. Each takes 70 bytes in `doc.cats`."""


def largest_batch(labels: Sequence[str]) -> int:
    return min(1 + SCORES_PER_BATCH // max(len(labels), 1), DOCS_PER_BATCH)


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
        scorer: Scorer | None,
    ) -> None:
        super().__init__(nlp, name, Categorizer(settings, self.task), scorer)
        self._has_warned = False

    def gold(self, examples: Sequence[Pair]) -> list[LabelledDoc]:
        return [LabelledDoc(doc, gold.cats, SAMPLE_WEIGHT.get(gold)) for doc, gold in examples]

    def can_learn(self, docs: Sequence[Doc]) -> bool:
        return len(category_labels(docs)) > 1

    def _annotated(self, examples: Sequence[Pair], *, is_corpus: bool = True) -> list[Pair]:
        return [example for example in examples if example.reference.cats]

    @property
    def _attributes(self) -> Sequence[str]:
        return [self.estimator.settings.attribute]

    @property
    def chosen(self) -> dict[str, Any]:
        """The settings that the first corpus has decided otherwise than usual."""
        return dict(self.estimator.chosen)

    def annotate(self, docs: Sequence[Doc]) -> None:
        if docs[0].cats and not self._has_warned:
            self._warn_of_shared_labels(docs[0])
        set_cats(docs, self.labels, self.estimator.predict(self._on_own_tokens(docs)))

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        return super().pipe(stream, batch_size=min(batch_size, largest_batch(self.labels)))

    def _warn_of_shared_labels(self, doc: Doc) -> None:
        nlp = self._hosts.of(doc)
        for name, pipe in takewhile(lambda each: each[1] is not self, nlp.pipeline):
            shared = set(getattr(pipe, "labels", ())).intersection(doc.cats, self.labels)
            if shared and "doc.cats" in nlp.get_pipe_meta(name).assigns:
                self._has_warned = True
                warnings.warn(
                    f"{name!r} and {self.name!r} both have the labels {sorted(shared)[:5]}, and "
                    f"`doc.cats` keeps only the scores of {self.name!r} for those. Train one with "
                    "other names, such as topic:other. `linclass predict` keeps them apart.",
                    stacklevel=2,
                )

    def features(self, doc: Doc) -> dict[str, float]:
        """How often each feature occurs, by name."""
        return self.estimator.features(*self._on_own_tokens([doc]))

    def raw_scores(self, doc: Doc) -> dict[str, float]:
        """Each label's score before it becomes a probability: a margin or a log-probability."""
        return dict(zip(self.labels, self.scores_of([doc])[0].tolist(), strict=True))

    def _confidences(self, docs: Sequence[Doc]) -> Doubles:
        return self.estimator.confidence(self._on_own_tokens(docs))

    def takes_untokenized(self) -> bool:
        """Naive Bayes knows by their tokens which documents it has counted."""
        reads_words = self.estimator.vectorizer.reads_words_alone and not self.needs()
        is_plain = reads_words and not self.model.learner.counts_once
        return is_plain and has_our_tokenizer(self._hosts.main)

    def map_words(
        self, function: Callable[[WordKeys], T], texts: Sequence[Any], threads: int | None
    ) -> list[T] | None:
        """For each batch of texts, a function of their words, which the estimator takes in place
        of Docs. None if the features, the tokens or the texts need Docs."""
        if not (self._would_cut(texts) and self.estimator.vectorizer.reads_words_alone):
            return None
        parts = [*batches(texts, largest_batch(self.labels), CHARACTERS_PER_BATCH)] or [[]]
        return list(in_threads(lambda part: function(of_texts(part)), parts, threads))

    def scores_of(self, docs: Sequence[Doc]) -> Doubles:
        """`raw_scores` as a matrix, with a row for each Doc."""
        self._require_training()
        return self.estimator.raw_scores(self._on_own_tokens(docs))

    def explain(self, doc: Doc, label: str | None = None) -> Explanation:
        """Why `label`, or else the label with the highest score, leads or trails its runner-up."""
        [own] = self._on_own_tokens([arrived := self._as_it_arrives(doc)])
        why = self.estimator.explain(own, label)
        return replace(why, doc=doc if own is arrived else own, verdict=self._verdict(why))

    def describe(self, feature: str) -> str:
        return describe(feature, self.estimator.settings.attribute)[0]

    def _verdict(self, why: Explanation) -> str:
        [confidence] = self.estimator.confidence([why.doc])
        return label_verdict(why.answer, why.runner_up, why.lead, confidence)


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
        scorer: Scorer | None,
    ) -> None:
        super().__init__(nlp, name, settings, scorer)
        self.set_threshold(threshold)

    @property
    def threshold(self) -> float:
        """The score from which a label counts as true: the config's, else the estimator's."""
        return self.estimator.threshold if (given := self.given_threshold) is None else given

    @threshold.setter
    def threshold(self, value: float | None) -> None:
        self.set_threshold(value)

    def can_learn(self, docs: Sequence[Doc]) -> bool:
        values = (value for doc in docs for value in doc.cats.values() if value is not None)
        return len({value >= TRUE_FROM for value in values}) > 1

    def _verdict(self, why: Explanation) -> str:
        [shares] = self.estimator.predict([why.doc])
        return independent_verdict(
            why.answer, shares[self.labels.index(why.answer)], self.threshold
        )

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return super().score(examples, **{"threshold": self.threshold, **kwargs})
