"""Our model as a teacher's student, from few labels or none, on one thread."""

import tempfile
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import srsly
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from threadpoolctl import threadpool_limits
from transformers import AutoModel, AutoTokenizer

from benchmarks.data import data_folder
from benchmarks.partly_marked import partly_marked_f1
from benchmarks.taught_entities import taught_entities
from benchmarks.text_sets import TEXT_SETS, Row, TextSet, indicators, texts_of
from benchmarks.timings import timed
from scripts.tables import output_argument, percent, save, show
from spacy_linclass import TextClassifier, train

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SEEDS = range(3)
SENTIMENTS = {"0": "negative review", "1": "positive review"}
QUESTION_TYPES = {
    "ABBR": "abbreviation",
    "DESC": "description or definition",
    "ENTY": "entity or thing",
    "HUM": "person or group",
    "LOC": "location or place",
    "NUM": "number or date",
}
EMOTION_TEXTS = 8000
"""The first of GoEmotions' training split."""

Table = list[dict[str, Any]]


@dataclass(frozen=True)
class Draw:
    """A training split of which a few rows keep their labels."""

    labelled: list[Row]
    pool: list[str]
    seed: int


def for_each_class(rows: Sequence[Row], n: int, seed: int) -> Draw:
    labelled, pool, seen = [], [], Counter[str]()
    for text, [label] in shuffled(rows, seed):
        seen[label] += 1
        if seen[label] <= n:
            labelled.append((text, [label]))
        else:
            pool.append(text)
    return Draw(labelled, pool, seed)


def at_random(rows: Sequence[Row], n: int, seed: int) -> Draw:
    rows = shuffled(rows, seed)
    return Draw(rows[:n], texts_of(rows[n:]), seed)


def shuffled(rows: Sequence[Row], seed: int) -> list[Row]:
    return [rows[i] for i in np.random.default_rng(seed).permutation(len(rows))]


def renamed(data: TextSet, names: Mapping[str, str]) -> TextSet:
    splits = data.train, data.test
    return TextSet(*([(text, [names[label]]) for text, [label] in rows] for rows in splits))


def student(data: TextSet, draw: Draw) -> TextClassifier:
    with tempfile.TemporaryDirectory() as name:
        labelled, pool, model = (Path(name, x) for x in ("labelled.jsonl", "pool.jsonl", "model"))
        srsly.write_jsonl(labelled, ({"text": x, "labels": true} for x, true in draw.labelled))
        srsly.write_jsonl(pool, ({"text": text} for text in draw.pool))
        train(
            labelled if draw.labelled else pool,
            model,
            unlabelled=[pool] if draw.labelled else [],
            teacher=ENCODER,
            labels=data.labels,
            component="linclass_textcat" + "_multilabel" * data.is_multilabel,
            seed=draw.seed,
        )
        return TextClassifier.from_disk(model)


def alone(data: TextSet, draw: Draw) -> TextClassifier:
    labels = [true if data.is_multilabel else true[0] for _, true in draw.labelled]
    return TextClassifier(seed=draw.seed).fit(texts_of(draw.labelled), labels)


def score(answers: Sequence[Any], data: TextSet) -> float:
    """Micro-F1 on the test split. With one label a text, that is the accuracy."""
    found = [("", list(each) if data.is_multilabel else [each]) for each in answers]
    gold, predicted = indicators(data.test, data.labels), indicators(found, data.labels)
    return float(f1_score(gold, predicted, average="micro"))


def compared(data: TextSet, draws: Sequence[Draw]) -> dict[str, Any]:
    def scores(training: Callable[[TextSet, Draw], TextClassifier]) -> list[float]:
        return [score(training(data, x).predict(texts_of(data.test)), data) for x in draws]

    taught = scores(student)
    return {
        "alone": percent(fmean(scores(alone))) if draws[0].labelled else "",
        "student": percent(fmean(taught)),
        "draws": " ".join(str(percent(each)) for each in taught),
    }


