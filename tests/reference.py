"""Slow, plain versions of what the kernels do, and dense matrices as their input."""

import itertools

import numpy as np

from spacy_linclass.learners.problem import Problem
from spacy_linclass.linear.arrays import one_hot, starts_of
from spacy_linclass.linear.rows import Rows


def sparse(matrix):
    rows, columns = np.nonzero(matrix)
    starts = starts_of(np.count_nonzero(matrix, axis=1))
    return Rows(starts, columns.astype(np.int32), matrix[rows, columns].astype(np.float32))


def dense(rows, n_features):
    matrix = np.zeros((len(rows), n_features))
    row_of = np.repeat(np.arange(len(rows)), np.diff(rows.starts))
    np.add.at(matrix, (row_of, rows.features), 1 if rows.values is None else rows.values)
    return matrix


def random_task(seed, n_rows=40, n_features=12, n_labels=4):
    """Small counts, with the bias in column 0, and a label for each row."""
    rng = np.random.default_rng(seed)
    x = rng.poisson(0.6, (n_rows, n_features)).astype(float)
    x[:, 0] = 1
    return x, rng.permutation(np.arange(n_rows) % n_labels)


def problem_of(x, labels, n_labels=4, **extras):
    return Problem(sparse(x), one_hot(labels, n_labels), np.arange(len(x) + 1), **extras)


def trained(learner, multiclass, problem, n_features, epochs=1):
    trainer = learner.trainer(multiclass, seed=0)
    trainer.resize(n_features, problem.gold.shape[1])
    for _ in range(epochs):
        trainer.learn(problem)
    return trainer


def answer(name, multiclass, scores, gold):
    """What each learner sets against gold."""
    if name == "logistic":
        odds = np.exp(scores)
        return odds / (odds.sum() if multiclass == "joint" else 1 + odds)
    margin = float(name == "svm")
    if multiclass == "joint":
        return np.eye(len(scores))[np.argmax(scores + margin * (1 - gold))]
    return (scores + margin * (1 - 2 * gold) > 0).astype(float)


def loss(name, multiclass, scores, gold):
    signs = 2 * gold - 1
    if multiclass == "one_vs_all":
        margins = signs * scores
        return (np.maximum(0, 1 - margins) if name == "svm" else np.log1p(np.exp(-margins))).sum()
    top = np.max(scores + 1 - gold) if name == "svm" else np.log(np.exp(scores).sum())
    return top - scores @ gold


def train_slowly(name, multiclass, x, gold, epochs, rate, l2):
    """Return the last weights and their mean, touching every weight at every step."""
    weights, history = np.zeros((x.shape[1], gold.shape[1])), []
    for _ in range(epochs):
        for i in np.random.default_rng([0, len(history)]).permutation(len(x)):
            correction = gold[i] - answer(name, multiclass, x[i] @ weights, gold[i])
            weights = (1 - rate * l2) * weights + rate * np.outer(x[i], correction)
            history.append(weights)
    return weights, np.mean(history, axis=0)


def all_paths(scores, transitions):
    """Every path with its score, and its answer matrix: its tags, and below them its moves."""
    n, n_tags = scores.shape
    stacked = np.vstack([scores, transitions]).astype(float)
    for path in itertools.product(range(n_tags), repeat=n):
        used = np.zeros_like(stacked)
        used[range(n), path] = 1
        np.add.at(used, (n + np.array([n_tags, *path[:-1]]), path), 1)
        yield path, stacked[used > 0] @ used[used > 0], used
