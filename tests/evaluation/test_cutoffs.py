"""The threshold that reaches a precision."""

import json

import pytest

from spacy_linclass.evaluation.confidences import Cutoff, cutoff_for
from tests.command import FOREIGN, rows_of, write_table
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
