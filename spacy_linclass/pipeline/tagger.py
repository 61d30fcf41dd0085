"""`linclass_ner`: templates give a row for each token, and a decoder turns scores into spans."""

import json
import warnings
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example

from spacy_linclass.decoding.schemes import UNKNOWN, spans_of, sure_spans, trim_spaces
from spacy_linclass.features.annotations import EXTENSION_PREFIX
from spacy_linclass.features.known_features import KnownFeatures
from spacy_linclass.features.resources import Resource, resource_from_data
from spacy_linclass.features.search import Trial, select_conjunctions
from spacy_linclass.features.token_features import TokenFeatures
from spacy_linclass.features.tokens import Tokens
from spacy_linclass.learners.learner import Problem, checked_number
from spacy_linclass.learners.model import Weights
from spacy_linclass.learners.tuning import Judge
from spacy_linclass.linear.arrays import Flags, Floats, Ids
from spacy_linclass.linear.feature_table import BIAS, FeatureTable
from spacy_linclass.linear.products import score
from spacy_linclass.pipeline.component import LinearComponent
from spacy_linclass.pipeline.confidence import register_confidence
from spacy_linclass.pipeline.entities import Presets, gold_spans
from spacy_linclass.pipeline.examples import Pair, batches
from spacy_linclass.pipeline.resources import fetch_resources
from spacy_linclass.pipeline.tagger_settings import TaggerSettings
from spacy_linclass.pipeline.tagging.by_boundary import ByBoundary
from spacy_linclass.pipeline.tagging.by_sequence import BySequence
from spacy_linclass.pipeline.tagging.by_token import ByToken
from spacy_linclass.pipeline.tagging.method import Annotated, Decoder, Method

SEARCH_FOLDS = 3


@dataclass(frozen=True)
class Tagging:
    """What is derived once from each version of the weights, and left out of pickles."""

    weights: Weights
    features: KnownFeatures
    decode: Decoder

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return tuple, ()


class Tagger(LinearComponent[TaggerSettings]):
    kind = "linclass_ner"
    drops_idle_features = True

    def __init__(self, nlp: Language, name: str, config: dict[str, Any]) -> None:
        self._resources: dict[str, Resource] | None = None
        self._held_resources: dict[str, Resource] = {}
        super().__init__(nlp, name, TaggerSettings.from_config(config), config["scorer"])
        self.cfg["threshold"] = checked_number("threshold", config["threshold"], low=0, high=1)
        register_confidence()

    def features(self, doc: Doc) -> list[list[str]]:
        """The names of each token's features, without the bias and the previous label."""
        table, method = FeatureTable(), self._method()
        rows = table.add(TokenFeatures(method.templates)(method.places(self._tokens([doc]))))
        names = [table.names[feature] for feature in rows.features.tolist()]
        return [[n for n in names[a:b] if n != BIAS] for a, b in pairwise(rows.starts.tolist())]

    def search_templates(
        self, examples: Iterable[Example | Doc], *, seconds: float = 120
    ) -> list[str]:
        """Look for conjunctions that help on held-out parts of the examples.

        Print and return the templates with those added. The component itself does not change.
        """
        pairs = self._prepare(examples, "examples")
        if len(pairs) < SEARCH_FOLDS:
            raise ValueError(
                f"The search holds data out, and needs {SEARCH_FOLDS} or more examples."
            )
        folds = [pairs[fold::SEARCH_FOLDS] for fold in range(SEARCH_FOLDS)]
        labels = sorted(self._gold_labels(pairs))
        tokens, gold_types, gold_begins = self._annotated(
            [pair for fold in folds for pair in fold], labels
        )
        is_unknown = gold_types == UNKNOWN

        def try_out(templates: list[str]) -> Trial:
            twin, found = copy(self), []
            twin._settings, twin._added_labels = (
                replace(self._settings, templates=templates),
                labels,
            )
            for fold in folds:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")  # or each would be repeated for every trial
                    twin._fit_afresh([p for other in folds if other is not fold for p in other], [])
                held_out, types, _ = twin._annotated(fold, labels)
                found.append(twin._decode(held_out, types == UNKNOWN, twin.model.weights)[:2])
            types, begins = map(np.concatenate, zip(*found, strict=True))
            firsts = [
                span[0] for span in spans_of(types, begins) ^ spans_of(gold_types, gold_begins)
            ]
            wrong = np.flatnonzero((types != gold_types) & ~is_unknown)
            one_of = np.eye(len(labels) + 1)
            mistakes = np.histogram(firsts, tokens.starts)[0].astype(np.float64)
            return Trial(mistakes, wrong, one_of[gold_types[wrong]] - one_of[types[wrong]])

        budget = checked_number("seconds", seconds, low=0)
        templates = select_conjunctions(self._settings.templates, tokens, try_out, budget)
        print(f"templates = {json.dumps(templates, ensure_ascii=False)}")
        return templates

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

    # Prediction

    def _annotate(self, docs: Sequence[Doc]) -> None:
        tokens, presets = self._tokens(docs), Presets(docs)
        spans = self._decode(tokens, presets.is_closed, self.model.weights)
        # `spacy find-threshold` writes to cfg, so it is read at each use.
        presets.add(*sure_spans(*spans, self.cfg["threshold"]), self._labels, tokens.starts)

    def _decode(
        self, tokens: Tokens, is_closed: Flags, weights: Weights
    ) -> tuple[Ids, Flags, Floats]:
        method, tagging, lexicon = self._method(), self._tagging, tokens.lexicon
        if not tagging or tagging.weights is not weights or tagging.features.lexicon is not lexicon:
            features = KnownFeatures(method.templates, weights.features, lexicon)
            tagging = self._tagging = Tagging(weights, features, method.decoder(weights))
        scores = score(tagging.features(method.places(tokens)), weights.matrix)
        types, begins, confidence = tagging.decode(scores, tokens, is_closed)
        return *trim_spaces(types, begins, tokens.is_space), confidence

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
