import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_linclass.cli.cutoffs import cutoffs_for, described
from spacy_linclass.cli.inputs import gold_docs, warn_of_unknown_labels, warn_of_unread_features
from spacy_linclass.cli.messages import say, say_ignored
from spacy_linclass.cli.options import DataFlags, ModelFlags, Precision, text_option
from spacy_linclass.cli.starting import resumed, started
from spacy_linclass.display.cutoffs import check_precision
from spacy_linclass.display.scores import Scores, headline
from spacy_linclass.display.words import counted
from spacy_linclass.formats.catalog import BY_SUFFIX
from spacy_linclass.recipes.evaluation import evaluate, scores_on
from spacy_linclass.recipes.storage import check_destination, save_pipeline
from spacy_linclass.recipes.training import (
    DEV_SHARE,
    fit_pipeline,
    hold_out,
    tune_and_fit,
    tunes_by_default,
)


def train(
    paths: Annotated[
        list[Path],
        Argument(
            metavar="DATA... OUTPUT",
            help="Labelled data in files or folders, or - for standard input. Then the folder for "
            "the pipeline.",
        ),
    ],
    model: ModelFlags,
    reading: DataFlags,
    dev: Annotated[
        Path | None, text_option("PATH", "Data to score on. Else some is held out.")
    ] = None,
    dev_share: Annotated[
        float | None,
        text_option("SHARE", f"How much to hold out; 0 for none. Default: {DEV_SHARE}."),
    ] = None,
    tune: Annotated[
        bool | None,
        Option(
            help="Choose penalty and epoch, on --dev if given. Multi-label data is tuned by "
            "default, within the training data."
        ),
    ] = None,
    precision: Precision = None,
    base: Annotated[
        str | None, text_option("PIPELINE", "Add to this pipeline, such as en_core_web_sm.")
    ] = None,
    resume: Annotated[
        bool, Option("--resume", help="Go on training the model in OUTPUT, or that of --base.")
    ] = False,
    name: Annotated[
        str | None, text_option("NAME", "The component's name in the pipeline.", "--name")
    ] = None,
) -> None:
    """Train a pipeline on labelled data, score it and save it.

    The format and the component are recognised from the data.

    Examples:
      linclass train tickets.csv model
      linclass train a.csv b.jsonl model --text-column subject --text-column body
      linclass train tagged-mails/ model --fields speaker,time --decoder viterbi
      linclass train train.tsv model --dev dev.tsv --text-column 1 --label-column 2
      linclass train tagged-mails/ app --base en_core_web_sm --set overwrite=true
      linclass train more.csv model --resume --dev dev.csv
    """
    *data, output = paths
    _check_paths(data, output)
    check_precision(precision)
    if tune and resume and not dev:
        raise ValueError("With --resume, --tune chooses the epoch on --dev. Give that too.")
    if dev and dev_share is not None:
        say_ignored("--dev-share", "--dev gives the dev data, so nothing is held out of DATA")
    if resume:
        nlp, docs, names = resumed(base or str(output), data, model, reading, name)
    else:
        nlp, docs, names = started(base, data, model, reading, name)
    warn_of_unread_features(nlp, reading)
    seed = model.seed or 0
    if dev:
        training, held_out = docs, gold_docs(dev, nlp, reading)
    else:
        training, held_out = hold_out(docs, DEV_SHARE if dev_share is None else dev_share, seed)
    before = scores_on(nlp, held_out, components=names) if resume and held_out else {}
    say(
        f"Training {' and '.join(names)} on {counted(len(training), 'document')}, "
        f"with {len(held_out):,} for dev."
    )
    if tune and dev:
        fit_pipeline(nlp, training, dev=held_out, progress=True, components=names, resume=resume)
    elif tune or (tune is None and not resume and held_out and tunes_by_default(nlp, names)):
        if tune_and_fit(nlp, training, seed=seed, progress=True, components=names):
            say("The settings were chosen on a part of the training data.")
        elif tune:
            raise ValueError("--tune needs data to choose on, and there is too little. Give --dev.")
    else:
        fit_pipeline(nlp, training, progress=True, components=names, resume=resume)
    for chosen in (getattr(nlp.get_pipe(each), "chosen", {}) for each in names if not resume):
        if chosen:
            flags = " ".join(f"{key}={json.dumps(value)}" for key, value in chosen.items())
            say(f"The length of the texts and the number of labels chose: {flags}.")
    warn_of_unknown_labels(nlp, held_out)
    on_dev = evaluate(nlp, held_out, components=names) if held_out else {}
    report = _report(scores_on(nlp, training, components=names), on_dev, before)
    cutoffs = [described(*each, precision) for each in cutoffs_for(precision, on_dev).items()]
    for line in save_pipeline(nlp, output):
        say(line)
    print(report, *cutoffs, sep="\n")
    if resume and not dev:
        say("To see what the model has forgotten, give its earlier dev data as --dev.")
    elif not held_out:
        say("Nothing was held out, so these scores say little about new text.")
    say(f"Saved the pipeline in {output}.")


def _check_paths(data: list[Path], output: Path) -> None:
    if not data:
        raise ValueError(
            "Missing argument: give DATA, and then the OUTPUT folder for the pipeline."
        )
    if output.is_file() or (
        data[1:] and output.suffix.lower() in BY_SUFFIX and not output.exists()
    ):
        problem = "exists and is not a model" if output.exists() else "is named like a data file"
        raise ValueError(f"{output} {problem}. The last argument is the folder for the pipeline.")
    check_destination(output)
    for i, path in enumerate(data):
        if path.resolve() in map(Path.resolve, data[:i]):
            raise ValueError(f"{path} is given twice.")


def _report(
    on_training: dict[str, Scores], on_dev: dict[str, Scores], before: dict[str, Scores]
) -> str:
    parts = []
    for name, seen in on_training.items():
        line = f"{name}: {headline(seen)} on the training data"
        if unseen := on_dev.get(name):
            line += f", {100 * unseen.overall['f']:.1f} on dev{unseen.caveat}"
            if name in before:
                line += f", where it had {100 * before[name].overall['f']:.1f} before"
            parts += [unseen.table(seen), unseen.notes(), line]
        else:
            if on_dev:
                say(f"Warning: dev has no gold for {name}, so all its labels are absent there.")
            parts += [seen.table(), seen.notes(), line]
    return "\n\n".join(parts)
