"""The commands beside scripts round fastText and scikit-learn, each as a whole process."""

import csv
import resource
import subprocess
import sys
import tempfile
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from benchmarks.cores import time_two_cores
from benchmarks.text_peers import WORD, fast_text_model
from benchmarks.text_sets import TextSet, texts_of
from benchmarks.text_speed import trained
from benchmarks.timings import Timings

N_TEXTS = 400_000

FAST_TEXT_SCRIPT = f"""
import csv, itertools, re, sys, fasttext
model, words = fasttext.load_model(sys.argv[1]), re.compile({WORD!r}).findall
with open(sys.argv[2], newline="") as source, open(sys.argv[3], "w", newline="") as target:
    rows, writer = csv.reader(source), csv.writer(target)
    writer.writerow([*next(rows), "label", "confidence"])
    while batch := list(itertools.islice(rows, 1000)):
        labels, shares = model.predict([" ".join(words(text.lower())) for _, text in batch])
        answers = zip(batch, labels, shares)
        writer.writerows([*row, x[0][9:], f"{{y[0]:.4f}}"] for row, x, y in answers)
"""


SCIKIT_LEARN_SCRIPT = f"""
import csv, pickle, sys
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import classification_report
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC
with open(sys.argv[1], newline="") as file:
    texts, labels = zip(*list(csv.reader(file))[1:])
X, dev_X, y, dev_y = train_test_split(texts, labels, test_size=0.2, stratify=labels, random_state=0)
features = make_union(
    TfidfVectorizer(token_pattern={WORD!r}, ngram_range=(1, 2), sublinear_tf=True),
    TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
)
rows = features.fit_transform(X)
model = make_pipeline(features, LinearSVC(C=0.5).fit(rows, y))
print(classification_report(dev_y, model.predict(dev_X)), model[-1].score(rows, y))
with open(sys.argv[2], "wb") as file:
    pickle.dump(model, file)
"""


def time_train(data: TextSet, timings: Timings) -> None:
    """Both hold out a fifth, train, score both parts, and save."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with (table := folder / "data.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *((x, y) for x, (y,) in data.train)])
        ours = _seconds("-m", "spacy_linclass", "train", table, folder / "ours")
        theirs = _seconds("-c", SCIKIT_LEARN_SCRIPT, table, folder / "theirs")
    timings.add("linclass train on Banking77", "a scikit-learn script", ours, theirs)


def time_predict(data: TextSet, timings: Timings) -> None:
    """The test texts, again and again."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        texts, answers = folder / "texts.csv", folder / "answers.csv"
        with texts.open("w", encoding="utf-8", newline="") as file:
            rows = enumerate(islice(cycle(texts_of(data.test)), N_TEXTS))
            csv.writer(file).writerows([("id", "text"), *rows])
        trained(data).to_disk(folder / "ours")
        fast_text_model(data).save_model(str(folder / "theirs"))
        command = "-m", "spacy_linclass", "predict", folder / "ours", texts, "-o", answers
        time_two_cores("linclass predict", partial(_seconds, *command), timings)
        ours = _seconds(*command)
        theirs = _seconds("-c", FAST_TEXT_SCRIPT, folder / "theirs", texts, answers)
    timings.add("linclass predict, CSV to CSV", "a fastText script", ours, theirs, N_TEXTS)


def _seconds(*arguments: str | Path) -> float:
    """The CPU time of a Python process."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
