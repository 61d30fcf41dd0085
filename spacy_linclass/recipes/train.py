"""From labelled files to a pipeline that is trained, scored and saved."""

import json
import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.data.copies import copies_note
from spacy_linclass.data.faults import NoLabelsError
from spacy_linclass.data.gold import has_gold
from spacy_linclass.data.keys import PERFORMANCE, TEACHERS
from spacy_linclass.data.splits import (
    DEV_SHARE,
    FOLDS,
    hold_out,
    in_folds,
    is_too_small_for_dev,
)
from spacy_linclass.evaluation.confidences import Cutoff, check_precision
from spacy_linclass.evaluation.cross_validation import Trial
from spacy_linclass.evaluation.runs import ENTITIES, evaluate, run_on, scores_of
from spacy_linclass.evaluation.scores import Scores, cutoffs_by_name
from spacy_linclass.formats.options import ReadOptions, sheets_of
from spacy_linclass.messages import counted, logger, warn_ignored
from spacy_linclass.pipeline.categorizer import CategorizerComponent
from spacy_linclass.pipeline.components import our_components
from spacy_linclass.pipeline.fitting import Tuning, fit_pipeline, tune_and_fit
from spacy_linclass.recipes.reading import gold_docs, warn_of_unknown_labels
from spacy_linclass.recipes.start import ModelChoice, Start, new_pipeline, resumed, started
from spacy_linclass.recipes.teach import started_with_teacher, teach
from spacy_linclass.storage.pipelines import check_destination, save_and_tell
from spacy_linclass.teaching.catalog import get_teacher
from spacy_linclass.teaching.categories import Labels, read_categories
from spacy_linclass.teaching.partial_student import Marks, PartialStudent
from spacy_linclass.teaching.result import Teaching, record, verdict
from spacy_linclass.teaching.teacher import Teacher

Paths = str | Path | Sequence[str | Path]


@dataclass(frozen=True, repr=False)
class TrainingResult:
    """A trained pipeline and its scores, which are keyed as `evaluate` keys them."""

    nlp: Language
    components: list[str]
    """The names of those that were trained."""
    scores: dict[str, Scores]
    """On dev, or by cross-validation. There are none if nothing was held out."""
    training_scores: dict[str, Scores]
    folds: int = 0
    """Of the cross-validation, if there was one."""
    scores_before: dict[str, Scores] = field(default_factory=dict)
    """On dev, before a model went on training."""
    precision: float | None = None
    cutoffs: dict[str, Cutoff | None] = field(default_factory=dict)
    """Under which confidence to decline, to reach `precision` on dev."""
    teaching: dict[str, Teaching] = field(default_factory=dict)
    """With a teacher: how the student did beside it, and beside our model alone."""
    marks: Marks | None = None
    """With `partial`: the share of the entities that is marked, and the recall of those."""

    def __repr__(self) -> str:
        from spacy_linclass.display.scores import training_report  # which sits above this file

        return training_report(self)

    def _repr_html_(self) -> str:
        from spacy_linclass.display.scores import training_html

        return training_html(self)


