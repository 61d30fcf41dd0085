"""An encoder's head for categories. It learns from their names, the labelled texts and the pool.

1. Logistic regression on the labelled texts corrects what the names say:

       score of a category = trust · (its name's vector · the text's vector) + weights · features

2. While there are few labelled texts, exclusive categories move towards the pool's clusters.

3. The answers spread among neighbours, and the labelled texts keep theirs. This is label
   propagation (Zhu and Ghahramani 2002).

4. Logistic regression on the likeliest answers gives the probabilities, for a pool of any size.

The two steps in the middle, which are in `smoothing.py`, stay tied to the answers that they are
given. Free clustering would drift to the topics, and so ruin other categories, such as sentiment.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from spacy.attrs import LOWER
from spacy.tokens import Doc

from spacy_linclass.data.keys import SAMPLE_WEIGHT
from spacy_linclass.decoding.probabilities import Calibration
from spacy_linclass.learners.logistic import Logistic
from spacy_linclass.learners.problem import INDEPENDENT, Problem
from spacy_linclass.linear.arrays import Doubles, Flags, Floats
from spacy_linclass.linear.rows import dense_rows
from spacy_linclass.teaching.encoder import Encoder
from spacy_linclass.teaching.smoothing import clustered, propagated
from spacy_linclass.teaching.teacher import Lesson
from spacy_linclass.textcat.gold import Gold, LabelledDoc
from spacy_linclass.textcat.multi_label import MultiLabel
from spacy_linclass.textcat.single_label import SingleLabel

SAMPLE = 10_000
"""The head learns from at most so many texts of the pool, and answers for so many at once."""
FULL_TRUST, PRIOR_TEXTS = 10.0, 5
"""The trust in the names until labelled texts speak against it, and as how many it counts."""
SHARPNESS = 2.0
"""Regression on a few texts is less sure than it could be, so its scores are multiplied."""
COMMON_WORDS, WORDS_LENGTH, BIAS_VALUE = 100, 0.5, 0.3
"""Beside a text's vector, whose length is 1."""
PRIOR_VARIANCE, LEARN_RATE = 50.0, 4.0
FEWEST_EPOCHS, MOST_EPOCHS, ENOUGH_STEPS = 3, 50, 20_000


def category_probabilities(lesson: Lesson, docs: Sequence[Doc], encoder: Encoder) -> Doubles:
    """Documents by categories. An independent one is true from 0.5."""
    result = np.empty((len(docs), len(lesson.categories)))
    if docs:
        sample = np.random.default_rng(lesson.seed).permutation(len(docs))[:SAMPLE]
        head = Head(lesson, [docs[i] for i in sample], encoder)
        for start in range(0, len(docs), SAMPLE):
            result[start : start + SAMPLE] = head.predict(docs[start : start + SAMPLE])
    return result


