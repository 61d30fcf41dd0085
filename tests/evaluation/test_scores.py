"""Scores equal spaCy's, and come with an honest interval."""

import pytest
import spacy
from spacy.tokens import Span
from spacy.training import Example

from spacy_linclass import add_components, evaluate, fit_pipeline
from tests.evaluation.rulers import ruler_for
from tests.toy import noisy_docs, tagged, toy_docs


def test_the_scores_are_those_of_spacy(nlp, categorizer_factory):
    docs = noisy_docs(nlp, 200)
    add_components(nlp, docs, factory=categorizer_factory)
    fit_pipeline(nlp, docs[:100])
    ours = evaluate(nlp, docs[100:])[categorizer_factory]
    theirs = nlp.evaluate([Example(nlp.make_doc(doc.text), doc) for doc in docs[100:]])
    assert ours.per_label == theirs["cats_f_per_type"] and 0.4 < ours.overall["f"] < 0.9
    n_right = sum(n for (gold, found), n in ours.confusion.items() if gold == found)
    assert n_right == round(100 * ours.overall["r"])


def test_entity_scores_are_spacys_where_tokens_express_all_gold(nlp, docs):
    ruler_for(nlp, time="noon", place="Hall")
    ours = evaluate(nlp, docs)["ents"]
    theirs = nlp.evaluate([spacy.training.Example(nlp.make_doc(d.text), d) for d in docs])
    assert ours.per_label == theirs["ents_per_type"] and 0 < ours.overall["f"] == theirs["ents_f"]


def test_an_interval_narrows_with_new_texts_but_not_with_copies(nlp):
    docs = [tagged(nlp, f"<city>Paris</city> {i}") for i in range(900)]
    ruler_for(nlp, city="Paris")
    few, copies, many = (
        evaluate(nlp, x)["ents"].interval for x in (docs[:9], docs[:9] * 100, docs)
    )
    assert few == pytest.approx((0.7008, 1), abs=1e-4) and copies == pytest.approx(few)
    assert many[0] > 0.99


def test_mistakes_that_come_together_widen_an_interval(nlp):
    texts = [f"<city>{name}</city> " * 50 + str(i) for i, name in enumerate(["Paris", "Rome"] * 2)]
    low, high = evaluate(ruler_for(nlp, city="Paris"), [tagged(nlp, x) for x in texts])[
        "ents"
    ].interval
    assert low < 0.3 and high > 0.9


def test_a_second_tagger_is_scored_only_on_data_that_knows_of_it(nlp):
    plain, docs = toy_docs(nlp), toy_docs(nlp)
    for doc in docs:
        doc.spans["openings"] = [Span(doc, 0, 1, "opening")]
    nlp.add_pipe("linclass_ner").fit(docs)
    nlp.add_pipe("linclass_ner", "second", config={"spans_key": "openings"}).fit(docs)
    assert set(evaluate(nlp, docs)["ents"].per_label) == {"opening", "place", "time"}
    scores = evaluate(nlp, plain)["ents"]
    assert set(scores.per_label) == {"place", "time"} and scores.overall["f"] == 1
