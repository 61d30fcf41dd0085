"""--base and --resume: training into a pipeline that exists."""

import json

import pytest
import spacy

from tests.command import OPERA, rows_of, write_table
from tests.toy import PROBE, PROBE_ENTITIES, entities, winner


@pytest.mark.slow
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
    assert entities(spacy.load("model")(PROBE)) == PROBE_ENTITIES
    write_table("more.csv", [(f"A talk on {food} today", "cooking") for food in ("soup", "stew")])
    result = linclass("train more.csv model --resume --dev tickets.csv")
    assert "Training linclass_textcat on 2" in result.err and "lacks 3 of the 3" in result.err
    assert "100.0 on dev" in result.out and "where it had 100.0 before" in result.out
    nlp = spacy.load("model")
    assert (winner(nlp("A class on soup")), winner(nlp(PROBE))) == ("cooking", "arts")
    assert entities(nlp(PROBE)) == PROBE_ENTITIES
    assert "give its earlier dev data as --dev" in linclass("train more.csv model --resume").err
    assert (
        "drop --resume" in linclass("train more.csv model --resume --learner svm", fails=True).err
    )
    assert "does not exist" in linclass("train more.csv nothing --resume", fails=True).err
