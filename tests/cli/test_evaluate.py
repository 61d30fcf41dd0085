import json
from pathlib import Path

import pytest

from tests.command import only, write_table


def test_evaluating_a_saved_model(linclass):
    linclass("train tickets.csv model")
    Path("test.csv").write_text("text,label\ngolf,sport\nopera,sport\npoetry,arts\njudo,new\n")
    scores = json.loads(linclass("evaluate model test.csv --json").out)["linclass_textcat"]
    assert scores["confusion"] == {
        "arts": {"arts": 1},
        "new": {"sport": 1},
        "sport": {"arts": 1, "sport": 1},
    }
    assert "does not know 1 label (new)" in linclass("evaluate model test.csv").err
    assert scores["overall"]["f"] == 0.5
    assert scores["per_label"]["arts"] == pytest.approx({"p": 0.5, "r": 1, "f": 2 / 3, "gold": 1})
    assert ["sport", "1", ".", "1"] in map(
        str.split, linclass("evaluate model test.csv").out.split("\n")
    )


def test_the_confusions_of_a_tagger(linclass):
    linclass("train mails model")
    Path("a.txt").write_text(
        "A talk on <time>opera</time> at <place>4 pm</place>\nin Oak Hall today"
    )
    confusion = json.loads(linclass("evaluate model a.txt --json").out)["ents"]["confusion"]
    assert confusion == {"": {"place": 1}, "place": {"time": 1}, "time": {"": 1}}
    assert "F1 100.0" in linclass("evaluate model mails --fields time").out


def test_macro_absent_labels_and_interval(linclass):
    linclass("train tickets.csv model")
    write_table(
        "test.csv",
        [*((f"golf {i}", "sport") for i in range(7)), ("judo", "arts"), ("golf", "arts")],
    )
    scores = only(linclass("evaluate model test.csv --json"))
    assert scores["macro"] == pytest.approx({"p": 7 / 18, "r": 0.5, "f": 7 / 16})
    assert scores["absent_labels"] == ["science"]
    assert scores["interval"] == pytest.approx([0.4526, 0.9368], abs=1e-4)  # Wilson's, for 7 of 9
    table = linclass("evaluate model test.csv").out
    assert ["(macro)", "38.9", "50.0", "43.8"] in map(str.split, table.splitlines())
    for text in ("accuracy: 45.3 to 93.7", "not tested: science.", "F1 of zero: 1 of 2"):
        assert text in table
    assert "not tested: science." in linclass("train tickets.csv model --dev test.csv").out
