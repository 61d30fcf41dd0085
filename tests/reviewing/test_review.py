import csv
import io
import json

import pytest
from spacy.tokens import DocBin

from spacy_linclass import add_components, fit_pipeline, read_docs, review
from spacy_linclass.display.review import Kind
from spacy_linclass.recipes.review import lists, models
from spacy_linclass.textcat import categorizer
from tests.toy import ROOT, SUBJECTS, blank, tagged, toy_docs, winner

TALK = "A talk on golf at <time>4 pm</time>\nin <place>Oak Hall</place> today"


def labelled(nlp, text, *labels, among=SUBJECTS):
    doc = nlp.make_doc(text)
    doc.cats = {label: float(label in labels) for label in (*among, *labels)}
    return doc


def categories(nlp, n=120):
    return [labelled(nlp, doc.text, winner(doc)) for doc in toy_docs(nlp, n)]


def entities(nlp, n=120):
    docs = toy_docs(nlp, n)
    for doc in docs:
        doc.cats = {}
    return docs


def trained(nlp, docs, **config):
    add_components(nlp, docs, config=config)
    fit_pipeline(nlp, docs)
    return nlp


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_wrong_labels_come_first_with_their_reasons(nlp):
    docs = categories(nlp)
    for i in 3, 30, 60:
        docs[i] = labelled(nlp, docs[i].text, "arts")
    [findings] = review(nlp, docs).findings
    head = findings.suspects[:3]
    assert {case.document.id for case in head} == {"4", "31", "61"}
    assert {(case.gold, case.answer) for case in head} == {(("arts",), ("science",))}
    why = head[0].explain()
    assert (why.answer, why.runner_up) == ("arts", "science") and why.lead < 0
    assert len(findings.suspects) == len(docs) / 10
    [confusion] = findings.confusions
    assert (confusion.gold, confusion.answer, confusion.examples) == ("arts", "science", head)
    assert sum(each.n_answers for each in findings.reliability) == len(docs)
    assert findings.cutoffs[-1].precision == findings.scores.overall["p"] == 117 / 120
    sizes = [point.n_docs for point in findings.learning_curve]
    assert len(sizes) == 4 and sizes == sorted(sizes) and sizes[-1] == 96


def test_copies_of_a_wrong_row_do_not_vouch_for_each_other(nlp):
    copies = [labelled(nlp, f"{talk} on judo zq xv", "arts") for talk in ["A talk", "a  TALK"] * 3]
    [findings] = review(nlp, categories(nlp) + copies).findings
    assert [case.answer for case in findings.cases[-6:]] == [("sport",)] * 6


@pytest.mark.slow
def test_neither_the_pipeline_nor_the_docs_change(nlp, docs):
    before = DocBin(docs=docs, store_user_data=True).to_bytes()
    review(nlp, docs)
    assert not nlp.pipe_names
    saved = trained(nlp, docs).to_bytes(exclude=["vocab"])
    for folds in None, 2:
        review(nlp, [*docs, nlp.make_doc("Golf at noon")], folds=folds).to_csv("suspects")
    assert nlp.to_bytes(exclude=["vocab"]) == saved
    assert not nlp.get_pipe("linclass_ner").cfg
    assert DocBin(docs=docs, store_user_data=True).to_bytes() == before


def test_a_model_is_told_from_its_training_data(nlp, docs):
    trained(nlp, docs)
    assert "looks like the model's training data" in review(nlp, docs).notes[0]
    assert not any("training data" in note for note in review(nlp, docs, folds=2).notes)
    assert not review(nlp, [labelled(nlp, "Golf and judo", "sport")]).notes


def test_a_label_that_the_model_does_not_know(nlp):
    result = review(trained(nlp, categories(nlp)), [labelled(nlp, "A talk on golf", "cooking")])
    [case] = result.findings[0].suspects
    assert (case.gold, case.answer) == (("cooking",), ("sport",))
    assert "cooking" in case.explain().note and "does not know cooking" in result.notes[0]


@pytest.mark.parametrize("labels", ["ab", "aab", "abc", "a" * 60 + "b", "ab" * 30 + "c"])
def test_tiny_data_and_rare_classes(nlp, labels):
    docs = [labelled(nlp, f"{x} row {i}", x, among=()) for i, x in enumerate(labels)]
    result = review(nlp, docs)
    assert [case.gold for case in result.findings[0].cases] == [(x,) for x in labels]
    assert all(0 <= case.suspicion <= 1 for case in result.findings[0].cases)
    assert result.to_html() and result.to_text() and rows_of(result.to_csv())


def test_a_single_entity(nlp):
    result = review(nlp, [tagged(nlp, "At <time>noon</time>"), tagged(nlp, "Nothing here")])
    assert Kind.MISS in [case.kind for case in result.findings[0].suspects]
    assert result.to_html() and result.to_text()


def test_identical_texts_with_different_labels(nlp):
    odd = [labelled(nlp, "Golf!", "sport"), labelled(nlp, "golf! ", "arts")]
    result = review(nlp, [*odd, labelled(nlp, "Golf!", "sport"), *categories(nlp)])
    [conflict] = result.findings[0].conflicts
    assert [(x.document.id, *x.labels) for x in conflict.occurrences] == [
        ("2", "arts"),
        ("1", "sport"),
        ("3", "sport"),
    ]
    assert rows_of(result.to_csv())[0]["conflict"] == "sport at 1, 3"
    assert [row["id"] for row in rows_of(result.to_csv("conflicts"))] == ["2", "1", "3"]


