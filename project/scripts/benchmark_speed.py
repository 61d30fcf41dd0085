"""Our speed as a ratio to each peer's, in one run, on one thread."""

import os
import sys
from pathlib import Path

from races import Races
from seminars import data_folder, load_corpus
from tables import output_argument, save, show
from tagging_speed import race_taggers
from text_sets import banking77, sst2
from text_speed import race_bag_of_words, race_from_text

ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS"], "1")
HANDICAPS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
"""These can tie the peers' matrix products to a slower kernel."""


def benchmark(output: Path) -> None:
    data, races = data_folder("cmu-seminars", "banking77", "sst2"), Races()
    scores = race_taggers(load_corpus(str(data / "cmu-seminars")).announcements, races)
    scores += race_from_text(banking77(data), races)
    race_bag_of_words(sst2(data), races)
    results = {
        "speed": show("Tokens or texts a second, or seconds to train", races.rows()),
        "scores": show("The timed models: five-fold F1 on the seminars, or accuracy", scores),
    }
    save(results, output)


if __name__ == "__main__":
    # The libraries read these when they load, so a change needs a new start.
    environment = {k: v for k, v in os.environ.items() if k not in HANDICAPS} | ONE_THREAD
    if environment != dict(os.environ):
        os.execve(sys.executable, [sys.executable, *sys.argv], environment)
    benchmark(output_argument(__doc__))
