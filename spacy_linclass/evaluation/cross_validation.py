"""Scoring each document by a model that was trained without it, and the learning curve."""

import warnings
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.data.copies import copies_note
from spacy_linclass.data.gold import category_labels
from spacy_linclass.data.prediction import Answer
from spacy_linclass.data.splits import FOLDS, Split, hold_out, in_folds
from spacy_linclass.evaluation.runs import Run, compared, pooled_scores, predictions_for
from spacy_linclass.evaluation.scores import Scores
from spacy_linclass.messages import logger
from spacy_linclass.pipeline.components import Names, copy_of, our_components, our_taggers
from spacy_linclass.pipeline.fitting import (
    USUAL_TUNING,
    ReplacementWarning,
    Tuning,
    tune_and_fit,
    warn_of_replacement,
)
from spacy_linclass.training.threads import in_threads

SHARES = (1 / 8, 1 / 4, 1 / 2)
"""Of the training data, for the learning curve."""
ENOUGH_TO_SCORE = 1000
"""The learning curve uses only as many folds as hold so many documents."""


@dataclass(frozen=True)
class CurvePoint:
    """The held-out score, from 0 to 1, after training on so many documents."""

    n_docs: int
    score: float


def cross_validate(
    nlp: Language,
    docs: Sequence[Doc],
    folds: int = FOLDS,
    *,
    seed: int = 0,
    progress: bool = False,
    components: Names = None,
) -> dict[str, Scores]:
    """Train afresh without each fold, and pool the predictions. This replaces the weights.

    With `components`, only those are trained and scored.
    """
    pipes = our_components(nlp, components)
    warn_of_replacement(pipes, docs)
    if note := copies_note(docs):
        logger.info(note)
    trial = Trial(list(pipes), USUAL_TUNING, seed, progress)
    *others, last = in_folds(docs, folds, seed)
    copies = [trial.untrained_copy(nlp) for _ in others]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ReplacementWarning)
        runs = trial.runs_in([*copies, nlp], [*others, last])
        del copies  # so that each fold's model is freed after its turn
        return pooled_scores([replace(run, nlp=nlp) for run in runs], nlp)


@dataclass(frozen=True)
class Trial:
    """How the named components are trained for each fold."""

    names: Sequence[str]
    tuning: Tuning
    seed: int
    progress: bool = False

    def runs(self, nlp: Language, splits: Sequence[Split]) -> Iterator[Run]:
        """Each keeps its own models, which can then be asked for their reasons."""
        return self.runs_in([self.untrained_copy(nlp) for _ in splits], splits)

    def runs_in(self, pipelines: Sequence[Language], splits: Sequence[Split]) -> Iterator[Run]:
        """Side by side, unless they share code that is not ours, and may not bear threads."""
        ours = [x.estimator for x in our_components(pipelines[0]).values()]
        is_shared = len(ours) < len(pipelines[0].pipeline) or any(x.runs_user_code for x in ours)
        threads = 1 if is_shared else ours[0].settings.threads
        jobs = deque(zip(pipelines, splits, strict=True))
        unstarted = (jobs.popleft() for _ in splits)
        return in_threads(lambda job: self._run(*job), unstarted, threads)

    def _run(self, nlp: Language, split: Split) -> Run:
        """Train on one part, and predict the other.

        That may hold all that there is of a class. If this leaves a component nothing to tell
        apart, it answers with the categories that are left, and finds no entities.
        """
        (rest, fold), pipes = split, our_components(nlp, self.names)
        corpus = [*rest, *fold]
        idle = [name for name, x in pipes.items() if x.can_learn(corpus) and not x.can_learn(rest)]
        active = [name for name in pipes if name not in idle]
        with nlp.select_pipes(disable=idle):
            if active:
                tune_and_fit(
                    nlp,
                    rest,
                    self.tuning,
                    seed=self.seed,
                    progress=self.progress,
                    components=active,
                )
            predicted = predictions_for(nlp, fold, active)
        for name in set(idle).difference(our_taggers(nlp)):
            left = sorted(category_labels(rest))
            for prediction, _ in predicted:
                prediction.answers[name] = Answer(left, 1.0, {})
        return compared(nlp, predicted, corpus, names=self.names)

    def untrained_copy(self, nlp: Language) -> Language:
        copy = copy_of(nlp)
        for pipe in our_components(copy, self.names).values():
            pipe.estimator = pipe.estimator.untrained()  # one that stays idle must not seem trained
        return copy

    def scores(self, nlp: Language, splits: Sequence[Split]) -> dict[str, Scores]:
        """For a pipeline that was trained on all the data, and so has given its warnings."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return pooled_scores(list(self.runs(nlp, splits)), nlp)

    def learning_curves(
        self, nlp: Language, splits: Sequence[Split], runs: Sequence[Run]
    ) -> dict[str, list[CurvePoint]]:
        """By the name of the scores. `runs` are those of training on all of each split."""
        splits = splits[: 1 + ENOUGH_TO_SCORE // len(splits[0][1])]
        by_size = {_mean_size(splits): pooled_scores(runs[: len(splits)], nlp)}
        for share in SHARES:
            parts = [(hold_out(rest, 1 - share, self.seed)[0], fold) for rest, fold in splits]
            if _mean_size(parts) not in by_size:
                by_size[_mean_size(parts)] = pooled_scores(list(self.runs(nlp, parts)), nlp)
        curves = defaultdict(list)
        for size in sorted(by_size):
            for name, scores in by_size[size].items():
                curves[name].append(CurvePoint(size, scores.overall["f"]))
        return curves


def _mean_size(splits: Sequence[Split]) -> int:
    return round(fmean(len(rest) for rest, _ in splits))
