from dataclasses import replace
from pathlib import Path

import pytest
import spacy

from spacy_linclass import blank_pipeline, evaluate, read_docs, train
from spacy_linclass.data.gold import gold_mentions, lost_mentions, unknown_stretches
from spacy_linclass.data.keys import REJECTED_MENTIONS
from spacy_linclass.data.mention import Mention
from spacy_linclass.teaching.completion import completed
from tests.teaching.school import meta, score
from tests.teaching.shop import (
    PRODUCTS,
    STAFF,
    as_docs,
    mails,
    span_of,
    thinned,
    write_jsonl,
    write_marked,
)


def placed(docs, key=None):
    return {(number, x) for number, doc in enumerate(docs) for x in gold_mentions(doc, key)}


@pytest.mark.parametrize("key", [None, "sc"])
@pytest.mark.parametrize("share", [0.3, 0.6])
def test_marks_stay_and_unmarked_entities_are_added_or_unknown(nlp, share, key):
    gold, given = placed(as_docs(nlp, mails())), as_docs(nlp, thinned(mails(), share), key)
    marks = placed(given, key)
    docs, estimate = completed(given, key, 0)
    assert estimate == pytest.approx(len(marks) / len(gold), abs=0.12)
    assert placed(given, key) == marks < placed(docs, key) <= gold
    outside = [
        x
        for number, x in gold - placed(docs, key)
        if not any(x.overlaps(*each) for each in unknown_stretches(docs[number], key))
    ]
    assert len(outside) < 0.1 * len(gold)


def test_fully_marked_texts_stay_as_they_are(nlp):
    docs, share = completed(given := as_docs(nlp, mails()), None, 0)
    assert share == 1 and placed(docs) == placed(given)
    assert not any(unknown_stretches(doc, None) for doc in docs)


def test_a_rejected_span_is_neither_added_nor_unknown(nlp):
    given = as_docs(nlp, thinned(mails(), 0.4))
    added = placed(completed(given, None, 0).docs) - placed(given)
    assert {len(given[i].char_span(*x.edges)) for i, x in added} == {1, 2}
    for number, x in added:
        REJECTED_MENTIONS.set(given[number], [(x.start, x.end, x.label)])
    docs = completed(given, None, 0).docs
    assert not added & placed(docs)
    assert not any(x.overlaps(*each) for i, x in added for each in unknown_stretches(docs[i], None))


def test_a_mark_inside_a_token_is_kept_and_not_taken_for_outside(nlp):
    inside = Mention(3, 6, "product")
    with pytest.warns(UserWarning, match="misses the token edges"):
        given = as_docs(nlp, [("My Bodanpro broke", [inside]), *thinned(mails(), 0.4)])
    first = completed(given, None, 0).docs[0]
    assert lost_mentions(first) == [inside] and not first[1].ent_iob


def test_one_long_text_is_completed(nlp):
    text, gold = "", []
    for line, mentions in mails():
        gold += [replace(x, start=x.start + len(text), end=x.end + len(text)) for x in mentions]
        text += line + "\n"
    [doc] = completed(as_docs(nlp, [(text, gold[::2])]), None, 0).docs
    assert set(gold[::2]) < set(gold_mentions(doc, None)) <= set(gold)


@pytest.mark.parametrize("texts", [["Bodan"], ["Bodan", ""], ["Bodan broke", " ", "Hello"]])
def test_a_few_words_are_no_error(nlp, texts):
    given = as_docs(nlp, [(text, [Mention(0, 5, "product")] * ("B" in text)) for text in texts])
    assert placed(completed(given, None, 0).docs) == placed(given)


@pytest.fixture
def shop(linclass):
    write_marked("some.jsonl", thinned(mails(), 0.3))
    write_marked("all.jsonl", mails(200, seed=1))
    return linclass


@pytest.mark.slow
def test_the_command_learns_more_and_prints_only_a_recall(shop):
    half = [(text, own * any(x in text for x in PRODUCTS[:30])) for text, own in mails()]
    write_marked("some.jsonl", half)
    shop("train some.jsonl alone --dev-share 0")
    report = shop("train some.jsonl model --partial").out
    assert score(shop, "alone", "all.jsonl") < 0.75 < 0.85 < score(shop, "model", "all.jsonl")
    assert "Precision cannot be measured" in report and "of the marks that were held out" in report
    assert "F1" not in report and report.count("Precision") == 1
    assert not meta("model").get("performance")
    tagger = spacy.load("model").get_pipe("linclass_ner")
    assert tagger.threshold == 0 and not tagger.estimator.layers[0].confidence.calibration
    assert "optimistic" in shop("evaluate model some.jsonl").out


