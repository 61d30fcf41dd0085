"""Peak memory on long streams of invented text. Each function wants a process of its own."""

import io
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from spacy.cli.train import train
from spacy.language import Language
from spacy.training import Example

from spacy_linclass import TextClassifier, blank_pipeline

VOCABULARY = 50_000
WORDS_PER_TEXT = 12


def peak_megabytes() -> int:
    """Linux only. `resource` would count what the parent process held too."""
    return round(
        int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1.024e-3
    )


def word(number: int) -> str:
    return "".join("abcdefghijklmnop"[int(digit, 16)] for digit in f"{number * 7919:x}")


def invented_rows(n_labels: int, seed: int = 0) -> Iterator[tuple[str, str]]:
    """Words follow Zipf's law, so new pairs never stop coming. Two in each text tell its label."""
    rng, words = np.random.default_rng(seed), list(map(word, range(VOCABULARY)))
    while True:
        ranks = (VOCABULARY ** rng.random((1000, WORDS_PER_TEXT))).astype(int)
        labels = rng.integers(n_labels, size=(1000, 1))
        ranks[:, :2] = 100 + 5 * labels + rng.integers(5, size=(1000, 2))
        for row, label in zip(ranks.tolist(), labels.ravel().tolist(), strict=True):
            yield " ".join(words[rank] for rank in row), f"label {label}"


@spacy.util.registry.readers("invented_stream.v1")  # type: ignore[untyped-decorator]
def invented_stream(
    n_docs: int, n_labels: int, seed: int
) -> Callable[[Language], Iterator[Example]]:
    def read(nlp: Language) -> Iterator[Example]:
        for text, label in islice(invented_rows(n_labels, seed), n_docs):
            gold = nlp.make_doc(text)
            gold.cats = {label: 1.0}
            yield Example(gold, gold)

    return read


def train_on_stream(n_docs: int, n_labels: int, config: dict[str, Any]) -> dict[str, Any]:
    """One pass of `spacy train` with `max_epochs = -1`, and the saving that ends it."""
    nlp = blank_pipeline()
    nlp.add_pipe("linclass_textcat", config=config)
    settings, reader = nlp.config, {"@readers": "invented_stream.v1", "n_labels": n_labels}
    settings["corpora"] = {
        "train": reader | {"n_docs": n_docs, "seed": 0},
        "dev": reader | {"n_docs": 200, "seed": 1},
    }
    batcher = {"@batchers": "spacy.batch_by_sequence.v1", "size": 1000, "get_length": None}
    last_step = n_docs // 1000 - 1
    settings["training"].update(
        max_epochs=-1, max_steps=last_step, eval_frequency=last_step, patience=0, batcher=batcher
    )
    labels = [f"label {number}" for number in range(n_labels)]
    settings["initialize"]["components"] = {"linclass_textcat": {"labels": labels}}
    start = time.process_time()
    with tempfile.TemporaryDirectory() as name, redirect_stdout(io.StringIO()):
        settings.to_disk(Path(name) / "config.cfg")
        try:
            train(Path(name) / "config.cfg", name)
            scores = spacy.util.load_meta(Path(name) / "model-last" / "meta.json")["performance"]
            outcome = f"accuracy {100 * scores['cats_micro_f']:.1f}"
        except ValueError as error:
            outcome = f"refused: {str(error)[:45]}..."
    seconds = round(time.process_time() - start)
    return {"peak MB": peak_megabytes(), "seconds": seconds, "outcome": outcome}


def train_on_many_labels(n_docs: int, n_labels: int) -> dict[str, Any]:
    """`fit` with the defaults, and then the accuracy on new texts."""
    texts, labels = zip(*islice(invented_rows(n_labels), n_docs + 1000), strict=True)
    start = time.process_time()
    model = TextClassifier().fit(texts[:n_docs], labels[:n_docs])
    seconds, accuracy = time.process_time() - start, model.score(texts[n_docs:], labels[n_docs:])
    return {"peak MB": peak_megabytes(), "seconds": round(seconds), "accuracy": 100 * accuracy}


def predict_on_stream(model: Path, n_docs: int, n_readings: int = 4) -> list[int]:
    """The peak after each part of a stream in which every text brings a new word."""
    nlp, peaks = spacy.load(model), []
    texts = (f"{text} {word(VOCABULARY + i)}" for i, (text, _) in enumerate(invented_rows(10)))
    for _ in range(n_readings):
        for _ in range(n_docs // n_readings // 1000):
            with nlp.memory_zone():
                for _ in nlp.pipe(islice(texts, 1000)):
                    pass
        peaks.append(peak_megabytes())
    return peaks
