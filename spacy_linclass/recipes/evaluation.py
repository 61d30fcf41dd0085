"""Scoring a pipeline on gold Docs, and cross-validating it."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch

from spacy_linclass.display.scores import Scores
from spacy_linclass.formats.gold_spans import all_spans
from spacy_linclass.pipeline.seen_texts import SeenTexts, text_key
from spacy_linclass.recipes.answers import Question, questions_of
from spacy_linclass.recipes.predicting import BATCH_SIZE
from spacy_linclass.recipes.scored_spans import Compared, SpanReader
from spacy_linclass.recipes.scoring import Judged, category_scores, entity_scores
from spacy_linclass.recipes.setup import EXCLUSIVE, FACTORIES, TAGGER
from spacy_linclass.recipes.spans import our_taggers
from spacy_linclass.recipes.training import (
    Names,
    ReplacementWarning,
    fit_pipeline,
    in_folds,
    our_components,
    tune_and_fit,
    tunes_by_default,
    warn_of_replacement,
)
from spacy_linclass.textcat.cells import cells_of, with_cells
from spacy_linclass.textcat.labels import TRUE_FROM, true_labels

Fit = Callable[[Language, Sequence[Doc], Sequence[str]], None]
"""Trains the named components of a pipeline."""


class Predicted(NamedTuple):
    """What a pipeline made of some gold Docs."""

    examples: list[Example]
    judged: dict[str, list[Judged]]
    """By the categorizer's name."""


def evaluate(
    nlp: Language,
    docs: Sequence[Doc],
    *,
    fields: Sequence[str] | None = None,
    components: Names = None,
) -> dict[str, Scores]:
    """Predict from the texts of gold Docs. The keys are `ents`, and each categorizer's name.

    Predicted entities count if their label is among the `fields`, which by default are those of
    our taggers. Texts that the model was trained or tuned on are scored too, with a warning.
    With `components`, only those are scored.
    """
    result = scores_on(nlp, docs, fields, components)
    for name, scores in result.items():
        if scores.leak:
            warnings.warn(f"{name}: {scores.leak}", stacklevel=2)
    return result


def scores_on(
    nlp: Language,
    docs: Sequence[Doc],
    fields: Sequence[str] | None = None,
    components: Names = None,
) -> dict[str, Scores]:
    """`evaluate` without its warning, for scores that nobody takes for held out."""
    names = None if components is None else list(our_components(nlp, components))
    (examples, judged), reader = (
        predictions_for(nlp, docs, names),
        SpanReader(nlp, docs, fields, names),
    )
    return with_leaks(
        pooled_scores(nlp, judged, reader.compared(examples), reader.labels()), nlp, docs, reader
    )


def with_leaks(
    plain: Mapping[str, Scores], nlp: Language, docs: Sequence[Doc], reader: SpanReader
) -> dict[str, Scores]:
    """With the counts of the texts that the components were trained or tuned on."""
    result = {}
    for name, scores in plain.items():
        pipes = our_taggers(nlp).values() if name == "ents" else [nlp.get_pipe(name)]
        seen = [getattr(pipe, "seen", SeenTexts()) for pipe in pipes]
        keys = list(
            map(text_key, filter(reader.is_tagged if name == "ents" else _is_labelled, docs))
        )
        result[name] = replace(
            scores,
            n_trained_on=sum(any(key in each.training for each in seen) for key in keys),
            n_tuned_on=sum(any(key in each.tuning for each in seen) for key in keys),
        )
    return result


def cross_validate(
    nlp: Language,
    docs: Sequence[Doc],
    folds: int = 5,
    *,
    seed: int = 0,
    progress: bool = False,
    components: Names = None,
) -> dict[str, Scores]:
    """Train afresh without each fold, and pool the predictions. This replaces the weights.

    With `components`, only those are trained and scored.
    A fold may hold all that there is of a class. If that leaves a component nothing to tell apart,
    it answers there with the categories that are left, and finds no entities.
    """
    pipes = our_components(nlp, components)
    warn_of_replacement(pipes, docs)
    compared, judged = [], defaultdict[str, list[Judged]](list)
    reader = SpanReader(nlp, docs, names=None if components is None else list(pipes))
    fit = partial(fit_as_train_does, seed=seed, progress=progress)
    for rest, fold in in_folds(docs, folds, seed):
        predicted = fit_and_predict(nlp, rest, fold, list(pipes), fit)
        compared += reader.compared(predicted.examples)
        for name, own in predicted.judged.items():
            judged[name] += own
    return pooled_scores(nlp, judged, compared, reader.labels())


