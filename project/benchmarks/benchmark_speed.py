"""Our speed as a ratio to each peer's, in one run, on one core."""

import os
import sys
from pathlib import Path

from benchmarks import tagging_speed, text_speed
from benchmarks.commands import time_predict, time_train
from benchmarks.cores import on_cores
from benchmarks.data import data_folder
from benchmarks.long_texts import time_long_texts
from benchmarks.single_calls import one_by_one
from benchmarks.tagging_speed import time_taggers
from benchmarks.text_sets import banking77, reuters, sst2, texts_of
from benchmarks.text_speed import time_bag_of_words, time_from_text
from benchmarks.timings import Timings
from scripts.seminars import in_folds, load_corpus, outside_fold
from scripts.tables import output_argument, save, show

WORDS_IN_A_LINE = 3
"""At least, for the line to be tagged in a call of its own."""

ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS"], "1")
SLOWING = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
"""These can tie the peers' matrix products to a slower kernel."""


def benchmark(output: Path) -> None:
    data, timings = data_folder("cmu-seminars", "banking77", "sst2", "reuters"), Timings()
    seminars, banking = load_corpus(str(data / "cmu-seminars")).announcements, banking77(data)
    scores = time_taggers(seminars, timings) + time_from_text(banking, timings)
    time_predict(banking, timings)
    time_train(banking, timings)
    time_bag_of_words(sst2(data), timings)
    long = time_long_texts(reuters(data), timings)
    lines = [line for each in in_folds(seminars, 0) for line in each.text.splitlines()]
    calls = [
        one_by_one("categorizer", text_speed.trained(banking), texts_of(banking.test)),
        one_by_one(
            "tagger",
            tagging_speed.trained(outside_fold(seminars, 0), {})[0],
            [line for line in lines if len(line.split()) >= WORDS_IN_A_LINE],
        ),
    ]
    results = {
        "speed": show("Tokens or texts a second, or seconds to train", timings.rows()),
        "scores": show("The timed models: five-fold F1 on the seminars, or accuracy", scores),
        "long texts": show("Long texts: the saved models, and their test scores", long),
        "single calls": show("One short text a call", calls),
    }
    save(results, output)


if __name__ == "__main__":
    # The libraries read these when they load, so a change needs a new start.
    environment = {k: v for k, v in os.environ.items() if k not in SLOWING} | ONE_THREAD
    if environment != dict(os.environ):
        os.execve(sys.executable, sys.orig_argv, environment)
    with on_cores(1):
        benchmark(output_argument(__doc__))
