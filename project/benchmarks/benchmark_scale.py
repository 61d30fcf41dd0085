"""How time and memory grow, what a second core gives, and what compaction saves."""

import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import spacy
from spacy.tokens import Doc

from benchmarks.benchmark_textcat import docs_of
from benchmarks.data import data_folder
from benchmarks.streams import predict_on_stream, train_on_many_labels, train_on_stream
from benchmarks.tagging_speed import CRF, seconds_to_tag, trained
from benchmarks.text_sets import banking77
from benchmarks.timings import timed
from benchmarks.training_threads import threads_table
from scripts.exact_spans import SpanScores, found_in, gold_in
from scripts.seminars import in_folds, load_corpus, outside_fold
from scripts.tables import output_argument, percent, save, show
from spacy_linclass import TaggedText, blank_pipeline

Table = list[dict[str, Any]]
REPEATS = 3

STREAMS: list[tuple[int, int, dict[str, Any]]] = [
    (100_000, 10, {}),
    (1_000_000, 10, {}),
    (1_000_000, 10, {"learner": "naive_bayes"}),
    (100_000, 1000, {}),
    (100_000, 1000, {"max_features": 50_000}),
]

TIME_LOADING = """
import sys, time
start = time.process_time()
import spacy
imported = time.process_time()
nlp = spacy.load(sys.argv[1])
loaded = time.process_time()
nlp.get_pipe("linclass_ner").from_disk(sys.argv[1] + "/linclass_ner")(nlp.make_doc("at 4 pm"))
print(imported - start, loaded - imported, time.process_time() - loaded)
"""


def growth(
    factory: str, config: dict[str, str], small: list[Doc], large: list[Doc]
) -> dict[str, float]:
    """The factor on the time, for exactly ten times the tokens."""

    def seconds_per_token(docs: list[Doc]) -> tuple[float, float]:
        training, prediction = [], []
        for _ in range(REPEATS):
            nlp = blank_pipeline()
            pipe: Any = nlp.add_pipe(factory, config=config)
            training.append(timed(partial(pipe.fit, docs))[1])
            prediction += [seconds_to_tag(nlp, [doc.text for doc in docs]) for _ in range(2)]
        n_tokens = sum(map(len, docs))
        return min(training) / n_tokens, min(prediction) / n_tokens

    pairs = zip(seconds_per_token(small), seconds_per_token(large), strict=True)
    return dict(
        zip(["training", "prediction"], (round(10 * b / a, 1) for a, b in pairs), strict=True)
    )


