"""What a student learns, and how honestly that is told."""

import logging
from pathlib import Path

import numpy as np
import pytest
import spacy

import spacy_linclass as linclass
from spacy_linclass.data.categories import true_labels
from spacy_linclass.recipes import train as training
from spacy_linclass.teaching.teacher import Teacher
from tests.teaching.school import MEANINGS, WORDS, marked, meta, score, tickets, write_table
from tests.toy import run_python


class Scripted(Teacher):
    """Answers as it is told to, and notes each lesson."""

    name = "scripted"

    def __init__(self, answer):
        self.answer, self.lessons = answer, []

    def categorize(self, lesson, docs):
        self.lessons.append(([doc.text for doc in lesson.labelled], docs))
        assert not any(doc.cats for doc in docs)
        return np.array([[x == self.answer(doc) for x in lesson.categories] for doc in docs], float)


def truth(doc):
    return next(MEANINGS[token.lower_] for token in doc if token.lower_ in MEANINGS)


@pytest.fixture
def scripted(teach, monkeypatch):
    def scripted(answer, data="few.csv", **flags):
        teacher = Scripted(answer)
        monkeypatch.setattr(training, "get_teacher", lambda *args, **kwargs: teacher)
        return linclass.train(data, "model", teacher="scripted", **flags), teacher

    return scripted


def test_a_student_beats_our_model_alone_and_is_shown_beside_it(teach):
    printed = teach("train few.csv model --teacher hub/encoder").out
    teach("train few.csv alone")
    assert score(teach, "model") > 0.95 > 0.75 > score(teach, "alone")
    assert all(x in printed for x in ("The student", "Its teacher, hub/encoder", "without a"))


def test_the_meta_holds_the_teacher_and_the_scores(teach):
    result = linclass.train("few.csv", "model", teacher="hub/encoder")
    [taught], [scores] = meta("model")["linclass_teachers"].values(), result.scores.values()
    assert (taught["teacher"], taught["n_labelled"]) == ("hub/encoder", 12)
    assert scores.n_docs == 12
    assert meta("model")["performance"]["cats_micro_f"] == pytest.approx(scores.overall["f"])


def test_a_teachers_record_goes_with_its_student(teach):
    teach("train few.csv model --teacher hub/encoder")
    teach("train test.csv model")
    assert not meta("model").get("linclass_teachers")
    assert not meta("model").get("performance")
    assert not Path("model/previous-1").exists()


def test_a_student_that_goes_on_training_loses_its_scores(teach):
    teach("train few.csv model --teacher hub/encoder")
    teach("train test.csv model --resume")
    assert "performance" not in meta("model") and meta("model")["linclass_teachers"]


@pytest.mark.slow
def test_a_student_loads_and_explains_itself_without_the_extra(teach):
    teach("train few.csv model --teacher hub/encoder")
    code = """if True:
        import sys
        sys.modules["torch"] = sys.modules["transformers"] = None
        import spacy, spacy_linclass
        nlp = spacy.load("model")
        print(nlp.get_pipe("linclass_textcat").explain(nlp("my old otter")).to_text())
    """
    printed = run_python("-c", code).stdout
    assert "animal" in printed and "otter" in printed


def test_with_no_labels_there_is_no_accuracy(teach):
    result = teach("train none.csv model --teacher hub/encoder --labels labels.txt")
    assert "no accuracy" in result.err and "linclass review" in result.err
    assert "not known" in result.out and "100" not in result.out
    assert not meta("model").get("performance")
    assert score(teach, "model") > 0.95


def test_review_offers_the_pool_to_label(teach):
    teach("train none.csv model --teacher hub/encoder --labels labels.txt")
    teach("review none.csv --model model --output next.csv")
    assert len(Path("next.csv").read_text().splitlines()) > 10


def test_the_labels_of_more_texts_are_ignored(teach):
    write_table("mine.csv", tickets(12))
    write_table("more.csv", [(text, "wrong") for text, _ in tickets(240, seed=2)])
    teach("train mine.csv model --teacher hub/encoder --unlabelled more.csv")
    assert set(spacy.load("model")("a").cats) == set(WORDS)
    assert score(teach, "model") > 0.95


def test_a_teacher_that_only_repeats_its_lesson_gains_nothing_by_it(scripted):
    def from_memory(doc):
        return truth(doc) if doc.text in teacher_of.lessons[-1][0] else "fruit"

    teacher_of = Scripted(from_memory)
    with pytest.MonkeyPatch.context() as patch, pytest.warns(UserWarning, match="gives no text"):
        patch.setattr(training, "get_teacher", lambda *args, **kwargs: teacher_of)
        [teaching] = linclass.train("few.csv", teacher="scripted").teaching.values()
    assert teaching.teacher_scores.overall["f"] == pytest.approx(1 / 3)


