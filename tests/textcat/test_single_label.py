import numpy as np
import pytest
from sklearn.feature_extraction import DictVectorizer
from sklearn.naive_bayes import MultinomialNB

from tests.toy import (
    PROBE,
    SUBJECTS,
    accuracy,
    blank,
    examples_of,
    noisy_docs,
    spacy_train,
    tagged,
    winner,
)


@pytest.mark.parametrize("multiclass", ["joint", "one_vs_all"])
def test_every_learner_gives_every_label_a_share(nlp, docs, learner, multiclass):
    nlp.add_pipe("linclass_textcat", config={"learner": learner, "multiclass": multiclass}).fit(
        docs
    )
    assert winner(nlp(PROBE)) == "arts"
    for doc in nlp.pipe([PROBE, "", " \n", "unheard"]):
        assert set(doc.cats) == set(SUBJECTS)
        assert {type(share) for share in doc.cats.values()} == {float}
        assert sum(doc.cats.values()) == pytest.approx(1)


def test_naive_bayes_gives_the_posteriors_of_scikit_learn(nlp, docs):
    categorizer = nlp.add_pipe("linclass_textcat", config={"learner": "naive_bayes"}).fit(docs[:50])
    vectorizer = DictVectorizer()
    counts = vectorizer.fit_transform(map(categorizer.features, docs[:50]))
    peer = MultinomialNB(alpha=0.1).fit(counts, list(map(winner, docs[:50])))
    for doc in nlp.pipe(["opera or golf at noon", "", "golf class on opera " * 20]):
        expected = peer.predict_proba(vectorizer.transform(categorizer.features(doc)))[0]
        np.testing.assert_allclose(
            [doc.cats[label] for label in peer.classes_], expected, atol=1e-5
        )


def test_bigrams_tell_word_order(nlp):
    docs = [tagged(nlp, "dog bites man", dull=1), tagged(nlp, "man bites dog", news=1)]
    nlp.add_pipe("linclass_textcat").fit(docs)
    assert [winner(nlp(doc.text)) for doc in docs] == ["dull", "news"]


def test_documents_without_categories_teach_nothing(nlp, docs):
    categorizer = nlp.add_pipe("linclass_textcat")
    expected = categorizer.fit(docs).to_bytes()
    assert categorizer.fit([*docs, tagged(nlp, "opera golf")]).to_bytes() == expected


@pytest.mark.parametrize("train", ["fit", "update"])
@pytest.mark.parametrize(
    ("cats", "message"),
    [
        ({"arts": 1.0, "sport": 1.0}, "several true labels"),
        ({"arts": float("nan"), "sport": 1.0}, "the value nan for 'arts'"),
        ({"arts": "yes"}, "the value 'yes'"),
        ({"arts": -1}, "the value -1"),
    ],
)
def test_bad_gold_is_an_error_that_names_the_example(nlp, docs, learner, train, cats, message):
    docs[7].cats = cats
    pipe = nlp.add_pipe("linclass_textcat", config={"learner": learner})
    with pytest.raises(ValueError, match=rf"Example 7 \('A .*{message}"):
        getattr(pipe, train)(examples_of(nlp, docs))


@pytest.mark.parametrize("cats", [{"a": 1}, {"a": 1, "b": 0}])
def test_one_class_is_an_error(nlp, cats):
    docs = [tagged(nlp, "bare"), tagged(nlp, "x", **cats), tagged(nlp, "y", **cats)]
    with pytest.raises(ValueError, match=r"Example 1 \('x'\) has the label 'a'.*two classes"):
        nlp.add_pipe("linclass_textcat").fit(docs)


def test_one_label_is_an_error_in_spacy_train_too(nlp, tmp_path):
    nlp.add_pipe("linclass_textcat")
    with pytest.raises(ValueError, match="two classes"):
        spacy_train(tmp_path, nlp.config, [tagged(nlp, "x", a=1)])


def test_an_example_with_no_true_label_is_not_lost_in_silence(nlp, docs):
    docs[4].cats = docs[9].cats = dict.fromkeys(SUBJECTS, 0.3)
    with pytest.warns(UserWarning, match=r"Example 4 .* left out: 2 in all"):
        nlp.add_pipe("linclass_textcat").fit(docs)


@pytest.mark.slow
@pytest.mark.parametrize("route", ["fit", "spacy train"])
def test_data_sorted_by_label_trains_as_well_as_shuffled(nlp, route, tmp_path):
    training, test = noisy_docs(nlp, 600), noisy_docs(nlp, 1000, seed=1)
    pipe = nlp.add_pipe("linclass_textcat")
    pipe.fit(training)
    shuffled = accuracy(nlp, test)
    if route == "fit":
        pipe.fit(sorted(training, key=winner))
    else:
        nlp = spacy_train(tmp_path, nlp.config, sorted(training, key=winner), epochs=10)
    assert shuffled > 0.55 and accuracy(nlp, test) == pytest.approx(shuffled, abs=0.025)


@pytest.mark.slow
@pytest.mark.parametrize("weights", ["balanced", {"sport": 10}])
def test_class_weights_raise_the_recall_of_a_rare_label(nlp, learner, weights):
    training = noisy_docs(nlp, 1500, shares=(10, 10, 1))
    rare = noisy_docs(nlp, 300, seed=1, shares=(0, 0, 1))
    words_only = {"word_ngrams": [1, 1], "word_skips": 0, "char_ngrams": [], "learner": learner}
    recalls = []
    for setting in (None, weights):
        nlp = blank()
        nlp.add_pipe("linclass_textcat", config=words_only | {"class_weights": setting}).fit(
            training
        )
        recalls.append(accuracy(nlp, rare))
    assert recalls[1] > recalls[0] + 0.1


def test_class_weights_for_a_label_that_is_not_there(nlp, docs):
    with pytest.warns(UserWarning, match=r"the data lacks: \['Arts'\]"):
        nlp.add_pipe("linclass_textcat", config={"class_weights": {"Arts": 2}}).fit(docs)


def test_dev_mends_bad_smoothing(nlp):
    training, dev = noisy_docs(nlp, 300, shares=(3, 2, 1)), noisy_docs(nlp, 600, 1, (3, 2, 1))
    learner = {"@misc": "spacy_linclass.NaiveBayes.v1", "alpha": 300}
    pipe = nlp.add_pipe("linclass_textcat", config={"learner": learner}).fit(training)
    untuned = accuracy(nlp, dev)
    assert pipe.fit(training, dev=dev).tuned["alpha"] < 300
    assert accuracy(nlp, dev) > untuned + 0.05


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"word_ngrams": [2]}, "shortest and the longest"),
        ({"char_ngrams": [3, 11]}, "from 1 to 10"),
        ({"word_ngrams": [], "word_skips": 0, "char_ngrams": []}, "no features"),
        ({"weighting": "tf"}, "counts, binary, tfidf"),
        ({"attribute": "lowr"}, "valid names"),
        ({"min_count": 0}, "`min_count` must be"),
        ({"class_weights": "even"}, '"balanced"'),
        ({"class_weights": {"a": 0}}, "class_weights.a"),
        ({"learner": "naive_bayes", "log_count_ratios": True}, "other learners only"),
    ],
)
def test_bad_settings(nlp, categorizer_factory, config, message):
    with pytest.raises(ValueError, match=message):
        nlp.add_pipe(categorizer_factory, config=config)
