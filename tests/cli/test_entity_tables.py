import csv
import io
import json
from pathlib import Path

import spacy

from tests.toy import PROBE

TWO_TALKS = f"{PROBE}\n{PROBE.replace('4 pm', '9 am')}"


def table(result):
    return list(csv.DictReader(io.StringIO(result.out)))


def write_texts(*rows):
    Path("new.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def test_a_row_for_each_entity(linclass):
    linclass("train mails model")
    text = f"😀 {TWO_TALKS}"
    write_texts({"id": "none", "text": "", "by": "x"}, {"id": "=1", "text": text, "by": "@me"})
    result = linclass("predict model new.jsonl --to entities --keep-columns")
    rows = table(result)
    assert list(rows[0]) == ["id", "label", "text", "start", "end", "confidence", "by"]
    assert [row["text"] for row in rows] == ["4 pm", "Oak Hall", "9 am", "Oak Hall"]
    assert [row["label"] for row in rows] == ["time", "place"] * 2
    for row in rows:
        assert text[int(row["start"]) : int(row["end"])] == row["text"]
        assert (row["id"], row["by"]) == ("'=1", "'@me") and 0 < float(row["confidence"]) <= 1
    assert "Warning" not in result.err


def test_a_categorizer_has_no_entities(linclass):
    linclass("train tickets.csv model")
    result = linclass("predict model --to entities", stdin="golf", fails=True)
    assert "tags no entities" in result.err and not result.out


def test_csv_warns_once_of_different_values(linclass, monkeypatch):
    monkeypatch.setattr("spacy_linclass.recipes.predict.TEXTS_PER_BATCH", 1)
    linclass("train mails model")
    repeated = {"id": "same", "text": f"{PROBE}\n{PROBE}"}
    write_texts(repeated)
    assert "Warning" not in linclass("predict model new.jsonl --to csv").err
    write_texts(repeated, *({"id": name, "text": TWO_TALKS} for name in "abc"))
    result = linclass("predict model new.jsonl --to csv")
    assert result.err.count("--to entities") == 1 and len(table(result)) == 4
    assert 'The text a has several values for time, such as "4 pm" and "9 am"' in result.err


def test_a_rulers_entity_counts_as_sure(linclass):
    linclass("train mails model")
    nlp = spacy.load("model")
    ruler = nlp.add_pipe("entity_ruler")
    ruler.add_patterns([{"label": "time", "pattern": "today"}, {"label": "+x", "pattern": "=A1"}])
    nlp.to_disk("ruled")
    [row] = table(linclass("predict ruled --to csv", stdin=PROBE))
    assert (row["time"], row["time confidence"]) == ("today", "")
    last = table(linclass("predict ruled --to entities", stdin=f"{PROBE} =A1"))[-1]
    assert (last["label"], last["text"], last["confidence"]) == ("'+x", "'=A1", "")
