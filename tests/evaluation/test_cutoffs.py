"""The threshold that reaches a precision."""

import csv
import json
import random
import re
from pathlib import Path

import pytest

from spacy_linclass.evaluation.confidences import Cutoff, cutoff_for
from tests.command import FOREIGN, only, rows_of, write_table
from tests.toy import noisy_docs, winner


def test_the_cutoff_answers_as_much_as_the_precision_allows():
    confidences = [0.9] * 10 + [0.8] * 10 + [0.5] * 20
    answers = list(zip(confidences, [True] * 19 + [False] + [True, False] * 10, strict=True))
    assert cutoff_for(0.9, answers) == Cutoff(0.8, 0.95, 0.5)
    assert cutoff_for(0.7, answers) == Cutoff(0.5, 0.725, 1.0)
    assert cutoff_for(0.99, answers) is None, "ten right answers do not show 99%"


@pytest.mark.slow
def test_the_threshold_for_a_precision_does_as_it_says(linclass, nlp):
    rows = [(doc.text, winner(doc)) for doc in noisy_docs(nlp, 1500)]
    write_table("train.csv", rows[:1000])
    write_table("dev.csv", [*rows[1000:], (FOREIGN, "none")])
    said = linclass("train train.csv model --dev dev.csv --precision 0.8").out
    [scores] = json.loads(linclass("evaluate model dev.csv --precision 0.8 --json").out).values()
    threshold = said.split("--threshold ")[1].split("`")[0]
    found = [
        row["label"] for row in rows_of(linclass(f"predict model dev.csv --threshold {threshold}"))
    ]
    is_right = [
        label == gold for label, (_, gold) in zip(found, rows[1000:], strict=False) if label
    ]
    assert scores["overall"]["f"] < 0.8 <= sum(is_right) / len(is_right)
    assert scores["cutoff"]["answered"] == len(is_right) / len(found) and found[-1] is None
    assert (
        "no threshold reaches 0.9999" in linclass("evaluate model dev.csv --precision 0.9999").out
    )
    assert "between 0 and 1" in linclass("evaluate model dev.csv --precision 95", fails=True).err


def write_spans(name, n, has_layers):
    """Words that are entities more or less often. Return each text's gold."""
    rng, rows = random.Random(name), []
    for _ in range(n):
        numbers = [rng.randrange(10, 50) for _ in range(3)]
        spans = {
            (4 * place, 4 * place + 3, label)
            for place, number in enumerate(numbers)
            for label, chance in [
                ("p", (number - 20) / 20),
                ("q", 0.4 * has_layers * (number > 44)),
            ]
            if rng.random() < chance
        }
        rows.append((" ".join(f"w{number}" for number in numbers), spans))
    lines = (json.dumps({"text": text, "entities": sorted(spans)}) for text, spans in rows)
    Path(name).write_text("\n".join(lines))
    return [spans for _, spans in rows]


def spans_of(row):
    return {(each["start"], each["end"], each["label"]) for each in row["entities"]}


@pytest.mark.slow
@pytest.mark.parametrize(("flags", "precision"), [("", 0.9), ("--spans-key sc", 0.3)])
def test_the_advice_for_a_tagger_comes_true(linclass, flags, precision):
    """With layers, a low threshold would bring back what one of them drops."""
    write_spans("train.jsonl", 1500, bool(flags))
    gold = write_spans("dev.jsonl", 500, bool(flags))
    flags += f" --precision {precision}"
    said = linclass(f"train train.jsonl model --dev dev.jsonl {flags}").out
    advice = linclass(f"evaluate model dev.jsonl {flags}").out.splitlines()[-2:]
    assert said.splitlines()[-2:] == advice
    of_entities, of_documents = (re.findall(r"[0-9][0-9.e-]*%?", line) for line in advice)

    threshold, *promised = of_entities
    found = map(spans_of, rows_of(linclass(f"predict model dev.jsonl --threshold {threshold}")))
    is_right = [x in own for spans, own in zip(found, gold, strict=True) for x in spans]
    shares = sum(is_right) / sum(map(len, gold)), sum(is_right) / len(is_right)
    assert promised == [f"{share:.1%}" for share in shares] and shares[1] >= precision

    answered, lowest, right = of_documents
    rows = rows_of(linclass("predict model dev.jsonl"))
    pairs = zip(rows, gold, strict=True)
    is_right = [spans_of(row) == own for row, own in pairs if row["confidence"] >= float(lowest)]
    shares = len(is_right) / len(gold), sum(is_right) / len(is_right)
    assert [answered, right] == [f"{share:.1%}" for share in shares] and shares[1] >= precision

    scores = only(linclass(f"evaluate model dev.jsonl {flags} --json"))
    assert scores["document_cutoff"]["threshold"] == float(lowest)
    assert f"{scores['cutoff']['recall']:.1%}" == promised[0]
    table = list(csv.DictReader(linclass("predict model dev.jsonl --to csv").out.splitlines()))
    assert [float(row["confidence"]) for row in table] == [row["confidence"] for row in rows]
