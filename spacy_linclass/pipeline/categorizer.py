"""`linclass_textcat`: one row of features for each document, and a score for each label."""

import warnings
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import compress
from typing import Any, ClassVar

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.decoding.calibration import Calibration
from spacy_linclass.display.explanation import Explanation
from spacy_linclass.features.annotations import EXTENSION_PREFIX
from spacy_linclass.features.extras import Extractor
from spacy_linclass.features.names import checked_key
from spacy_linclass.features.tokens import Tokens
from spacy_linclass.formats.records import MAX_LABELS
from spacy_linclass.learners.holdout import held_out_scores
from spacy_linclass.learners.learner import MAX_IMPORTANCE, Problem, checked_number
from spacy_linclass.learners.naive_bayes import NEVER
from spacy_linclass.learners.ratios import count_presence
from spacy_linclass.learners.tuning import Judge
from spacy_linclass.linear.arrays import Doubles, Floats
from spacy_linclass.linear.feature_table import BIAS, FeatureTable
from spacy_linclass.linear.limits import check_rows, check_table
from spacy_linclass.linear.products import score
from spacy_linclass.linear.rows import Rows
from spacy_linclass.linear.weights import Weights
from spacy_linclass.pipeline.categories import Categories, Exclusive, Gold
from spacy_linclass.pipeline.categorizer_settings import CategorizerSettings
from spacy_linclass.pipeline.cats import set_cats
from spacy_linclass.pipeline.component import DROPPED_SHARE, LinearComponent
from spacy_linclass.pipeline.examples import Pair, prepared
from spacy_linclass.pipeline.explaining.categories import explain_category
from spacy_linclass.pipeline.statistics import Statistics, inverse_document_frequency
from spacy_linclass.pipeline.vectorizer import Vectorizer

FEWEST_DEV_DOCS = 50
FEWEST_TRAINING_DOCS = 200
"""Calibration uses dev if that is large enough, else held-out training data, else nothing."""