@pytest.mark.slow
def test_the_recall_is_that_of_texts_new_to_the_model(shop):
    """Nothing tells which of these words is marked, though a model learns it by heart."""
    words = [name.split()[0] for name in PRODUCTS]
    texts = [" ".join(words[i : i + 6]) for i in range(0, 60, 6)]
    texts += [" ".join(STAFF[i : i + 6]) for i in range(0, 30, 6)]
    marks = [[Mention(6 * (i % 6), 6 * (i % 6) + 5, f"kind{i % 5}")] for i in range(len(texts))]
    write_marked("few.jsonl", zip(texts, marks, strict=True))
    result = train("few.jsonl", partial=True)
    assert result.marks.held_out.total() == 15 and result.marks.recall < 0.3
    assert not (result.scores or result.training_scores)
    assert train("few.jsonl", partial=True, dev_share=0).marks.recall is None


@pytest.mark.slow
def test_dev_counts_as_fully_marked_and_the_settings_are_the_users(shop):
    report = shop("train some.jsonl model --partial --dev all.jsonl --decoder viterbi").out
    assert f"F1 {100 * score(shop, 'model', 'all.jsonl'):.1f} on dev" in report
    assert "count dev as fully marked" in report
    assert spacy.load("model").get_pipe("linclass_ner").estimator.settings.decoder == "viterbi"


@pytest.mark.slow
def test_prodigys_accepted_and_rejected_spans(shop):
    tasks = []
    for number, (text, mentions) in enumerate(thinned(mails(), 0.4)):
        staff = [Mention(i := text.index(x), i + len(x), "product") for x in STAFF if x in text]
        answers = [*((x, "accept") for x in mentions), *((x, "reject") for x in staff)]
        task = {"text": text, "_input_hash": number, "_view_id": "ner"}
        tasks += [task | {"spans": [span_of(x)], "answer": answer} for x, answer in answers]
    write_jsonl("answers.jsonl", tasks)
    assert "give --partial" in shop("train answers.jsonl model", fails=True).err
    assert (
        "To score, use" in shop("train some.jsonl m --partial --dev answers.jsonl", fails=True).err
    )
    assert "F1" not in shop("train answers.jsonl model --partial --dev-share 0.2").out
    assert score(shop, "model", "all.jsonl") > 0.9

    write_jsonl("no.jsonl", (task for task in tasks if task["answer"] == "reject"))
    assert "entit" in shop("train no.jsonl other --partial", fails=True).err

    # A teacher that calls all the staff products is overruled where one was rejected.
    rules = spacy.blank("en")
    rules.add_pipe("entity_ruler").add_patterns([{"label": "product", "pattern": x} for x in STAFF])
    model = train("answers.jsonl", partial=True, teacher=rules, dev_share=0).nlp
    assert not model(f"Please ask {STAFF[0]} about my order.").ents


@pytest.mark.slow
@pytest.mark.parametrize("more", ["", "--unlabelled pool.txt", "--spans-key sc"])
def test_beside_an_encoder(shop, encoded, more):
    Path("pool.txt").write_text("\n".join(text for text, _ in mails(50, seed=2)))
    report = shop(f"train some.jsonl model --partial --teacher hub/encoder --dev all.jsonl {more}")
    assert "Its teacher, hub/encoder" in report.out and "without a teacher" in report.out
    [teaching] = meta("model")["linclass_teachers"].values()
    assert teaching["n_taught"] == 600 + 50 * ("pool" in more)
    assert min(teaching["student_score"], teaching["teacher_score"]) > 0.9


@pytest.mark.slow
def test_a_teacher_that_does_harm_is_dropped(shop):
    rules = spacy.blank("en")
    rules.add_pipe("entity_ruler").add_patterns([{"label": "product", "pattern": x} for x in STAFF])
    result = train("some.jsonl", partial=True, teacher=rules, dev="all.jsonl")
    assert not result.teaching["ents"].keeps_student
    assert result.scores["ents"].overall["f"] > 0.95


@pytest.mark.parametrize(
    ("words", "cause"),
    [("tickets.csv model", "--partial is for entities"), ("mails model --resume", "Drop --resume")],
)
def test_what_is_refused(linclass, words, cause):
    assert cause in linclass(f"train {words} --partial", fails=True).err


def test_two_danish_mentions_in_five(data, tmp_path):
    nlp, file = blank_pipeline("da"), data / "uner-da-ddt" / "da_ddt-ud-train.iob2"
    rows = [(doc.text, gold_mentions(doc, None)) for doc in read_docs(file, nlp)]
    write_marked(tmp_path / "some.jsonl", thinned(rows, 0.4))
    result = train(tmp_path / "some.jsonl", lang="da", partial=True, dev_share=0)
    with pytest.warns(UserWarning, match="overlap the training data"):
        scores = evaluate(result.nlp, read_docs(file.with_name("da_ddt-ud-dev.iob2"), nlp))
    assert scores["ents"].overall["f"] > 0.6 and 0.3 < result.marks.share < 0.52
