"""Long texts, many labels, streams and threads."""

import pickle
import random
from dataclasses import replace

import numpy as np
import pytest
import spacy

from spacy_linclass import read_docs, review
from spacy_linclass.formats import combining
from spacy_linclass.learners.catalog import LEARNERS
from spacy_linclass.linear.products import score
from spacy_linclass.linear.support import Support, cells_that_meet
from spacy_linclass.textcat import categorizer, choices
from spacy_linclass.training.threads import meanwhile, no_callback, results_of
from tests.reference import problem_of, sparse
from tests.toy import PROBE, answers, blank, examples_of, noisy_docs, tagged, toy_docs, winner


def labelled(nlp, text, label):
    doc = nlp.make_doc(text)
    doc.cats = {label: 1.0}
    return doc


# Sparse weights


@pytest.fixture
def always_sparse(monkeypatch):
    monkeypatch.setattr(categorizer, "DENSE_CELLS", 0)


@pytest.mark.parametrize("name", ["perceptron", "svm", "logistic"])
@pytest.mark.parametrize("structure", ["joint", "one_vs_all"])
def test_sparse_training_is_dense_training_with_no_step_outside_the_support(name, structure):
    rng, n_labels = np.random.default_rng(0), 12
    x = np.hstack([np.ones((60, 1)), rng.poisson(0.2, (60, 30))])
    problem = problem_of(x, rng.integers(n_labels, size=60), n_labels)
    support = Support.empty().extended(cells_that_meet(problem.rows, problem.gold), 31, n_labels)
    mask = ((x.T @ problem.gold) > 0).astype(np.float32)
    assert len(support) == mask.sum() < mask.size
    trainers = [LEARNERS[name]().trainer(structure, 0) for _ in range(2)]
    trainers[0].resize(31, n_labels)
    trainers[1].resize(len(support), 1)
    for _ in range(3):
        trainers[0].learn(replace(problem, step_scales=mask))
        trainers[1].learn(replace(problem, support=support))
    found = score(sparse(x), trainers[1].weights(), support=support)
    np.testing.assert_allclose(found, x @ trainers[0].weights(), atol=1e-3)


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


def test_the_reader_spells_out_false_labels_only_while_they_are_few(nlp, tmp_path, monkeypatch):
    monkeypatch.setattr(combining, "MAX_SINGLE_LABEL_VALUES", 3)
    monkeypatch.setattr(combining, "MAX_MULTI_LABEL_VALUES", 3)
    (tmp_path / "one.csv").write_text("text,label\nx,a\ny,b\n")
    assert [doc.cats for doc in read_docs(tmp_path / "one.csv", nlp)] == [{"a": 1}, {"b": 1}]
    (tmp_path / "two.jsonl").write_text('{"text": "x", "label": ["a", "b"]}\n' * 2)
    with pytest.raises(ValueError, match="2 multi-label documents by 2 labels"):
        read_docs(tmp_path / "two.jsonl", nlp)


# What the corpus chooses


@pytest.fixture
def long_docs(nlp, monkeypatch):
    monkeypatch.setattr(choices, "LONG_TEXT", 10)
    monkeypatch.setattr(choices, "LARGE_CORPUS", 2000)
    return noisy_docs(nlp, 300)


def test_long_texts_drop_what_is_not_worth_its_cost(nlp, long_docs, tmp_path):
    pipe = nlp.add_pipe("linclass_textcat").fit(long_docs)
    assert list(pipe.chosen) == ["word_skips", "char_ngrams", "min_count", "learner"]
    assert pipe.model.learner.l2 == 5e-6
    nlp.to_disk(tmp_path)
    twin = spacy.load(tmp_path)
    loaded = twin.get_pipe("linclass_textcat")
    assert loaded.chosen == pipe.chosen and answers(twin("ba be")) == answers(nlp("ba be"))
    assert list(loaded.features(twin("ba"))) == ["lower=<start> ba", "lower=ba", "lower=ba <end>"]
    loaded.fit(noisy_docs(twin, 30))
    assert not loaded.chosen and loaded.model.learner.l2 == 2e-4
    assert "chars=ba" in loaded.features(twin("ba"))


def test_the_users_settings_are_not_chosen_for_them(nlp, long_docs, monkeypatch):
    monkeypatch.setattr(choices, "MOST_CELLS_WITH_PAIRS", 100)
    config = {"char_ngrams": [1, 5], "min_count": 1, "learner": {"name": "svm", "l2": 0.1}}
    pipe = nlp.add_pipe("linclass_textcat", config=config).fit(long_docs)
    assert pipe.chosen == {"word_ngrams": [1, 1], "word_skips": 0}


def test_long_texts_without_spaces_keep_their_characters(nlp, long_docs):
    docs = [
        labelled(nlp, "。".join(x.text.replace(" ", "")[i : i + 8] for i in range(9)), winner(x))
        for x in long_docs
    ]
    assert not nlp.add_pipe("linclass_textcat").fit(docs).chosen


# Streams and threads


def test_a_stream_does_not_grow_a_tagger_for_ever(nlp):
    tagger = nlp.add_pipe("linclass_ner", config={"max_features": 300})
    sizes = []
    with pytest.warns(UserWarning, match="takes no new ones") as caught:
        for n in range(30):
            doc = tagged(nlp, f"Ask <{'ab'[n // 15]}>{'x' * n}y</{'ab'[n // 15]}> now")
            nlp.update(examples_of(nlp, [doc]))
            sizes.append(len(tagger.model.features))
    assert len(caught) == 1 and tagger.labels == ("a", "b")
    assert 300 <= sizes[-1] == sizes[15] < 400


@pytest.mark.parametrize("has_dev", [False, True])
def test_any_number_of_threads_gives_one_model(factory, has_dev):
    def model(threads):
        nlp = blank()
        docs = toy_docs(nlp, 250) if factory == "linclass_ner" else noisy_docs(nlp, 250)
        pipe = nlp.add_pipe(factory, config={"threads": threads})
        return pipe.fit(docs[30:], dev=docs[:30] if has_dev else None).to_bytes()

    assert model(1) == model(2) == model(5)


def test_an_error_in_one_run_stops_the_others():
    def endless(callback):
        while True:
            callback()

    with pytest.raises(ZeroDivisionError):
        list(results_of([lambda _: 1 / 0, endless], threads=2))
    with pytest.raises(KeyboardInterrupt), meanwhile(endless, 2, no_callback):
        raise KeyboardInterrupt
    with pytest.raises(ZeroDivisionError), meanwhile(lambda _: 1 / 0, 3, no_callback) as others:
        assert others == 2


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
