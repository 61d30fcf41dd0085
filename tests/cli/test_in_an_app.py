import csv
import io
import json
from pathlib import Path

import pytest
import spacy

from spacy_linclass import TextClassifier
from tests.toy import PROBE, PROBE_ENTITIES, answers, entities, noisy_docs, winner

OPERA, FOREIGN = "A talk on opera at 4 pm in Oak Hall today", "Wieviel kostet jene Opernkarte?"


def rows_of(result):
    return list(map(json.loads, result.out.splitlines()))


def write_table(name, rows):
    with open(name, "w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows])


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


def test_a_base_pipeline_keeps_its_components(linclass):
    host = spacy.blank("en")
    host.add_pipe("entity_ruler").add_patterns([{"label": "ART", "pattern": "opera"}])
    host.to_disk("host")
    assert "ents: F1 100.0" in linclass("train mails app --base host").out
    linclass("train tickets.csv app --base app --name topic")
    app = spacy.load("app")
    assert app.pipe_names == ["entity_ruler", "linclass_ner", "topic"]
    assert (entities(app(PROBE)), winner(app(PROBE))) == (
        [("opera", "ART"), *PROBE_ENTITIES],
        "arts",
    )
    assert "already" in linclass("train tickets.csv app --base app --name topic", fails=True).err
    assert spacy.load("host").pipe_names == ["entity_ruler"]


def test_two_categorizers_with_a_label_in_common(linclass):
    linclass("train tickets.csv first --name topic")
    write_table(
        "days.csv",
        [
            (f"talk {n} {day}", x)
            for n in range(9)
            for day, x in (("today", "sport"), ("soon", "later"))
        ],
    )
    linclass("train days.csv both --base first --name day")
    result = linclass("predict both", stdin=OPERA)
    assert result.err.count("'topic' and 'day' both have the labels ['sport']") == 1
    [row], [alone] = rows_of(result), rows_of(linclass("predict first", stdin=OPERA))
    assert row["label"] == ["arts", "sport"]
    assert row["categorizers"]["topic"] == {
        key: alone[key] for key in ("label", "cats", "confidence")
    }
    assert row["categorizers"]["day"]["cats"]["sport"] == row["cats"]["sport"]
    scores = json.loads(linclass("evaluate both tickets.csv --json").out)
    assert list(scores) == ["topic"] and scores["topic"]["overall"]["f"] == pytest.approx(1)


def test_resuming(linclass):
    linclass("train mails model")
    linclass("train tickets.csv model --base model")
    before = answers(spacy.load("model")(PROBE))
    write_table("more.csv", [(f"A talk on {food} today", "cooking") for food in ("soup", "stew")])
    result = linclass("train more.csv model --resume --dev tickets.csv")
    assert "Training linclass_textcat on 2" in result.err and "lacks 3 of the 3" in result.err
    assert "100.0 on dev" in result.out and "where it had 100.0 before" in result.out
    nlp = spacy.load("model")
    assert (winner(nlp("A class on soup")), winner(nlp(PROBE))) == ("cooking", "arts")
    assert entities(nlp(PROBE)) == before[0]
    assert "--dev" in linclass("train more.csv model --resume").err
    assert (
        "drop --resume" in linclass("train more.csv model --resume --learner svm", fails=True).err
    )
    assert "does not exist" in linclass("train more.csv nothing --resume", fails=True).err


def test_nested_spans_through_the_command(linclass):
    lines = [f"Ask <org>Bank of <city>{x}</city></org> today" for x in ("Rome", "Oslo", "Lima")]
    Path("banks.txt").write_text("\n".join(lines))
    linclass("train banks.txt model --lines --spans-key sc")
    assert (
        linclass("predict model --to inline", stdin="Ask Bank of Oslo today").out == lines[1] + "\n"
    )
    assert json.loads(linclass("evaluate model banks.txt --json").out)["ents"]["n_overlapping"] == 0


def test_a_classifier_on_a_table_opens_in_the_command(linclass):
    rows = [{"subject": "Help", "body": "no use", "channel": x} for x in ["app", "shop"] * 5]
    model = TextClassifier(text_columns=["subject", "body"], feature_columns=["channel"])
    model.fit(rows, ["soft", "hard"] * 5).to_disk("model")
    Path("new.csv").write_text("channel,body,subject\nshop,no use,Help\n")
    assert rows_of(linclass("predict model new.csv"))[0]["label"] == "hard"