def categories(folder: Path) -> Table:
    banking, sst2, trec = (TEXT_SETS[name](folder) for name in ("Banking77", "SST-2", "TREC"))
    cases = [
        ("Banking77", banking, (0, 3, 10)),
        ("SST-2", renamed(sst2, SENTIMENTS), (0, 10)),
        ("TREC, names spelled out", renamed(trec, QUESTION_TYPES), (0, 10)),
        ("TREC, names such as NUM", trec, (10,)),
    ]
    return [
        {"set": name, "labels a class": n}
        | compared(data, [for_each_class(data.train, n, seed) for seed in SEEDS])
        for name, data, sizes in cases
        for n in sizes
    ]


def several_labels(folder: Path) -> Table:
    data = TEXT_SETS["GoEmotions"](folder)
    return [
        {"set": "GoEmotions", "labelled texts": n}
        | compared(data, [at_random(data.train[:EMOTION_TEXTS], n, seed) for seed in SEEDS])
        for n in (0, 300)
    ]


def entities(folder: Path) -> Table:
    partly = {name: round(f1, 1) for name, f1 in partly_marked_f1().items()}
    marked = {"set": "Danish UNER", "labels": "two mentions in five, no teacher"}
    return [
        taught_entities(folder),
        marked | {"alone": partly["alone"], "student": partly["partial"]},
    ]


def encoder() -> Callable[[list[str]], Any]:
    """As sentence-transformers runs it: batches of 32 by length, the mean, and length 1."""
    tokenizer: Any = AutoTokenizer.from_pretrained(ENCODER)
    model = AutoModel.from_pretrained(ENCODER).requires_grad_(False)

    def encode(texts: list[str]) -> Any:
        order, sums = sorted(range(len(texts)), key=lambda i: len(texts[i])), []
        for start in range(0, len(texts), 32):
            batch = [texts[i] for i in order[start : start + 32]]
            pieces = tokenizer(batch, padding=True, truncation=True, return_tensors="pt")
            states = model(**pieces).last_hidden_state
            sums.append((states * pieces["attention_mask"][..., None]).sum(dim=1))
        return torch.nn.functional.normalize(torch.cat(sums)).numpy()[np.argsort(order)]

    return encode


def beside_the_peer(folder: Path) -> Table:
    """The peer is SetFit without its fine-tuning, which takes over half an hour a draw on a CPU."""
    data, encode = TEXT_SETS["Banking77"](folder), encoder()
    texts = texts_of(data.test)

    def peer(draw: Draw) -> Callable[[list[str]], Any]:
        head = LogisticRegression(C=20, max_iter=1000)
        head.fit(encode(texts_of(draw.labelled)), [label for _, [label] in draw.labelled])
        return lambda texts: head.predict(encode(texts))

    def row(name: str, training: Callable[[Draw], Callable[[list[str]], Any]]) -> dict[str, Any]:
        predictors = (training(for_each_class(data.train, 10, seed)) for seed in SEEDS)
        answers, seconds = zip(*(timed(partial(x, texts)) for x in predictors), strict=True)
        return {
            "system": name,
            "accuracy": percent(fmean([score(each, data) for each in answers])),
            "texts a second": round(len(texts) / fmean(seconds)),
        }

    return [
        row("our student", lambda draw: student(data, draw).predict),
        row("the encoder with scikit-learn's logistic head", peer),
    ]


TABLES: dict[str, Callable[[Path], Table]] = {
    "Categories: test accuracy": categories,
    "Several labels a text: test micro-F1": several_labels,
    "Entities: test F1": entities,
    "Banking77 with ten labels a class": beside_the_peer,
}


def benchmark(output: Path) -> None:
    folder = data_folder("banking77", "sst2", "trec", "goemotions", "uner-da-ddt")
    save({title: show(title, table(folder)) for title, table in TABLES.items()}, output)


if __name__ == "__main__":
    torch.set_num_threads(1)
    with threadpool_limits(1):
        benchmark(output_argument(__doc__))
