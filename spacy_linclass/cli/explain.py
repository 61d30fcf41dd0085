import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from typer import Argument, Option

from spacy_linclass.cli.inputs import new_docs
from spacy_linclass.cli.messages import say
from spacy_linclass.cli.options import InputFlags, Model, text_option
from spacy_linclass.cli.outputs import write
from spacy_linclass.display.explanation import Explanation, TopFeatures
from spacy_linclass.display.html import html_page
from spacy_linclass.recipes.answers import questions_of
from spacy_linclass.recipes.setup import TAGGER
from spacy_linclass.recipes.spans import predicted_spans
from spacy_linclass.recipes.storage import load_pipeline
from spacy_linclass.recipes.training import our_components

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
    pipes = our_components(nlp)
    if label and not any(label in pipe.labels for pipe in pipes.values()):
        labels = ", ".join(each for pipe in pipes.values() for each in pipe.labels)
        raise ValueError(f"The model has no label {label!r}, only {labels}.")
    if at and not (text and TAGGER in nlp.pipe_factories.values()):
        raise ValueError("--at needs a text, and a model that tags entities.")
    if text is None:
        tables = [_top_features(pipe, top, label) for pipe in pipes.values()]
        pieces = [table._repr_html_() if html else f"{table}\n" for table in tables if table]
    else:
        found = [each for doc in _docs(nlp, text, reading) for each in _why(nlp, doc, at, label)]
        if not found and at:
            raise ValueError(f"{at!r} does not stand in the text as whole tokens.")
        if not found:
            say("No entity was found. To see why some words were not tagged, give them with --at.")
        pieces = [each.to_html(top) if html else f"{each.to_text(top)}\n" for each in found]
    opening, closing = html_page("Explanations") if html else ("", "")
    write([opening, "\n".join(pieces), closing], None)


def _top_features(pipe: Any, top: int, label: str | None) -> TopFeatures:
    def label_of(output: str) -> str:
        return output if output in pipe.labels else output.partition("-")[2]

    features = pipe.top_features(top)
    return TopFeatures({o: features[o] for o in features if label in (None, label_of(o))})


def _docs(nlp: Language, text: str, reading: InputFlags) -> Iterator[Doc]:
    if text == "-" or os.path.exists(text):
        return nlp.pipe(doc for doc, _ in new_docs(Path(text), nlp, reading))
    if FILE_NAME.fullmatch(text):
        say(f"There is no file {text}, so that is taken as the text itself.")
    return nlp.pipe([text])


def _why(nlp: Language, doc: Doc, at: str | None, label: str | None) -> Iterator[Explanation]:
    questions = {question.name: question for question in questions_of(nlp)}
    for name, pipe in our_components(nlp).items():
        if name not in questions and at:
            yield from (pipe.explain(doc, span) for span in _occurrences(doc, at))
        elif name not in questions:
            yield from (
                pipe.explain(doc, e) for e in predicted_spans(nlp, doc) if _is_asked(e, pipe, label)
            )
        elif not at and label in (None, *pipe.labels):
            labels = [label] if label else questions[name].answer(doc)
            yield from [pipe.explain(doc, each) for each in labels] or [pipe.explain(doc)]


def _is_asked(entity: Span, pipe: Any, label: str | None) -> bool:
    return entity.label_ in pipe.labels and label in (None, entity.label_)


def _occurrences(doc: Doc, words: str) -> list[Span]:
    pattern = r"\s+".join(map(re.escape, words.split()))
    spans = (doc.char_span(*match.span()) for match in re.finditer(pattern, doc.text, re.I))
    return [span for span in spans if span]
