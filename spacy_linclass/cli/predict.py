import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_linclass.cli.inputs import new_docs, not_empty
from spacy_linclass.cli.messages import say, say_ignored
from spacy_linclass.cli.options import IdColumn, InputFlags, Model, text_option
from spacy_linclass.cli.outputs import STANDARD_OUTPUT, check_output, write
from spacy_linclass.formats.files import NOT_TEXT
from spacy_linclass.formats.source import STANDARD_INPUT
from spacy_linclass.recipes.answers import questions_of
from spacy_linclass.recipes.predicting import predictions
from spacy_linclass.recipes.storage import load_pipeline
from spacy_linclass.recipes.writers import WRITERS, as_csv, as_jsonl


def predict(
    model: Model,
    reading: InputFlags,
    input: Annotated[
        Path, Argument(help="A file, a folder, or - for standard input.")
    ] = STANDARD_INPUT,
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
) -> None:
    """Apply a pipeline to texts. Any labels in them are ignored.

    Examples:
      linclass predict model new.csv --output answers.csv
      linclass predict model new.csv --top 3 --threshold 0.8
      linclass predict model mails/ --to html > tagged.html
      echo "Seminar at 4 pm" | linclass predict model --to inline
    """
    ending = output.suffix[1:].lower() if output else ""
    writer = WRITERS.get((to or (ending if ending in WRITERS else "jsonl")).lower())
    if not writer:
        raise ValueError(f"Unknown --to {to!r}. Use one of: {', '.join(WRITERS)}.")
    if keep_columns and writer not in (as_csv, as_jsonl):
        say_ignored("--keep-columns", "only CSV and JSONL have columns")
    if f".{ending}" in (*NOT_TEXT, ".xlsx"):
        raise ValueError(f"A .{ending} file cannot be written. A spreadsheet opens a .csv file.")
    output = None if output == STANDARD_OUTPUT else output
    check_output(output, input, model)
    nlp = load_pipeline(model)
    if top and not (questions_of(nlp) and writer in (as_csv, as_jsonl)):
        say_ignored("--top", "it lists a categorizer's labels, in CSV or JSONL")
    is_typed = input == STANDARD_INPUT and sys.stdin.isatty()
    docs = not_empty(new_docs(input, nlp, reading, id_column), input)
    if not keep_columns:
        docs = ((doc, origin._replace(cells=None)) for doc, origin in docs)
    found = predictions(nlp, docs, threshold, batch_size=1 if is_typed else None)
    write(writer(nlp, found, top), output)
    if output:
        say(f"Wrote {output}.")
