"""The models whose answers are reviewed: one that was given, or one for each fold."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import deepcopy
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.display.scores import Scores
from spacy_linclass.linear.arrays import Doubles
from spacy_linclass.recipes.evaluation import (
    Predicted,
    fit_and_predict,
    fit_as_train_does,
    pooled_scores,
    predictions_for,
)
from spacy_linclass.recipes.scored_spans import Compared, SpanReader
from spacy_linclass.recipes.scoring import Judged
from spacy_linclass.recipes.setup import FACTORIES
from spacy_linclass.recipes.spans import our_taggers
from spacy_linclass.recipes.training import Split, fit_pipeline, our_components

MOST_TO_TUNE = 1000
"""With more documents than this, a fold's model is not tuned."""


class ModelRun(NamedTuple):
    """A pipeline, and its predictions for some gold Docs."""

    nlp: Language
    predicted: Predicted
    compared: list[Compared]
    """Empty if it predicts no spans."""
    fields: Sequence[str]


def copy_of(nlp: Language) -> Language:
    """A pipeline whose linclass components can be set and trained afresh. It shares the vocab, the
    tokenizer, the other components and, until they are replaced, the estimators."""
    shared: list[Any] = [nlp.vocab, nlp.tokenizer]
    for name, pipe in nlp.components:
        is_ours = nlp.get_pipe_meta(name).factory in FACTORIES
        shared.append(pipe.estimator if is_ours else pipe)  # type: ignore[attr-defined]
    return deepcopy(nlp, {id(part): part for part in shared})


def run_model(nlp: Language, docs: Sequence[Doc], reader: SpanReader) -> ModelRun:
    predicted, fields = predictions_for(nlp, docs, None), reader.labels()
    compared = [] if fields is None else reader.compared(predicted.examples)
    return ModelRun(nlp, predicted, compared, fields or ())


def train_and_run(nlp: Language, split: Split, names: Sequence[str], seed: int) -> ModelRun:
    """Train the named components of a copy on one part, and apply them to the other."""
    copy = copy_of(nlp)
    for pipe in our_components(copy, names).values():
        pipe.estimator = pipe.estimator.untrained()  # one that stays idle must not seem trained
    predicted = fit_and_predict(copy, *split, names, partial(_fit, seed=seed))
    if our_taggers(copy).keys().isdisjoint(names):
        return ModelRun(copy, predicted, [], ())
    reader = SpanReader(copy, [*split[0], *split[1]], names=names)
    return ModelRun(copy, predicted, reader.compared(predicted.examples), reader.labels() or ())


def _fit(nlp: Language, docs: Sequence[Doc], names: Sequence[str], *, seed: int) -> None:
    """Tuning takes five times as long, and gains least where there is much data."""
    if len(docs) <= MOST_TO_TUNE:
        fit_as_train_does(nlp, docs, names, seed=seed)
    else:
        fit_pipeline(nlp, docs, components=names)


def scores_of(runs: Iterable[ModelRun], nlp: Language) -> dict[str, Scores]:
    compared, fields, judged = [], set[str](), defaultdict[str, list[Judged]](list)
    for each in runs:
        compared += each.compared
        fields.update(each.fields)
        for name, own in each.predicted.judged.items():
            judged[name] += own
    return pooled_scores(nlp, judged, compared, sorted(fields))


def probabilities(pipe: Any, docs: Sequence[Doc]) -> Doubles:
    """A column for each of the categorizer's labels. The Docs are left without `cats`."""
    labels, result = pipe.labels, np.zeros((len(docs), len(pipe.labels)))
    for row, doc in zip(result, pipe.pipe(docs), strict=True):
        row[:], doc.cats = [doc.cats[label] for label in labels], {}
    return result
