from itertools import product

import numpy as np
import pytest
import spacy
from spacy.cli.find_threshold import find_threshold
from spacy.tokens import DocBin

from tests.toy import blank, examples_of, noisy_docs, tagged

NAME = "linclass_textcat_multilabel"


def true_labels(doc):
    return {label for label, share in doc.cats.items() if share >= 0.5}


def test_labels_are_independent(nlp, learner):
    docs = [
        tagged(nlp, f"{'red' if red else 'blue'} {'cat' if cat else 'dog'}", red=red, cat=cat)
        for red, cat in product((0, 1), repeat=2)
    ]
    nlp.add_pipe(NAME, config={"learner": learner}).fit(docs * 5)
    assert [true_labels(nlp(doc.text)) for doc in docs] == [set(), {"cat"}, {"red"}, {"red", "cat"}]


@pytest.mark.parametrize("unknown", [{}, {"cat": None}])
@pytest.mark.parametrize("route", ["fit", "update"])
def test_a_missing_label_is_unknown_and_not_negative(nlp, learner, unknown, route):
    known = [tagged(nlp, "red cat", red=1, cat=1), tagged(nlp, "blue dog", red=0, cat=0)] * 5
    partial = [tagged(nlp, "red cat", red=1, **unknown)] * 60
    pipe = nlp.add_pipe(NAME, config={"learner": learner})
    if route == "fit":
        pipe.fit(partial + known)
    else:
        for batch in [partial, known] * 5:
            nlp.update(examples_of(nlp, batch))
    assert true_labels(nlp("red cat")) == {"red", "cat"}


def test_only_true_labels_are_an_error_that_explains_unknown(nlp):
    with pytest.raises(ValueError, match=r"Example 0 \('x'\) has only true labels.*unknown"):
        nlp.add_pipe(NAME).fit([tagged(nlp, "x", a=1), tagged(nlp, "y", b=1)])


def test_one_label_is_enough(nlp):
    nlp.add_pipe(NAME).fit([tagged(nlp, "win cash", spam=1), tagged(nlp, "see you", spam=0)])
    assert [true_labels(nlp(text)) for text in ("win", "you")] == [{"spam"}, set()]


@pytest.fixture
def tuned(nlp):
    dev = noisy_docs(nlp, 300, seed=1)
    nlp.add_pipe(NAME).fit(noisy_docs(nlp, 300), dev=dev)
    return nlp, dev


def test_the_threshold_from_dev_is_the_best_there_and_is_saved(tuned, tmp_path):
    nlp, dev = tuned
    nlp.to_disk(tmp_path)

    def micro_f1(threshold):
        loaded = spacy.load(tmp_path, config={"components": {NAME: {"threshold": threshold}}})
        expected = nlp.get_pipe(NAME).tuned["threshold"] if threshold is None else threshold
        assert loaded.get_pipe(NAME).threshold == expected
        return loaded.evaluate(examples_of(loaded, dev))["cats_micro_f"]

    assert micro_f1(None) >= max(map(micro_f1, (0, 0.2, 0.3, 0.4)))
    assert micro_f1(None) > micro_f1(0.5)


def test_without_dev_the_threshold_comes_from_held_out_training_data(nlp, tmp_path):
    pipe = nlp.add_pipe(NAME).fit(noisy_docs(nlp, 600))
    nlp.to_disk(tmp_path)
    new = noisy_docs(nlp, 1000, seed=1)

    def micro_f1(threshold):
        loaded = spacy.load(tmp_path, config={"components": {NAME: {"threshold": threshold}}})
        assert loaded.get_pipe(NAME).threshold == (threshold or pipe.threshold)
        return loaded.evaluate(examples_of(loaded, new))["cats_micro_f"]

    assert micro_f1(None) > micro_f1(0.5) + 0.02
    assert pipe.tuned == {}
    fitted = pipe.threshold
    nlp.initialize(lambda: examples_of(nlp, noisy_docs(nlp, 600)))
    assert pipe.threshold == fitted


@pytest.mark.parametrize(
    ("n_docs", "config"),
    [(199, {}), (600, {"calibrate": False}), (600, {"class_weights": {"sport": 3}})],
)
def test_where_the_threshold_stays_at_a_half(nlp, n_docs, config):
    assert nlp.add_pipe(NAME, config=config).fit(noisy_docs(nlp, n_docs)).threshold == 0.5


def test_spacy_find_threshold(tuned, tmp_path):
    nlp, dev = tuned
    nlp.to_disk(tmp_path / "model")
    DocBin(docs=dev).to_disk(tmp_path / "dev.spacy")
    best, _, scores = find_threshold(
        tmp_path / "model", tmp_path / "dev.spacy", NAME, "threshold", "cats_micro_f", n_trials=6
    )
    assert 0 < best < 0.6 and len(set(scores.values())) == 6


@pytest.mark.slow
def test_balanced_weights_raise_the_recall_of_a_rare_label(nlp, learner):
    training = noisy_docs(nlp, 1500, shares=(10, 10, 1))
    rare = noisy_docs(nlp, 300, seed=1, shares=(0, 0, 1))
    words_only = {"word_ngrams": [1, 1], "word_skips": 0, "char_ngrams": [], "learner": learner}
    recalls = []
    for setting in (None, "balanced"):
        nlp = blank()
        nlp.add_pipe(NAME, config=words_only | {"class_weights": setting}).fit(training)
        recalls.append(np.mean(["sport" in true_labels(nlp(doc.text)) for doc in rare]))
    assert recalls[1] > recalls[0] + 0.1


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"threshold": 1.5}, "`threshold` must be a number from 0 up to 1"),
        ({"multiclass": "joint"}, "unexpected argument: 'multiclass'"),
    ],
)
def test_bad_settings(nlp, config, message):
    with pytest.raises(ValueError, match=message):
        nlp.add_pipe(NAME, config=config)