def fit_as_train_does(
    nlp: Language, docs: Sequence[Doc], names: Sequence[str], *, seed: int, progress: bool = False
) -> None:
    if tunes_by_default(nlp, names):
        tune_and_fit(nlp, docs, seed=seed, progress=progress, components=names)
    else:
        fit_pipeline(nlp, docs, progress=progress, components=names)


def fit_and_predict(
    nlp: Language, rest: Sequence[Doc], fold: Sequence[Doc], names: Sequence[str], fit: Fit
) -> Predicted:
    """One round of cross-validation, for the named components."""
    pipes = our_components(nlp, names)
    able = [name for name, pipe in pipes.items() if _can_learn(pipe, [*rest, *fold])]
    idle = [name for name in able if not _can_learn(pipes[name], rest)]
    active = [name for name in pipes if name not in idle]
    with nlp.select_pipes(disable=idle), warnings.catch_warnings():
        warnings.simplefilter("ignore", ReplacementWarning)
        if active:
            fit(nlp, rest, active)
        predicted = predictions_for(nlp, fold, active)
    for name in (name for name in idle if pipes[name].kind != TAGGER):
        left = sorted(_categories(rest))
        predicted.judged[name] = [Judged(doc, left, 1.0) for doc in fold if doc.cats]
    return predicted


def _can_learn(pipe: Any, docs: Sequence[Doc]) -> bool:
    if pipe.kind == TAGGER:
        return any(map(all_spans, docs))
    if pipe.kind == EXCLUSIVE:
        return len(_categories(docs)) > 1
    return len({x >= TRUE_FROM for doc in docs for x in doc.cats.values() if x is not None}) > 1


def _categories(docs: Sequence[Doc]) -> set[str]:
    return {label for doc in docs for label in true_labels(doc.cats)}


def _is_labelled(doc: Doc) -> bool:
    return bool(doc.cats)


def predictions_for(nlp: Language, docs: Sequence[Doc], names: Sequence[str] | None) -> Predicted:
    """Of the categorizers, only the decisions are kept: each fold may have a threshold of its own,
    and thousands of probabilities for each document would fill the memory."""
    questions, unused = _questions(nlp, names), []
    if names is not None and len(questions) == len(names):
        needed = {*names, *(name for each in questions for name in each.pipe.needs())}
        unused = [name for name in nlp.pipe_names if name not in needed]
    result = Predicted([], defaultdict(list))
    for golds in minibatch(docs, BATCH_SIZE):  # type: ignore[no-untyped-call]
        bare = (without_gold(nlp, doc) for doc in golds)
        found = list(nlp.pipe(bare, disable=unused))
        for question in questions:
            result.judged[question.name] += [
                Judged(gold, answer.labels, answer.confidence)
                for gold, answer in zip(golds, question.answers(found), strict=True)
                if gold.cats
            ]
        for doc, gold in zip(found, golds, strict=True):
            doc.cats = {}
            result.examples.append(Example(doc, gold))
    return result


def without_gold(nlp: Language, doc: Doc) -> Doc:
    return with_cells(nlp.make_doc(doc.text), cells_of(doc))


def _questions(nlp: Language, names: Sequence[str] | None) -> list[Question]:
    """Those that are named; else ours; else those of spaCy's own categorizers."""
    questions = questions_of(nlp)
    if names is not None:
        return [each for each in questions if each.name in names]
    return [each for each in questions if nlp.pipe_factories[each.name] in FACTORIES] or questions


def pooled_scores(
    nlp: Language,
    judged: Mapping[str, Sequence[Judged]],
    tagged: Sequence[Compared],
    fields: Sequence[str] | None,
) -> dict[str, Scores]:
    result, questions = {}, questions_of(nlp)
    if tagged and fields is not None:
        result["ents"] = entity_scores(tagged, fields)
    for question in (each for each in questions if judged.get(each.name)):
        own, known = judged[question.name], set(question.labels)
        gold = {label for each in own for label in each.gold.cats}
        others = [set(each.labels) for each in questions if each is not question]
        if any(gold <= labels for labels in others) and not gold <= known:
            continue  # this data answers another categorizer's question
        # A label that no model has ever seen still counts against it.
        labels = known | gold.difference(*others)
        is_exclusive = question.threshold is None
        result[question.name] = category_scores(own, labels, is_exclusive=is_exclusive)
    if not result:
        has, lacks = ("entities", "categories") if tagged else ("categories", "entities")
        raise ValueError(f"The data has {has}, but the model predicts only {lacks}, if anything.")
    return result
