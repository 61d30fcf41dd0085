"""The tagger: templates give a row for each token, and a decoder turns their scores into spans."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any

import numpy as np
from spacy.scorer import PRFScore
from spacy.tokens import Doc

from spacy_linclass.data.keys import IS_TAUGHT
from spacy_linclass.decoding.spans import Spans
from spacy_linclass.features.attributes.annotations import EXTENSION_PREFIX
from spacy_linclass.features.attributes.attribute import Values
from spacy_linclass.features.attributes.catalog import get_attribute
from spacy_linclass.features.attributes.lists import Resources
from spacy_linclass.features.attributes.names import checked_key
from spacy_linclass.features.attributes.vectors import WordVectors
from spacy_linclass.features.templates.parsing import LABEL, PREVIOUS_LABEL, parse_template
from spacy_linclass.features.tokens.batches import batches
from spacy_linclass.features.tokens.lexicon import START
from spacy_linclass.features.tokens.tokens import TokenReader, Tokens
from spacy_linclass.learners.checks import checked_count
from spacy_linclass.learners.problem import Problem
from spacy_linclass.linear.arrays import Doubles, Flags
from spacy_linclass.linear.embeddings import VECTOR
from spacy_linclass.linear.feature_table import BIAS, FeatureTable
from spacy_linclass.linear.limits import check_rows
from spacy_linclass.linear.weights import Weights
from spacy_linclass.tagger.augment import Augmenter, suits_variants
from spacy_linclass.tagger.by_boundary import ByBoundary
from spacy_linclass.tagger.by_sequence import BySequence
from spacy_linclass.tagger.by_token import ByToken
from spacy_linclass.tagger.checks import checked
from spacy_linclass.tagger.confidence import Confidence, Decoded, is_enough, split
from spacy_linclass.tagger.explain import Explainer
from spacy_linclass.tagger.gold import GoldBatch, TaggedDoc, labels_in, warn_of_misaligned
from spacy_linclass.tagger.method import Decoder, Method
from spacy_linclass.tagger.settings import TaggerSettings
from spacy_linclass.training.estimator import NO_GOLD, Estimator
from spacy_linclass.training.model import Model
from spacy_linclass.training.settings import AUTO
from spacy_linclass.training.tuning import Callback, Scorer, no_callback, train, tune

MOST_CELLS_TO_CALIBRATE = 10_000_000
"""Tokens times outputs, in `initialize`."""


class Tagger(Estimator[TaggerSettings, TaggedDoc]):
    """Finds labelled spans of tokens."""

    max_labels = 250  # the transitions grow with the square of this
    vectors: WordVectors | None

    def __init__(self, settings: TaggerSettings, resources: Resources) -> None:
        self.settings = settings = checked(settings)
        self.resources = resources
        self.reader = TokenReader()
        self.vectors = WordVectors() if settings.vectors else None
        self.confidence = Confidence()
        self._longest_span = 0
        self._method = _method_for(settings, (), self.vectors)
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
            self._method = _method_for(self.settings, self.labels, self.vectors)
        return self._method

    @property
    def outputs(self) -> tuple[str, ...]:
        return tuple(self.method.outputs)

    @property
    def attributes(self) -> list[str]:
        """The token attributes that the templates read."""
        return [name for name in self.method.templates.attributes if name != LABEL]

    @property
    def runs_user_code(self) -> bool:
        return any(name.startswith(EXTENSION_PREFIX) for name in self.attributes)

    # Training

    def fit(
        self,
        corpus: Sequence[TaggedDoc],
        dev: Sequence[TaggedDoc] = (),
        callback: Callback = no_callback,
    ) -> None:
        is_new, settings = not self.model.is_trained, self.settings
        self._add_labels_of(corpus)
        warn_of_misaligned(corpus)
        calibrates_on_dev = settings.calibrate and is_enough(dev)
        rest, held_out = self._split(corpus) if is_new and not calibrates_on_dev else (corpus, [])

        # The held-out part comes last, so that none of its mentions is swapped into the rest.
        augmenter = self._augmenter(corpus)
        problems = self._problems(rest, augmenter)
        if held_out:
            self._calibrate_on_holdout(problems, held_out)
            problems += self._problems(held_out, augmenter)
        if is_new and not problems:
            raise ValueError(NO_GOLD)

        if problems:
            problem, problems = self._joined(problems), []
            if dev:
                self.model = tune(
                    self.model, problem, settings.epochs, self._f1(dev), settings.threads, callback
                )
            else:
                train(self.model, problem, settings.epochs, callback)
        if calibrates_on_dev:
            self._calibrate(self.model.weights, dev)

    def calibrate_on(self, trials: Sequence[tuple["Tagger", Sequence[TaggedDoc]]]) -> None:
        if self.settings.calibrate:
            self._fit_confidence([x._found_and_gold(x.model.weights, docs) for x, docs in trials])

    def initialize(self, corpus: Sequence[TaggedDoc]) -> None:
        self.add_labels(labels_in(corpus))
        warn_of_misaligned(corpus)
        # The corpus may be too large to train on at once, so an even sample of it is taken.
        n_cells = sum(map(TaggedDoc.n_tokens, corpus)) * len(self.outputs)
        rest, held_out = self._split(corpus[:: 1 + n_cells // MOST_CELLS_TO_CALIBRATE])
        if held_out:
            trial = self.untrained()
            trial.add_labels(self.labels)
            trial._calibrate_on_holdout(trial._problems(rest, trial._augmenter(rest)), held_out)
            self.confidence = trial.confidence

    def partial_fit(self, batch: Sequence[TaggedDoc]) -> float:
        self._add_labels_of(batch)
        problems = self._problems(batch)
        return self.model.learn(self._joined(problems)) if problems else 0.0

    def gold_batch(self, docs: Sequence[TaggedDoc]) -> GoldBatch:
        return GoldBatch.of(docs, self.tokens([each.doc for each in docs]), self.labels)

    def _add_labels_of(self, docs: Sequence[TaggedDoc]) -> None:
        self.model.check_trainable()
        self.add_labels(labels_in(docs))
        check_rows(sum(map(TaggedDoc.n_tokens, docs)), len(self.outputs))

    def _augmenter(self, corpus: Sequence[TaggedDoc]) -> Augmenter | None:
        is_on = self.settings.augment
        if is_on is AUTO:
            is_on = suits_variants(corpus)
        return Augmenter(self.settings.seed) if is_on else None

    def _problems(
        self, docs: Sequence[TaggedDoc], augmenter: Augmenter | None = None
    ) -> list[Problem]:
        """Encode the documents and their variants, a batch at a time, and add their features."""
        problems, everything = [], chain(docs, augmenter.variants(docs) if augmenter else ())
        table = self.model.features
        number = table.find if self.model.is_full(self.settings.max_features) else table.add
        for batch in map(self.gold_batch, batches(everything, length=TaggedDoc.n_tokens)):
            if batch.is_known.any() and self.labels:
                problems.append(self.method.problem(batch, table, number))
                self._longest_span = int(batch.spans.lengths.max(initial=self._longest_span))
        return problems

    def _joined(self, problems: Sequence[Problem]) -> Problem:
        return self.method.joined(problems, len(self.model.features))

    def _split(
        self, corpus: Sequence[TaggedDoc]
    ) -> tuple[Sequence[TaggedDoc], Sequence[TaggedDoc]]:
        if not self.settings.calibrate or any(IS_TAUGHT.get(each.doc) for each in corpus):
            return corpus, []
        return split(corpus, self.settings.seed)

    def _calibrate_on_holdout(self, rest: Sequence[Problem], held_out: Sequence[TaggedDoc]) -> None:
        learner = self.model.learner
        epochs = min(self.settings.epochs, learner.epochs_to_settle)
        trial = train(self.model.untrained(learner), self._joined(rest), epochs)
        self._calibrate(trial.weights, held_out)

    def _calibrate(self, weights: Weights, docs: Sequence[TaggedDoc]) -> None:
        self._fit_confidence([self._found_and_gold(weights, docs)])

    def _found_and_gold(self, weights: Weights, docs: Sequence[TaggedDoc]) -> tuple[Decoded, Spans]:
        tokens, gold, is_known = self.gold_batch(docs)
        return self.method.decoder(weights, self._longest_span).decoded(tokens, ~is_known), gold

    def _fit_confidence(self, parts: Sequence[tuple[Decoded, Spans]]) -> None:
        self.confidence = Confidence.fitted(parts)
        if self.settings.objective == "sequence" and self.model.learner.is_conditional:
            # A CRF has weighed whole spans already. A threshold would drop half-right ones.
            self.confidence = replace(self.confidence, threshold=0.0)

    def _f1(self, dev: Sequence[TaggedDoc]) -> Scorer:
        """Exact-span F1. spaCy's scorer would take longer over one epoch than training does."""
        tokens, gold, is_known = self.gold_batch(dev)

        def f1(weights: Weights) -> float:
            counts = PRFScore()
            found = self.method.decoder(weights, self._longest_span).spans(tokens, ~is_known)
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
            decoder = self._decoder = self.method.decoder(weights, self._longest_span)
        return decoder

    def threshold(self, given: float | None) -> float:
        return self.confidence.threshold if given is None else given

    def predict(self, tokens: Tokens, is_blocked: Flags, threshold: float | None) -> Spans:
        """The entities that reach this threshold, or else the fitted one, on tokens not blocked."""
        return self._kept(self.decoder.spans(tokens, is_blocked), threshold)

    def predict_with_confidence(
        self, tokens: Tokens, is_blocked: Flags, threshold: float | None
    ) -> tuple[Spans, Doubles]:
        """With each document's chance that those are exactly its entities."""
        decoded = self.decoder.decoded(tokens, is_blocked)
        chances = self.confidence.of_documents(decoded, tokens.starts, self.threshold(threshold))
        return self._kept(decoded.spans, threshold), chances

    def _kept(self, decoded: Spans, given: float | None) -> Spans:
        spans, threshold = self.confidence(decoded), self.threshold(given)
        are_all_kept = min(spans.confidences.tolist(), default=1) >= threshold
        return spans if are_all_kept else spans[spans.reach(threshold)]

    def explainer(self, doc: Doc, is_blocked: Flags, threshold: float | None) -> Explainer:
        threshold = self.threshold(threshold)
        found = self.predict(tokens := self.tokens([doc]), is_blocked, 0.0)
        return Explainer(self.method, self.decoder, tokens, is_blocked, found, threshold)

    def features(self, doc: Doc) -> list[list[str]]:
        """The names of each token's features, without the bias and the previous label."""
        table = FeatureTable()
        rows = table.add(self.method.templates.rows(self.method.positions(self.tokens([doc]))))
        names = [table.names[feature] for feature in rows.features.tolist()]
        return [[n for n in names[a:b] if n != BIAS] for a, b in pairwise(rows.starts.tolist())]

    def raw_scores(self, doc: Doc) -> Doubles:
        """Each token's score for each output, without the previous label's part."""
        weights = self.model.weights
        rows = self.method.rows(self.tokens([doc]), weights.features.find)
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
        self.model = self.model.compacted(
            share, lambda name: name.startswith((PREVIOUS_LABEL, VECTOR))
        )

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "resources": self.resources.to_dict(),
            "confidence": self.confidence.to_dict(),
            "longest_span": self._longest_span,
        }

    def restored(self, content: dict[str, Any]) -> "Tagger":
        tagger = super().restored(content)
        tagger.resources.restore(content["resources"])
        tagger.confidence = Confidence.from_dict(content.get("confidence"))
        longest = content.get("longest_span", 0)
        tagger._longest_span = checked_count("longest_span", longest, low=0, high=2**31)
        return tagger

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_decoder": None}  # which holds compiled objects, and is made again


def _method_for(
    settings: TaggerSettings, labels: Sequence[str], vectors: WordVectors | None
) -> Method:
    if settings.decoder == "boundary":
        return ByBoundary(settings, labels, vectors)
    return (BySequence if settings.objective == "sequence" else ByToken)(settings, labels, vectors)
