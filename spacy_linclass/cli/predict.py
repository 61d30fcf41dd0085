import warnings
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_linclass.cli.messages import say
from spacy_linclass.cli.options import IdColumn, InputFlags, Model, text_option
from spacy_linclass.cli.outputs import LABEL_STUDIO, check_output, form_of, write, write_tasks
from spacy_linclass.data.origin import STANDARD_STREAM
from spacy_linclass.display.prediction_tables import as_csv, as_entities
from spacy_linclass.display.predictions import (
    Extras,
    as_html,
    as_inline,
    as_jsonl,
    as_tasks,
    interface_of,
)
from spacy_linclass.messages import warn_ignored
from spacy_linclass.pipeline.components import categorizers_of
from spacy_linclass.recipes import predict as recipe
from spacy_linclass.storage.pipelines import load_pipeline

WRITERS = {
    "jsonl": as_jsonl,
    "csv": as_csv,
    "entities": as_entities,
    "inline": as_inline,
    "html": as_html,
    LABEL_STUDIO: as_tasks,
}


def predict(
    model: Model,
    reading: InputFlags,
    input: Annotated[
        Path, Argument(help="A file, a folder, or - for standard input.")
    ] = STANDARD_STREAM,
    to: Annotated[
        str | None,
        text_option("NAME", f"{', '.join(WRITERS)}. Else by --output's ending, or jsonl."),
    ] = None,
    output: Annotated[
        Path | None, text_option("FILE", "Else standard output.", "--output", "-o")
    ] = None,
    keep_columns: Annotated[
        bool, Option("--keep-columns", help="Write the input's columns beside the answers.")
    ] = False,
    no_cats: Annotated[
        bool, Option("--no-cats", help="Leave every label's probability out of JSONL.")
    ] = False,
    id_column: IdColumn = None,
    top: Annotated[
        int,
        Option(
            min=0, metavar="K", help="Also list the K most probable labels.", show_default=False
        ),
    ] = 0,
    threshold: Annotated[
        float | None,
        Option(min=0, max=1, metavar="X", help="Leave out answers of a lower confidence."),
    ] = None,
    threads: Annotated[
        int | None, Option(min=1, metavar="N", help="Else one for each core, up to 8.")
    ] = None,
) -> None:
    """Apply a pipeline to texts. Any labels in them are ignored.

    Examples:
      linclass predict model new.csv --output answers.csv
      linclass predict model new.csv --top 3 --threshold 0.8
      linclass predict model mails/ --to html > tagged.html
      linclass predict model mails/ --to entities --output entities.csv
      linclass predict model new.csv --to label-studio --output tasks.json
      echo "Seminar at 4 pm" | linclass predict model --to inline
    """
    output = None if output == STANDARD_STREAM else output
    form = form_of(to, output)
    if to and form not in WRITERS:
        raise ValueError(f"Unknown --to {to!r}. Use one of: {', '.join(WRITERS)}.")
    check_output(output, input, model, form=form)
    if form and form not in WRITERS:
        warnings.warn(
            f"The ending .{form} names no form of output, so {output} gets JSONL. "
            f"Choose with --to: {', '.join(WRITERS)}.",
            stacklevel=1,
        )
    writer = WRITERS.get(form, as_jsonl)
    if keep_columns and writer in (as_inline, as_html):
        warn_ignored("--keep-columns", f"{form} has no columns")
    if no_cats and writer is not as_jsonl:
        warn_ignored("--no-cats", "only JSONL has them")
    nlp = load_pipeline(model)
    if top and not (categorizers_of(nlp) and writer in (as_csv, as_jsonl)):
        warn_ignored("--top", "it lists a categorizer's labels, in CSV or JSONL")
    options = replace(reading.read_options(), id_column=id_column)
    batches = recipe.predict(
        nlp,
        input,
        options,
        threshold,
        needs_docs=writer is as_html,
        needs_cells=keep_columns,
        threads=threads,
    )
    pieces = writer(nlp, batches, Extras(top, keep_columns, not no_cats))
    if form == LABEL_STUDIO:
        write_tasks(pieces, interface_of(nlp).config(), output)
    else:
        write(pieces, output)
    if output:
        say(f"Wrote {output}.")
