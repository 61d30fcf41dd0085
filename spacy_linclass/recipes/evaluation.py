"""Scoring a pipeline on gold Docs, and cross-validating it."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_linclass.display.scores import Scores
from spacy_linclass.formats.mentions import lost_mentions
from spacy_linclass.pipeline.seen_texts import SeenTexts, text_key
from spacy_linclass.recipes.answers import assigning, fields_of, questions_of
from spacy_linclass.recipes.scoring import category_scores, entity_scores
from spacy_linclass.recipes.setup import EXCLUSIVE, TAGGER
from spacy_linclass.recipes.training import (
    fit_pipeline,
    in_folds,
    our_components,
    tune_and_fit,
    tunes_by_default,
)
from spacy_linclass.textcat.cells import cells_of, with_cells
from spacy_linclass.textcat.labels import TRUE_FROM, true_labels


def evaluate(
    nlp: Language, docs: Sequence[Doc], *, fields: Sequence[str] | None = None
) -> dict[str, Scores]:
    """Predict from the texts of gold Docs. The keys are `ents`, and each categorizer's name.

    With `fields`, predicted entities of other labels are ignored. Texts that the model was
    trained or tuned on are scored too, with a warning.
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
    examples = _predicted(nlp, docs)
    for doc in (example.predicted for example in examples if fields is not None):
        doc.set_ents([entity for entity in doc.ents if entity.label_ in (fields or ())])
    result = _scores(nlp, examples, fields)
    for name, scores in result.items():
        pipes = assigning(nlp, "doc.ents").values() if name == "ents" else [nlp.get_pipe(name)]
        seen = [getattr(pipe, "seen", SeenTexts()) for pipe in pipes]
        keys = list(map(text_key, filter(_is_tagged if name == "ents" else _is_labelled, docs)))
        result[name] = replace(
            scores,
            n_trained_on=sum(any(key in each.training for each in seen) for key in keys),
            n_tuned_on=sum(any(key in each.tuning for each in seen) for key in keys),
        )
    return result


def cross_validate(
    nlp: Language, docs: Sequence[Doc], folds: int = 5, *, seed: int = 0, progress: bool = False
) -> dict[str, Scores]:
    """Train afresh without each fold, and pool the predictions. This replaces the weights.

    A fold may hold all that there is of a class. If that leaves a component nothing to tell apart,
    it answers there with the categories that are left, and finds no entities.
    """
    examples, pipes = [], our_components(nlp)
    able = [name for name, pipe in pipes.items() if _can_learn(pipe, docs)]
    for rest, fold in in_folds(docs, folds, seed):
        idle = [name for name in able if not _can_learn(pipes[name], rest)]
        with nlp.select_pipes(disable=idle):
            if tunes_by_default(nlp):
                tune_and_fit(nlp, rest, seed=seed, progress=progress)
            elif len(idle) < len(pipes):
                fit_pipeline(nlp, rest, progress=progress)
            predicted = _predicted(nlp, fold)
        if any(pipes[name].kind != TAGGER for name in idle):
            left = dict.fromkeys(_categories(rest), 1.0)
            for example in predicted:
                example.predicted.cats |= left
        examples += predicted
    return _scores(nlp, examples)


def _can_learn(pipe: Any, docs: Sequence[Doc]) -> bool:
    if pipe.kind == TAGGER:
        return any(doc.ents for doc in docs)
    if pipe.kind == EXCLUSIVE:
        return len(_categories(docs)) > 1
    return len({x >= TRUE_FROM for doc in docs for x in doc.cats.values() if x is not None}) > 1


def _categories(docs: Sequence[Doc]) -> set[str]:
    return {label for doc in docs for label in true_labels(doc.cats)}


def _is_tagged(doc: Doc) -> bool:
    return doc.has_annotation("ENT_IOB") or bool(lost_mentions(doc))


def _is_labelled(doc: Doc) -> bool:
    return bool(doc.cats)


def _predicted(nlp: Language, docs: Sequence[Doc]) -> list[Example]:
    bare = (with_cells(nlp.make_doc(doc.text), cells_of(doc)) for doc in docs)
    examples = list(map(Example, nlp.pipe(bare), docs))
    # In place of probabilities, the decisions: each fold may have a threshold of its own.
    questions = questions_of(nlp)
    for doc in (example.predicted for example in examples):
        doc.cats = {label: 1.0 for question in questions for label in question.answer(doc)}
    return examples


def _scores(
    nlp: Language, examples: Sequence[Example], fields: Sequence[str] | None = None
) -> dict[str, Scores]:
    result, questions = {}, questions_of(nlp)
    tagged = [example for example in examples if _is_tagged(example.reference)]
    if tagged and fields_of(nlp):
        result["ents"] = entity_scores(tagged, fields_of(nlp) if fields is None else fields)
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
