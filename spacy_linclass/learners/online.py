"""A run of any learner that corrects its weights one instance at a time."""

from dataclasses import replace
from typing import Any

import numpy as np

from spacy_linclass.decoding.chain import Chain
from spacy_linclass.decoding.exclusive import Exclusive
from spacy_linclass.decoding.independent import Independent
from spacy_linclass.learners.learner import Trainer, TrainingState
from spacy_linclass.learners.loop import Rule, correct_weights
from spacy_linclass.learners.problem import CHAIN, INDEPENDENT, Problem
from spacy_linclass.linear.arrays import Floats, Positions
from spacy_linclass.linear.averaged_weights import AveragedWeights

STRUCTURES = {"joint": Exclusive, "one_vs_all": Independent, INDEPENDENT: Independent, CHAIN: Chain}

HEAVIEST_STEP = 2
"""An instance of more weight is repeated instead, since one huge step would overshoot."""

SMALLEST_PART = {CHAIN: 0.003}
"""A CRF gives every tag some chance. To correct them all makes a model three times as large."""

PRODUCTS_PER_CALL = 20_000_000
"""Python answers Ctrl-C only between calls of the kernel, and L1 is applied there."""


class OnlineTrainer(Trainer):
    """Shuffles the instances of each epoch, and hands them to the loop with the learner's rule."""

    def __init__(
        self,
        rule: Rule,
        structure: str,
        seed: int,
        *,
        learn_rate: float | None = None,
        l2: float = 0.0,
        l1: float = 0.0,
        average: bool = True,
    ) -> None:
        self._rule = rule
        self._structure = STRUCTURES[structure]()
        self._smallest_part = SMALLEST_PART.get(structure, 0)
        self._seed = seed
        self._learn_rate = learn_rate
        self._l2 = l2
        self._l1 = l1
        self._average = average
        self._rate = 0.0
        self._weights = AveragedWeights(*np.zeros((2, 0, 0), dtype=np.float32))

    def resize(self, n_features: int, n_outputs: int) -> None:
        n_old = self._weights.tables()["direction"].shape[1]
        self._weights.resize(n_features, n_outputs)
        if self._weights.n_steps and n_old < n_outputs:
            # A new output starts as the mean of the others, which never wins. Zero would win
            # wherever every binary model says no.
            for table in self._weights.tables().values():
                table[:, n_old:] = table[:, :n_old].mean(axis=1, keepdims=True)

    def learn(self, problem: Problem) -> float:
        if not self._rate:
            self._rate = self._choose_rate(problem)
        problem, instances = _with_repeats(problem)
        # Seeding by the step makes a run that was saved and loaded equal one that never stopped.
        order = np.random.default_rng([self._seed, self._weights.n_steps]).permutation(instances)
        work = len(problem.rows.features) * problem.gold.shape[1] * len(order) // len(problem)
        loss, lengths = 0.0, np.diff(problem.starts)
        for part in np.array_split(order, min(len(order), 1 + work // PRODUCTS_PER_CALL)):
            loss += correct_weights(
                self._weights,
                self._rule,
                self._structure,
                problem,
                part,
                self._rate,
                self._l2,
                self._smallest_part,
            )
            if self._l1:
                self._weights.truncate(self._rate * self._l1 * lengths[part].sum())
        return loss

    def _choose_rate(self, problem: Problem) -> float:
        if self._learn_rate is None:
            return 1.0
        # A step moves a row's own score by rate · |row|². Dividing that out lets one `learn_rate`
        # serve a token's fifty indicators and a document's unit vector alike.
        rate = self._learn_rate / problem.rows.mean_squared_length()
        # Shrinking by 1 - rate · l2 must not pass zero.
        return min(rate, 0.5 / self._l2) if self._l2 else rate

    def restart_average(self) -> None:
        # Go on from the mean, and let it count as one step of a new mean.
        start = self.weights()
        self._weights = AveragedWeights(start, np.zeros_like(start), n_steps=1, scale_sum=1.0)

    def weights(self) -> Floats:
        return self._weights.mean() if self._average else self._weights.latest()

    def state(self) -> TrainingState:
        return TrainingState(
            self._weights.tables(), {**self._weights.scalars(), "rate": self._rate}
        )

    def restore(self, state: TrainingState) -> None:
        arguments: dict[str, Any] = {**state.tables, **state.scalars}
        self._rate = float(arguments.pop("rate"))
        self._weights = AveragedWeights(**arguments)


def _with_repeats(problem: Problem) -> tuple[Problem, Positions]:
    """The instances of one epoch, and the problem with sample weights shared among the repeats."""
    instances = np.arange(len(problem), dtype=np.int64)
    if problem.sample_weights is None or problem.sample_weights.max() <= HEAVIEST_STEP:
        return problem, instances
    heaviest = np.maximum.reduceat(problem.sample_weights.max(axis=1), problem.starts[:-1])
    repeats = np.ceil(heaviest / HEAVIEST_STEP)
    shares = 1 / repeats.repeat(np.diff(problem.starts))[:, None]
    sample_weights = (problem.sample_weights * shares).astype(np.float32)
    return replace(problem, sample_weights=sample_weights), instances.repeat(
        repeats.astype(np.intp)
    )
