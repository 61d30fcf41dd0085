"""Advice that is safe, and no score from data in which nothing is known to be false."""

import io
import json
import os
import sys
from pathlib import Path

import pytest
import spacy

from spacy_linclass import ReadOptions
from spacy_linclass.data.keys import READING
from spacy_linclass.recipes.reading import gold_docs, new_docs
from tests.cli.tickets import ROWS, save
from tests.command import only
from tests.toy import blank


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_a_column_that_gives_the_label_is_never_advised(linclass, ending):
    rows = [
        {"text": x["body"], "label": x["subject"], "queue": x["label"], "channel": x["channel"]}
        for x in ROWS
    ]
    train = f"train {save(f't.{ending}', rows)} model"
    assert "give --text-column text --feature-column channel\n" in linclass(train).err
    assert "'queue' alone gives the label" in linclass(f"{train} --feature-column queue").err


def test_prodigys_answer_is_not_advised(linclass):
    answers = {"My refund": "accept", "My parcel": "reject"}
    rows = [
        {"text": f"{x['subject']} {x['body']}", "label": "MONEY", "answer": answers[x["subject"]]}
        for x in ROWS
    ]
    assert "answer" not in linclass(f"train {save('t.jsonl', rows)} model").err


def test_only_accepted_spans_give_no_score(linclass):
    span = {"start": 0, "end": 3, "label": "time"}
    rows = [{"text": f"Ada flew {n} miles", "spans": [span], "_view_id": "ner"} for n in range(30)]
    data = save("t.jsonl", [row | {"answer": "accept"} for row in rows])
    linclass("train mails model")
    for command in (
        f"train {data} other",
        f"train mails other --dev {data}",
        f"evaluate model {data}",
        f"evaluate {data} --folds 2",
        f"review {data}",
        f"review {data} --model model",
    ):
        result = linclass(command, fails=True)
        assert "Only 0 of 90 unmarked tokens are known" in result.err and not result.out
    assert len(gold_docs([Path(data)], blank(), ReadOptions(), may_be_partial=True)) == 30
    linclass(f"convert {data} t.spacy")
    assert "Only 0 of 90" in linclass("train t.spacy other", fails=True).err


def test_only_accepted_labels_give_no_score(linclass):
    pairs = ((f"text {n}", label) for n in range(20) for label in ("ab", "bc", "c")[n % 3])
    data = save("t.jsonl", [{"text": x, "label": label, "answer": "accept"} for x, label in pairs])
    for command in (f"train {data} model", f"evaluate {data} --folds 2", f"review {data}"):
        assert "hardly any text is known not to have a, b, c" in linclass(command, fails=True).err


def test_names_are_not_classified_in_place_of_texts(linclass):
    linclass("train tickets.csv model")
    Path("new.csv").write_text("id,category,customer\n1,a,Mira Voss\n2,b,Olek Brandt\n")
    result = linclass("predict model new.csv", fails=True)
    assert "no column 'text'" in result.err and "--text-column" in result.err and not result.out
    Path("new.csv").write_text("id,category,summary\n1,a,A talk on golf\n")
    assert "'summary' is read as the text" in linclass("predict model new.csv").err


def test_a_declined_prediction_is_no_example(linclass):
    linclass("train tickets.csv model")
    Path("new.txt").write_text("A talk on golf\nA talk on opera\nWieviel kostet jene Karte\n")
    linclass("predict model new.txt --threshold 0.2 -o out.jsonl")
    said = linclass("train out.jsonl other").err
    assert "line 3: the row has no label" in said and "linclass_textcat on 2 documents" in said


def test_a_model_keeps_its_plan_and_finds_its_labels_by_it(linclass):
    rows = [{"text": row["subject"], "queue": row["subject"]} for row in ROWS]
    linclass(f"train {save('t.csv', rows)} model")
    plan = READING.get(spacy.load("model"))["plan"]
    assert plan == {"format": "csv", "text": ["text"], "label": ["queue"]}
    test = save("test.jsonl", [row | {"category": "x"} for row in rows])
    assert only(linclass(f"evaluate model {test} --json"))["overall"]["f"] == 1


@pytest.mark.parametrize(
    ("sent", "options"),
    [
        ("golf\n", {"lines": True}),
        (json.dumps({"text": "golf"}) + "\n", {}),
        ("id,text\n1,golf\n", {"format": "csv"}),
        ("id,body\n1,golf\n", {"text_column": "body"}),
    ],
)
def test_the_first_row_of_an_open_pipe_is_read_at_once(monkeypatch, sent, options):
    """The pipe does not block, so a look beyond the row would take it for the end."""
    out, into = os.pipe()
    os.set_blocking(out, False)
    with open(into, "wb", buffering=0) as pipe:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(open(out, "rb")))  # noqa: SIM115
        pipe.write(sent.encode())
        docs = new_docs(Path("-"), blank(), ReadOptions(**options))
        assert next(docs).text == "golf"
        pipe.write(sent.splitlines(keepends=True)[-1].replace("golf", "opera").encode())
        assert next(docs).text == "opera"
