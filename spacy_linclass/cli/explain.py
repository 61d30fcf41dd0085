import os
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Annotated

from spacy.language import Language
from spacy.tokens import Doc
from typer import Argument, Option

from spacy_linclass.cli.messages import say
from spacy_linclass.cli.options import InputFlags, Model, text_option
from spacy_linclass.data.explanation import TopFeatures
from spacy_linclass.data.keys import USER_ID
from spacy_linclass.display.explanations import (
    explained_text,
    explanation_page,
    top_features_page,
)
from spacy_linclass.formats.options import ReadOptions
from spacy_linclass.pipeline.components import our_components
from spacy_linclass.recipes.explain import (
    StrongestFeatures,
    check_question,
    explain_texts,
    strongest_features,
)
from spacy_linclass.recipes.reading import new_docs
from spacy_linclass.storage.files import write
from spacy_linclass.storage.pipelines import load_pipeline

FILE_NAME = re.compile(r"\S+\.[a-z]{2,5}")


def explain(
    model: Model,
    reading: InputFlags,
    text: Annotated[
        str | None, Argument(help="The text itself, or a file that holds texts.")
    ] = None,
    at: Annotated[str | None, text_option("WORDS", "The words whose tags to explain.")] = None,
    label: Annotated[str | None, text_option("NAME", "The label to explain.")] = None,
    top: Annotated[int, Option(min=1, help="How many features to show.")] = 10,
    html: Annotated[bool, Option("--html", help="A page with shaded words.")] = False,
) -> None:
    """Show why a text got its labels, or each label's top features.

    Examples:
      linclass explain model
      linclass explain model "My card has not arrived" --label lost_card
      linclass explain model mail.txt --at noon --html > why.html
    """
    nlp = load_pipeline(model)
    check_question(nlp, label, at, has_text=bool(text))
    if text is None:
        return write([_top_features(nlp, top, label, html)], None)
    texts = explain_texts(nlp, _docs(nlp, text, reading.read_options()), label, at)
    write([(explanation_page if html else explained_text)(texts, top)], None)
    if len(texts) == 1 and texts[0].note:
        say(texts[0].note)


def _top_features(nlp: Language, top: int, label: str | None, html: bool) -> str:
    by_pipe = [strongest_features(pipe, top, label) for pipe in our_components(nlp).values()]
    if html:
        return top_features_page(list(chain.from_iterable(by_pipe)))
    return "\n".join(f"{_as_table(outputs)}\n" for outputs in by_pipe if outputs)


def _as_table(outputs: Sequence[StrongestFeatures]) -> TopFeatures:
    descriptions = {name: words for x in outputs for name, _, words in x.features}
    return TopFeatures({x.output: [each[:2] for each in x.features] for x in outputs}, descriptions)


def _docs(nlp: Language, text: str, options: ReadOptions) -> Iterable[Doc]:
    """Those of a file, or else that of the text itself."""
    if text == "-" or os.path.exists(text):
        return new_docs(Path(text), nlp, options)
    if FILE_NAME.fullmatch(text):
        say(f"There is no file {text}, so that is taken as the text itself.")
    USER_ID.set(doc := nlp.make_doc(text), "The text")
    return [doc]
