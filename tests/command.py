"""Files for the `linclass` fixture to read, and what it printed."""

import csv
import json
import random

from tests.toy import winner

OPERA, FOREIGN = "A talk on opera at 4 pm in Oak Hall today", "Wieviel kostet jene Opernkarte?"


def rows_of(result):
    return list(map(json.loads, result.out.splitlines()))


def write_table(name, rows):
    with open(name, "w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows])


def table_of(docs):
    return [(doc.text, winner(doc)) for doc in docs]


def random_rows(n):
    rng = random.Random(0)
    return [("".join(rng.choices("abcdefghijklm", k=12)), rng.choice("xy")) for _ in range(n)]


def only(result):
    [scores] = json.loads(result.out).values()
    return scores