@pytest.mark.slow
@pytest.mark.parametrize("most_to_tune", [0, 1000])
def test_several_labels_give_one_row_for_a_document(nlp, monkeypatch, most_to_tune):
    monkeypatch.setattr(models, "MOST_TO_TUNE", most_to_tune)
    docs = [
        labelled(
            nlp, doc.text, winner(doc), *["early"] * (" am" in doc.text), among=[*SUBJECTS, "early"]
        )
        for doc in toy_docs(nlp, 300)
    ]
    docs[2].cats |= {"sport": 0.0, "arts": 1.0}
    result = review(nlp, docs)
    [findings] = result.findings
    assert findings.scores.overall["f"] > 0.95
    first, second = map(json.loads, result.to_jsonl().splitlines()[:2])
    assert first["id"] == "3" != second["id"]
    assert "arts" in first["gold"] and "sport" in first["answer"]
    kinds = {(x.kind, x.gold, x.answer) for x in findings.confusions}
    assert kinds >= {(Kind.MISS, "arts", ""), (Kind.FALSE_ALARM, "", "sport")}


@pytest.mark.parametrize("spans_key", [None, "sc"])
def test_mistakes_of_entities_are_kept_apart(nlp, spans_key):
    spoiled = [
        TALK.replace("<time>4 pm</time>", "4 pm"),
        TALK.replace("place>", "time>"),
        TALK.replace("</place> today", " today</place>"),
        TALK.replace("talk", "<place>talk</place>"),
    ]
    docs = [tagged(nlp, markup + "!" * (i + 1)) for i, markup in enumerate(spoiled)] + entities(nlp)
    for doc in docs if spans_key else ():
        doc.spans[spans_key], doc.ents = list(doc.ents), []
    [findings] = review(nlp, docs).findings
    assert {(x.document.id, x.kind, x.text) for x in findings.suspects[:4]} == {
        ("1", Kind.FALSE_ALARM, "4 pm"),
        ("2", Kind.WRONG_TYPE, "Oak Hall"),
        ("3", Kind.WRONG_EDGES, "Oak Hall today"),
        ("4", Kind.MISS, "talk"),
    }
    assert all(case.explain().contributions for case in findings.suspects[:4])
    odd = {x.text: x.occurrences[0] for x in findings.conflicts}
    assert {
        text: (x.document.id, x.labels) for text, x in odd.items() if text != "Oak Hall today"
    } == {
        "4 pm": ("1", ()),
        "Oak Hall": ("2", ("time",)),
        "talk": ("4", ("place",)),
    }


@pytest.mark.slow
def test_unannotated_stretches_hold_no_mistake_and_no_conflict(nlp):
    doc = tagged(nlp, TALK + "!")
    doc.set_ents([], missing=[doc.ents[0]], default="unmodified")
    [findings] = review(nlp, [doc, *entities(nlp)]).findings
    assert not findings.confusions and not findings.conflicts
    doc.set_ents([], outside=[doc[5:7]], default="unmodified")
    [findings] = review(nlp, [doc, *entities(nlp)]).findings
    assert [each.kind for each in findings.confusions] == [Kind.FALSE_ALARM]
    assert [each.text for each in findings.conflicts] == ["4 pm"]


def test_other_components_of_the_pipeline_go_on_working(docs):
    nlp = blank()
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "day", "pattern": "today"}])
    add_components(nlp, docs)
    result = review(nlp, docs)
    assert [each.scores.overall["f"] > 0.95 for each in result.findings] == [True, True]
    assert nlp.get_pipe("entity_ruler")(nlp.make_doc("today")).ents


def test_texts_between_two_labels_come_first_and_near_duplicates_not_at_all(nlp):
    known = categories(nlp)
    texts = ["More golf at 9", "More golf or opera, case 17", "more golf or opera, case 18!"]
    texts += [known[0].text, " ", "More physics at 3"]
    result = review(trained(nlp, known), map(nlp.make_doc, texts))
    first, *others = [each.document.id for each in result.to_label]
    assert first in ("2", "3") and sorted(others) == ["1", "6"]
    assert result.n_near_duplicates == 1 and "training data: 1" in result.notes[0]


def test_reasons_are_worked_out_for_the_head_alone(nlp, monkeypatch):
    monkeypatch.setattr(lists, "MOST_EXPLAINED", 2)
    rows = rows_of(review(nlp, categories(nlp)).to_csv())
    assert [bool(row["reasons"]) for row in rows] == [True] * 2 + [False] * 10


def test_docs_with_their_places_still_fit_a_docbin(nlp):
    docs = read_docs(ROOT / "examples" / "tickets.csv", nlp)
    data = DocBin(docs=docs, store_user_data=True).to_bytes()
    again = DocBin(store_user_data=True).from_bytes(data).get_docs(nlp.vocab)
    assert [each.line for each in review(nlp, again).documents[:2]] == [2, 3]


def test_what_cannot_be_reviewed(nlp):
    with pytest.raises(ValueError, match="no documents"):
        review(nlp, [])
    with pytest.raises(ValueError, match="trained model"):
        review(nlp, [nlp.make_doc("Golf")])
    with pytest.raises(TypeError, match="Give Docs"):
        review(nlp, ["Golf"])


def test_a_review_takes_the_features_and_the_sparseness_of_its_judges(
    long_docs, always_sparse, monkeypatch
):
    fitted, fit = [], categorizer.Categorizer.fit
    monkeypatch.setattr(
        categorizer.Categorizer, "fit", lambda self, *x: fit(self, *x) or fitted.append(self)
    )
    assert review(blank(), long_docs).findings[0].suspects
    second = [each.settings for each in fitted if each.settings.learner.name != "svm"]
    assert {(each.learner.name, bool(each.char_ngrams)) for each in second} == {("logistic", False)}
