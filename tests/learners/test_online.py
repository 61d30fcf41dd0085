from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from spacy_linclass.learners.catalog import LEARNERS
from spacy_linclass.learners.learner import TrainingState
from spacy_linclass.learners.logistic import Logistic
from spacy_linclass.learners.perceptron import Perceptron
from spacy_linclass.learners.problem import MULTICLASS
from spacy_linclass.learners.ratios import FLOOR, count_presence, step_scales
from spacy_linclass.learners.svm import SVM
from spacy_linclass.linear.products import score
from spacy_linclass.linear.support import Support, cells_that_meet
from tests.reference import loss, problem_of, random_task, sparse, train_slowly, trained
from tests.toy import PROBE, examples_of

both_multiclass = pytest.mark.parametrize("multiclass", MULTICLASS)


@both_multiclass
@pytest.mark.parametrize("average", [True, False])
def test_the_perceptron_equals_its_slow_twin(multiclass, average):
    x, labels = random_task(0)
    problem = problem_of(x, labels)
    last, mean = train_slowly("perceptron", multiclass, x, problem.gold, 3, rate=1, l2=0)
    trainer = trained(Perceptron(average), multiclass, problem, x.shape[1], epochs=3)
    np.testing.assert_allclose(trainer.weights(), mean if average else last, atol=1e-5)


@both_multiclass
@pytest.mark.parametrize("kind", [SVM, Logistic])
@pytest.mark.parametrize("l2", [0, 0.01, 2.0])  # the largest renews the scale many times
def test_lazy_shrinking_and_averaging_equal_the_slow_twin(multiclass, kind, l2):
    x, labels = random_task(1)
    x[:, 1:] *= np.random.default_rng(0).uniform(0.5, 1.5, x[:, 1:].shape)  # no ties
    problem = problem_of(x, labels)
    rate = 0.7 / np.square(x).sum(axis=1).mean()
    _, mean = train_slowly(kind.name, multiclass, x, problem.gold, 3, rate, l2)
    trainer = trained(kind(l2=l2, learn_rate=0.7), multiclass, problem, x.shape[1], epochs=3)
    np.testing.assert_allclose(trainer.weights(), mean, atol=2e-5)


@both_multiclass
@pytest.mark.parametrize("kind", [SVM, Logistic])
@pytest.mark.parametrize("seed", range(5))
def test_a_step_follows_the_finite_difference_gradient(multiclass, kind, seed):
    x, labels = random_task(seed, n_rows=1)
    problem, rate, l2 = problem_of(x, labels), 0.1, 0.3
    start = np.random.default_rng(seed).normal(0, 0.5, (x.shape[1], 4)).astype(np.float32)

    def objective(weights):
        data_term = loss(kind.name, multiclass, x[0] @ weights, problem.gold[0])
        return data_term + l2 / 2 * np.square(weights).sum()

    nudges = 1e-6 * np.eye(start.size).reshape(-1, *start.shape)
    gradient = [(objective(start + nudge) - objective(start - nudge)) / 2e-6 for nudge in nudges]

    trainer = kind(l2=l2).trainer(multiclass, seed=0)
    tables = {"direction": start.copy(), "excess": np.zeros_like(start)}
    trainer.restore(TrainingState(tables, {"rate": rate}))
    reported = trainer.learn(problem)
    assert reported == pytest.approx(
        loss(kind.name, multiclass, x[0] @ start, problem.gold[0]), abs=1e-5
    )
    np.testing.assert_allclose(((start - trainer.weights()) / rate).ravel(), gradient, atol=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "multiclass", "peer"),
    [
        (Logistic, "joint", LogisticRegression()),
        (SVM, "joint", LinearSVC(multi_class="crammer_singer", max_iter=100_000)),
        (SVM, "one_vs_all", LinearSVC(loss="hinge", max_iter=100_000)),
    ],
)
def test_training_approaches_the_optimum_that_scikit_learn_finds(kind, multiclass, peer):
    x, labels = random_task(2)
    l2 = 0.1
    peer.set_params(C=1 / (l2 * len(x)), fit_intercept=False).fit(x, labels)
    learner = kind(l2=l2, learn_rate=0.02)
    trainer = trained(learner, multiclass, problem_of(x, labels), x.shape[1], epochs=8000)
    np.testing.assert_allclose(trainer.weights(), peer.coef_.T, atol=0.03)


