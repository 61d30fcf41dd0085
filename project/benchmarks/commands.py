"""`linclass predict` beside a fastText script, each as a whole process."""

import csv
import resource
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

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
        ours = _seconds("-m", "spacy_linclass", "predict", folder / "ours", texts, "-o", answers)
        theirs = _seconds("-c", FAST_TEXT_SCRIPT, folder / "theirs", texts, answers)
    timings.add("linclass predict, CSV to CSV", "a fastText script", ours, theirs, N_TEXTS)


def _seconds(*arguments: str | Path) -> float:
    """The CPU time of a Python process."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
