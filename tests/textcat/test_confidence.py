"""Texts that no label fits."""

import numpy as np
from sklearn.metrics import roc_auc_score

from tests.toy import blank


def test_nothing_known_gives_no_confidence(nlp, docs, learner, categorizer_factory):
    pipe = nlp.add_pipe(categorizer_factory, config={"learner": learner}).fit(docs)
    assert pipe.confidence(list(nlp.pipe(["", " \n"]))) == [0, 0]
    assert pipe.confidence(nlp("Wieviel kostet jene Opernkarte?")) < 0.2
    usual = np.isclose(pipe.confidence(docs), [max(nlp(x.text).cats.values()) for x in docs])
    assert usual.mean() > 0.8


def test_the_confidence_is_saved(nlp, docs):
    pipe = nlp.add_pipe("linclass_textcat").fit(docs)
    other = blank()
    twin = other.add_pipe("linclass_textcat")
    other.from_bytes(nlp.to_bytes())
    text = "An opera in Paris"
    assert twin.confidence(other(text)) == pipe.confidence(nlp(text)) < max(nlp(text).cats.values())


def test_out_of_scope_questions(nlp, banking, data):
    saved, dev = banking
    pipe = nlp.add_pipe("linclass_textcat")
    nlp.from_bytes(saved)
    lines = (data / "trec" / "TREC.train").read_text("latin-1").splitlines()[:1000]
    texts = [*(text for text, _ in dev), *(line.split(" ", 1)[1] for line in lines)]
    confidences = pipe.confidence(list(nlp.pipe(texts)))
    assert roc_auc_score([1] * len(dev) + [0] * len(lines), confidences) > 0.99
    assert pipe.confidence(nlp("How old is Barack Obama?")) < 0.2
