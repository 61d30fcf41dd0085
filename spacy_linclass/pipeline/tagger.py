"""`linclass_ner`: templates give a row for each token, and a decoder turns scores into spans."""

import json
import warnings
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, overload

import numpy as np
from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span, Token
from spacy.training import Example

from spacy_linclass.decoding.schemes import UNKNOWN, spans_of, sure_spans, trim_spaces
from spacy_linclass.display.explanation import Explanation, Explanations
from spacy_linclass.features.annotations import EXTENSION_PREFIX
from spacy_linclass.features.lexicon import START
from spacy_linclass.features.names import checked_key
from spacy_linclass.features.resources import Resource, resource_from_data
from spacy_linclass.features.templates import PREVIOUS_LABEL, parse_template
from spacy_linclass.features.token_features import TokenFeatures
from spacy_linclass.features.tokens import Tokens
from spacy_linclass.learners.learner import Problem, checked_number
from spacy_linclass.learners.tuning import Judge
from spacy_linclass.linear.arrays import Flags, Floats, Ids
from spacy_linclass.linear.feature_table import BIAS, FeatureTable, KeyedRows
from spacy_linclass.linear.limits import check_rows
from spacy_linclass.linear.products import score
from spacy_linclass.linear.weights import Weights
from spacy_linclass.pipeline.component import LinearComponent
from spacy_linclass.pipeline.confidence import register_confidence
from spacy_linclass.pipeline.entities import Presets, gold_spans
from spacy_linclass.pipeline.examples import Pair, batches
from spacy_linclass.pipeline.explaining.entities import EntityExplainer, as_span
from spacy_linclass.pipeline.resources import fetch_resources
from spacy_linclass.pipeline.tagger_settings import TaggerSettings
from spacy_linclass.pipeline.tagging.by_boundary import ByBoundary
from spacy_linclass.pipeline.tagging.by_sequence import BySequence
from spacy_linclass.pipeline.tagging.by_token import ByToken
from spacy_linclass.pipeline.tagging.method import Annotated, Method
from spacy_linclass.pipeline.tagging.prediction import Tagging
from spacy_linclass.pipeline.template_search import search_templates


