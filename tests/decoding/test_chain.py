import numpy as np
import pytest

from spacy_linclass.decoding.chain import all_marginals, best_paths
from spacy_linclass.decoding.decoders import normalise_locally
from spacy_linclass.decoding.schemes import BIEWO, TagSet
from spacy_linclass.learners import online
from spacy_linclass.learners.learner import TrainingState
from spacy_linclass.learners.logistic import Logistic
from spacy_linclass.learners.problem import CHAIN, Problem
from spacy_linclass.learners.svm import SVM
from tests.reference import all_paths, sparse

seeds = pytest.mark.parametrize("seed", range(25))


def random_chain(seed, forbidden=0.2):
    """Tag 0 is always allowed, so there is a path."""
    rng = np.random.default_rng(seed)
    n, n_tags = rng.integers(1, 6), rng.integers(2, 5)
    matrix = rng.normal(0, rng.choice([0.5, 3, 20]), (n + n_tags + 1, n_tags)).astype(np.float32)
    matrix[:, 1:][rng.random((len(matrix), n_tags - 1)) < forbidden] = -np.inf
    return matrix[:n], matrix[n:]


@seeds
def test_viterbi_and_marginals_equal_enumeration(seed):
    scores, transitions = random_chain(seed)
    paths, totals, answers = zip(*all_paths(scores, transitions), strict=True)
    odds = np.exp(np.subtract(totals, max(totals)))
    expected = np.average(answers, axis=0, weights=odds)[: len(scores)]
    # Twice over, around an empty sequence.
    twice, starts = np.tile(scores, (2, 1)), np.array([0, 1, 1, 2]) * len(scores)
    best = best_paths(twice, transitions, starts)
    assert tuple(best) == 2 * paths[np.argmax(totals)]
    marginals = all_marginals(twice, transitions, starts)
    np.testing.assert_allclose(marginals, np.tile(expected, (2, 1)), atol=1e-5)


@seeds
def test_a_locally_normalised_chain_is_a_product_of_softmaxes(seed):
    scores, transitions = random_chain(seed, forbidden=0)
    starts = np.array([0, 1, 2]) * len(scores)
    local = normalise_locally(np.tile(scores, (2, 1)), transitions, starts)
    for half in np.split(local, 2):
        for path, total, _ in all_paths(half, transitions):
            factors = (scores + transitions[[-1, *path[:-1]]]).astype(float)
            log_z = np.logaddexp.reduce(factors, axis=1)
            # The first normaliser is the same for every path, and is left out.
            expected = factors[range(len(path)), path].sum() - log_z[1:].sum()
            assert total == pytest.approx(expected, abs=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("kind", [Logistic, SVM])
def test_a_sequence_step_follows_the_finite_difference_gradient(seed, kind, monkeypatch):
    rng = np.random.default_rng(seed)
    n, n_tags, n_words = 4, 3, 5
    x = np.zeros((n + n_tags + 1, n_words + n_tags + 1))
    x[:n, :n_words], x[n:, n_words:] = rng.integers(0, 2, (n, n_words)), np.eye(n_tags + 1)
    start = rng.normal(0, 0.5, (x.shape[1], n_tags)).astype(np.float32)
    gold_path, _, gold = list(all_paths(*np.split(x @ start, [n])))[rng.integers(n_tags**n)]

    def loss(weights):
        paths, totals, _ = zip(*all_paths(*np.split(x @ weights, [n])), strict=True)
        mistakes = (np.array(paths) != gold_path).sum(axis=1)
        top = np.logaddexp.reduce(totals) if kind is Logistic else max(totals + mistakes)
        return top - totals[paths.index(gold_path)]

    nudges = 1e-6 * np.eye(start.size).reshape(-1, *start.shape)
    gradient = [(loss(start + nudge) - loss(start - nudge)) / 2e-6 for nudge in nudges]
    monkeypatch.setattr(online, "SMALLEST_PART", {})
    trainer = kind(l2=0).trainer(CHAIN, seed=0)
    tables = {"direction": start.copy(), "excess": np.zeros_like(start)}
    trainer.restore(TrainingState(tables, {"rate": 0.1}))
    reported = trainer.learn(Problem(sparse(x), gold.astype(np.float32), np.array([0, len(x)])))
    assert reported == pytest.approx(loss(start), abs=1e-4)
    np.testing.assert_allclose(((start - trainer.weights()) / 0.1).ravel(), gradient, atol=2e-3)


def test_a_crf_leaves_a_tag_of_tiny_chance_as_it_is():
    x = np.eye(5)  # one token, and the four rows of the moves
    start = np.zeros((5, 3), np.float32)
    start[0, 2] = -6  # a chance of 0.0012
    trainer = Logistic(l2=0).trainer(CHAIN, seed=0)
    tables = {"direction": start.copy(), "excess": np.zeros_like(start)}
    trainer.restore(TrainingState(tables, {"rate": 1.0}))
    [(*_, gold), *_] = all_paths(*np.split(x @ start, [1]))
    trainer.learn(Problem(sparse(x), gold.astype(np.float32), np.array([0, 5])))
    assert (trainer.weights() - start)[0].tolist() == pytest.approx([0.5006, -0.4994, 0], abs=1e-4)


@pytest.mark.parametrize("spread", [0.1, 10, 1e4])
def test_a_hundred_thousand_tokens_neither_underflow_nor_overflow(spread):
    rng, tag_set, n = np.random.default_rng(0), TagSet(BIEWO, ["a", "b"]), 100_000
    starts = np.array([0, n])
    scores = rng.normal(spread, spread, (n, 9)).astype(np.float32)
    tag_set.forbid(scores, rng.random(n) < 0.1, rng.random(n) < 0.01, starts)
    transitions = rng.normal(0, spread, (10, 9)).astype(np.float32) + tag_set.transition_mask()
    marginals = all_marginals(scores, transitions, starts)
    np.testing.assert_allclose(marginals.sum(axis=1), 1, atol=1e-3)
    tags = best_paths(scores, transitions, starts)
    assert np.isfinite(transitions[tags[:-1], tags[1:]]).all() and tags.any()