@both_multiclass
@pytest.mark.parametrize("kind", [Perceptron, SVM, Logistic])
def test_nothing_is_learned_about_a_masked_output(multiclass, kind):
    x, labels = random_task(3, n_labels=3)
    costs = np.zeros((len(x), 4), dtype=np.float32)
    costs[:, 3] = -np.inf
    problem = problem_of(x, labels, costs=costs)
    trainer = trained(kind(), multiclass, problem, x.shape[1])
    assert np.isfinite(trainer.learn(problem))
    assert trainer.weights().any(axis=0).tolist() == [True, True, True, False]


@pytest.mark.parametrize(
    "settings", [{"l2": -1}, {"margin": 0}, {"learn_rate": float("nan")}, {"l2": "x"}]
)
def test_bad_settings_are_named(settings):
    with pytest.raises(ValueError, match=f"`{next(iter(settings))}` must be a number"):
        SVM(**settings)


def test_step_scales_are_the_same_as_scaled_features():
    x, labels = random_task(4)
    factors = np.random.default_rng(0).uniform(0.5, 2, (x.shape[1], 1))
    scales = np.repeat(factors**2, 4, axis=1).astype(np.float32)
    with_scales, on_scaled = (
        trained(Perceptron(), "joint", problem, x.shape[1]).weights()
        for problem in (
            problem_of(x, labels, step_scales=scales),
            problem_of(x * factors.T, labels),
        )
    )
    np.testing.assert_allclose(with_scales, factors * on_scaled, atol=1e-4)


@pytest.mark.slow
def test_importance_approaches_the_weighted_optimum():
    x, labels = random_task(5)
    sample_weights = np.where(labels == 0, 7, 1).astype(np.float32)
    problem = problem_of(x, labels, sample_weights=sample_weights[:, None])
    n_steps = np.ceil(sample_weights / 2).sum()
    peer = LogisticRegression(C=1 / (0.1 * n_steps), fit_intercept=False).fit(
        x, labels, sample_weights
    )
    trainer = trained(Logistic(l2=0.1, learn_rate=0.02), "joint", problem, x.shape[1], epochs=4000)
    np.testing.assert_allclose(trainer.weights(), peer.coef_.T, atol=0.03)


@pytest.mark.parametrize(("cautious", "doubt"), [(False, 0), (True, 0.8)])
def test_a_telling_feature_takes_larger_steps_than_an_even_one(cautious, doubt):
    x = np.array([[1, 1, 0, 1], [1, 0, 1, 1]] * 10)
    gold = np.array([[1, 0], [0, 1]] * 10, dtype=np.float32)
    scales = step_scales(count_presence(sparse(x), gold, 4), cautious=cautious)
    # Half of all occurrences have the ratio 0, so the others have twice the mean.
    floor, size = FLOOR + (1 - FLOOR) * doubt, 1 - 0.8 * doubt
    expected = [1 - doubt / 2, *[size * (floor + 2 * (1 - floor))] * 2, size * floor]
    np.testing.assert_allclose(scales, np.transpose([expected] * 2), rtol=1e-5)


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


@pytest.mark.parametrize("block", ["SVM", "Logistic"])
@pytest.mark.parametrize("rate", [1e14, 1e38, 1e300])
def test_diverging_weights_are_an_error_with_advice(nlp, docs, factory, block, rate):
    learner = {"@misc": f"spacy_linclass.{block}.v1", "learn_rate": rate, "l2": 0}
    pipe = nlp.add_pipe(factory, config={"learner": learner})
    with pytest.raises(ValueError, match=r"diverged\. Lower the learner's `learn_rate`"):
        pipe.fit(docs)
    with pytest.raises(ValueError, match="diverged"):
        pipe.update(examples_of(nlp, docs))
        nlp(PROBE)