class Tagger(LinearComponent[TaggerSettings]):
    kind = "linclass_ner"
    drops_idle_features = True
    max_labels = 250  # the transitions grow with the square of this
    tokens_per_batch = 50_000  # it predicts without rows, and each batch costs half a millisecond

    def __init__(self, nlp: Language, name: str, config: dict[str, Any]) -> None:
        self._resources: dict[str, Resource] | None = None
        self._held_resources: dict[str, Resource] = {}
        super().__init__(nlp, name, TaggerSettings.from_config(config), config["scorer"])
        self.cfg["threshold"] = checked_number("threshold", config["threshold"], low=0, high=1)
        register_confidence()

    def features(self, doc: Doc) -> list[list[str]]:
        """The names of each token's features, without the bias and the previous label."""
        table = FeatureTable()
        rows = table.add(self._keyed_rows(doc))
        names = [table.names[feature] for feature in rows.features.tolist()]
        return [[n for n in names[a:b] if n != BIAS] for a, b in pairwise(rows.starts.tolist())]

    @property
    def outputs(self) -> tuple[str, ...]:
        return tuple(self._method().outputs)

    def raw_scores(self, doc: Doc) -> list[dict[str, float]]:
        """Each token's score for each output, without the previous label's part."""
        self._require_training()
        weights = self.model.weights
        scores = score(weights.features.find(self._keyed_rows(doc)), weights.matrix, np.float64)
        return [dict(zip(self.outputs, row, strict=True)) for row in scores.tolist()]

    @overload
    def explain(self, doc: Doc) -> Explanations: ...

    @overload
    def explain(self, doc: Doc, at: Span | Token | int) -> Explanation: ...

    def explain(self, doc: Doc, at: Span | Token | int | None = None) -> Explanation | Explanations:
        """Why a span or a token got its tags. Without `at`, why each entity was found."""
        copy, weights = self._as_it_arrives(doc), self.model.weights
        span = None if at is None else as_span(doc, at)
        if not len(doc):
            return Explanations()
        tokens = self._tokens([copy])
        is_closed = Presets(tokens).is_closed
        decoded = self._tagging_for(weights)(tokens, is_closed)
        explainer = EntityExplainer(
            self._method(), weights, tokens, is_closed, decoded, self.cfg["threshold"]
        )
        return explainer.explain_entities(doc[:]) if span is None else explainer.explain(span)

    def search_templates(
        self, examples: Iterable[Example | Doc], *, seconds: float = 120
    ) -> list[str]:
        """Look for conjunctions that help on held-out parts of the examples.

        Print and return the templates with those added. The component itself does not change.
        """
        budget = checked_number("seconds", seconds, low=0)
        templates = search_templates(self, self._prepare(examples, "examples"), budget)
        print(f"templates = {json.dumps(templates, ensure_ascii=False)}")
        return templates

    def _parse_feature(self, template: str, values: str) -> tuple[int, str]:
        parsed = parse_template(template)
        if str(parsed) not in self._settings.templates:
            raise ValueError(
                f"{parsed} is not among the `templates` of {self.name!r}, so it never fires."
            )
        if str(parsed) == PREVIOUS_LABEL and values != START:
            self._column(values)
        attributes = [term.attribute for term in parsed.terms]
        return checked_key(str(parsed), attributes, values), f"{parsed}={values}"

    def _reset(self) -> None:
        self._cached_method: Method | None = None
        self._tagging: Tagging | None = None
        self._held_resources, self._resources = self._resources or self._held_resources, None
        super()._reset()

    def _method(self) -> Method:
        settings, method = self._settings, self._cached_method
        if method is None or method.labels != self.labels:
            by_objective = BySequence if settings.objective == "sequence" else ByToken
            kind: type[Method] = ByBoundary if settings.decoder == "boundary" else by_objective
            method = self._cached_method = kind(settings, self._labels)
        return method

    def _n_outputs(self) -> int:
        return self._method().n_outputs

    def _structure(self) -> str:
        return self._method().structure

    def _runs_user_code(self) -> bool:
        return any(EXTENSION_PREFIX in template for template in self._settings.templates)

    def _tokens(self, docs: Sequence[Doc]) -> Tokens:
        if self._resources is None:
            settings = self._settings
            self._resources = fetch_resources(
                settings.attributes, self._nlp, settings.word_lists, self._held_resources
            )
        return Tokens(docs, self._current_lexicon(), self._resources)

    def _must_stay_exact(self, feature: str) -> bool:
        return feature.startswith(PREVIOUS_LABEL)

    def _keyed_rows(self, doc: Doc) -> KeyedRows:
        method = self._method()
        return TokenFeatures(method.templates)(method.places(self._tokens([doc])))

    # Prediction

    def _annotate(self, docs: Sequence[Doc]) -> None:
        tokens = self._tokens(docs)
        tokens.load("ORTH", "SPACY", "ENT_IOB")
        presets = Presets(tokens)
        spans = self._decode(tokens, presets.is_closed, self.model.weights)
        # `spacy find-threshold` writes to cfg, so it is read at each use.
        presets.add(*sure_spans(*spans, self.cfg["threshold"]), self._labels)

    def _decode(
        self, tokens: Tokens, is_closed: Flags, weights: Weights
    ) -> tuple[Ids, Flags, Floats]:
        types, begins, confidence = self._tagging_for(weights)(tokens, is_closed)
        return *trim_spaces(types, begins, tokens.is_space), confidence

    def _tagging_for(self, weights: Weights) -> Tagging:
        tagging = self._tagging
        if not tagging or tagging.weights is not weights:
            tagging = self._tagging = Tagging(self._method(), weights)
        return tagging

    # Training

    def _gold_labels(self, examples: Sequence[Pair]) -> set[str]:
        return {entity.label_ for example in examples for entity in example.reference.ents}

    def _check_corpus(self, examples: Sequence[Pair]) -> None:
        n_gold = sum(len(example.reference.ents) for example in examples)
        if n_gold and (n_lost := n_gold - int(gold_spans(examples, self._labels)[1].sum())):
            warnings.warn(
                f"{n_lost} of {n_gold} gold entities miss the token edges, and {self.name!r} "
                "cannot learn them. Try a finer tokenizer, such as spacy_linclass.Tokenizer.v1.",
                stacklevel=2,
            )

    def _study_corpus(self, examples: Sequence[Pair]) -> None:
        self._check_corpus(examples)

    def _annotated(self, examples: Sequence[Pair], labels: Sequence[str]) -> Annotated:
        tokens = self._tokens([example.predicted for example in examples])
        return tokens, *trim_spaces(*gold_spans(examples, labels), tokens.is_space)

    def _problem(self, examples: Sequence[Pair], *, is_corpus: bool = False) -> Problem | None:
        check_rows(sum(map(Pair.n_tokens, examples)), self._n_outputs())
        parts = batches(examples, length=Pair.n_tokens)
        annotated = (self._annotated(part, self._labels) for part in parts)
        return self._method().problem(annotated, self.model.features)

    def _judge(self, dev: Sequence[Pair]) -> Judge:
        """Exact-span F1. spaCy's scorer would take longer over one epoch than training does."""
        labels = self._labels + sorted(self._gold_labels(dev).difference(self._labels))
        tokens, types, begins = self._annotated(dev, labels)
        gold, is_closed = spans_of(types, begins), types == UNKNOWN

        def judge(weights: Weights) -> float:
            counts = PRFScore()
            counts.score_set(spans_of(*self._decode(tokens, is_closed, weights)[:2]), gold)
            return counts.fscore

        return judge

    # Saving

    def _to_dict(self) -> dict[str, Any]:
        resources = {name: each.to_data() for name, each in (self._resources or {}).items()}
        return super()._to_dict() | {"resources": resources}

    def _restore(self, content: dict[str, Any]) -> None:
        super()._restore(content)
        saved = content["resources"].items()
        self._resources = {name: resource_from_data(name, data) for name, data in saved} or None
