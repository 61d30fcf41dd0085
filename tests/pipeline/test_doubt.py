"""Texts that no label fits, and data that lacks most labels."""

import csv
import random

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from spacy_linclass.display.cutoffs import Cutoff, cutoff_for
from tests.toy import PROBE, blank, noisy_docs, winner


def labelled(nlp, rows):
    docs = [nlp.make_doc(text) for text, _ in rows]
    for doc, (_, label) in zip(docs, rows, strict=True):
        doc.cats = {label: 1.0}
    return docs


@pytest.fixture(scope="module")
def banking(data):
    with (data / "banking77" / "train.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))[1:]
    random.Random(0).shuffle(rows)
    nlp = blank()
    nlp.add_pipe("linclass_textcat").fit(labelled(nlp, rows[2000:]))
    return nlp.to_bytes(), rows[:2000]


def restored(saved):
    nlp = blank()
    pipe = nlp.add_pipe("linclass_textcat")
    return nlp.from_bytes(saved), pipe


def test_nothing_known_gives_no_confidence(nlp, docs, learner, categorizer_factory):
    pipe = nlp.add_pipe(categorizer_factory, config={"learner": learner}).fit(docs)
    assert pipe.confidence(list(nlp.pipe(["", " \n"]))) == [0, 0]
    assert pipe.confidence(nlp("Wieviel kostet jene Opernkarte?")) < 0.2
    usual = np.isclose(pipe.confidence(docs), [max(nlp(x.text).cats.values()) for x in docs])
    assert usual.mean() > 0.8


def test_the_confidence_is_saved(nlp, docs):
    pipe = nlp.add_pipe("linclass_textcat").fit(docs)
    other, twin = restored(nlp.to_bytes())
    text = "An opera in Paris"
    assert twin.confidence(other(text)) == pipe.confidence(nlp(text)) < max(nlp(text).cats.values())


def test_out_of_scope_questions(banking, data):
    (nlp, pipe), dev = restored(banking[0]), banking[1]
    lines = (data / "trec" / "TREC.train").read_text("latin-1").splitlines()[:1000]
    texts = [*(text for text, _ in dev), *(line.split(" ", 1)[1] for line in lines)]
    confidences = pipe.confidence(list(nlp.pipe(texts)))
    assert roc_auc_score([1] * len(dev) + [0] * len(lines), confidences) > 0.99
    assert pipe.confidence(nlp("How old is Barack Obama?")) < 0.2


@pytest.mark.filterwarnings("ignore:.*lacks")
def test_resuming_on_one_new_label_keeps_the_others(banking):
    (nlp, pipe), dev = restored(banking[0]), banking[1]

    def accuracy():
        return np.mean([winner(nlp(text)) == label for text, label in dev])

    before = accuracy()
    openings = ["I want", "How do I open", "Can I get", "Do you offer", "What does it cost to have"]
    pipe.fit(labelled(nlp, [(f"{x} a savings book", "savings") for x in openings]), resume=True)
    assert accuracy() > before - 0.01
    assert winner(nlp("I need a savings book")) == "savings"


@pytest.mark.filterwarnings("ignore:.*lacks")
def test_resuming_on_one_label_of_three(nlp, categorizer_factory):
    docs = noisy_docs(nlp, 900)
    pipe = nlp.add_pipe(categorizer_factory).fit(docs[:600])
    new = [doc for doc in docs[600:] if winner(doc) == "arts"][:5]
    pipe.fit(new, resume=True)
    assert np.mean([winner(nlp(doc.text)) == "arts" for doc in docs[600:]]) < 0.55


def test_a_failed_resume_with_a_new_label_does_no_harm(nlp, docs):
    pipe = nlp.add_pipe("linclass_textcat").fit(docs)
    with pytest.raises(ValueError, match="No dev example"):
        pipe.fit([*docs, *labelled(nlp, [("x", "new")])], dev=[nlp.make_doc("x")], resume=True)
    pipe.fit(docs, resume=True)
    assert winner(nlp(PROBE)) == "arts"


def test_the_cutoff_answers_as_much_as_the_precision_allows():
    confidences = [0.9] * 10 + [0.8] * 10 + [0.5] * 20
    is_right = [True] * 19 + [False] + [True, False] * 10
    assert cutoff_for(0.9, confidences, is_right) == Cutoff(0.8, 0.95, 0.5)
    assert cutoff_for(0.7, confidences, is_right) == Cutoff(0.5, 0.725, 1.0)
    assert cutoff_for(0.99, confidences, is_right) is None, "ten right answers do not show 99%"
