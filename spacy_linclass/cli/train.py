from pathlib import Path
from typing import Annotated

from spacy.language import Language
from spacy.tokens import Doc
from typer import Argument, Option

from spacy_linclass.cli.inputs import gold_docs, warn_of_unknown_labels
from spacy_linclass.cli.messages import counted, say
from spacy_linclass.cli.options import Data, DataFlags, ModelFlags, text_option
from spacy_linclass.recipes.evaluation import evaluate
from spacy_linclass.recipes.setup import add_components, blank_pipeline
from spacy_linclass.recipes.storage import check_destination, save_pipeline
from spacy_linclass.recipes.training import DEV_SHARE, fit_pipeline, hold_out, tunes_by_default


def train(
    data: Data,
    output: Annotated[Path, Argument(help="The folder for the pipeline.")],
    model: ModelFlags,
    reading: DataFlags,
    dev: Annotated[
        Path | None, text_option("PATH", "Data to score on. Else some is held out.")
    ] = None,
    dev_share: Annotated[float, Option(help="How much to hold out; 0 for none.")] = DEV_SHARE,
    tune: Annotated[
        bool | None, Option(help="Choose penalty and epoch on dev. On for multi-label data.")
    ] = None,
) -> None:
    """Train a pipeline on labelled data, score it and save it.

    The format and the component are recognised from the data.

    Examples:
      linclass train tickets.csv model
      linclass train tagged-mails/ model --fields speaker,time --decoder viterbi
      linclass train train.tsv model --dev dev.tsv --text-column 1 --label-column 2
    """
    check_destination(output)
    nlp, config = blank_pipeline(model.lang, vectors=model.vectors), model.config()
    docs = gold_docs(data, nlp, reading)
    add_components(nlp, docs, factory=model.component, config=config)
    if dev:
        training, held_out = docs, gold_docs(dev, nlp, reading)
    else:
        training, held_out = hold_out(docs, dev_share, model.seed)
    if tune and not held_out:
        raise ValueError("--tune needs dev data, and there is none. Give --dev or --dev-share.")
    is_tuned = bool(held_out) and (tunes_by_default(nlp) if tune is None else tune)
    say(
        f"Training {' and '.join(nlp.pipe_names)} on {counted(len(training), 'document')}, "
        f"with {len(held_out):,} for dev."
    )
    fit_pipeline(nlp, training, dev=held_out if is_tuned else (), progress=True)
    warn_of_unknown_labels(nlp, held_out)
    report = _report(nlp, training, held_out)
    save_pipeline(nlp, output)
    print(report)
    if is_tuned:
        say("Dev also chose the settings, so its score is a little optimistic.")
    elif not held_out:
        say("Nothing was held out, so these scores say little about new text.")
    say(f"Saved the pipeline in {output}.")


def _report(nlp: Language, training: list[Doc], dev: list[Doc]) -> str:
    on_dev, parts = evaluate(nlp, dev) if dev else {}, []
    for name, seen in evaluate(nlp, training).items():
        headline = f"{name}: {seen.measure} {100 * seen.overall['f']:.1f} on the training data"
        if unseen := on_dev.get(name):
            parts += [unseen.table(seen), f"{headline}, {100 * unseen.overall['f']:.1f} on dev"]
        else:
            parts += [seen.table(), headline]
    return "\n\n".join(parts)
