"""Our speed as a ratio to each peer's, in one run, on one thread."""

import os
import sys
from pathlib import Path

from benchmarks.data import data_folder
from benchmarks.tagging_speed import time_taggers
from benchmarks.text_sets import banking77, sst2
from benchmarks.text_speed import time_bag_of_words, time_from_text
from benchmarks.timings import Timings
from scripts.seminars import load_corpus
from scripts.tables import output_argument, save, show

ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS"], "1")
SLOWING = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
"""These can tie the peers' matrix products to a slower kernel."""


def benchmark(output: Path) -> None:
    data, timings = data_folder("cmu-seminars", "banking77", "sst2"), Timings()
    scores = time_taggers(load_corpus(str(data / "cmu-seminars")).announcements, timings)
    scores += time_from_text(banking77(data), timings)
    time_bag_of_words(sst2(data), timings)
    results = {
        "speed": show("Tokens or texts a second, or seconds to train", timings.rows()),
        "scores": show("The timed models: five-fold F1 on the seminars, or accuracy", scores),
    }
    save(results, output)


if __name__ == "__main__":
    # The libraries read these when they load, so a change needs a new start.
    environment = {k: v for k, v in os.environ.items() if k not in SLOWING} | ONE_THREAD
    if environment != dict(os.environ):
        os.execve(sys.executable, sys.orig_argv, environment)
    benchmark(output_argument(__doc__))
