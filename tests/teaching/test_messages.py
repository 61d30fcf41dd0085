"""Each way in which teaching cannot go on is named, and an earlier model stays."""

import sys
from pathlib import Path

import pytest
import spacy

from spacy_linclass.teaching.categories import read_categories
from tests.teaching.school import marked, ruler, tickets, write_table

ENCODER = "--teacher hub/encoder"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (f"test.csv model {ENCODER}", "Every text has a label"),
        (f"none.csv model {ENCODER}", "name the categories with --labels"),
        (f"few.csv model {ENCODER} --labels two.txt", "few.csv, line 4 has the label 'hand_tool'"),
        (f"few.csv model {ENCODER} --labels upper.txt", "line 2 has the label 'fruit'"),
        (f"test.csv model {ENCODER} --unlabelled copy.csv", "Every text has a label"),
        (f"none.csv model {ENCODER} --labels test.csv", "must be plain text"),
        ("none.csv model", "see --teacher"),
        (f"few.csv model {ENCODER} --labels gone.txt", "gone.txt"),
        (f"few.csv model {ENCODER} --unlabelled empty.txt", "empty.txt"),
        (f"few.csv model {ENCODER} --resume", "Drop --resume"),
        (f"none.csv model {ENCODER} --component ner", "--labels"),
        ("few.csv model --labels labels.txt", "Give one with --teacher"),
        ("few.csv model --teacher xx_core_web_none", "spacy download xx_core_web_none"),
        ("few.csv model --teacher rules", "Are its labels spelled as yours are?"),
        ("none.csv model --teacher blank", "gives these texts no label"),
    ],
)
def test_what_cannot_be_taught_is_refused(teach, words, cause):
    Path("two.txt").write_text("fruit\nanimal\n")
    Path("upper.txt").write_text("Fruit\nAnimal\n")
    Path("copy.csv").write_bytes(Path("test.csv").read_bytes())
    Path("empty.txt").write_text("")
    ruler().to_disk("rules")
    spacy.blank("en").to_disk("blank")
    teach("train tickets.csv model")
    before = Path("model/linclass_textcat/model").read_bytes()
    assert cause in teach(f"train {words}", fails=True).err
    assert Path("model/linclass_textcat/model").read_bytes() == before


def test_a_missing_extra_is_named(linclass, monkeypatch):
    write_table("few.csv", [(x, label * (i < 12)) for i, (x, label) in enumerate(tickets(30))])
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "spacy_linclass.teaching.transformer", raising=False)
    assert "pip install '.[teach]'" in linclass(f"train few.csv model {ENCODER}", fails=True).err
    assert not Path("model").exists()


def test_a_label_that_the_teacher_never_gives_is_named(teach):
    Path("few.jsonl").write_text("".join(marked(text) for text, _ in tickets(18)))
    teacher = spacy.blank("en")
    teacher.add_pipe("entity_ruler").add_patterns([{"label": "fruit", "pattern": "kiwi"}])
    teacher.to_disk("rules")
    message = teach("train few.jsonl model --teacher rules --unlabelled none.csv").err
    assert "gives no text" in message and "animal" in message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_file_of_labels_as_people_type_it(tmp_path, encoding):
    text = "billing: money, as in: a refund\r\n\r\n topic:other \r\nlate delivery:\r\n"
    (tmp_path / "labels.txt").write_bytes(text.encode(encoding))
    expected = {"billing": "money, as in: a refund", "topic:other": "", "late delivery": ""}
    assert read_categories(tmp_path / "labels.txt") == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a\nb\na: x", "line 3 names 'a' again"), (": x", "no name"), ("\n", "empty")],
)
def test_a_faulty_file_of_labels_is_refused(tmp_path, text, cause):
    (tmp_path / "labels.txt").write_text(text)
    with pytest.raises(ValueError, match=cause):
        read_categories(tmp_path / "labels.txt")