def test_copies_of_a_scored_text_are_kept_from_its_student(scripted):
    rows = tickets(240)
    copies = [(text.upper(), "") for text, _ in rows[:12]]
    write_table("copies.csv", [*rows[:12], *copies, *((text, "") for text, _ in rows[12:])])
    _, teacher = scripted(truth, "copies.csv")
    for seen, asked in teacher.lessons[1:]:
        assert {doc.text.lower() for doc in asked if doc.text.isupper()} == set(seen)


def test_the_better_model_is_kept_if_the_teacher_is_bad(scripted, teach, caplog):
    rows = tickets(600)
    write_table("many.csv", [(text, label * (i < 120)) for i, (text, label) in enumerate(rows)])
    wrong = dict(zip(WORDS, [*list(WORDS)[1:], "fruit"], strict=True))
    with caplog.at_level(logging.INFO, "spacy_linclass"):
        result, _ = scripted(lambda doc: wrong[truth(doc)], "many.csv")
    [teaching], [scores] = result.teaching.values(), result.scores.values()
    assert not teaching.keeps_student and scores is teaching.alone_scores
    assert "did not help" in caplog.text
    assert score(teach, "model") > 0.8


def test_only_the_users_labels_calibrate(scripted):
    """The student agrees with its teacher everywhere, but with the user on every other text."""
    rows, labels = tickets(1200), list(WORDS)
    noisy = [(text, labels[(i + (i % 2)) % 3]) for i, (text, _) in enumerate(rows[:60])]
    write_table("noisy.csv", [*noisy, *((text, "") for text, _ in rows[60:])])
    result, _ = scripted(truth, "noisy.csv")
    docs = result.nlp.pipe(text for text, _ in tickets(90, seed=1))
    assert np.mean([max(doc.cats.values()) for doc in docs]) < 0.7


def test_dev_data_scores_in_place_of_the_folds(scripted):
    result, teacher = scripted(truth, dev="test.csv")
    [teaching] = result.teaching.values()
    assert (result.folds, teaching.student_scores.n_docs) == (0, 90)
    assert teaching.teacher_scores.overall["f"] == 1
    assert all(len(seen) <= 12 for seen, _ in teacher.lessons)


def test_several_labels_a_text(teach):
    pairs = zip(tickets(300), tickets(302, seed=2)[2:], strict=False)
    rows = [
        (f"{a} {b}", f"{x}|{y}") if i % 2 else (a, x) for i, ((a, x), (b, y)) in enumerate(pairs)
    ]
    write_table("multi.csv", [(text, label * (i < 24)) for i, (text, label) in enumerate(rows)])
    teach("train multi.csv model --teacher hub/encoder --label-separator |")
    nlp = spacy.load("model")
    assert nlp.pipe_names == ["linclass_textcat_multilabel"]
    assert set(true_labels(nlp("my old otter for that big melon near some").cats)) == {
        "animal",
        "fruit",
    }


@pytest.mark.parametrize("flags", ["", "--set spans_key=things"])
def test_an_encoder_teaches_the_tagger(teach, flags):
    Path("few.jsonl").write_text("".join(marked(text) for text, _ in tickets(18)))
    Path("test.jsonl").write_text("".join(marked(text) for text, _ in tickets(90, seed=1)))
    teach(f"train few.jsonl model --teacher hub/encoder --unlabelled none.csv {flags}")
    teach("train few.jsonl alone")
    assert score(teach, "model", "test.jsonl") > 0.9 > 0.7 > score(teach, "alone", "test.jsonl")
    assert "ents_f" in meta("model")["performance"]


def test_the_classifier_takes_none_for_no_label(encoded):
    texts, labels = zip(*tickets(240), strict=True)
    numbers = [list(WORDS).index(x) if i < 12 else None for i, x in enumerate(labels)]
    model = linclass.TextClassifier(teacher="hub/encoder").fit(texts, numbers)
    assert list(model.predict(["my old zebra", "that big kiwi"])) == [1, 0]


@pytest.mark.parametrize(
    "labels", [list(WORDS), {"fruit": "", "animal": "", "hand_tool": "a tool"}]
)
def test_the_classifier_needs_no_label_but_the_names(encoded, labels, tmp_path):
    model = linclass.TextClassifier(teacher="hub/encoder", labels=labels)
    model.fit([text for text, _ in tickets(240)]).to_disk(tmp_path / "model")
    loaded = linclass.TextClassifier().from_disk(tmp_path / "model")
    assert loaded.score(*zip(*tickets(90, seed=1), strict=True)) > 0.95
