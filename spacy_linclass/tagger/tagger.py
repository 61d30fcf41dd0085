"""The tagger: templates give a row for each token, and a decoder turns their scores into spans."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span

from spacy_linclass.decoding.spans import Spans
from spacy_linclass.display.explanation import Explanation, Explanations
from spacy_linclass.features.attributes.annotations import EXTENSION_PREFIX
from spacy_linclass.features.attributes.attribute import Values
from spacy_linclass.features.attributes.catalog import get_attribute
from spacy_linclass.features.attributes.lists import Resources
from spacy_linclass.features.attributes.names import checked_key
from spacy_linclass.features.templates.parsing import PREVIOUS_LABEL, parse_template
from spacy_linclass.features.tokens.batches import batches
from spacy_linclass.features.tokens.lexicon import START
from spacy_linclass.features.tokens.tokens import TokenReader, Tokens
from spacy_linclass.learners.problem import Problem
from spacy_linclass.linear.arrays import Doubles, Flags
from spacy_linclass.linear.feature_table import BIAS, FeatureTable
from spacy_linclass.linear.limits import check_rows
from spacy_linclass.linear.weights import Weights
from spacy_linclass.tagger.by_boundary import ByBoundary
from spacy_linclass.tagger.by_sequence import BySequence
from spacy_linclass.tagger.by_token import ByToken
from spacy_linclass.tagger.checks import checked
from spacy_linclass.tagger.explain import Explainer
from spacy_linclass.tagger.gold import GoldBatch, TaggedDoc, labels_in, warn_of_misaligned
from spacy_linclass.tagger.method import Decoder, Method
from spacy_linclass.tagger.settings import TaggerSettings
from spacy_linclass.training.estimator import NO_GOLD, Estimator
from spacy_linclass.training.model import Model
from spacy_linclass.training.tuning import Callback, Scorer, no_callback, train, tune


class Tagger(Estimator[TaggerSettings, TaggedDoc]):
    """Finds labelled spans of tokens."""

    max_labels = 250  # the transitions grow with the square of this

    def __init__(self, settings: TaggerSettings, resources: Resources) -> None:
        self.settings = settings = checked(settings)
        self.resources = resources
        self.reader = TokenReader()
        self._method = _method_for(settings, ())
        self._decoder: Decoder | None = None
        structure = self._method.structure
        self.model = Model(settings.learner, structure, settings.seed, drops_unused_features=True)
        self.model.resize(len(self.outputs))

    def untrained(self, settings: TaggerSettings | None = None) -> "Tagger":
        tagger = Tagger(settings or self.settings, self.resources.renewed())
        tagger.reader = self.reader  # whose cache of words is worth keeping
        return tagger

    @property
    def method(self) -> Method:
        if self._method.labels != self.labels:
            self._method = _method_for(self.settings, self.labels)
        return self._method

    @property
    def outputs(self) -> tuple[str, ...]:
        return tuple(self.method.outputs)

    @property
    def runs_user_code(self) -> bool:
        return any(name.startswith(EXTENSION_PREFIX) for name in self.method.templates.attributes)

    # Training

    def fit(
        self,
        corpus: Sequence[TaggedDoc],
        dev: Sequence[TaggedDoc] = (),
        callback: Callback = no_callback,
    ) -> None:
        is_new = not self.model.is_trained
        problem = self._problem(corpus)
        if is_new and not (problem and self.labels):
            raise ValueError(NO_GOLD)
        warn_of_misaligned(corpus)
        if problem and dev:
            self.model = tune(self.model, problem, self.settings.epochs, self._f1(dev), callback)
        elif problem:
            train(self.model, problem, self.settings.epochs, callback)

    def initialize(self, corpus: Sequence[TaggedDoc]) -> None:
        self.add_labels(labels_in(corpus))
        warn_of_misaligned(corpus)

    def partial_fit(self, batch: Sequence[TaggedDoc]) -> float:
        problem = self._problem(batch)
        return self.model.learn(problem) if problem else 0.0

    def gold_batch(self, docs: Sequence[TaggedDoc]) -> GoldBatch:
        return GoldBatch.of(docs, self.tokens([each.doc for each in docs]), self.labels)

    def _problem(self, docs: Sequence[TaggedDoc]) -> Problem | None:
        """Encode the documents, and add their labels and features. None if none is annotated."""
        self.model.check_trainable()
        self.add_labels(labels_in(docs))
        check_rows(sum(map(TaggedDoc.n_tokens, docs)), len(self.outputs))
        parts = map(self.gold_batch, batches(docs, length=TaggedDoc.n_tokens))
        return self.method.problem(parts, self.model.features)

    def _f1(self, dev: Sequence[TaggedDoc]) -> Scorer:
        """Exact-span F1. spaCy's scorer would take longer over one epoch than training does."""
        tokens, gold, is_known = self.gold_batch(dev)

        def f1(weights: Weights) -> float:
            counts = PRFScore()
            found = self.method.decoder(weights).spans(tokens, ~is_known)
            counts.score_set(found.as_set(), gold.as_set())
            return counts.fscore

        return f1

    # Prediction

    def tokens(self, docs: Sequence[Doc]) -> Tokens:
        return self.reader(docs, self.resources)

    @property
    def decoder(self) -> Decoder:
        decoder, weights = self._decoder, self.model.weights
        if decoder is None or decoder.weights is not weights:
            decoder = self._decoder = self.method.decoder(weights)
        return decoder

    def predict(self, tokens: Tokens, is_blocked: Flags, threshold: float = 0.0) -> Spans:
        """The entities whose confidence reaches the threshold. None holds a blocked token."""
        spans = self.decoder.spans(tokens, is_blocked)
        return spans[spans.reach(threshold)]

    def explain(
        self, tokens: Tokens, is_blocked: Flags, threshold: float, at: Span | Doc
    ) -> Explanation | Explanations:
        """Why a span of a single document got its tags, or why each of its entities was found."""
        explainer = Explainer(self.method, self.decoder, tokens, is_blocked, threshold)
        return explainer.explain(at) if isinstance(at, Span) else explainer.explain_entities(at)

    def features(self, doc: Doc) -> list[list[str]]:
        """The names of each token's features, without the bias and the previous label."""
        table = FeatureTable()
        rows = table.add(self.method.rows(self.tokens([doc])))
        names = [table.names[feature] for feature in rows.features.tolist()]
        return [[n for n in names[a:b] if n != BIAS] for a, b in pairwise(rows.starts.tolist())]

    def raw_scores(self, doc: Doc) -> Doubles:
        """Each token's score for each output, without the previous label's part."""
        weights = self.model.weights
        rows = weights.features.find(self.method.rows(self.tokens([doc])))
        return weights.score(rows, np.float64)

    def parse_feature(self, template: str, values: str) -> tuple[int, str]:
        parsed = parse_template(template)
        if (name := str(parsed)) not in self.settings.templates:
            raise ValueError(f"{name} is not among the `templates`, so it never fires.")
        if name != PREVIOUS_LABEL:
            kinds = [get_attribute(term.attribute).values for term in parsed.terms]
        else:
            kinds = [Values.ANY]
            if values != START:
                self.column_of(values)
        return checked_key(name, kinds, values), f"{name}={values}"

    # Saving

    def compact(self, share: float) -> None:
        self.model = self.model.compacted(share, lambda name: name.startswith(PREVIOUS_LABEL))

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"resources": self.resources.to_dict()}

    def restored(self, content: dict[str, Any]) -> "Tagger":
        tagger = super().restored(content)
        tagger.resources.restore(content["resources"])
        return tagger

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_decoder": None}  # which holds compiled objects, and is made again


def _method_for(settings: TaggerSettings, labels: Sequence[str]) -> Method:
    if settings.decoder == "boundary":
        return ByBoundary(settings, labels)
    return (BySequence if settings.objective == "sequence" else ByToken)(settings, labels)
