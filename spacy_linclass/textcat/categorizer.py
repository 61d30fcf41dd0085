"""The categorizer: one row of features for each document, and a score for each label."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
from spacy.tokens import Doc

from spacy_linclass.decoding.probabilities import Calibration
from spacy_linclass.display.explanation import Explanation
from spacy_linclass.features.attributes.annotations import EXTENSION_PREFIX
from spacy_linclass.features.attributes.names import checked_key
from spacy_linclass.features.documents.counts import Counts
from spacy_linclass.features.documents.pooled_vectors import embeddings, mean_of
from spacy_linclass.learners.checks import MAX_SAMPLE_WEIGHT, checked_number
from spacy_linclass.learners.naive_bayes import NEVER
from spacy_linclass.learners.problem import INDEPENDENT, Problem
from spacy_linclass.learners.ratios import count_presence
from spacy_linclass.linear.arrays import Doubles, Floats
from spacy_linclass.linear.embeddings import VECTOR, Embeddings
from spacy_linclass.linear.feature_table import BIAS, FeatureTable, KeyedRows, Numbering
from spacy_linclass.linear.index import Index
from spacy_linclass.linear.limits import check_rows, check_table
from spacy_linclass.linear.rows import Rows, pick_rows
from spacy_linclass.linear.weights import Weights
from spacy_linclass.textcat.checks import checked
from spacy_linclass.textcat.confidence import confidences, evidence, usual_evidence
from spacy_linclass.textcat.explain import explain_category, pooled_words
from spacy_linclass.textcat.gold import Gold, LabelledDoc
from spacy_linclass.textcat.labels import MAX_LABELS
from spacy_linclass.textcat.rehearsal import with_rehearsal
from spacy_linclass.textcat.settings import (
    ENOUGH_STEPS,
    FEWEST_EPOCHS,
    MOST_EPOCHS,
    CategorizerSettings,
)
from spacy_linclass.textcat.statistics import Statistics, inverse_document_frequency
from spacy_linclass.textcat.task import Task
from spacy_linclass.textcat.vectorizer import Vectorizer
from spacy_linclass.training.calibration import (
    best_threshold,
    calibration_from_dict,
    calibration_to_dict,
)
from spacy_linclass.training.estimator import NO_GOLD, Estimator
from spacy_linclass.training.holdout import held_out_scores
from spacy_linclass.training.model import Model
from spacy_linclass.training.settings import AUTO
from spacy_linclass.training.tuning import Callback, Scorer, no_callback, train, tune

FEWEST_DEV_DOCS = 50
FEWEST_TRAINING_DOCS = 200
"""Calibration uses dev if that is large enough, else held-out training data, else nothing."""
FEWEST_FOR_EVIDENCE = 20


class Categorizer(Estimator[CategorizerSettings, LabelledDoc]):
    """Gives each document a probability for each label."""

    max_labels = MAX_LABELS

    def __init__(self, settings: CategorizerSettings, task: Task) -> None:
        self.settings = settings = checked(settings)
        self.task = task
        structure = settings.multiclass if task.is_exclusive else INDEPENDENT
        self.model = Model(settings.learner, structure, settings.seed, drops_unused_features=False)
        self.model.resize(0)
        self._vectorizer = Vectorizer(settings)
        self.vectors = self._vectorizer.vectors
        self._statistics = Statistics()
        self._calibration = Calibration()
        self._usual_evidence = 0.0

    def untrained(self, settings: CategorizerSettings | None = None) -> "Categorizer":
        return Categorizer(settings or self.settings, self.task)

    @property
    def outputs(self) -> tuple[str, ...]:
        return self.labels

    @property
    def runs_user_code(self) -> bool:
        settings = self.settings
        return bool(settings.extra_features) or settings.attribute.startswith(EXTENSION_PREFIX)

    # Training

    def fit(
        self,
        corpus: Sequence[LabelledDoc],
        dev: Sequence[LabelledDoc] = (),
        callback: Callback = no_callback,
    ) -> None:
        is_new, epochs = not self.model.is_trained, self.epochs_for(len(corpus))
        docs, gold = self._admitted(corpus)
        problem = self._problem(docs, gold, takes_statistics=is_new)
        if is_new and not problem:
            raise ValueError(NO_GOLD)
        if is_new:
            self._check_corpus(corpus)
        elif problem:
            is_exclusive = self.task.is_exclusive
            problem = with_rehearsal(
                problem, self.model, self._statistics, is_exclusive=is_exclusive
            )

        self.task.check(dev)
        dev_docs, dev_gold = self._annotated(dev)
        if problem and dev:
            self.model = tune(
                self.model, problem, epochs, self._quality(dev_docs, dev_gold), callback
            )
        elif problem:
            train(self.model, problem, epochs, callback)

        if len(dev_docs) >= FEWEST_DEV_DOCS:
            self._calibrate(self.raw_scores(dev_docs), dev_gold)
            if self.settings.calibrate:
                self._usual_evidence = usual_evidence(self._evidence(dev_docs))
        elif problem and is_new:
            self._calibrate_on_holdout(problem, gold, epochs)
        if dev_gold.is_true.any() and not self.task.is_exclusive:
            is_true, is_known = dev_gold.is_true, dev_gold.is_known
            threshold, _ = best_threshold(self.predict(dev_docs)[is_known], is_true[is_known])
            self.model.tuned["threshold"] = max(threshold, 0.0)

    def epochs_for(self, n_documents: int) -> int:
        if self.settings.epochs is not AUTO:
            return self.settings.epochs
        if self.model.is_trained or not self.vectors:
            return FEWEST_EPOCHS
        return min(max(ENOUGH_STEPS // max(n_documents, 1), FEWEST_EPOCHS), MOST_EPOCHS)

    def initialize(self, corpus: Sequence[LabelledDoc]) -> None:
        docs, gold = self._admitted(corpus)
        problem = self._problem(docs, gold, takes_statistics=True)
        # The start of a stream may well hold one class, but then its `cats` must name the others.
        if len(self.labels) == 1:
            self._check_corpus(corpus)
        if problem:
            self._calibrate_on_holdout(problem, gold, self.settings.epochs or FEWEST_EPOCHS)

    def partial_fit(self, batch: Sequence[LabelledDoc]) -> float:
        problem = self._problem(*self._admitted(batch), takes_statistics=False)
        return self.model.learn(problem) if problem else 0.0

    def _admitted(self, given: Sequence[LabelledDoc]) -> tuple[list[Doc], Gold]:
        """Check the gold, add its labels, and return the documents that have some."""
        self.model.check_trainable()
        self.task.check(given)
        self.add_labels({label for each in given for label in each.cats})
        return self._annotated(given)

    def _problem(self, docs: list[Doc], gold: Gold, *, takes_statistics: bool) -> Problem | None:
        """Encode the documents, and add their features."""
        if not docs:
            return None
        settings, table = self.settings, self.model.features
        counts = self._vectorizer.count_and_admit(docs, table)
        if takes_statistics:
            idf = inverse_document_frequency(counts.document_frequency(len(table)), len(docs))
            self._statistics = Statistics(idf, self.task.balanced_weights(gold))
            if counts.pools is not None:
                self._statistics.mean_vectors = mean_of(counts.pools)
        rows = counts.weighted(settings.weighting, self._statistics.idf)
        rows = replace(rows, embeddings=self._embeddings(counts, table.add))
        check_table(len(table), len(self.labels))
        answers, scales = gold.is_true.astype(np.float32), None
        if settings.log_count_ratios:
            if takes_statistics:
                self._statistics.presence = count_presence(rows, answers, len(table))
            scales = self._statistics.step_scales(len(table), len(self.labels))
        return Problem(
            rows,
            answers,
            starts=np.arange(len(docs) + 1, dtype=np.int64),
            costs=np.where(gold.is_known, np.float32(0), np.float32(-np.inf)),
            sample_weights=self._sample_weights(gold),
            step_scales=scales,
        )

    def _annotated(self, given: Sequence[LabelledDoc]) -> tuple[list[Doc], Gold]:
        """The documents of which some label is known, and their gold."""
        check_rows(len(given), len(self.labels))
        gold = self.task.gold(given, self.labels)
        is_kept = gold.is_known.sum(axis=1) > 0
        return [each.doc for each in compress(given, is_kept)], gold[is_kept]

    def _sample_weights(self, gold: Gold) -> Floats:
        setting = self.settings.class_weights
        weights = np.ones(len(self.labels), dtype=np.float32)
        if isinstance(setting, dict):
            weights[:] = [setting.get(label, 1) for label in self.labels]
        elif setting == "balanced":
            balanced = self._statistics.balanced_weights
            weights[: len(balanced)] = np.minimum(balanced, MAX_SAMPLE_WEIGHT)
        # Counts add up, but the other learners minimise a mean, for which only shares matter.
        unit = 1 if self.model.learner.counts_once else gold.weights.mean()
        return np.asarray(self.task.sample_weights(gold, weights) * (gold.weights / unit))

    def _check_corpus(self, corpus: Sequence[LabelledDoc]) -> None:
        self.task.require_two_classes(corpus, self.labels)
        if len(self.model.features) == 1 < self.settings.min_count:
            warnings.warn("No feature reaches `min_count`, so all texts score alike.", stacklevel=2)
        weights = self.settings.class_weights
        if isinstance(weights, dict) and (strangers := sorted(set(weights) - set(self.labels))):
            warnings.warn(
                f"`class_weights` names labels that the data lacks: {strangers}.", stacklevel=2
            )

    def _quality(self, docs: Sequence[Doc], gold: Gold) -> Scorer:
        if not docs:
            raise ValueError("No dev example has one of the categorizer's labels.")
        counts = self._vectorizer.count(docs, self.model.features.find)
        sample_weights = self._sample_weights(gold)
        return lambda weights: self.task.quality(self._score(counts, weights), gold, sample_weights)

    def _calibrate_on_holdout(self, corpus: Problem, gold: Gold, epochs: int) -> None:
        if not self.settings.calibrate or len(corpus) < FEWEST_FOR_EVIDENCE:
            return
        epochs = int(self.model.tuned.get("epochs", epochs))
        is_held_out, scores = held_out_scores(self.model, corpus, epochs)
        rows = pick_rows(corpus.rows, is_held_out)
        is_in_others = np.bincount(corpus.rows.features)[rows.features] > 1
        self._usual_evidence = usual_evidence(
            evidence(self.task.leads(scores), rows, is_in_others, self._statistics.idf)
        )
        if len(corpus) >= FEWEST_TRAINING_DOCS:
            self._calibrate(scores, gold[is_held_out])

    def _calibrate(self, scores: Doubles, gold: Gold) -> None:
        # Naive Bayes is certain about a class that it never saw, and no temperature can mend that.
        gold = replace(gold, is_known=gold.is_known & (np.abs(scores) < -NEVER / 2))
        if self.settings.calibrate and (gold.is_true & gold.is_known).any():
            self._calibration = self.task.calibrate(scores, gold, self._sample_weights(gold))

    # Prediction

    def predict(self, docs: Sequence[Doc]) -> Doubles:
        """Each document's probability of each label."""
        return self.probabilities(self.raw_scores(docs))

    def probabilities(self, scores: Doubles) -> Doubles:
        return self.task.probabilities(scores, self._calibration)

    def raw_scores(self, docs: Sequence[Doc]) -> Doubles:
        weights = self.model.weights
        if not docs:
            return np.zeros((0, len(self.labels)))
        return self._score(self._vectorizer.count(docs, weights.features.find), weights)

    def confidence(self, docs: Sequence[Doc]) -> Doubles:
        """The best label's probability, made less where the text is unlike the training texts."""
        return confidences(self.predict(docs), self._evidence(docs), self._usual_evidence)

    def _evidence(self, docs: Sequence[Doc]) -> Doubles:
        weights, unknown = self.model.weights, Index()
        n_known = len(weights.features)

        def number(keyed: KeyedRows) -> Rows:
            ids = weights.features.index.find(keyed.keys)
            is_new = (ids < 0) & (keyed.keys != 0)
            ids[is_new] = n_known + unknown.add(keyed.keys[is_new])[0]
            return keyed.numbered(ids)

        counts = self._vectorizer.count(docs, number)
        rows = counts.weighted(self.settings.weighting, self._statistics.idf)
        assert rows.values is not None
        is_known = rows.features < n_known
        known = Rows(
            rows.starts,
            rows.features * is_known,
            rows.values * is_known,
            self._embeddings(counts, weights.features.find),
        )
        return evidence(
            self.task.leads(weights.score(known, np.float64)), rows, is_known, self._statistics.idf
        )

    def explain(self, doc: Doc, label: str | None) -> Explanation:
        """Why `label`, or else the best label, leads or trails its runner-up."""
        weights = self.model.weights
        counts = self._vectorizer.count([doc], weights.features.find)
        by_word = []
        if self.vectors:
            shares = self._vectorizer.vector_shares(doc)
            by_word = pooled_words(doc, *shares, self._statistics.mean_vectors, weights)
        return explain_category(
            doc,
            counts.weighted(self.settings.weighting, self._statistics.idf),
            self._score(counts, weights)[0],
            self._vectorizer.words_behind(doc, weights.features),
            by_word,
            weights,
            self.labels,
            None if label is None else self.column_of(label),
            is_exclusive=self.task.is_exclusive,
            attribute=self.settings.attribute,
        )

    def _score(self, counts: Counts, weights: Weights) -> Doubles:
        """The bias, plus each block's rows times the weights."""
        # Rows of unit length give small sums, for which single precision is enough, and faster.
        precision = np.float32 if self.settings.weighting == "tfidf" else np.float64
        blocks = counts.weighted_blocks(self.settings.weighting, self._statistics.idf)
        scores = np.tile(weights.row(0).astype(np.float64), (len(blocks[0]), 1))
        blocks[0] = replace(blocks[0], embeddings=self._embeddings(counts, weights.features.find))
        for block in blocks:
            scores += weights.score(block, precision)
        return scores

    def _embeddings(self, counts: Counts, number: Numbering) -> Embeddings | None:
        pools = counts.pools
        return None if pools is None else embeddings(pools, self._statistics.mean_vectors, number)

    def features(self, doc: Doc) -> dict[str, float]:
        """How often each feature occurs, by name."""
        table = FeatureTable()
        row = self._vectorizer.count([doc], table.add).weighted("counts", self._statistics.idf)
        assert row.values is not None
        cells = self._vectorizer.cell_counts(doc)
        names = (table.names[feature] for feature in row.features[1:])
        return dict(zip(names, row.values[1:].tolist(), strict=True)) | cells

    def parse_feature(self, template: str, values: str) -> tuple[int, str]:
        templates = self._vectorizer.templates
        options = [kinds for name, kinds in templates if name == template]
        if not options:
            names = ", ".join(dict.fromkeys(f"{name}=" for name, _ in templates))
            raise ValueError(
                f"The categorizer has no features named {template!r}. It has {BIAS}, and those "
                f"that start with {names}."
            )
        kinds = min(options, key=lambda option: abs(len(option) - len(values.split(" "))))
        return checked_key(template, kinds, values), f"{template}={values}"

    # Saving

    def compact(self, share: float) -> None:
        self.model = self.model.compacted(share, lambda name: name.startswith(VECTOR))
        self._statistics = Statistics(
            self._statistics.idf, mean_vectors=self._statistics.mean_vectors
        )

    def to_dict(self) -> dict[str, Any]:
        content = super().to_dict()
        content["settings"]["has_extra_features"] = bool(self.settings.extra_features)
        content["statistics"] = self._statistics.to_dict()
        content["usual_evidence"] = self._usual_evidence
        return content | {"calibration": calibration_to_dict(self._calibration)}

    def restored(self, content: dict[str, Any]) -> "Categorizer":
        if content["settings"]["has_extra_features"] and not self.settings.extra_features:
            raise ValueError("it was trained with `extra_features`, which the config does not name")
        result = super().restored(content)
        sizes = len(result.model.features), len(result.labels)
        result._statistics = Statistics.from_dict(content["statistics"], *sizes)
        result._calibration = calibration_from_dict(content["calibration"])
        result._usual_evidence = checked_number("evidence", content.get("usual_evidence", 0), low=0)
        return result