class Categorizer(LinearComponent[CategorizerSettings]):
    kind = "linclass_textcat"
    drops_idle_features = False
    max_labels = MAX_LABELS
    categories: ClassVar[Categories] = Exclusive()

    _statistics: Statistics

    def __init__(self, nlp: Language, name: str, config: dict[str, Any]) -> None:
        self._extractor: Extractor | None = config["extra_features"]
        settings = CategorizerSettings.from_config(config)
        super().__init__(nlp, name, settings, config["scorer"])

    def features(self, doc: Doc) -> dict[str, float]:
        """How often each feature occurs, by name."""
        table = FeatureTable()
        counts = self._vectorizer.count([doc], self._current_lexicon(), table.add)
        row = counts.weighted("counts", self._statistics.idf)
        assert row.values is not None
        return {
            table.names[f]: float(n) for f, n in zip(row.features[1:], row.values[1:], strict=True)
        }

    def raw_scores(self, doc: Doc) -> dict[str, float]:
        """Each label's score before it becomes a probability: a margin or a log-probability."""
        self._require_training()
        return dict(zip(self._labels, self._scores([doc])[0].tolist(), strict=True))

    @property
    def outputs(self) -> tuple[str, ...]:
        return self.labels

    def explain(self, doc: Doc, label: str | None = None) -> Explanation:
        """Why `label`, or else the label with the highest score, leads or trails its runner-up."""
        copy, weights = self._as_it_arrives(doc), self.model.weights
        return explain_category(
            doc,
            self._known_rows([copy], weights.features),
            self._vectorizer.words_behind(
                Tokens([copy], self._current_lexicon()), weights.features
            ),
            weights,
            self._labels,
            None if label is None else self._column(label),
            is_exclusive=isinstance(self.categories, Exclusive),
        )

    def compact(self, drop: float = DROPPED_SHARE) -> "Categorizer":
        super().compact(drop)
        self._statistics = Statistics(self._statistics.idf)
        return self

    def _parse_feature(self, template: str, values: str) -> tuple[int, str]:
        templates = self._vectorizer.templates
        options = [attributes for name, attributes in templates if name == template]
        if not options:
            names = ", ".join(dict.fromkeys(f"{name}=" for name, _ in templates))
            raise ValueError(
                f"{self.name!r} has no features named {template!r}. It has {BIAS}, and those that "
                f"start with {names}."
            )
        attributes = min(options, key=lambda option: abs(len(option) - len(values.split(" "))))
        return checked_key(template, attributes, values), f"{template}={values}"

    def _reset(self) -> None:
        super()._reset()
        self._vectorizer = Vectorizer(self._settings, self._extractor)
        self._statistics = Statistics()
        self._calibration = Calibration()

    def _n_outputs(self) -> int:
        return len(self._labels)

    def _runs_user_code(self) -> bool:
        return bool(self._extractor) or self._settings.attribute.startswith(EXTENSION_PREFIX)

    # Prediction

    def _annotate(self, docs: Sequence[Doc]) -> None:
        probabilities = self.categories.probabilities(self._scores(docs), self._calibration)
        set_cats(docs, self._labels, probabilities)

    def _scores(self, docs: Sequence[Doc]) -> Doubles:
        weights = self.model.weights
        # Rows of unit length give small sums, for which single precision is enough, and faster.
        precision = np.float32 if self._settings.weighting == "tfidf" else np.float64
        counts = self._vectorizer.count(docs, self._current_lexicon(), weights.features.find)
        scores = np.tile(weights.matrix[0].astype(np.float64), (len(docs), 1))  # the bias
        for block in counts.weighted_blocks(self._settings.weighting, self._statistics.idf):
            scores += score(block, weights.matrix, precision)
        return scores

    def _known_rows(self, docs: Sequence[Doc], table: FeatureTable) -> Rows:
        counts = self._vectorizer.count(docs, self._current_lexicon(), table.find)
        return counts.weighted(self._settings.weighting, self._statistics.idf)

    # Training

    def _gold_labels(self, examples: Sequence[Pair]) -> set[str]:
        self.categories.check(examples)
        return {label for example in examples for label in example.reference.cats}

    def _annotated(self, examples: Sequence[Pair]) -> tuple[list[Doc], Gold]:
        check_rows(len(examples), len(self._labels))
        gold = self.categories.gold(examples, self._labels)
        is_kept = gold.is_known.sum(axis=1) > 0
        return [example.predicted for example in compress(examples, is_kept)], gold[is_kept]

    def _problem(self, examples: Sequence[Pair], *, is_corpus: bool = False) -> Problem | None:
        settings, table = self._settings, self.model.features
        docs, gold = self._annotated(examples)
        if not docs:
            return None
        counts = self._vectorizer.count_and_admit(docs, self._current_lexicon(), table)
        check_table(len(table), len(self._labels))
        idf = self._statistics.idf
        if is_corpus:
            idf = inverse_document_frequency(counts.document_frequency(len(table)), len(docs))
        rows, answers = counts.weighted(settings.weighting, idf), gold.is_true.astype(np.float32)
        if is_corpus:
            self._statistics = Statistics(idf, self.categories.balanced_weights(gold))
            if settings.log_count_ratios:
                self._statistics.presence = count_presence(rows, answers, len(table))
        scales = None
        if settings.log_count_ratios:
            scales = self._statistics.step_scales(len(table), len(self._labels))
        return Problem(
            rows,
            answers,
            starts=np.arange(len(docs) + 1, dtype=np.int64),
            handicaps=np.where(gold.is_known, np.float32(0), np.float32(-np.inf)),
            importance=self._importance(gold),
            step_scales=scales,
        )

    def _importance(self, gold: Gold) -> Floats:
        setting = self._settings.class_weights
        weights = np.ones(len(self._labels), dtype=np.float32)
        if isinstance(setting, dict):
            weights[:] = [setting.get(label, 1) for label in self._labels]
        elif setting == "balanced":
            balanced = self._statistics.balanced_weights
            weights[: len(balanced)] = np.minimum(balanced, MAX_IMPORTANCE)
        return self.categories.importance(gold, weights)

    def _check_corpus(self, examples: Sequence[Pair]) -> None:
        self.categories.require_two_classes(examples, self._labels)
        if len(self.model.features) == 1 < self._settings.min_count:
            warnings.warn("No feature reaches `min_count`, so all texts score alike.", stacklevel=2)
        weights = self._settings.class_weights
        if isinstance(weights, dict) and (strangers := sorted(set(weights) - set(self._labels))):
            warnings.warn(
                f"`class_weights` names labels that the data lacks: {strangers}.", stacklevel=2
            )

    def _study_corpus(self, examples: Sequence[Pair]) -> None:
        annotated = [example for example in examples if example.reference.cats]
        # The start of a stream may well hold one class, but then its `cats` must name the others.
        if len(self._labels) == 1:
            self._check_corpus(examples)
        annotated = prepared(self._nlp, self, annotated, hide_gold=self._runs_user_code())
        if problem := self._problem(annotated, is_corpus=True):
            self._calibrate_on_holdout(problem)

    def _judge(self, dev: Sequence[Pair]) -> Judge:
        self.categories.check(dev)
        docs, gold = self._annotated(dev)
        if not docs:
            raise ValueError(f"No dev example has one of the labels of {self.name!r}.")
        rows, importance = self._known_rows(docs, self.model.features), self._importance(gold)

        def judge(weights: Weights) -> float:
            return self.categories.quality(
                score(rows, weights.matrix, np.float64), gold, importance
            )

        return judge

    def _finish_fit(self, corpus: Problem | None, dev: Sequence[Pair]) -> None:
        docs, gold = self._annotated(dev)
        if len(docs) >= FEWEST_DEV_DOCS:
            self._calibrate(self._scores(docs), gold)
        elif corpus:
            self._calibrate_on_holdout(corpus)

    def _calibrate_on_holdout(self, corpus: Problem) -> None:
        if self._settings.calibrate and len(corpus) >= FEWEST_TRAINING_DOCS:
            epochs = int(self._tuned.get("epochs", self._settings.epochs))
            is_held_out, scores = held_out_scores(self.model, corpus, epochs)
            assert corpus.handicaps is not None
            self._calibrate(scores, Gold(corpus.gold > 0, corpus.handicaps == 0)[is_held_out])

    def _calibrate(self, scores: Doubles, gold: Gold) -> None:
        # Naive Bayes is certain about a class that it never saw, and no slope can mend that.
        gold = replace(gold, is_known=gold.is_known & (np.abs(scores) < -NEVER / 2))
        if self._settings.calibrate and (gold.is_true & gold.is_known).any():
            self._calibration = self.categories.calibrate(scores, gold, self._importance(gold))

    # Saving

    def _to_dict(self) -> dict[str, Any]:
        own = {"statistics": self._statistics.to_dict(), "calibration": asdict(self._calibration)}
        return super()._to_dict() | own

    def _restore(self, content: dict[str, Any]) -> None:
        super()._restore(content)
        if self._settings.has_extra_features and not self._extractor:
            raise ValueError("it was trained with `extra_features`, which the config does not name")
        sizes = len(self.model.features), len(self._labels)
        self._statistics = Statistics.from_dict(content["statistics"], *sizes)
        line = content["calibration"]
        self._calibration = Calibration(
            checked_number("slope", line["slope"], low=0), checked_number("offset", line["offset"])
        )
