from pathlib import Path

import pytest
import spacy

import spacy_linclass as linclass
from tests.teaching.school import WORDS, marked, ruler, score, tickets, write_table
from tests.toy import entities


def test_a_ruler_teaches_from_no_labels(teach):
    ruler().to_disk("rules")
    assert "not known" in teach("train none.csv model --teacher rules").out
    assert entities(spacy.load("model")("my old otter")) == [("otter", "animal")]


def test_fields_picks_among_its_labels(teach):
    ruler().to_disk("rules")
    teach("train none.csv model --teacher rules --fields fruit")
    assert spacy.load("model").get_pipe("linclass_ner").labels == ("fruit",)
    message = teach("train none.csv other --teacher rules --fields fruits", fails=True).err
    assert "no label of --fields" in message and "animal" in message


def test_beside_the_users_entities_it_gives_only_their_labels(teach):
    Path("few.jsonl").write_text("".join(marked(text) for text, _ in tickets(18)))
    result = linclass.train("few.jsonl", teacher=ruler(), unlabelled="none.csv")
    assert set(result.nlp.get_pipe("linclass_ner").labels) == {"fruit", "animal"}
    [teaching] = result.teaching.values()
    assert (teaching.teacher, teaching.teacher_scores.overall["f"]) == ("entity_ruler", 1)


def test_its_cats_teach_a_categorizer(teach):
    write_table("all.csv", tickets(400, seed=3))
    teach("train all.csv wise")
    teach("train none.csv model --teacher wise")
    assert spacy.load("model").pipe_names == ["linclass_textcat"]
    assert score(teach, "model") > 0.95


def test_it_reads_each_text_once(teach):
    read, teacher = [], spacy.blank("en")

    @spacy.Language.component("first_label")
    def first_label(doc):
        read.append(doc.text)
        doc.cats = {label: float(any(x.text in WORDS[label] for x in doc)) for label in WORDS}
        return doc

    teacher.add_pipe("first_label")
    linclass.train("few.csv", teacher=teacher)
    assert sorted(read) == sorted({text for text, _ in tickets(240)})


def test_a_teacher_that_has_seen_the_labels_is_said_to_flatter(teach):
    write_table("all.csv", tickets(240))
    teach("train all.csv wise --dev-share 0")
    with pytest.warns(UserWarning, match="optimistic"):
        linclass.train("few.csv", teacher="wise")


def test_it_is_scored_on_labels_as_they_are_spelled():
    texts, labels = zip(*((text, f"{label}  box") for text, label in tickets(60)), strict=True)
    teacher = linclass.TextClassifier().fit(texts, labels).nlp_
    with pytest.warns(UserWarning, match="was trained on some of the labelled texts"):
        student = linclass.TextClassifier(teacher=teacher).fit(texts, [*labels[:30], *[None] * 30])
    [taught] = student.nlp_.meta["linclass_teachers"].values()
    assert taught["teacher_score"] == 1
