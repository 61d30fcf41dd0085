import numpy as np
import pytest
from sklearn.naive_bayes import MultinomialNB

from spacy_linclass.learners.naive_bayes import NaiveBayes
from tests.reference import problem_of, random_task, trained


def test_a_hand_worked_example():
    # Columns: bias, rain, sun, wind. Label 0 saw rain 3, wind 1; label 1 saw sun 2.
    x = np.array([[1, 2, 0, 0], [1, 1, 0, 1], [1, 0, 2, 0]])
    trainer = trained(NaiveBayes(alpha=1), "joint", problem_of(x, [0, 0, 1], 2), 4)
    expected = [[2 / 3, 1 / 3], [4 / 7, 1 / 5], [1 / 7, 3 / 5], [2 / 7, 1 / 5]]
    np.testing.assert_allclose(np.exp(trainer.weights()), expected, rtol=1e-6)


def test_transitions_replace_the_prior_and_are_no_part_of_the_emissions():
    # Columns: bias, the words a and b, and two previous labels.
    x = np.array([[1, 1, 0, 1, 0], [1, 1, 0, 1, 0], [1, 0, 1, 1, 0], [1, 0, 1, 0, 1]])
    problem = problem_of(x, [0, 0, 1, 0], 2, transitions=np.array([3, 4], dtype=np.int32))
    expected = [[1, 1], [3 / 5, 1 / 3], [2 / 5, 2 / 3], [3 / 5, 2 / 5], [2 / 3, 1 / 3]]
    trainer = trained(NaiveBayes(alpha=1), "joint", problem, 5)
    np.testing.assert_allclose(np.exp(trainer.weights()), expected, rtol=1e-6)


@pytest.mark.parametrize("alpha", [1.0, 0.05])
def test_joint_weights_equal_those_of_scikit_learn(alpha):
    x, labels = random_task(0, n_rows=41)
    weights = trained(NaiveBayes(alpha), "joint", problem_of(x, labels), x.shape[1]).weights()
    peer = MultinomialNB(alpha=alpha).fit(x[:, 1:], labels)
    np.testing.assert_allclose(weights[0], peer.class_log_prior_, atol=1e-5)
    np.testing.assert_allclose(weights[1:], peer.feature_log_prob_.T, atol=1e-5)


def test_one_against_all_gives_the_log_odds_of_a_binary_model_per_label():
    x, labels = random_task(1, n_rows=41)
    weights = trained(NaiveBayes(), "one_vs_all", problem_of(x, labels), x.shape[1]).weights()
    for label in range(4):
        no, yes = MultinomialNB().fit(x[:, 1:], labels == label).predict_log_proba(x[:, 1:]).T
        np.testing.assert_allclose(x @ weights[:, label], yes - no, atol=1e-5)


@pytest.mark.parametrize("multiclass", ["joint", "one_vs_all"])
def test_a_label_that_arrives_late_is_counted_as_if_it_had_been_there(multiclass):
    x, labels = random_task(2)
    early = labels < 2
    trainer = trained(NaiveBayes(), multiclass, problem_of(x[early], labels[early], 2), x.shape[1])
    trainer.resize(x.shape[1], 4)
    assert np.isfinite(trainer.weights()).all()
    assert (x @ trainer.weights()).argmax(axis=1).max() < 2
    trainer.learn(problem_of(x[~early], labels[~early]))
    at_once = trained(NaiveBayes(), multiclass, problem_of(x, labels), x.shape[1])
    np.testing.assert_array_equal(trainer.weights(), at_once.weights())