def train(
    data: Paths,
    output: str | Path | None = None,
    *,
    dev: str | Path | None = None,
    dev_share: float | None = None,
    tune: bool | None = None,
    precision: float | None = None,
    base: str | Path | None = None,
    resume: bool = False,
    name: str | None = None,
    lang: str = "en",
    vectors: str | Path | None = None,
    component: str | None = None,
    config: Mapping[str, Any] | None = None,
    seed: int | None = None,
    options: ReadOptions | None = None,
    teacher: str | Path | Language | None = None,
    unlabelled: Paths = (),
    labels: Labels | None = None,
    partial: bool = False,
    progress: bool = False,
) -> TrainingResult:
    """Train a pipeline on labelled files or folders, score it, and save it in `output`.

    The keywords are the flags of `linclass train`. `config` holds the components' settings, and
    `options` says how to read the data.
    """
    paths, pool, options = _as_paths(data), _as_paths(unlabelled), options or ReadOptions()
    _check_paths([*paths, *pool], [*_as_paths(dev or ()), *sheets_of(options)], output)
    check_precision(precision)
    if dev and dev_share is not None:
        warn_ignored("--dev-share", "--dev gives the dev data, so nothing is held out of DATA")
    model, seed = ModelChoice(lang, vectors, component, config or {}, seed), seed or 0

    if teacher is not None or partial:
        _check_teaching(resume, tune)
    if teacher is not None:
        listed = read_categories(labels)
        the_teacher = get_teacher(teacher, options.fields, progress=progress)
        nlp = new_pipeline(model, base, name)
        start, categories = started_with_teacher(
            nlp, paths, pool, model, options, name, the_teacher, listed, may_be_partial=partial
        )
        start, held_out = _with_dev(start, dev, 0 if partial else dev_share or 0, options, seed)
        if partial:
            result = _partly_marked(start, held_out, the_teacher, dev_share, seed, progress)
        else:
            result = _taught(start, held_out, the_teacher, categories, seed, progress)
    elif pool or labels is not None:
        raise ValueError("--unlabelled and --labels are for a teacher. Give one with --teacher.")
    elif partial:
        start = started(paths, model, options, base, name, may_be_partial=True)
        start, held_out = _with_dev(start, dev, 0, options, seed)
        result = _partly_marked(start, held_out, None, dev_share, seed, progress)
    elif resume:
        start = resumed(paths, model, options, base or output, name)
        result = _resumed(
            *_with_dev(start, dev, dev_share, options, seed), bool(dev), tune, progress
        )
    else:
        try:
            start = started(paths, model, options, base, name, needs_tokens=False)
        except NoLabelsError as error:
            raise NoLabelsError(f"{error} If there are no labels yet, see --teacher.") from None
        has_folds = not dev and dev_share is None and is_too_small_for_dev(start.docs)
        start, held_out = _with_dev(start, dev, 0 if has_folds else dev_share, options, seed)
        result = _trained(start, held_out, has_folds, bool(dev), tune, seed, progress)

    result = replace(result, precision=precision, cutoffs=cutoffs_by_name(result.scores, precision))
    if output is not None:
        save_and_tell(result.nlp, output)
    return result


def _as_paths(given: Paths) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else list(map(Path, given))


def _check_paths(paths: list[Path], others: list[Path], output: str | Path | None) -> None:
    if not paths:
        raise ValueError("There is no data to train on. Give a file or a folder.")
    if output is not None:
        check_destination(Path(output), [*paths, *others])
    for i, path in enumerate(paths):
        if path.resolve() in map(Path.resolve, paths[:i]):
            raise ValueError(f"{path} is given twice.")


def _check_teaching(resume: bool, tune: bool | None) -> None:
    if resume:
        raise ValueError("With --teacher or --partial, a model is trained afresh. Drop --resume.")
    if tune:
        warn_ignored("--tune", "the settings would be chosen on labels that a model has given")


def _with_dev(
    start: Start, dev: str | Path | None, share: float | None, options: ReadOptions, seed: int
) -> tuple[Start, list[Doc]]:
    """The dev data is that of `dev`, or else this share of the gold Docs, which then lack it."""
    gold = list(filter(has_gold, start.docs))
    if note := copies_note(gold):
        logger.info(note)
    if dev:
        return start, gold_docs([Path(dev)], start.nlp, replace(options, corrections=None))
    _, held_out = hold_out(gold, DEV_SHARE if share is None else share, seed)
    taken = set(held_out)
    return start._replace(docs=[doc for doc in start.docs if doc not in taken]), held_out


def _trained(
    start: Start,
    held_out: list[Doc],
    has_folds: bool,
    has_own_dev: bool,
    tune: bool | None,
    seed: int,
    progress: bool,
) -> TrainingResult:
    nlp, docs, names = start
    _announce(
        start, "too few to spare some for dev" if has_folds else f"with {len(held_out):,} for dev"
    )
    # Without a score, nothing would show what tuning has done, so then it must be asked for.
    tuning = Tuning(tune if held_out or has_folds else bool(tune))
    if tune and has_own_dev:
        fit_pipeline(nlp, docs, dev=held_out, progress=progress, components=names)
    elif tune_and_fit(nlp, docs, tuning, seed=seed, progress=progress, components=names):
        logger.info("The settings were chosen on a part of the training data.")
    elif tune:
        raise ValueError("--tune needs data to choose on, and there is too little. Give --dev.")
    _tell_chosen_settings(nlp, names)
    if has_folds:
        scores = Trial(names, tuning, seed, progress).scores(nlp, in_folds(docs, FOLDS, seed))
        return replace(_scored(start, []), scores=scores, folds=FOLDS)
    if not held_out:
        logger.info("Nothing was held out, so these scores say little about new text.")
    return _scored(start, held_out)


