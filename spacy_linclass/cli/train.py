from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_linclass.cli.options import DataFlags, ModelFlags, Precision, text_option
from spacy_linclass.data.splits import DEV_SHARE
from spacy_linclass.formats.catalog import BY_SUFFIX
from spacy_linclass.recipes import train as recipe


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
    teacher: Annotated[
        str | None,
        text_option(
            "NAME",
            "An encoder, a spaCy pipeline or a table of names, to label rows without a label.",
        ),
    ] = None,
    unlabelled: Annotated[
        list[Path] | None, text_option("PATH", "More texts for the teacher. May be repeated.")
    ] = None,
    labels: Annotated[
        Path | None,
        text_option("FILE", "The categories, one a line, each with an optional `: description`."),
    ] = None,
    partial: Annotated[
        bool, Option("--partial", help="Only some of the entities in DATA are marked.")
    ] = False,
) -> None:
    """Train a pipeline on labelled data, score it and save it.

    The format and the component are recognised from the data.

    Examples:
      linclass train tickets.csv model
      linclass train tickets.csv model --teacher sentence-transformers/all-MiniLM-L6-v2
      linclass train a.csv b.jsonl model --text-column subject --text-column body
      linclass train tagged-mails/ model --fields speaker,time --decoder viterbi
      linclass train train.tsv model --dev dev.tsv --text-column 1 --label-column 2
      linclass train tagged-mails/ app --base en_core_web_sm --set overwrite=true
      linclass train more.csv model --resume --dev dev.csv
    """
    *data, output = paths
    if not data:
        raise ValueError(
            "Missing argument: give DATA, and then the OUTPUT folder for the pipeline."
        )
    is_named_like_data = data[1:] and output.suffix.lower() in BY_SUFFIX and not output.exists()
    if output.is_file() or is_named_like_data:
        problem = "exists and is not a model" if output.exists() else "is named like a data file"
        raise ValueError(f"{output} {problem}. The last argument is the folder for the pipeline.")
    result = recipe.train(
        data,
        output,
        dev=dev,
        dev_share=dev_share,
        tune=tune,
        precision=precision,
        base=base,
        resume=resume,
        name=name,
        options=reading.read_options(),
        teacher=teacher,
        unlabelled=unlabelled or (),
        labels=labels,
        partial=partial,
        progress=True,
        **vars(model.choice()),
    )
    print(result)
