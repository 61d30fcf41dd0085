import os
import re
from collections.abc import Iterable, Iterator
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
from spacy_linclass.display.explanation_page import Explained, explanation_page, top_features_page
from spacy_linclass.recipes.answers import questions_of
from spacy_linclass.recipes.setup import TAGGER
from spacy_linclass.recipes.spans import predicted_spans
from spacy_linclass.recipes.storage import load_pipeline
from spacy_linclass.recipes.training import our_components
from spacy_linclass.recipes.writers import predicted_marks

FILE_NAME = re.compile(r"\S+\.[a-z]{2,5}")
NO_ENTITY = "No entity was found. To see why some words were not tagged, give them with --at."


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
        write(_top_features(pipes.values(), top, label, html), None)
        return
    found = [
        (doc, name, list(_why(nlp, doc, at, label))) for doc, name in _docs(nlp, text, reading)
    ]
    explanations = [each for _, _, of_doc in found for each in of_doc]
    if not explanations and at:
        raise ValueError(f"{at!r} does not stand in the text as whole tokens.")
    if not explanations:
        say(NO_ENTITY)
    if html:
        texts = [
            Explained(name, doc.text, predicted_marks(nlp, doc), of_doc)
            for doc, name, of_doc in found
            if of_doc or not at
        ]
        write([explanation_page(texts, top, NO_ENTITY)], None)
    else:
        write(["\n".join(f"{each.to_text(top)}\n" for each in explanations)], None)


def _top_features(pipes: Iterable[Any], top: int, label: str | None, html: bool) -> list[str]:
    tables, outputs = [], []
    for pipe in pipes:
        table = TopFeatures()
        for output, features in pipe.top_features(top).items():
            own = output if output in pipe.labels else output.partition("-")[2]
            if label in (None, own):
                table[output] = features
                described = [(*each, pipe._describe(each[0])) for each in features]
                outputs.append((output, own * (own in pipe.labels), described))
        tables += [f"{table}\n"] * bool(table)
    return [top_features_page(outputs) if html else "\n".join(tables)]


def _docs(nlp: Language, text: str, reading: InputFlags) -> Iterator[tuple[Doc, str]]:
    """The Docs of a file, or of the text itself, each with its name."""
    if text == "-" or os.path.exists(text):
        named = ((doc, origin.id) for doc, origin in new_docs(Path(text), nlp, reading))
        return nlp.pipe(named, as_tuples=True)
    if FILE_NAME.fullmatch(text):
        say(f"There is no file {text}, so that is taken as the text itself.")
    return nlp.pipe([(text, "The text")], as_tuples=True)


def _why(nlp: Language, doc: Doc, at: str | None, label: str | None) -> Iterator[Explanation]:
    questions = {question.name: question for question in questions_of(nlp)}
    for name, pipe in our_components(nlp).items():
        if name not in questions and at:
            yield from (pipe.explain(doc, span) for span in _occurrences(doc, at, label or ""))
        elif name not in questions:
            yield from (
                pipe.explain(doc, e) for e in predicted_spans(nlp, doc) if _is_asked(e, pipe, label)
            )
        elif not at and label in (None, *pipe.labels):
            labels = [label] if label else questions[name].answer(doc)
            yield from [pipe.explain(doc, each) for each in labels] or [pipe.explain(doc)]


def _is_asked(entity: Span, pipe: Any, label: str | None) -> bool:
    return entity.label_ in pipe.labels and label in (None, entity.label_)


def _occurrences(doc: Doc, words: str, label: str) -> list[Span]:
    pattern = r"\s+".join(map(re.escape, words.split()))
    spans = (doc.char_span(*match.span(), label) for match in re.finditer(pattern, doc.text, re.I))
    return [span for span in spans if span]
