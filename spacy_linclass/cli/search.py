import io
from contextlib import redirect_stdout
from typing import Annotated

from typer import Option

from spacy_linclass.cli.inputs import gold_docs
from spacy_linclass.cli.messages import say
from spacy_linclass.cli.options import Data, DataFlags, ModelFlags
from spacy_linclass.display.words import counted
from spacy_linclass.formats.gold_spans import all_spans
from spacy_linclass.recipes.setup import TAGGER, add_components, blank_pipeline
from spacy_linclass.recipes.training import our_components


def search(
    data: Data,
    model: ModelFlags,
    reading: DataFlags,
    seconds: Annotated[float, Option(help="When to stop.")] = 120,
) -> None:
    """Look for conjunctions that help the tagger.

    Prints all its templates, as --templates reads them.

    Examples:
      linclass search tagged-mails/ --seconds 60 > templates.txt
      linclass train tagged-mails/ model --templates templates.txt
    """
    nlp = blank_pipeline(model.lang, vectors=model.vectors)
    docs = gold_docs(data, nlp, reading)
    add_components(nlp, docs, factory=model.component or TAGGER, config=model.config())
    if nlp.pipe_names != [TAGGER] or not any(map(all_spans, docs)):
        raise ValueError("Templates are the tagger's, so the search needs data with entities.")
    say(f"Searching for up to {seconds:g} seconds.")
    with redirect_stdout(io.StringIO()):  # it prints them for a config file
        templates = our_components(nlp)[TAGGER].search_templates(docs, seconds=seconds)
    print(*templates, sep="\n")
    given = ["".join(each.split()) for each in nlp.get_pipe_config(TAGGER)["templates"]]
    added = [template for template in templates if "+" in template and template not in given]
    say(f"Added {counted(len(added), 'conjunction')}{': ' * bool(added)}{', '.join(added)}.")
