import io
from contextlib import redirect_stdout
from dataclasses import replace
from typing import Annotated

from typer import Option

from spacy_linclass.cli.messages import say
from spacy_linclass.cli.options import Data, DataFlags, ModelFlags
from spacy_linclass.messages import counted
from spacy_linclass.pipeline.components import our_taggers
from spacy_linclass.pipeline.setup import TAGGER
from spacy_linclass.recipes.start import started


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
    choice = replace(model.choice(), component=model.component or TAGGER)
    nlp, docs, _ = started([data], choice, reading.read_options())
    if not ((tagger := our_taggers(nlp).get(TAGGER)) and tagger.can_learn(docs)):
        raise ValueError("Templates are the tagger's, so the search needs data with entities.")
    say(f"Searching for up to {seconds:g} seconds.")
    with redirect_stdout(io.StringIO()):  # it prints them for a config file
        templates = tagger.search_templates(docs, seconds=seconds)
    print(*templates, sep="\n")
    given = tagger.estimator.settings.templates
    added = [template for template in templates if "+" in template and template not in given]
    say(f"Added {counted(len(added), 'conjunction')}{': ' * bool(added)}{', '.join(added)}.")
