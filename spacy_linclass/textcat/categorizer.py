"""The categorizer: one row of features for each document, and a score for each label."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
from spacy.tokens import Doc

from spacy_linclass.data.categories import MAX_LABELS, TRUE_FROM
from spacy_linclass.data.copies import copy_groups
from spacy_linclass.data.explanation import Explanation
from spacy_linclass.data.keys import IS_TAUGHT
from spacy_linclass.decoding.probabilities import Calibration
from spacy_linclass.features.attributes.annotations import EXTENSION_PREFIX
from spacy_linclass.learners.checks import checked_number
from spacy_linclass.learners.naive_bayes import NEVER
from spacy_linclass.learners.problem import INDEPENDENT, Problem
from spacy_linclass.learners.ratios import count_presence
from spacy_linclass.linear.arrays import Doubles, Floats
from spacy_linclass.linear.embeddings import VECTOR
from spacy_linclass.linear.limits import DENSE_CELLS, DENSE_LABELS, check_table
from spacy_linclass.linear.rows import pick_rows
from spacy_linclass.linear.support import cells_that_meet
from spacy_linclass.linear.weights import Weights
from spacy_linclass.textcat.checks import checked
from spacy_linclass.textcat.choices import chosen_for, left_open, reopened
from spacy_linclass.textcat.class_weights import class_weights, warn_of_strangers
from spacy_linclass.textcat.confidence import confidences, evidence, known_shares, usual_evidence
from spacy_linclass.textcat.explain import explain_category, pooled_words
from spacy_linclass.textcat.gold import Gold, LabelledDoc
from spacy_linclass.textcat.rehearsal import with_rehearsal
from spacy_linclass.textcat.scores import DocumentScores, Texts
from spacy_linclass.textcat.settings import (
    ENOUGH_STEPS,
    FEWEST_EPOCHS,
    MOST_EPOCHS,
    CategorizerSettings,
)
from spacy_linclass.textcat.statistics import Statistics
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
from spacy_linclass.training.threads import meanwhile
from spacy_linclass.training.tuning import Callback, Scorer, no_callback, train, tune

FEWEST_DEV_DOCS = 50
FEWEST_TRAINING_DOCS = 200
"""Calibration uses dev if that is large enough, else held-out training data, else nothing."""
FEWEST_FOR_EVIDENCE = 20


class Categorizer(Estimator[CategorizerSettings, LabelledDoc]):
    """Gives each document a probability for each label."""

    max_labels = MAX_LABELS

    def __init__(self, settings: CategorizerSettings, task: Task) -> None:
        self.task = task
        self.chosen: dict[str, Any] = {}
        """What the first corpus has decided otherwise than usual."""
        self._given = settings
        self._take(settings)
        self._statistics = Statistics()
        self._calibration = Calibration()
        self._usual_evidence = 0.0
        self._threshold = TRUE_FROM
        self._scores: DocumentScores | None = None

    def _take(self, settings: CategorizerSettings) -> None:
        self.settings = settings = checked(settings)
        structure = settings.multiclass if self.task.is_exclusive else INDEPENDENT
        self.model = Model(settings.learner, structure, settings.seed, drops_unused_features=False)
        self.model.resize(len(self.labels))
        self.vectorizer = Vectorizer(settings)
        self.vectors = self.vectorizer.vectors

    def untrained(self, settings: CategorizerSettings | None = None) -> "Categorizer":
        return Categorizer(settings or self._given, self.task)

    @property
    def outputs(self) -> tuple[str, ...]:
        return self.labels

    @property
    def threshold(self) -> float:
        """For independent labels: the best on dev, else on held-out training data, else 0.5."""
        return self.model.tuned.get("threshold", self._threshold)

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
        calibrates_on_dev = len(dev_docs) >= FEWEST_DEV_DOCS
        is_taught, threads = any(map(IS_TAUGHT.get, docs)), self.settings.threads
        calibrates_on_holdout = is_new and not (calibrates_on_dev or is_taught)
        if problem and dev:
            quality = self._quality(dev_docs, dev_gold)
            self.model = tune(self.model, problem, epochs, quality, threads, callback)
            if calibrates_on_holdout:
                epochs = int(self.model.tuned["epochs"])
                self._calibrate_on_holdout(problem, docs, gold, epochs, threads)
        elif problem:
            with meanwhile(partial(train, self.model, problem, epochs, callback), threads) as rest:
                if calibrates_on_holdout:
                    self._calibrate_on_holdout(problem, docs, gold, epochs, rest)

        if calibrates_on_dev and self.settings.calibrate:
            self._calibrate(self.raw_scores(dev_docs), dev_gold)
            self._usual_evidence = usual_evidence(self._evidence(dev_docs))
        if self._has_threshold(dev_gold):
            scores = self.raw_scores(dev_docs)
            self.model.tuned["threshold"] = self._best_threshold(scores, dev_gold)

    def calibrate_on(self, trials: Sequence[tuple["Categorizer", Sequence[LabelledDoc]]]) -> None:
        """They must have these labels, in this order."""
        _, gold = self._annotated([each for _, docs in trials for each in docs])
        if not self.settings.calibrate or len(gold.is_true) < FEWEST_FOR_EVIDENCE:
            return
        asked = [(trial, self._annotated(docs)[0]) for trial, docs in trials]
        scores = np.vstack([trial.raw_scores(docs) for trial, docs in asked])
        self._calibrate(scores, gold)
        evidences = [trial._evidence(docs) for trial, docs in asked if docs]
        self._usual_evidence = usual_evidence(np.concatenate(evidences))
        if len(scores) >= FEWEST_DEV_DOCS:
            self._set_threshold(scores, gold)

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
            epochs = self.settings.epochs or FEWEST_EPOCHS
            self._calibrate_on_holdout(problem, docs, gold, epochs, self.settings.threads)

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
        if takes_statistics and len(self.model.features) == 1:
            self._choose_settings(docs)
        settings, model, table = self.settings, self.model, self.model.features
        if model.is_full(settings.max_features):
            counts = self.vectorizer.count(docs, table.find)
        else:
            counts = self.vectorizer.count_and_admit(docs, table)
        if takes_statistics:
            self._statistics = Statistics.of(counts, len(table), self.task.balanced_weights(gold))
        rows = counts.weighted(settings.weighting, self._statistics.idf)
        rows = replace(rows, embeddings=self._statistics.embeddings(counts, table.add))
        if takes_statistics and self._needs_sparse_weights():
            model.make_sparse()
        scales = None
        if model.support is not None:
            model.admit(cells_that_meet(rows, gold.is_true))
        elif settings.log_count_ratios:
            check_table(len(table), len(self.labels))
            if takes_statistics:
                self._statistics.presence = count_presence(rows, gold.is_true, len(table))
            scales = self._statistics.step_scales(len(table), len(self.labels))
        starts = np.arange(len(docs) + 1, dtype=np.int64)
        return Problem(rows, gold.is_true, starts, gold.costs(), self._sample_weights(gold), scales)

    def _choose_settings(self, docs: Sequence[Doc]) -> None:
        self.chosen = chosen_for(docs, self.vectorizer.tokens, len(self.labels), self._given)
        if self.chosen:
            self._take(replace(self._given, **self.chosen))

    def _needs_sparse_weights(self) -> bool:
        """Naive Bayes smooths every cell, and word vectors stand with every label."""
        is_possible = not (self.model.learner.counts_once or self.vectors)
        n_cells = len(self.model.features) * len(self.labels)
        return is_possible and (n_cells >= DENSE_CELLS or len(self.labels) >= DENSE_LABELS)

    def _annotated(self, given: Sequence[LabelledDoc]) -> tuple[list[Doc], Gold]:
        """The documents of which some label is known, and their gold."""
        gold = self.task.gold(given, self.labels)
        is_kept = gold.is_known.sum(axis=1) > 0
        docs = [each.doc for each in compress(given, is_kept)]
        return docs, gold if is_kept.all() else gold[is_kept]

    def _sample_weights(self, gold: Gold) -> Floats:
        by_class = class_weights(self.settings.class_weights, self.labels, self._statistics)
        # Counts add up, but the other learners minimise a mean, for which only shares matter.
        unit = 1 if self.model.learner.counts_once else gold.weights.mean()
        return np.asarray(self.task.sample_weights(gold, by_class) * (gold.weights / unit))

    def _check_corpus(self, corpus: Sequence[LabelledDoc]) -> None:
        self.task.require_two_classes(corpus, self.labels)
        if len(self.model.features) == 1 < self.settings.min_count:
            warnings.warn("No feature reaches `min_count`, so all texts score alike.", stacklevel=2)
        warn_of_strangers(self.settings.class_weights, self.labels)

    def _quality(self, docs: Sequence[Doc], gold: Gold) -> Scorer:
        if not docs:
            raise ValueError("No dev example has one of the categorizer's labels.")
        counts = self.vectorizer.count(docs, self.model.features.find)
        sample_weights = self._sample_weights(gold)

        def quality(weights: Weights) -> float:
            scores = DocumentScores(self.vectorizer, self._statistics, weights).of_counts(counts)
            return self.task.quality(scores, gold, sample_weights)

        return quality

    def _calibrate_on_holdout(
        self, corpus: Problem, docs: Sequence[Doc], gold: Gold, epochs: int, threads: int | None
    ) -> None:
        if not self.settings.calibrate or len(corpus) < FEWEST_FOR_EVIDENCE:
            return
        is_held_out, scores = held_out_scores(
            self.model, corpus, copy_groups(docs), epochs, threads
        )
        rows, gold = pick_rows(corpus.rows, is_held_out), gold[is_held_out]
        is_in_others = np.bincount(corpus.rows.features)[rows.features] > 1
        shares = known_shares(rows, is_in_others, self._statistics.idf)
        self._usual_evidence = usual_evidence(evidence(self.task.leads(scores), shares))
        if len(corpus) >= FEWEST_TRAINING_DOCS:
            self._calibrate(scores, gold)
            self._set_threshold(scores, gold)

    def _set_threshold(self, scores: Doubles, gold: Gold) -> None:
        # The user's weights are there to move the decisions, which the best threshold would undo.
        if self._has_threshold(gold) and self.settings.class_weights in (None, {}, "balanced"):
            self._threshold = self._best_threshold(scores, gold)

    def _calibrate(self, scores: Doubles, gold: Gold) -> None:
        # Naive Bayes is certain about a class that it never saw, and no temperature can mend that.
        gold = replace(gold, is_known=gold.is_known & (np.abs(scores) < -NEVER / 2))
        if (gold.is_true & gold.is_known).any():
            self._calibration = self.task.calibrate(scores, gold, self._sample_weights(gold))

    def _has_threshold(self, gold: Gold) -> bool:
        return not self.task.is_exclusive and bool(gold.is_true.any())

    def _best_threshold(self, scores: Doubles, gold: Gold) -> float:
        shares, is_true = self.probabilities(scores)[gold.is_known], gold.is_true[gold.is_known]
        return max(best_threshold(shares, is_true)[0], 0.0)

    # Prediction

    def predict(self, docs: Texts) -> Doubles:
        """Each document's probability of each label."""
        return self.probabilities(self.raw_scores(docs))

    def probabilities(self, scores: Doubles) -> Doubles:
        return self.task.probabilities(scores, self._calibration)

    def raw_scores(self, docs: Texts) -> Doubles:
        return self.scores.of(docs)

    @property
    def scores(self) -> DocumentScores:
        scores, weights = self._scores, self.model.weights
        if scores is None or scores.weights is not weights:
            scores = self._scores = DocumentScores(self.vectorizer, self._statistics, weights)
        return scores

    def confidence(self, docs: Texts) -> Doubles:
        """The best label's probability, made less where the text is unlike the training texts."""
        return self.predict_with_confidence(docs)[1]

    def predict_with_confidence(self, docs: Texts) -> tuple[Doubles, Doubles]:
        scores, diluted, shares = self.scores.with_unknown(docs)
        probabilities, found = (
            self.probabilities(scores),
            evidence(self.task.leads(diluted), shares),
        )
        return probabilities, confidences(probabilities, found, self._usual_evidence)

    def _evidence(self, docs: Texts) -> Doubles:
        _, diluted, shares = self.scores.with_unknown(docs)
        return evidence(self.task.leads(diluted), shares)

    def explain(self, doc: Doc, label: str | None) -> Explanation:
        """Why `label`, or else the best label, leads or trails its runner-up."""
        weights = self.model.weights
        counts = self.vectorizer.count([doc], weights.features.find)
        by_word = []
        if self.vectors:
            shares = self.vectorizer.vector_shares(doc)
            by_word = pooled_words(doc, *shares, self._statistics.mean_vectors, weights)
        return explain_category(
            doc,
            counts.weighted(self.settings.weighting, self._statistics.idf),
            self.scores.of_counts(counts)[0],
            self.vectorizer.words_behind(doc, weights.features),
            by_word,
            weights,
            self.labels,
            None if label is None else self.column_of(label),
            is_exclusive=self.task.is_exclusive,
            attribute=self.settings.attribute,
        )

    def features(self, doc: Doc) -> dict[str, float]:
        return self.vectorizer.features(doc)

    def parse_feature(self, template: str, values: str) -> tuple[int, str]:
        return self.vectorizer.parse_feature(template, values)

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
        content["chosen"], content["left_open"] = self.chosen, left_open(self._given)
        content["usual_evidence"], content["threshold"] = self._usual_evidence, self._threshold
        return content | {"calibration": calibration_to_dict(self._calibration)}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_scores": None}  # which is a cache

    def restored(self, content: dict[str, Any]) -> "Categorizer":
        if content["settings"]["has_extra_features"] and not self.settings.extra_features:
            raise ValueError("it was trained with `extra_features`, which the config does not name")
        result = super().restored(content)
        sizes = len(result.model.features), len(result.labels)
        result._statistics = Statistics.from_dict(content["statistics"], *sizes)
        result._calibration = calibration_from_dict(content["calibration"])
        result._usual_evidence = checked_number("evidence", content.get("usual_evidence", 0), low=0)
        threshold = content.get("threshold", TRUE_FROM)
        result._threshold = checked_number("threshold", threshold, low=0, high=1)
        result.chosen = dict(content.get("chosen", {}))
        result._given = reopened(result.settings, content.get("left_open", ()))
        return result