def growth_table(texts: list[TaggedText], data: Path) -> Table:
    nlp, banking = blank_pipeline(), banking77(data)
    docs = [text.to_doc(nlp) for text in random.Random(0).sample(texts, len(texts))]
    queries = docs_of(nlp, random.Random(0).sample(banking.train, 10_000), banking)

    def joined(parts: Sequence[Doc], label: str) -> Doc:
        doc = Doc.from_docs(list(parts))
        doc.cats = {label: 1.0}
        return doc

    few, short = docs[: len(docs) // 10], [joined(docs[:1], "short")]
    more, longer = (few, docs), ([joined(few, "long"), *short], [joined(docs, "long"), *short])
    cases = [
        ("greedy tagger", "linclass_ner", {}, more),
        ("CRF", "linclass_ner", CRF, more),
        ("categorizer", "linclass_textcat", {}, (queries[:1000], queries)),
    ]
    rows = [
        {"model": name, "ten times": what} | growth(factory, config, *sizes)
        for name, factory, config, many in cases
        for what, sizes in (("the documents", many), ("the length", longer))
    ]
    return show("Factor on the time", rows)


def in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def stream_table() -> Table:
    rows = [
        {"documents": n_docs, "labels": n_labels, "settings": str(config or "default")}
        | in_new_process(train_on_stream, n_docs, n_labels, config)
        for n_docs, n_labels, config in STREAMS
    ]
    return show("Training the categorizer on a stream", rows)


def many_labels_table() -> Table:
    rows = [
        {"documents": n_docs, "labels": n_labels}
        | in_new_process(train_on_many_labels, n_docs, n_labels)
        for n_docs, n_labels in ((10_000, 1000), (45_000, 9000))
    ]
    return show("Training the categorizer on many labels", rows)


def compaction_table(texts: list[TaggedText], model: Path) -> Table:
    """Also saves the compact default tagger as `model`."""
    rows = []
    for name, config in {"CRF": CRF, "greedy tagger": {}}.items():
        nlp = trained(outside_fold(texts, 0), config)[0]
        tagger: Any = nlp.get_pipe("linclass_ner")
        for stage in ("trained", "compact"):
            scores = SpanScores()
            for text in in_folds(texts, 0):
                scores.add(found_in(nlp(text.text)), gold_in(text))
            nlp.to_disk(model)
            command = [sys.executable, "-c", TIME_LOADING, str(model)]
            runs = [map(float, subprocess.check_output(command).split()) for _ in range(REPEATS)]
            importing, whole, own = map(min, zip(*runs, strict=True))
            size = sum(file.stat().st_size for file in model.rglob("*") if file.is_file())
            rows.append(
                {"model": f"{name}, {stage}", "MB": round(size / 1e6, 2)}
                | {
                    "F1": percent(scores.overall.fscore),
                    "tagger / import": round(own / importing, 2),
                }
                | {"spacy.load / import": round(whole / importing, 2)}
            )
            tagger.compact()
    return show("Compaction, on fold 0; loading as a share of `import spacy`", rows)


load_once = cache(spacy.load)


def entities_of(model: Path, texts: list[str]) -> list[set[tuple[int, int, str]]]:
    return list(map(found_in, load_once(model).pipe(texts)))


def parallel_table(texts: list[TaggedText], model: Path) -> Table:
    """Wall-clock time from raw text to entities, on documents of about 20,000 characters."""
    long = ["".join(text.text for text in texts[i : i + 10]) for i in range(0, len(texts), 10)] * 10
    parts, work = [long[i : i + 10] for i in range(0, len(long), 10)], partial(entities_of, model)
    with ThreadPoolExecutor(2) as threads, ProcessPoolExecutor(2, get_context("spawn")) as pool:
        ways: dict[str, Callable[[], object]] = {
            "one process": lambda: list(map(work, parts)),
            "two threads": lambda: list(threads.map(work, parts)),
            "two processes that return entities": lambda: list(pool.map(work, parts)),
            "nlp.pipe(n_process=2)": lambda: list(
                map(found_in, load_once(model).pipe(long, n_process=2, batch_size=10))
            ),
        }
        seconds = dict.fromkeys(ways, float("inf"))
        for name, way in [*ways.items()] * REPEATS:
            start = time.perf_counter()
            way()
            seconds[name] = min(seconds[name], time.perf_counter() - start)
    rows = [
        {"way": n, "throughput": round(seconds["one process"] / s, 2)} for n, s in seconds.items()
    ]
    return show("Two cores", rows)


def benchmark(output: Path) -> None:
    data = data_folder("cmu-seminars", "banking77", "goemotions")
    texts = load_corpus(str(data / "cmu-seminars")).announcements
    results: dict[str, Any] = {"streams": stream_table(), "labels": many_labels_table()}
    with tempfile.TemporaryDirectory() as folder:
        results["compaction"] = compaction_table(texts, Path(folder))
        peaks = in_new_process(predict_on_stream, Path(folder), 800_000)
        rows = [
            {"documents": 200_000 * i, "peak MB": peak} for i, peak in enumerate(peaks, start=1)
        ]
        results["prediction"] = show("Tagging a stream inside memory zones", rows)
        results["parallel"] = parallel_table(texts, Path(folder))
    results["growth"] = growth_table(texts, data)
    results["threads"] = show("Training on two threads", threads_table(data, texts))
    save(results, output)


if __name__ == "__main__":
    benchmark(output_argument(__doc__))
