"""scikit-learn and fastText, at the best settings that we know for them."""

import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

from benchmarks.text_sets import Predictor, TextSet, indicators, texts_of

WORD = r"\w+|[^\w\s]"


def words() -> Any:
    return TfidfVectorizer(token_pattern=WORD, ngram_range=(1, 2), sublinear_tf=True)


def words_and_characters() -> Any:
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    return make_union(words(), characters)


def fitted(vectorizer: Any, classifier: Any, data: TextSet) -> Any:
    labels = [label for _, (label,) in data.train]
    return make_pipeline(vectorizer, classifier).fit(texts_of(data.train), labels)


def as_predictor(model: Any, data: TextSet) -> Predictor:
    return lambda texts: np.equal.outer(model.predict(texts).astype(object), data.labels)


def exclusive(vectorizer: Any, classifier: Any, data: TextSet) -> Predictor:
    return as_predictor(fitted(vectorizer, classifier, data), data)


def linear_svc_model(data: TextSet) -> Any:
    return fitted(words_and_characters(), LinearSVC(C=0.5), data)


def linear_svc(data: TextSet) -> Predictor:
    if not data.is_multilabel:
        return as_predictor(linear_svc_model(data), data)
    model = make_pipeline(words_and_characters(), OneVsRestClassifier(LinearSVC(C=0.1)))
    model.fit(texts_of(data.train), indicators(data.train, data.labels))
    # The threshold with the best micro-F1 on dev.
    scores = model.decision_function(texts_of(data.dev)).ravel()
    order = np.argsort(-scores)
    hits = np.cumsum(indicators(data.dev, data.labels).ravel()[order])
    threshold = scores[order[np.argmax(hits / (np.arange(1, len(hits) + 1) + hits[-1]))]]
    return lambda texts: model.decision_function(texts) >= threshold


def spaced(text: str) -> str:
    return " ".join(re.findall(WORD, text.lower()))


def fast_text_model(data: TextSet) -> Any:
    import fasttext

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "train.txt"
        rows = [f"__label__{label} {spaced(text)}\n" for text, (label,) in data.train]
        path.write_text("".join(np.random.default_rng(0).permutation(rows)), encoding="utf-8")
        epochs = 50 if len(data.labels) > 20 else 25
        return fasttext.train_supervised(
            str(path), wordNgrams=2, lr=0.5, epoch=epochs, thread=1, verbose=0
        )


def fast_text(data: TextSet) -> Predictor:
    model = fast_text_model(data)
    names = [f"__label__{label}" for label in data.labels]

    def predict(texts: list[str]) -> Any:
        winners, _ = model.predict(list(map(spaced, texts)))
        return np.array([[name == winner for name in names] for (winner,) in winners])

    return predict


BEST_PEER = "scikit-learn LinearSVC, words and characters"

PEERS: dict[str, Callable[[TextSet], Predictor]] = {
    BEST_PEER: linear_svc,
    "scikit-learn LinearSVC, words": lambda data: exclusive(words(), LinearSVC(), data),
    "scikit-learn LogisticRegression, words": lambda data: exclusive(
        words(), LogisticRegression(C=20, max_iter=1000), data
    ),
    "scikit-learn MultinomialNB, words": lambda data: exclusive(
        CountVectorizer(token_pattern=WORD, ngram_range=(1, 2)), MultinomialNB(), data
    ),
    "fastText, words": fast_text,
}
