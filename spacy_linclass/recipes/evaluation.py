"""Scoring a pipeline on gold Docs, and cross-validating it."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_linclass.display.scores import Scores
from spacy_linclass.formats.gold_spans import all_spans
from spacy_linclass.pipeline.seen_texts import SeenTexts, text_key
from spacy_linclass.recipes.answers import questions_of
from spacy_linclass.recipes.scored_spans import Compared, SpanReader
from spacy_linclass.recipes.scoring import category_scores, entity_scores
from spacy_linclass.recipes.setup import EXCLUSIVE, TAGGER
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
from spacy_linclass.textcat.labels import TRUE_FROM, true_labels


def evaluate(
    nlp: Language, docs: Sequence[Doc], *, fields: Sequence[str] | None = None
) -> dict[str, Scores]:
    """Predict from the texts of gold Docs. The keys are `ents`, and each categorizer's name.

    Predicted entities count if their label is among the `fields`, which by default are those of
    our taggers. Texts that the model was trained or tuned on are scored too, with a warning.
    """
    result = scores_on(nlp, docs, fields)
    for name, scores in result.items():
        if scores.leak:
            warnings.warn(f"{name}: {scores.leak}", stacklevel=2)
    return result


def scores_on(
    nlp: Language, docs: Sequence[Doc], fields: Sequence[str] | None = None
) -> dict[str, Scores]:
    """`evaluate` without its warning, for scores that nobody takes for held out."""
    examples, reader = _predicted(nlp, docs), SpanReader(nlp, docs, fields)
    result = _scores(nlp, examples, reader.compared(examples), reader.labels())
    for name, scores in result.items():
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
    examples, compared = [], []
    reader = SpanReader(nlp, docs, names=None if components is None else list(pipes))
    able = [name for name, pipe in pipes.items() if _can_learn(pipe, docs)]
    for rest, fold in in_folds(docs, folds, seed):
        idle = [name for name in able if not _can_learn(pipes[name], rest)]
        active = [name for name in pipes if name not in idle]
        with nlp.select_pipes(disable=idle), warnings.catch_warnings():
            warnings.simplefilter("ignore", ReplacementWarning)
            if active and tunes_by_default(nlp, active):
                tune_and_fit(nlp, rest, seed=seed, progress=progress, components=active)
            elif active:
                fit_pipeline(nlp, rest, progress=progress, components=active)
            predicted = _predicted(nlp, fold)
        compared += reader.compared(predicted)
        if any(pipes[name].kind != TAGGER for name in idle):
            left = dict.fromkeys(_categories(rest), 1.0)
            for example in predicted:
                example.predicted.cats |= left
        examples += predicted
    result = _scores(nlp, examples, compared, reader.labels())
    return {key: x for key, x in result.items() if components is None or key in ("ents", *pipes)}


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


def _predicted(nlp: Language, docs: Sequence[Doc]) -> list[Example]:
    examples = list(map(Example, nlp.pipe(doc.text for doc in docs), docs))
    # In place of probabilities, the decisions: each fold may have a threshold of its own.
    questions = questions_of(nlp)
    for doc in (example.predicted for example in examples):
        doc.cats = {label: 1.0 for question in questions for label in question.answer(doc)}
    return examples


def _scores(
    nlp: Language,
    examples: Sequence[Example],
    tagged: Sequence[Compared],
    fields: Sequence[str] | None,
) -> dict[str, Scores]:
    result, questions = {}, questions_of(nlp)
    if tagged and fields is not None:
        result["ents"] = entity_scores(tagged, fields)
    if labelled := [example for example in examples if _is_labelled(example.reference)]:
        # A label that the model has never seen still counts against it.
        gold = {label for example in labelled for label in example.reference.cats}
        for question in questions:
            others = {label for q in questions if q is not question for label in q.labels}
            labels = sorted({*question.labels, *(gold - others)})
            result[question.name] = category_scores(labelled, labels, question)
    if not result:
        has, lacks = ("entities", "categories") if tagged else ("categories", "entities")
        raise ValueError(f"The data has {has}, but the model predicts only {lacks}, if anything.")
    return result
