"""Whether the confidence tells texts that fit no label from the rest, and what resuming forgets."""

import random
import warnings
from pathlib import Path
from typing import Any

from sklearn.metrics import roc_auc_score

from benchmarks.text_sets import Row, banking77, texts_of, trec
from scripts.tables import percent
from spacy_linclass import TextClassifier

N_HELD_OUT_INTENTS, N_NEW_ROWS = 15, 5


def fitted(rows: list[Row]) -> TextClassifier:
    return TextClassifier().fit(texts_of(rows), [label for _, (label,) in rows])


def out_of_scope(folder: Path) -> list[dict[str, Any]]:
    data = banking77(folder)
    absent = set(random.Random(0).sample(data.labels, N_HELD_OUT_INTENTS))
    model = fitted([row for row in data.train if absent.isdisjoint(row[1])])
    inside = [text for text, labels in data.test if absent.isdisjoint(labels)]
    outside = {
        "TREC's questions": texts_of(trec(folder).test),
        "Other intents": [text for text, labels in data.test if absent.intersection(labels)],
    }

    def area(measure: Any, others: list[str]) -> float:
        is_inside = [True] * len(inside) + [False] * len(others)
        return percent(roc_auc_score(is_inside, measure(inside + others)))

    measures = {
        "confidence": model.confidence,
        "top probability": lambda texts: model.predict_proba(texts).max(axis=1),
    }
    return [
        {"measure": name} | {kind: area(measure, texts) for kind, texts in outside.items()}
        for name, measure in measures.items()
    ]


def forgetting(folder: Path) -> list[dict[str, Any]]:
    """Train without one intent, and resume on a few rows of it."""
    data = banking77(folder)
    new = random.Random(0).choice(data.labels)
    nlp = fitted([row for row in data.train if row[1] != [new]]).nlp_

    def accuracy(rows: list[Row]) -> float:
        found = (max(doc.cats, key=doc.cats.__getitem__) for doc in nlp.pipe(texts_of(rows)))
        return percent(sum([x] == row[1] for x, row in zip(found, rows, strict=True)) / len(rows))

    def row_for(when: str) -> dict[str, Any]:
        parts = {"other intents": False, "new intent": True}
        return {"when": when} | {
            name: accuracy([row for row in data.test if (row[1] == [new]) == is_new])
            for name, is_new in parts.items()
        }

    before = row_for("before")
    docs = [nlp.make_doc(text) for text, labels in data.train if labels == [new]][:N_NEW_ROWS]
    for doc in docs:
        doc.cats = {new: 1.0}
    pipe: Any = nlp.get_pipe("linclass_textcat")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The new data lacks")
        pipe.fit(docs, resume=True)
    return [before, row_for("after")]
