"""One table gives one result, whether it is saved as CSV, as a workbook or as JSON."""

import json
import random

import pytest

from spacy_linclass.data.cells import cells_of
from tests.formats.test_odd_files import table
from tests.formats.test_reading import jsonl, read
from tests.formats.test_tables import workbook
from tests.toy import entities

__all__ = ["read"]

WORDS = ["Ada", "flew", "to", "Oslo", "late,", '"yes"', "café", "a;b", "4", "the", "van"]


def prose(rng, _):
    return " ".join(rng.choices(WORDS, k=rng.randint(3, 7)))


def one_of(*values):
    return lambda rng, _: rng.choice(values)


CELLS = {
    "names": one_of("billing", "delivery", "other"),
    "names with gaps": one_of("billing", "delivery", "billing", None, "#N/A", "NaN"),
    "joined names": one_of("a", "b", "c", "a;b", "b;c"),
    "lists": one_of(["a"], ["b"], ["a", "b"], []),
    "numbers": one_of(1, 2, 30),
    "zero or one": one_of(0, 1),
    "yes or no": one_of("yes", "no"),
    "ticks": one_of("x", None),
    "one-hot": one_of([0, 1, 0], [1, 0, 0], [1, 0, 1]),
    "probabilities": one_of([0.2, 0.8], [0.9, 0.1]),
    "values": one_of({"a": 1, "b": 0}, {"a": 1, "b": 1}, {"a": 0, "b": 0}),
    "prose": prose,
    "spans": lambda rng, text: rng.choice([[], [[0, len(text.split()[0]), "PER"]]]),
    "tags": lambda _, text: ["B-PER", *["O"] * (len(text.split()) - 1)],
}
NAMES = ["label", "Category", "topic", "queue", "spam", "rude", "id", "entities", "cats", "body"]


def random_table(rng):
    text = rng.choice(["text", "text", "Message", "Frage"])
    kinds = {name: rng.choice(list(CELLS)) for name in rng.sample(NAMES, rng.randint(1, 3))}
    names = rng.sample([text, *kinds], len(kinds) + 1)
    rows = []
    for words in (prose(rng, None) for _ in range(rng.randint(4, 12))):
        rows.append({x: words if x == text else CELLS[kinds[x]](rng, words) for x in names})
    flags = {"text_column": text, "label_column": rng.choice(list(kinds))}
    flags["feature_column"] = next((x for x in kinds if kinds[x] in ("names", "numbers")), None)
    return rows, {name: value for name, value in flags.items() if rng.random() < 0.3}


def outcome(read, name, content, options):
    try:
        docs = read(name, content, **options)
    except ValueError:
        return "refused"
    return [(x.text, x.cats, entities(x), x.has_annotation("ENT_IOB"), cells_of(x)) for x in docs]


@pytest.mark.parametrize(
    "first", [0, *(pytest.param(x, marks=pytest.mark.slow) for x in (60, 120))]
)
def test_a_random_table_is_read_alike_in_every_format(read, first):
    outcomes = []
    for seed in range(first, first + 60):
        rows, options = random_table(random.Random(seed))
        cells = (
            [json.dumps(x) if isinstance(x, list | dict) else x for x in y.values()] for y in rows
        )
        grid = [list(rows[0]), *cells]
        outcomes.append(outcome(read, "a.jsonl", jsonl(*rows), options))
        assert outcome(read, "a.csv", table(grid), options) == outcomes[-1], seed
        assert outcome(read, "a.xlsx", workbook(Data=grid), options) == outcomes[-1], seed
    assert 5 < outcomes.count("refused") < 40
