"""`linclass_ner`: the tagger as a spaCy component."""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any, overload

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span, Token
from spacy.training import Example

from spacy_linclass.display.explanation import Explanation, Explanations
from spacy_linclass.features.attributes.lists import Resource, Resources
from spacy_linclass.learners.checks import checked_number
from spacy_linclass.pipeline.component import Component
from spacy_linclass.pipeline.confidence import register_confidence
from spacy_linclass.pipeline.entities import blocked_tokens, tagged_doc, write_entities
from spacy_linclass.pipeline.examples import Pair
from spacy_linclass.pipeline.resources import read_resource
from spacy_linclass.tagger.gold import TaggedDoc
from spacy_linclass.tagger.search import search_templates
from spacy_linclass.tagger.settings import TaggerSettings
from spacy_linclass.tagger.tagger import Tagger


class TaggerComponent(Component):
    """Learns from `doc.ents`, and writes them."""

    kind = "linclass_ner"
    tokens_per_batch = 50_000  # it predicts without rows, and each batch costs half a millisecond

    estimator: Tagger

    def __init__(
        self,
        nlp: Language,
        name: str,
        settings: TaggerSettings,
        threshold: float | None,
        scorer: Callable[..., Any] | None,
    ) -> None:
        super().__init__(nlp, name, Tagger(settings, Resources(self._read_resource)), scorer)
        self._configure_threshold(threshold)
        register_confidence()

    @property
    def threshold(self) -> float:
        """The confidence under which an entity is dropped: the config's, else the fitted one."""
        return self._threshold_or(self.estimator.confidence.threshold)

    def gold(self, examples: Sequence[Pair]) -> list[TaggedDoc]:
        return [tagged_doc(example) for example in examples]

    def annotate(self, docs: Sequence[Doc]) -> None:
        tokens = self.estimator.tokens(docs)
        tokens.load("ORTH", "SPACY", "ENT_IOB")
        is_blocked = blocked_tokens(tokens)
        spans = self.estimator.predict(tokens, is_blocked, self.threshold)
        write_entities(tokens, is_blocked, spans, self.labels)

    def features(self, doc: Doc) -> list[list[str]]:
        """The names of each token's features, without the bias and the previous label."""
        return self.estimator.features(doc)

    def raw_scores(self, doc: Doc) -> list[dict[str, float]]:
        """Each token's score for each output, without the previous label's part."""
        self._require_training()
        outputs, scores = self.outputs, self.estimator.raw_scores(doc)
        return [dict(zip(outputs, row, strict=True)) for row in scores.tolist()]

    @overload
    def explain(self, doc: Doc) -> Explanations: ...

    @overload
    def explain(self, doc: Doc, at: Span | Token | int) -> Explanation: ...

    def explain(self, doc: Doc, at: Span | Token | int | None = None) -> Explanation | Explanations:
        """Why a span or a token got its tags. Without `at`, why each entity was found."""
        tokens = self.estimator.tokens([self._as_it_arrives(doc)])
        place = doc if at is None else as_span(doc, at)
        if not len(doc):
            return Explanations()
        return self.estimator.explain(tokens, blocked_tokens(tokens), self.threshold, place)

    def search_templates(
        self, examples: Iterable[Example | Doc], *, seconds: float = 120
    ) -> list[str]:
        """Look for conjunctions that help on held-out parts of the examples.

        Print and return the templates with those added. The component itself does not change.
        """
        budget = checked_number("seconds", seconds, low=0)
        corpus = self.gold(self._prepared(examples, "examples"))
        templates = search_templates(self.estimator, corpus, budget)
        print(f"templates = {json.dumps(templates, ensure_ascii=False)}")
        return templates

    def _read_resource(self, attribute: str) -> Resource:
        return read_resource(attribute, self._nlp, self.estimator.settings.word_lists)


def as_span(doc: Doc, at: Span | Token | int) -> Span:
    if not isinstance(at, Span | Token | int | np.integer):
        raise TypeError(f"Give a Span, a Token or a token's index to explain, not {at!r}.")
    place = at if isinstance(at, Span | Token) else doc[at]
    if place.doc is not doc:
        raise ValueError(f"{place.text!r} belongs to another Doc.")
    if isinstance(place, Token):
        return doc[place.i : place.i + 1]
    if not len(place):
        raise ValueError("The span to explain is empty.")
    return place
