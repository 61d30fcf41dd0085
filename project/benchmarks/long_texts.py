"""Training on long texts beside scikit-learn: the time from raw text, the size and the scores."""

import pickle
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from spacy.language import Language
from wasabi import msg

from benchmarks.benchmark_textcat import docs_of, probabilities
from benchmarks.text_sets import Row, TextSet, indicators, texts_of
from benchmarks.timings import Timings, timed
from scripts.tables import percent
from spacy_linclass import TextClassifier, blank_pipeline

WORDS_PER_TEXT = 750


def ours_trained(data: TextSet) -> Language:
    """A multi-label `TextClassifier` would also tune itself, which the peer does not."""
    if not data.is_multilabel:
        return TextClassifier().fit(texts_of(data.train), [x for _, (x,) in data.train]).nlp_
    nlp = blank_pipeline()
    pipe: Any = nlp.add_pipe("linclass_textcat_multilabel")
    pipe.fit(docs_of(nlp, data.train, data))
    return nlp


def peer_trained(data: TextSet) -> Any:
    if data.is_multilabel:
        words, learner = TfidfVectorizer(sublinear_tf=True), LinearSVC(class_weight="balanced")
    else:
        words = TfidfVectorizer(sublinear_tf=True, ngram_range=(1, 2), min_df=2)
        learner = LinearSVC()
    gold = indicators(data.train, data.labels)
    model = make_pipeline(words, OneVsRestClassifier(learner))
    return model.fit(texts_of(data.train), gold if data.is_multilabel else gold[:, 1])


def joined(reuters: TextSet) -> TextSet:
    """Two classes of texts as long as film reviews: stories on earnings, and on anything else."""
    rows: list[Row] = []
    for label in ("earnings", "other"):
        words: list[str] = []
        for text, labels in reuters.train:
            words += text.split() if ("earn" in labels) == (label == "earnings") else []
            if len(words) >= WORDS_PER_TEXT:
                rows, words = [*rows, (" ".join(words), [label])], []
    return TextSet(rows, [])


def megabytes_of(nlp: Language) -> float:
    with tempfile.TemporaryDirectory() as folder:
        nlp.to_disk(folder)
        return sum(file.stat().st_size for file in Path(folder).rglob("*") if file.is_file()) / 1e6


def time_long_texts(reuters: TextSet, timings: Timings) -> list[dict[str, Any]]:
    rows = []
    for name, data in {"Reuters": reuters, "texts of 750 words": joined(reuters)}.items():
        msg.text(f"{name} ...")
        nlp, ours = timed(partial(ours_trained, data))
        peer, theirs = timed(partial(peer_trained, data))
        timings.add(f"Training on {name}", "scikit-learn, words", ours, theirs)
        rows.append({"model": f"{name}: ours", "MB": round(megabytes_of(nlp), 1)})
        rows.append(
            {"model": f"{name}: scikit-learn", "MB": round(len(pickle.dumps(peer)) / 1e6, 1)}
        )
        if texts := texts_of(data.test):
            pipe: Any = nlp.pipeline[0][1]
            answers = probabilities(nlp, data.labels, texts) >= pipe.threshold, peer.predict(texts)
            gold = indicators(data.test, data.labels)
            for row, found in zip(rows[-2:], answers, strict=True):
                for mean in ("micro", "macro"):
                    row[f"{mean}-F1"] = percent(
                        f1_score(gold, found, average=mean, zero_division=0)
                    )
    return rows