class Head:
    """It is fitted as it is made. In its matrices, the labelled texts come before the pool."""

    def __init__(self, lesson: Lesson, pool: Sequence[Doc], encoder: Encoder) -> None:
        self._lesson, self._encoder = lesson, encoder
        self._task = SingleLabel() if lesson.is_exclusive else MultiLabel()
        given = [LabelledDoc(doc, doc.cats, SAMPLE_WEIGHT.get(doc)) for doc in lesson.labelled]
        gold = self._task.gold(given, list(lesson.categories))
        usable = np.flatnonzero(gold.is_known.any(axis=1))
        docs, gold, n = [*(given[i].doc for i in usable), *pool], gold[usable], len(usable)
        # As if there were one more text, with one of its categories or else "none" true.
        self._true_share = (gold.is_true.sum() + 1) / ((n + 1) * len(lesson.categories) + 1)
        self._base_score = np.log(self._true_share / (1 - self._true_share))

        vectors = self._vectors(docs)
        self._features = Features(docs, vectors)
        rows = self._features(docs, vectors)
        scores = SHARPNESS * self._first_scores(vectors, rows, gold)
        answers = self._task.probabilities(scores, self._calibration_of(scores))
        answers[:n] = np.where(gold.is_known, gold.is_true, answers[:n])
        centred = rows[:, : vectors.shape[1]]
        if lesson.is_exclusive:
            answers = clustered(answers, centred, n)
        is_true = self._likeliest(propagated(answers, centred, n))
        is_true[:n] = np.where(gold.is_known, gold.is_true, is_true[:n])
        self._weights = self._fitted(rows, is_true, np.full(is_true.shape, self._base_score))
        self._calibration = self._calibration_of((rows @ self._weights).astype(np.float64))

    def predict(self, docs: Sequence[Doc]) -> Doubles:
        scores = self._features(docs, self._vectors(docs)) @ self._weights
        return self._task.probabilities(scores.astype(np.float64), self._calibration)

    def _vectors(self, docs: Sequence[Doc]) -> Floats:
        return self._encoder.texts([doc.text.strip() for doc in docs])

    def _first_scores(self, vectors: Floats, rows: Floats, gold: Gold) -> Doubles:
        n, scores = len(gold.is_true), self._similarities(vectors)
        if not n:
            return FULL_TRUST * scores
        # Names that say nothing, such as 0 and 1, do not predict the labels, and lose their trust.
        by_cell = replace(gold, is_known=np.broadcast_to(gold.is_known, gold.is_true.shape))
        earned = self._task.calibrate(scores[:n], by_cell, gold.weights).inverse_temperature
        trust = np.average([min(earned, FULL_TRUST), FULL_TRUST], weights=[n, PRIOR_TEXTS])
        scores = trust * scores + self._base_score
        # An exclusive category without labelled texts would only ever lose. It keeps its score.
        is_learned = gold.is_true.any(axis=0) if self._task.is_exclusive else gold.is_known
        offsets = np.where(is_learned, scores[:n], -np.inf)
        weights = self._fitted(rows[:n], gold.is_true, offsets, gold.weights / gold.weights.mean())
        return np.asarray(scores + rows @ weights)

    def _similarities(self, vectors: Floats) -> Doubles:
        """Texts by names. Of exclusive names, only what tells them apart counts."""
        names = self._encoder.texts([phrase_of(*x) for x in self._lesson.categories.items()])
        names = _unit(names - (names if self._task.is_exclusive else vectors).mean(axis=0))
        scores = (vectors @ names.T).astype(np.float64)
        # A name is near most texts if its category is common, or if it is vague. A third of that
        # lead is taken away. Taking all of it would make the categories equally common.
        scores -= scores.mean(axis=0) / 3
        return np.asarray(scores - scores.mean())

    def _calibration_of(self, scores: Doubles) -> Calibration:
        """Independent categories are to be true as often as they are in the labelled texts. To
        exclusive ones, an offset is nothing."""
        return Calibration(offset=-float(np.quantile(scores, 1 - self._true_share)))

    def _likeliest(self, answers: Doubles) -> Flags:
        if self._task.is_exclusive:
            return np.asarray(answers.argmax(axis=1)[:, None] == np.arange(answers.shape[1]))
        return np.asarray(self._calibration_of(answers).logits(answers) > 0)

    def _fitted(
        self, rows: Floats, is_true: Flags, offsets: Doubles, sample_weights: Floats | None = None
    ) -> Floats:
        """The weights of a logistic regression whose scores are added to `offsets`."""
        learner = Logistic(l2=1 / (PRIOR_VARIANCE * len(rows)), learn_rate=LEARN_RATE)
        structure = "joint" if self._task.is_exclusive else INDEPENDENT
        trainer = learner.trainer(structure, self._lesson.seed)
        trainer.resize(rows.shape[1], is_true.shape[1])
        instances, costs = np.arange(len(rows) + 1), offsets.astype(np.float32)
        problem = Problem(dense_rows(rows), is_true, instances, costs, sample_weights)
        for _ in range(np.clip(ENOUGH_STEPS // len(rows), FEWEST_EPOCHS, MOST_EPOCHS)):
            trainer.learn(problem)
        return trainer.weights()


class Features:
    """A text's vector, its common words, and a constant. The first two are centred.

    A vector says little of words such as "who" and "not", which may yet decide a category.
    """

    def __init__(self, docs: Sequence[Doc], vectors: Floats) -> None:
        counts = Counter(word for doc in docs for word in np.unique(doc.to_array(LOWER)).tolist())
        self._columns = {word: i for i, (word, _) in enumerate(counts.most_common(COMMON_WORDS))}
        self._mean_vector, self._mean_words = vectors.mean(axis=0), self._words(docs).mean(axis=0)

    def __call__(self, docs: Sequence[Doc], vectors: Floats) -> Floats:
        words = WORDS_LENGTH * (self._words(docs) - self._mean_words)
        bias = np.full((len(docs), 1), BIAS_VALUE, np.float32)
        return np.hstack([_unit(vectors - self._mean_vector), words, bias])

    def _words(self, docs: Sequence[Doc]) -> Floats:
        columns, found = self._columns, np.zeros((len(docs), len(self._columns)), np.float32)
        for row, doc in zip(found, docs, strict=True):
            row[[columns[x] for x in doc.to_array(LOWER).tolist() if x in columns]] = 1
        return _unit(found)


def phrase_of(name: str, description: str) -> str:
    """`card_not_working`, `CardNotWorking` and `card-not-working` are all "card not working"."""
    parted = "".join(
        " " * (letter.isupper() and (before.islower() or (before.isupper() and after.islower())))
        + letter
        for before, letter, after in zip(f" {name}", name, f"{name[1:]} ", strict=False)
    )
    words = " ".join(re.sub(r"[-_./:]", " ", parted).lower().split()) or name
    return f"{words}: {description}" if description else words


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1e-6))
