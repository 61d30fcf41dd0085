"""From labelled files to a pipeline that is trained, scored and saved."""

import json
import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.data.copies import copies_note
from spacy_linclass.data.splits import (
    DEV_SHARE,
    FOLDS,
    Split,
    hold_out,
    in_folds,
    is_too_small_for_dev,
)
from spacy_linclass.evaluation.confidences import Cutoff, check_precision
from spacy_linclass.evaluation.cross_validation import Trial
from spacy_linclass.evaluation.runs import evaluate, run_on, scores_of
from spacy_linclass.evaluation.scores import Scores, cutoffs_by_name
from spacy_linclass.formats.options import ReadOptions
from spacy_linclass.messages import counted, logger, warn_ignored
from spacy_linclass.pipeline.categorizer import CategorizerComponent
from spacy_linclass.pipeline.components import our_components
from spacy_linclass.pipeline.fitting import Tuning, fit_pipeline, tune_and_fit
from spacy_linclass.recipes.reading import gold_docs, warn_of_unknown_labels
from spacy_linclass.recipes.start import ModelChoice, resumed, started
from spacy_linclass.storage.pipelines import check_destination, save_and_tell


@dataclass(frozen=True, repr=False)
class TrainingResult:
    """A trained pipeline and its scores, which are keyed as `evaluate` keys them."""

    nlp: Language
    components: list[str]
    """The names of those that were trained."""
    scores: dict[str, Scores]
    """On dev, or by cross-validation. There are none if nothing was held out."""
    folds: int
    """Of the cross-validation, or 0."""
    training_scores: dict[str, Scores]
    scores_before: dict[str, Scores]
    """On dev, before a model went on training."""
    precision: float | None
    cutoffs: dict[str, Cutoff | None]
    """Under which confidence to decline, to reach `precision` on dev."""

    def __repr__(self) -> str:
        from spacy_linclass.display.scores import training_report  # which sits above this file

        return training_report(self)


def train(
    data: str | Path | Sequence[str | Path],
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
    progress: bool = False,
) -> TrainingResult:
    """Train a pipeline on labelled files or folders, score it, and save it in `output`.

    The keywords are the flags of `linclass train`. `config` holds the components' settings, and
    `options` says how to read the data.
    """
    paths, options = _checked_paths(data, dev, output), options or ReadOptions()
    check_precision(precision)
    if tune and resume and not dev:
        raise ValueError("With --resume, --tune chooses the epoch on --dev. Give that too.")
    if dev and dev_share is not None:
        warn_ignored("--dev-share", "--dev gives the dev data, so nothing is held out of DATA")

    model = ModelChoice(lang, vectors, component, config or {}, seed)
    if resume:
        nlp, docs, names = resumed(paths, model, options, base or output, name)
    else:
        nlp, docs, names = started(paths, model, options, base, name)
    seed, held_out, splits = seed or 0, list[Doc](), list[Split]()
    if note := copies_note(docs):
        logger.info(note)
    if dev:
        held_out = gold_docs([Path(dev)], nlp, options)
    elif dev_share is None and not resume and is_too_small_for_dev(docs):
        splits = in_folds(docs, FOLDS, seed)
    else:
        docs, held_out = hold_out(docs, DEV_SHARE if dev_share is None else dev_share, seed)
    before = scores_of(run_on(nlp, held_out, names=names)) if resume and held_out else {}

    scoring = "too few to spare some for dev" if splits else f"with {len(held_out):,} for dev"
    logger.info(f"Training {' and '.join(names)} on {counted(len(docs), 'document')}, {scoring}.")
    # Without a score, nothing would show what tuning has done, so then it must be asked for.
    tuning = Tuning(tune if held_out or splits else bool(tune))
    if resume or (tune and dev):
        tuning_docs = held_out if tune else ()
        fit_pipeline(nlp, docs, dev=tuning_docs, progress=progress, components=names, resume=resume)
    else:
        _fit_afresh(nlp, docs, names, tuning, seed, progress)
    if not resume:
        _tell_chosen_settings(nlp, names)

    warn_of_unknown_labels(nlp, held_out)
    scores = evaluate(nlp, held_out, components=names) if held_out else {}
    scores = Trial(names, tuning, seed, progress).scores(nlp, splits) if splits else scores
    on_training = scores_of(run_on(nlp, docs, names=names))
    for lacking in (each for each in on_training if scores and each not in scores):
        problem = f"dev has no gold for {lacking}, so all its labels are absent there."
        warnings.warn(problem, stacklevel=2)
    cutoffs = cutoffs_by_name(scores, precision)
    result = TrainingResult(
        nlp, names, scores, len(splits), on_training, before, precision, cutoffs
    )
    if resume and not dev:
        logger.info("To see what the model has forgotten, give its earlier dev data as --dev.")
    elif not scores:
        logger.info("Nothing was held out, so these scores say little about new text.")
    if output is not None:
        save_and_tell(nlp, output)
    return result


def _checked_paths(
    data: str | Path | Sequence[str | Path], dev: str | Path | None, output: str | Path | None
) -> list[Path]:
    paths = [Path(data)] if isinstance(data, str | os.PathLike) else list(map(Path, data))
    if not paths:
        raise ValueError("There is no data to train on. Give a file or a folder.")
    if output is not None:
        check_destination(Path(output), [*paths, Path(dev)] if dev else paths)
    for i, path in enumerate(paths):
        if path.resolve() in map(Path.resolve, paths[:i]):
            raise ValueError(f"{path} is given twice.")
    return paths


def _fit_afresh(
    nlp: Language, docs: list[Doc], names: list[str], tuning: Tuning, seed: int, progress: bool
) -> None:
    if tune_and_fit(nlp, docs, tuning, seed=seed, progress=progress, components=names):
        logger.info("The settings were chosen on a part of the training data.")
    elif tuning.asked:
        raise ValueError("--tune needs data to choose on, and there is too little. Give --dev.")


def _tell_chosen_settings(nlp: Language, names: list[str]) -> None:
    for pipe in our_components(nlp, names).values():
        if isinstance(pipe, CategorizerComponent) and pipe.chosen:
            flags = " ".join(f"{key}={json.dumps(value)}" for key, value in pipe.chosen.items())
            logger.info(f"The length of the texts and the number of labels chose: {flags}.")
