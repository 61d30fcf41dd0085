import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.command import FOREIGN, OPERA, rows_of, write_table
from tests.toy import PROBE

TAGGED = "A talk on opera at <time>4 pm</time>\nin <place>Oak Hall</place> today\n"


def test_a_categorizer_takes_lines_tables_and_json(linclass):
    linclass("train tickets.csv model")
    Path("new.txt").write_text("golf\n\nopera\n")
    Path("new.csv").write_text("Text\ngolf, today\nopera\n")
    Path("ids.csv").write_text("ID;Body\n7;golf\n8;opera\n9;\n")
    Path("gold.csv").write_text("Question,label\ngolf,x\nopera,x\n")
    as_json = '{"text": "golf", "id": 7}\n{"text": "opera", "label": "sport"}\n'
    for source, stdin, ids in [
        ("new.txt", "", ["new.txt:1", "new.txt:3"]),
        ("new.csv", "", ["new.csv:2", "new.csv:3"]),
        ("gold.csv", "", ["gold.csv:2", "gold.csv:3"]),
        ("ids.csv", "", ["7", "8", "9"]),
        ("", "golf\nopera", ["stdin:1", "stdin:2"]),
        ("-", as_json, ["7", "stdin:2"]),
    ]:
        rows = rows_of(linclass(f"predict model {source}", stdin=stdin))
        assert [row["id"] for row in rows] == ids
        assert [row["label"] for row in rows[:2]] == ["sport", "arts"]
        assert sum(rows[0]["cats"].values()) == pytest.approx(1, abs=1e-3)
    assert len(rows_of(linclass("predict model new.txt --no-lines"))) == 1


def test_a_tagger_writes_every_format(linclass):
    linclass("train mails model")
    assert linclass("predict model --to inline", stdin=PROBE).out == TAGGED
    [row] = rows_of(linclass("predict model", stdin=PROBE))
    assert [(PROBE[e["start"] : e["end"]], e["label"]) for e in row["entities"]] == [
        ("4 pm", "time"),
        ("Oak Hall", "place"),
    ]
    linclass("predict model mails -o out.csv")
    rows = list(csv.DictReader(io.StringIO(Path("out.csv").read_text())))
    assert len(rows) == 60 and rows[0]["id"] == "00.txt" and "<" not in rows[0]["text"]
    assert f"<time>{rows[0]['time']}</time>" in Path("mails/00.txt").read_text()
    assert 0.5 < float(rows[0]["place confidence"]) <= 1
    assert linclass("predict model mails --to html").out.count("<mark") == 120


def test_predictions_can_be_trained_on(linclass):
    linclass("train mails model")
    linclass("predict model mails -o out.jsonl")
    assert "100.0 on dev" in linclass("train out.jsonl second --dev mails").out


def test_users_text_stays_text(linclass):
    texts = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t1", "<script>x</script>"]
    label = "=<img src=x>"
    rows = [{"text": t, "id": t, "label": t, "entities": [[0, len(t), label]]} for t in texts]
    Path("a.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    linclass("train a.jsonl model")
    table = list(csv.reader(io.StringIO(linclass("predict model a.jsonl --to csv").out)))
    assert [row[1] for row in table[1:]] == [*(f"'{text}" for text in texts[:-1]), texts[-1]]
    assert not any(cell.strip().startswith(tuple("=+-@")) for row in table for cell in row)
    for command in ("predict model a.jsonl --to html", "explain model a.jsonl --html"):
        page = linclass(command).out
        assert "&lt;img" in page and "<img" not in page and "<script" not in page


@pytest.mark.slow
def test_an_endless_input_is_streamed_and_a_closed_pipe_is_no_error(linclass):
    linclass("train tickets.csv model")
    script = 'yes golf | "$0" -m spacy_linclass predict model --lines | head -n 2'
    result = subprocess.run(["sh", "-c", script, sys.executable], capture_output=True, timeout=60)
    assert result.stdout.count(b'"label": "sport"') == 2 and not result.stderr


def test_top_labels_and_declining(linclass):
    linclass("train tickets.csv model")
    write_table("new.csv", [(OPERA, ""), (FOREIGN, ""), ("", "x")])
    sure, foreign, blank = rows_of(linclass("predict model new.csv"))
    assert (sure["label"], blank["label"], blank["confidence"]) == ("arts", None, 0)
    assert foreign["label"] and foreign["confidence"] < 0.1 and "top" not in sure
    sure, foreign, _ = rows_of(linclass("predict model new.csv --threshold 0.3 --top 2"))
    assert (sure["label"], foreign["label"]) == ("arts", None)
    assert sure["top"][0] == {"label": "arts", "probability": sure["cats"]["arts"]}
    assert len(foreign["top"]) == 2
    table = linclass("predict model new.csv --threshold 0.3 --top 9 --to csv").out
    first, second, _ = csv.DictReader(io.StringIO(table))
    assert (first["label"], first["top 1"], second["label"]) == ("arts", "arts", "")
    assert float(second["confidence"]) == foreign["confidence"]
    assert list(first)[-1] == "top 3 probability"


def test_a_threshold_drops_entities_and_labels_among_several(linclass):
    linclass("train mails tagger")
    linclass("train tickets.csv both --base tagger --component textcat_multilabel")
    [usual], [strict] = (
        rows_of(linclass(f"predict both {x}", stdin=OPERA)) for x in ("", "--threshold 1")
    )
    assert usual["label"] == ["arts"] and usual["entities"]
    assert strict["label"] == strict["entities"] == []


def test_a_taggers_confidence_comes_last_and_takes_no_other_name(linclass, nlp, docs):
    tagger = nlp.add_pipe("linclass_ner").fit(docs)
    nlp.to_disk("alone")
    nlp.add_pipe("linclass_textcat").fit(docs)
    nlp.to_disk("both")
    Path("new.txt").write_text(OPERA)
    for model, name in ("alone", "confidence"), ("both", "entities_confidence"):
        [row] = rows_of(linclass(f"predict {model} new.txt"))
        assert list(row)[-2:] == ["entities", name]
        assert row[name] == pytest.approx(tagger.confidence(nlp(OPERA)), abs=1e-4)
        header, cells = linclass(f"predict {model} new.txt --to csv").out.splitlines()
        assert header.endswith(f"time confidence,{name}") and cells.endswith(f",{row[name]}")
    assert row["confidence"] == max(row["cats"].values())
