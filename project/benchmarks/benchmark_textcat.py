"""The categorizer beside scikit-learn and fastText, in one run, on one thread."""

import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from numpy.typing import NDArray
from sklearn.metrics import f1_score
from spacy.cli.train import train
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from threadpoolctl import threadpool_limits
from wasabi import msg

from benchmarks.calibration import calibration_error
from benchmarks.data import data_folder
from benchmarks.doubt import forgetting, out_of_scope
from benchmarks.text_peers import BEST_PEER, PEERS
from benchmarks.text_sets import TEXT_SETS, Predictor, Row, TextSet, indicators, texts_of
from scripts.tables import LEARNERS, output_argument, percent, save, show
from spacy_linclass import blank_pipeline


@dataclass(frozen=True)
class Result:
    """One system's figures on one set."""

    score: float
    """Accuracy, or micro-F1 on a multi-label set."""
    calibration_error: float | None
    training_seconds: float
    texts_per_second: float


def docs_of(nlp: Language, rows: list[Row], data: TextSet) -> list[Doc]:
    docs = list(map(nlp.make_doc, texts_of(rows)))
    # A multi-label document must also name its false labels.
    all_labels = data.labels if data.is_multilabel else []
    for doc, (_, true) in zip(docs, rows, strict=True):
        doc.cats = dict.fromkeys(all_labels, 0.0) | dict.fromkeys(true, 1.0)
    return docs


def probabilities(nlp: Language, labels: list[str], texts: list[str]) -> NDArray[Any]:
    return np.array([[doc.cats[label] for label in labels] for doc in nlp.pipe(texts)])


def with_fit(learner: str, data: TextSet) -> Predictor:
    nlp = blank_pipeline()
    factory = "linclass_textcat_multilabel" if data.is_multilabel else "linclass_textcat"
    pipe: Any = nlp.add_pipe(factory, config={"learner": learner})
    pipe.fit(docs_of(nlp, data.train, data), dev=docs_of(nlp, data.dev, data) or None)
    predict = partial(probabilities, nlp, data.labels)
    return (lambda texts: predict(texts) >= pipe.threshold) if data.is_multilabel else predict


def with_spacy_train(data: TextSet) -> Predictor:
    """spaCy's default training config, stopped after as many epochs as `fit` takes."""
    nlp = blank_pipeline()
    nlp.add_pipe("linclass_textcat")
    docs = docs_of(nlp, data.train, data)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        nlp.config.to_disk(folder / "config.cfg")
        overrides: dict[str, Any] = {"training.max_epochs": 10}
        # The last model is the one scored, so dev only feeds the log.
        for split, part in (("train", docs), ("dev", docs[::50])):
            DocBin(docs=part).to_disk(folder / f"{split}.spacy")
            overrides[f"paths.{split}"] = str(folder / f"{split}.spacy")
        train(folder / "config.cfg", folder, overrides=overrides)
        return partial(probabilities, spacy.load(folder / "model-last"), data.labels)


def measure(training: Callable[[TextSet], Predictor], data: TextSet) -> Result:
    """Both times start from raw text."""
    start = time.process_time()
    predict = training(data)
    trained = time.process_time()
    output = predict(texts_of(data.test))
    times = trained - start, len(data.test) / (time.process_time() - trained)
    gold = indicators(data.test, data.labels)
    if data.is_multilabel:
        return Result(f1_score(gold, output, average="micro"), None, *times)
    is_right = gold[np.arange(len(gold)), output.argmax(axis=1)]
    error = None if output.dtype == bool else calibration_error(output.max(axis=1), is_right)
    return Result(is_right.mean(), error, *times)


def measure_all(folder: Path) -> dict[str, dict[str, Result]]:
    systems: dict[str, Callable[[TextSet], Predictor]] = {
        **{f"linclass {learner}": partial(with_fit, learner) for learner in LEARNERS},
        "linclass svm, spacy train": with_spacy_train,
        **PEERS,
    }
    results: dict[str, dict[str, Result]] = {system: {} for system in systems}
    for name, data in [(name, read(folder)) for name, read in TEXT_SETS.items()]:
        for system, training in systems.items():
            if training is with_spacy_train and name != "Banking77":
                continue
            if data.is_multilabel and system in PEERS and system != BEST_PEER:
                continue
            msg.text(f"{name}: {system} ...")
            try:
                results[system][name] = measure(training, data)
            except RuntimeError as error:  # fastText sometimes diverges
                msg.warn(f"{system} failed on {name}: {error}")
    return results


def benchmark(output: Path) -> None:
    data = data_folder("sst2", "trec", "banking77", "tatoeba-langid", "goemotions")
    with threadpool_limits(1):
        results = measure_all(data)

    def table(title: str, cell: Callable[[Result], float | None]) -> list[dict[str, Any]]:
        rows = (
            {"system": system} | {name: cell(r) for name, r in row.items() if cell(r) is not None}
            for system, row in results.items()
        )
        return show(title, [row for row in rows if len(row) > 1])

    tables = {
        "scores": table("Test accuracy (GoEmotions: micro-F1)", lambda r: percent(r.score)),
        "calibration": table(
            "Expected calibration error",
            lambda r: r.calibration_error and round(r.calibration_error, 3),
        ),
        "training": table("Seconds to train", lambda r: round(r.training_seconds, 1)),
        "prediction": table("Texts a second", lambda r: round(r.texts_per_second)),
        "out_of_scope": show("Out of scope: area under the ROC curve", out_of_scope(data)),
        "forgetting": show("Accuracy round resuming on a new intent", forgetting(data)),
    }
    save(tables, output)


if __name__ == "__main__":
    benchmark(output_argument(__doc__))
