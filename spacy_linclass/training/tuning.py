"""Training for several epochs, and choosing among settings and epochs on held-out data."""

import math
from collections.abc import Callable
from copy import copy, deepcopy

from spacy_linclass.learners.problem import Problem
from spacy_linclass.linear.weights import Weights
from spacy_linclass.training.model import Model
from spacy_linclass.training.threads import in_threads

Callback = Callable[[], object]
"""Called after each epoch."""

Scorer = Callable[[Weights], float]
"""Scores weights on held-out data. Higher is better."""


def no_callback() -> None:
    pass


def train(model: Model, problem: Problem, epochs: int, callback: Callback = no_callback) -> Model:
    for _ in range(model.learner.passes(epochs)):
        model.learn(problem)
        callback()
    return model


def tune(
    model: Model,
    problem: Problem,
    epochs: int,
    scorer: Scorer,
    threads: int | None,
    callback: Callback,
) -> Model:
    """Return the best model seen after any epoch. An untrained model is tried with each of its
    learner's alternative settings, and a trained one goes on with its own.

    A tie goes to the earlier settings, and among those to the later epoch.
    """

    def best_epoch(settings: dict[str, float]) -> tuple[float, Model]:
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

    return max(in_threads(best_epoch, alternatives(model), threads), key=lambda result: result[0])[
        1
    ]


def alternatives(model: Model) -> list[dict[str, float]]:
    return [{}] if model.is_trained else model.learner.alternatives()