def _resumed(
    start: Start, held_out: list[Doc], has_own_dev: bool, tune: bool | None, progress: bool
) -> TrainingResult:
    nlp, docs, names = start
    if tune and not has_own_dev:
        raise ValueError("With --resume, --tune chooses the epoch on --dev. Give that too.")
    before = scores_of(run_on(nlp, held_out, names=names)) if held_out else {}
    _announce(start, f"with {len(held_out):,} for dev")
    dev = held_out if tune else ()
    fit_pipeline(nlp, docs, dev=dev, progress=progress, components=names, resume=True)
    if TEACHERS.get(nlp).keys() & names:  # the scores were those of the student as it was
        PERFORMANCE.clear(nlp)
    if not has_own_dev:
        logger.info("To see what the model has forgotten, give its earlier dev data as --dev.")
    return replace(_scored(start, held_out), scores_before=before)


def _taught(
    start: Start,
    held_out: list[Doc],
    teacher: Teacher,
    categories: Mapping[str, str],
    seed: int,
    progress: bool,
) -> TrainingResult:
    labelled = list(filter(has_gold, start.docs))
    _announce(start, f"{len(labelled):,} of them labelled, with the teacher {teacher.name}")
    teaching = teach(start, teacher, categories, held_out, seed=seed, progress=progress)
    result = replace(_scored(start._replace(docs=labelled), held_out), teaching=teaching)
    if held_out:
        return result
    scores = {name: each.scores for name, each in teaching.items() if each.scores}
    return replace(result, scores=scores, folds=FOLDS * bool(scores))


def _partly_marked(
    start: Start,
    dev: list[Doc],
    teacher: Teacher | None,
    dev_share: float | None,
    seed: int,
    progress: bool,
) -> TrainingResult:
    student = PartialStudent(*start, teacher, seed, progress)
    _announce(start, "partly marked" + (f", with the teacher {teacher.name}" if teacher else ""))
    marks, teaching = student.learn(dev, dev_share)
    if teaching:
        record(start.nlp, start.names[0], teaching)
    if teaching and dev:
        logger.info(verdict(teaching))
    result = _scored(start._replace(docs=[]), dev)
    return replace(result, marks=marks, teaching={ENTITIES: teaching} if teaching else {})


def _announce(start: Start, detail: str) -> None:
    documents = counted(len(start.docs), "document")
    logger.info(f"Training {' and '.join(start.names)} on {documents}, {detail}.")


def _scored(start: Start, held_out: list[Doc]) -> TrainingResult:
    nlp, docs, names = start
    warn_of_unknown_labels(nlp, held_out)
    for pipe in our_components(nlp, names).values():
        pipe.seen = pipe.seen.extended((), scoring=pipe.with_gold(held_out))
    on_dev = evaluate(nlp, held_out, components=names) if held_out else {}
    on_training = scores_of(run_on(nlp, docs, names=names)) if docs else {}
    for name in (name for name in on_training if on_dev and name not in on_dev):
        problem = f"dev has no gold for {name}, so all its labels are absent there."
        warnings.warn(problem, stacklevel=2)
    return TrainingResult(nlp, names, on_dev, on_training)


def _tell_chosen_settings(nlp: Language, names: list[str]) -> None:
    for pipe in our_components(nlp, names).values():
        if isinstance(pipe, CategorizerComponent) and pipe.chosen:
            flags = " ".join(f"{key}={json.dumps(value)}" for key, value in pipe.chosen.items())
            logger.info(f"The length of the texts and the number of labels chose: {flags}.")
