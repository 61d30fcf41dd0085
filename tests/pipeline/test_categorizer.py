import numpy as np
import pytest
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.naive_bayes import MultinomialNB

from spacy_linclass.features.weighting import inverse_document_frequency, weigh
from tests.reference import dense, random_task, sparse
from tests.toy import PROBE, SUBJECTS, examples_of, tagged, winner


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
    peer = MultinomialNB().fit(counts, list(map(winner, docs[:50])))
    for doc in nlp.pipe(["opera or golf at noon", "", "golf class on opera " * 20]):
        expected = peer.predict_proba(vectorizer.transform(categorizer.features(doc)))[0]
        np.testing.assert_allclose(
            [doc.cats[label] for label in peer.classes_], expected, atol=1e-5
        )


def test_tfidf_equals_that_of_scikit_learn():
    x, _ = random_task(0)
    weighted = weigh(sparse(x), "tfidf", inverse_document_frequency(sparse(x), x.shape[1]))
    expected = TfidfTransformer(sublinear_tf=True).fit_transform(x).toarray()
    np.testing.assert_allclose(dense(weighted, x.shape[1]), expected, atol=1e-6)


def test_ngrams_skip_white_space(nlp):
    features = nlp.add_pipe("linclass_textcat").features(nlp.make_doc("New\r\n York new"))
    assert features == {"lower=new": 2, "lower=york": 1, "lower=new york": 1, "lower=york new": 1}


def test_bigrams_tell_word_order(nlp):
    docs = [tagged(nlp, "dog bites man", dull=1), tagged(nlp, "man bites dog", news=1)]
    nlp.add_pipe("linclass_textcat").fit(docs)
    assert [winner(nlp(doc.text)) for doc in docs] == ["dull", "news"]


def test_documents_without_categories_teach_nothing(nlp, docs):
    categorizer = nlp.add_pipe("linclass_textcat")
    expected = categorizer.fit(docs).to_bytes()
    assert categorizer.fit([*docs, tagged(nlp, "opera golf")]).to_bytes() == expected


def test_two_true_labels_are_an_error_that_names_the_example(nlp, docs):
    docs[7].cats = {"arts": 1.0, "sport": 1.0}
    with pytest.raises(ValueError, match=r"Example 7 \('A .*several true labels"):
        nlp.add_pipe("linclass_textcat").fit(examples_of(nlp, docs))
