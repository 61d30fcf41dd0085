"""What word vectors add: to the tagger, and to the categorizer on all its data and on little."""

import random
from pathlib import Path
from statistics import mean
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from benchmarks.benchmark_ner import OTHER_DOMAINS, without_entities
from benchmarks.data import data_folder, vectors_name
from benchmarks.text_sets import TEXT_SETS, Row
from scripts.exact_spans import SpanScores, found_in
from scripts.seminars import fail
from scripts.tables import output_argument, percent, save, show
from spacy_linclass import blank_pipeline, read_docs

TAGGERS = {"greedy SVM": {}, "structured SVM": {"decoder": "viterbi", "objective": "sequence"}}
FEW, DRAWS = 10, 3


def f1(nlp: Language, train: list[Doc], test: list[Doc], config: dict[str, Any]) -> float:
    tagger: Any = nlp.create_pipe("linclass_ner", config=config)
    scores, found = SpanScores(), tagger.fit(train).pipe(map(without_entities, test))
    for doc, gold in zip(found, test, strict=True):
        scores.add(found_in(doc), found_in(gold))
    return percent(scores.overall.fscore)


def accuracy(nlp: Language, train: list[Row], test: list[Row], vectors: bool) -> float:
    docs = [nlp.make_doc(text) for text, _ in train]
    for doc, (_, [label]) in zip(docs, train, strict=True):
        doc.cats = {label: 1.0}
    categorizer: Any = nlp.create_pipe("linclass_textcat", config={"vectors": vectors})
    found = categorizer.fit(docs).pipe(nlp.make_doc(text) for text, _ in test)
    pairs = zip(found, test, strict=True)
    return float(mean([max(doc.cats, key=doc.cats.get)] == gold for doc, (_, gold) in pairs))


def few_of(rows: list[Row], seed: int) -> list[Row]:
    rng, labels = random.Random(seed), sorted({label for _, [label] in rows})
    return [r for label in labels for r in rng.sample([r for r in rows if r[1] == [label]], FEW)]


def benchmark(output: Path) -> None:
    data = data_folder("wnut17", "sst2", "trec", "banking77")
    nlp = blank_pipeline(vectors=vectors_name() or fail("Name them: VECTORS=en_core_web_lg."))
    train, test = (read_docs(data / f, nlp, keep_tokens=True) for f in OTHER_DOMAINS["WNUT-17"])
    rows: list[dict[str, Any]] = [{"vectors": False}, {"vectors": True}]
    for row in rows:
        vectors = row["vectors"]
        for name, config in TAGGERS.items():
            row[f"WNUT-17, {name}"] = f1(nlp, train, test, {"vectors": vectors, **config})
        for name in ("SST-2", "TREC", "Banking77"):
            each = TEXT_SETS[name](data)
            row[name] = percent(accuracy(nlp, each.train, each.test, vectors))
            draws = (few_of(each.train, seed) for seed in range(DRAWS))
            row[f"{name}, few"] = percent(mean(accuracy(nlp, x, each.test, vectors) for x in draws))
    save({"vectors": show("Test F1 or accuracy", rows)}, output)


if __name__ == "__main__":
    benchmark(output_argument(__doc__))
