import csv
import random

import pytest

from tests.toy import blank, labelled


@pytest.fixture(scope="session")
def banking(data):
    """The bytes of a pipeline trained on Banking77, and rows that it has not seen."""
    with (data / "banking77" / "train.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))[1:]
    random.Random(0).shuffle(rows)
    nlp = blank()
    nlp.add_pipe("linclass_textcat").fit([labelled(nlp, *row) for row in rows[2000:]])
    return nlp.to_bytes(), rows[:2000]
