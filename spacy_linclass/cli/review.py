from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_linclass.cli.messages import say
from spacy_linclass.cli.options import DataFlags, IdColumn, ModelFlags, text_option
from spacy_linclass.cli.outputs import LABEL_STUDIO, check_output, form_of, write, write_tasks
from spacy_linclass.data.faults import NoLabelsError
from spacy_linclass.data.origin import STANDARD_STREAM
from spacy_linclass.display.review.label_studio import review_tasks
from spacy_linclass.messages import warn_ignored
from spacy_linclass.pipeline.components import known_labels
from spacy_linclass.recipes.reading import docs_with_or_without_gold
from spacy_linclass.recipes.start import started
from spacy_linclass.reviewing import review as reviewing
from spacy_linclass.reviewing.lists import MOST_EXPLAINED
from spacy_linclass.reviewing.result import CONFLICTS, LISTS, NEXT, SUSPECTS, Review, check_list
from spacy_linclass.storage.pipelines import load_pipeline

FORMS = ("html", "csv", "jsonl", LABEL_STUDIO)


@dataclass
class ReviewFlags(DataFlags):
    """How to read texts, their ids, and whatever labels they have."""

    id_column: IdColumn = None


def review(
    data: Annotated[Path, Argument(help="A file, a folder, or - for standard input.")],
    settings: ModelFlags,
    reading: ReviewFlags,
    model: Annotated[
        str | None,
        text_option("PIPELINE", "A trained one. Without it, cross-validate.", "--model", "-m"),
    ] = None,
    output: Annotated[
        Path | None,
        text_option(
            "FILE",
            "An .html, .csv or .jsonl file. Else the head of each list is shown.",
            "--output",
            "-o",
        ),
    ] = None,
    to: Annotated[
        str | None, text_option("NAME", f"{', '.join(FORMS)}, whatever the ending.")
    ] = None,
    which: Annotated[
        str | None, text_option("NAME", f"What a CSV or JSONL holds: {', '.join(LISTS)}.", "--list")
    ] = None,
    folds: Annotated[
        int | None, text_option("K", "Default: 5. With --model, its settings are cross-validated.")
    ] = None,
    top: Annotated[
        int, Option(min=1, metavar="N", help="How much of each list the terminal shows.")
    ] = 10,
) -> None:
    """Find wrong labels and common mistakes, or what to label next.

    DATA is never changed.

    Examples:
      linclass review tickets.csv
      linclass review tickets.csv --output review.html
      linclass review tickets.csv --corrections corrections.csv --output again.html
      linclass review test.csv --model model --output suspects.csv
      linclass review unlabelled.csv --model model --output next.csv
    """
    output = None if output == STANDARD_STREAM else output
    form = _form(to, output)
    if which:
        check_list(which)
        if form in (None, "html"):
            warn_ignored("--list", "only CSV, JSONL and tasks hold a single list")
    choice, options = settings.choice(), replace(reading.read_options(), keep_unlabelled=True)
    if model and choice.has_settings:
        raise ValueError("A saved model has its settings. To try others, drop --model.")
    lists = choice.config.get("word_lists")
    files = map(str, lists.values()) if isinstance(lists, dict) else ()
    inputs = model, settings.vectors, settings.templates, *files, *(reading.corrections or ())
    check_output(output, data, *inputs, form=form)
    if model:
        nlp = load_pipeline(model)
        docs = docs_with_or_without_gold([data], nlp, options, known_labels(nlp))
    else:
        try:
            nlp, docs, _ = started([data], choice, options)
        except NoLabelsError as error:
            raise ValueError(f"{error} To learn which texts to label, give --model.") from error
    result = reviewing.review(
        nlp, docs, folds=folds, fields=options.fields, seed=settings.seed or 0, progress=True
    )
    if form is None:
        print(result.to_text(top))
        say("For all of it, give --output with an .html, .csv or .jsonl file.")
        return
    for line in (result.method, *result.notes):
        say(line)
    if form == "html":
        write([result.to_html()], output)
    elif form == LABEL_STUDIO:
        write_tasks(*review_tasks(result, which, nlp), output)
    else:
        write([result.to_csv(which) if form == "csv" else result.to_jsonl(which)], output)
        _describe(result, which or result.main_list)
    if output:
        say(f"Wrote {output}.")


def _form(to: str | None, output: Path | None) -> str | None:
    if not (to or output):
        return None
    if (form := form_of(to, output)) not in FORMS:
        raise ValueError(
            f"{to or output} names no form of a review. Use one of: {', '.join(FORMS)}."
        )
    return form


def _describe(result: Review, which: str) -> None:
    """What the table holds, and how to get the lists that it does not."""
    sizes = {
        SUSPECTS: sum(len(each.suspects) for each in result.findings),
        CONFLICTS: sum(len(each.conflicts) for each in result.findings),
        NEXT: len(result.to_label),
    }
    nouns = {
        SUSPECTS: "Labels to check",
        CONFLICTS: "Texts or phrases whose labels conflict",
        NEXT: "Texts to label next",
    }
    for name in sorted(LISTS, key=lambda name: name != which):
        if name == which or sizes[name]:
            advice = "" if name == which else f" --list {name} writes those."
            say(f"{nouns[name]}: {sizes[name]:,}.{advice}")
    if which == SUSPECTS and sizes[which] > MOST_EXPLAINED:
        say(f"The first {MOST_EXPLAINED:,} have their reasons.")
    if which == NEXT:
        say(f"Near-duplicates left out: {result.n_near_duplicates:,}.")
    say(
        "Under `correction`, write a label, or keep, model or none; edit entities under `tagged`. "
        "Then give the file to `linclass train` as --corrections. Other rows change nothing."
    )
