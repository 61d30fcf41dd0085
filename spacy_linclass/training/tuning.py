"""Training for several epochs, and choosing among settings and epochs on held-out data."""

import math
from collections.abc import Callable
from copy import copy, deepcopy
from functools import partial

from spacy_linclass.learners.problem import Problem
from spacy_linclass.linear.weights import Weights
from spacy_linclass.training.model import Model
from spacy_linclass.training.threads import Callback, results_of

Scorer = Callable[[Weights], float]
"""Scores weights on held-out data. Higher is better."""


def train(model: Model, problem: Problem, epochs: int, *callbacks: Callback) -> Model:
    for _ in range(model.learner.passes(epochs)):
        model.learn(problem)
        for callback in callbacks:
            callback()
    return model


def tune(
    model: Model, problem: Problem, epochs: int, scorer: Scorer, threads: int, callback: Callback
) -> Model:
    """Return the best model seen after any epoch. An untrained model is tried with each of its
    learner's alternative settings, and a trained one goes on with its own.

    A tie goes to the earlier settings, and among those to the later epoch.
    """

    def best_epoch(settings: dict[str, float], callback: Callback) -> tuple[float, Model]:
        trial = model if model.is_trained else model.untrained(model.learner.replace(settings))
        best = -math.inf, trial
        for epoch in range(1, trial.learner.passes(epochs) + 1):
            trial.learn(problem)
            if (merit := scorer(trial.weights)) >= best[0]:
                snapshot = copy(trial)
                snapshot.trainer = deepcopy(trial.trainer)
                snapshot.tuned = model.tuned | settings | {"epochs": epoch}
                best = merit, snapshot
            callback()
        return best

    runs = [partial(best_epoch, settings) for settings in alternatives(model)]
    return max(results_of(runs, threads, callback), key=lambda result: result[0])[1]


def alternatives(model: Model) -> list[dict[str, float]]:
    return [{}] if model.is_trained else model.learner.alternatives()
