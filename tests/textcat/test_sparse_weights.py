"""With many labels, only the cells that training meets have weights."""

import pickle
import random

import pytest
import spacy

from tests.toy import PROBE, answers, examples_of, labelled, winner


def test_a_sparse_model_does_all_that_a_dense_one_does(
    nlp, docs, categorizer_factory, always_sparse, tmp_path
):
    pipe = nlp.add_pipe(categorizer_factory).fit(docs[10:], dev=docs[:10])
    assert len(pipe.model.support) < len(pipe.model.features) * 3
    explanation = pipe.explain(nlp(PROBE))
    assert explanation.answer == "arts"
    assert sum(each.amount for each in explanation.contributions) == pytest.approx(
        explanation.lead, abs=1e-5
    )
    assert {"lower=opera", "lower=poetry"} & set(dict(pipe.top_features(40)["arts"]))
    assert pipe.get_weight("lower=opera", "sport") == 0 < pipe.get_weight("lower=opera", "arts")

    weights = pipe.model.weights
    assert weights.row([-1]).any()
    assert weights.row([-1]).tolist() == weights.row([len(weights.features) - 1]).tolist()

    pipe.set_weight("lower=opera", "science", 0.5)
    pipe.set_weight("lower=unseen", "sport", 50)
    nlp.to_disk(tmp_path)
    for twin in spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp)):
        assert answers(twin(PROBE)) == answers(nlp(PROBE)) and winner(twin("unseen")) == "sport"
        own = twin.get_pipe(categorizer_factory)
        own.fit([*docs, *[labelled(twin, "A talk on soup", "food")] * 9], resume=True)
        assert (winner(twin("soup")), winner(twin(PROBE))) == ("food", "arts")
        assert winner(own.compact()(twin.make_doc("soup"))) == "food"
        assert own.get_weight("lower=opera", "science") == 0.5


def test_a_sparse_model_grows_on_a_stream(nlp, docs, always_sparse):
    pipe = nlp.add_pipe("linclass_textcat")
    nlp.initialize(lambda: examples_of(nlp, docs[:2]))
    for start in [*range(0, 60, 6)] * 10:
        nlp.update(examples_of(nlp, docs[start : start + 6]))
    assert pipe.model.support is not None
    assert [winner(nlp(doc.text)) for doc in docs] == list(map(winner, docs))


@pytest.mark.slow
def test_ten_thousand_rows_with_a_thousand_labels(nlp):
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=6)) for _ in range(20_000)]
    docs = [
        labelled(nlp, " ".join([words[i % 1000], *rng.choices(words[1000:], k=9)]), str(i % 1000))
        for i in range(10_000)
    ]
    pipe = nlp.add_pipe("linclass_textcat").fit(docs)
    assert pipe.chosen["char_ngrams"] == [4, 5] and len(pipe.to_bytes()) < 40e6
    assert [winner(nlp(word)) for word in words[:50]] == list(map(str, range(50)))
