"""`linclass_ner`: the tagger as a spaCy component."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, overload

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span, Token
from spacy.training import Example

from spacy_linclass.display.explanation import Explanation, Explanations
from spacy_linclass.features.attributes.lists import Resource, Resources
from spacy_linclass.formats.gold_spans import gold_key, is_annotated, spans_in
from spacy_linclass.learners.checks import checked_number
from spacy_linclass.linear.arrays import Flags
from spacy_linclass.pipeline.component import Component
from spacy_linclass.pipeline.confidence import confidence_of, register_confidence
from spacy_linclass.pipeline.destination import Destination
from spacy_linclass.pipeline.entities import blocked_tokens, write_entities
from spacy_linclass.pipeline.examples import Pair, as_pairs
from spacy_linclass.pipeline.found_spans import Found, by_doc, widened
from spacy_linclass.pipeline.gold_entities import tagged_spans
from spacy_linclass.pipeline.own_tokens import covering
from spacy_linclass.pipeline.resources import read_resource
from spacy_linclass.tagger.descriptions import describe
from spacy_linclass.tagger.gold import TaggedDoc, without_overlaps
from spacy_linclass.tagger.layers import LayeredTagger, restored_layers
from spacy_linclass.tagger.search import search_templates
from spacy_linclass.tagger.settings import TaggerSettings
from spacy_linclass.tagger.tagger import Tagger


class TaggerComponent(Component):
    """Learns from `doc.ents` or from a group of `doc.spans`, and writes there."""

    kind = "linclass_ner"

    estimator: Tagger | LayeredTagger

    def __init__(
        self,
        nlp: Language,
        name: str,
        settings: TaggerSettings,
        threshold: float | None,
        destination: Destination,
        scorer: Callable[..., Any] | None,
    ) -> None:
        self._destination, self._has_predicted = destination, False
        super().__init__(nlp, name, Tagger(settings, Resources(self._read_resource)), scorer)
        self._configure_threshold(threshold)
        self._fit_to_destination()
        register_confidence()

    @property
    def threshold(self) -> float:
        """The confidence under which an entity is dropped: the config's, else the fitted one."""
        return self._threshold_of(self._layers[0])

    @property
    def overwrite(self) -> bool:
        return self._destination.overwrite

    @overwrite.setter
    def overwrite(self, value: bool) -> None:
        self._redirect(replace(self._destination, overwrite=value))

    @property
    def spans_key(self) -> str | None:
        return self._destination.spans_key

    @spans_key.setter
    def spans_key(self, value: str | None) -> None:
        self._redirect(replace(self._destination, spans_key=value))

    def _redirect(self, destination: Destination) -> None:
        self._destination = destination
        self._fit_to_destination()
        for nlp in self._hosts.all:
            destination.declare(nlp, self)

    def _join(self, nlp: Language) -> None:
        super()._join(nlp)
        self._has_predicted = False
        if self._destination != Destination():
            self._destination.declare(nlp, self)

    def _fit_to_destination(self) -> None:
        self.estimator = self._estimator_of(self._layers)

    def _estimator_of(self, layers: Sequence[Tagger]) -> Tagger | LayeredTagger:
        return LayeredTagger(layers) if self.spans_key or layers[1:] else layers[0]

    def _restored(self, content: dict[str, Any]) -> Tagger | LayeredTagger:
        return self._estimator_of(restored_layers(self._layers[0], content))

    @property
    def _layers(self) -> Sequence[Tagger]:
        estimator = self.estimator
        return estimator.layers if isinstance(estimator, LayeredTagger) else (estimator,)

    def _threshold_of(self, layer: Tagger) -> float:
        return self._threshold_or(layer.confidence.threshold)

    @property
    def _attributes(self) -> Sequence[str]:
        return self._layers[0].attributes

    def _read_resource(self, attribute: str) -> Resource:
        return read_resource(attribute, self._hosts.main, self.estimator.settings.word_lists)

    # Training

    def gold(self, examples: Sequence[Pair]) -> list[TaggedDoc]:
        key = gold_key([gold for _, gold in examples], self.spans_key)
        may_overlap = isinstance(self.estimator, LayeredTagger)
        docs = [tagged_spans(example, key, may_overlap=may_overlap) for example in examples]
        return docs if may_overlap else without_overlaps(docs)

    def _annotated(self, examples: Sequence[Pair], *, is_corpus: bool = True) -> list[Pair]:
        # A batch without the group may have entities that are the host's, and are no gold of ours.
        docs = [gold for _, gold in examples]
        key = gold_key(docs, self.spans_key) if is_corpus else self.spans_key
        return [example for example in examples if is_annotated(example.reference, key)]

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        if scorer := self._destination.scorer_in_place_of(self.scorer):
            return dict(scorer(examples, **kwargs))
        return super().score(examples, **kwargs)

    def search_templates(
        self, examples: Iterable[Example | Doc], *, seconds: float = 120
    ) -> list[str]:
        """Look for conjunctions that help on held-out parts of the examples.

        Print and return the templates with those added. The component itself does not change.
        """
        budget = checked_number("seconds", seconds, low=0)
        corpus = without_overlaps(self.gold(self._prepared(as_pairs(examples), "examples")))
        templates = search_templates(self._layers[0], corpus, budget)
        print(f"templates = {json.dumps(templates, ensure_ascii=False)}")
        return templates

    # Prediction

    def annotate(self, docs: Sequence[Doc]) -> None:
        if not self._has_predicted:
            self._has_predicted = True
            self._destination.warn_if_blocked(self._hosts.of(docs[0]), self)
        own, tagger = self._on_own_tokens(docs), self.estimator
        if own is not docs or self._destination.overwrite or isinstance(tagger, LayeredTagger):
            return self._annotate_each(docs, own)
        tokens = tagger.tokens(docs)
        tokens.load("ORTH", "SPACY", "ENT_IOB")
        is_blocked = blocked_tokens(tokens)
        spans = tagger.predict(tokens, is_blocked, self._threshold_of(tagger))
        write_entities(tokens, is_blocked, spans, self.labels)

    def _annotate_each(self, docs: Sequence[Doc], own: Sequence[Doc]) -> None:
        """The general case, in which spans are written one by one."""
        is_blocked = np.concatenate(list(map(self._destination.blocked, docs, own)))
        found: list[list[Found]] = [[] for _ in docs]
        for layer in self._layers:
            tokens = layer.tokens(own)
            spans = layer.predict(tokens, is_blocked, self._threshold_of(layer))
            for number, each in by_doc(spans, layer.labels, tokens):
                found[number].append(each)
        for doc, own_doc, of_doc in zip(docs, own, found, strict=True):
            self._destination.write(doc, widened(of_doc, own_doc, doc))

    def features(self, doc: Doc) -> list[list[str]]:
        """The names of each own token's features, without the bias and the previous label."""
        return self._layers[0].features(*self._on_own_tokens([doc]))

    def raw_scores(self, doc: Doc) -> list[dict[str, float]]:
        """Each own token's score for each output, without the previous label's part."""
        self._require_training()
        [own], outputs = self._on_own_tokens([doc]), self.outputs
        scores = np.hstack([layer.raw_scores(own) for layer in self._layers])
        return [dict(zip(outputs, row, strict=True)) for row in scores.tolist()]

    @overload
    def explain(self, doc: Doc) -> Explanations: ...

    @overload
    def explain(self, doc: Doc, at: Span | Token | int) -> Explanation: ...

    def explain(self, doc: Doc, at: Span | Token | int | None = None) -> Explanation | Explanations:
        """Why a span or a token got its tags. Without `at`, why each entity was found.

        A span with a label that it did not get is compared with that label.
        """
        arrived = self._as_it_arrives(doc)
        span = None if at is None else as_span(doc, at)
        if not len(doc):
            return Explanations()
        [own] = self._on_own_tokens([arrived])
        is_blocked, shown = self._destination.blocked(arrived, own), doc if own is arrived else own

        def explained(layer: Tagger, place: Span | Doc) -> Any:
            return layer.explain(layer.tokens([own]), is_blocked, self._threshold_of(layer), place)

        if span is None:
            found = (each for layer in self._layers for each in explained(layer, shown))
            return Explanations(sorted(found, key=lambda each: each.span.start))
        if shown is doc:
            return explained(self._layer_for(span, own, is_blocked), span)  # type: ignore[no-any-return]
        start, end = map(int, covering(own, span.start_char, span.end_char))
        layer = self._layer_for(labelled := Span(own, start, end, span.label), own, is_blocked)
        # An entity that was widened to the Doc's tokens is no miss, though its edges differ.
        is_found = span in spans_in(doc, self.spans_key) and confidence_of(span) is not None
        return explained(layer, own[start:end] if is_found else labelled)  # type: ignore[no-any-return]

    def _describe(self, feature: str) -> str:
        return describe(feature)[0]

    def _layer_for(self, span: Span, own: Doc, is_blocked: Flags) -> Tagger:
        """That of the span's label, else the first that finds something there, else the first."""

        def suits(layer: Tagger) -> tuple[bool, bool]:
            found = layer.predict(layer.tokens([own]), is_blocked, 0.0)
            overlaps = (found.starts < span.end) & (span.start < found.ends)
            return span.label_ in layer.labels, bool(overlaps.any())

        return max(self._layers, key=suits) if self._layers[1:] else self._layers[0]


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
