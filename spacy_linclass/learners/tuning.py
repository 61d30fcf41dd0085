"""Training for several epochs, and choosing among settings and epochs on held-out data."""

from collections.abc import Callable, Iterable
from copy import copy, deepcopy

from spacy_linclass.learners.learner import Problem
from spacy_linclass.learners.model import Model
from spacy_linclass.linear.weights import Weights

Judge = Callable[[Weights], float]
"""Scores weights on held-out data. Higher is better."""


Tick = Callable[[], object]
"""Called after each epoch."""


def train(model: Model, problem: Problem, epochs: int, tick: Tick = lambda: None) -> Model:
    for _ in range(model.learner.passes(epochs)):
        model.learn(problem)
        tick()
    return model


def tune(
    models: Iterable[Model], problem: Problem, epochs: int, judge: Judge, tick: Tick
) -> tuple[Model, int]:
    """Train each model, and return the best one seen after any epoch, with that epoch.

    A tie goes to the earlier model, and within a model to the later epoch.
    """
    best = None
    for rank, model in enumerate(models):
        for epoch in range(1, model.learner.passes(epochs) + 1):
            model.learn(problem)
            merit = judge(model.weights), -rank, epoch
            if best is None or merit > best[0]:
                snapshot = copy(model)
                snapshot.trainer = deepcopy(model.trainer)
                best = merit, snapshot, epoch
            tick()
    assert best is not None
    return best[1:]
