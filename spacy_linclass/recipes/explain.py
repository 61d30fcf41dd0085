"""Asking all our components of a pipeline for their reasons."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.data.explanation import Explanation
from spacy_linclass.data.mention import Mention
from spacy_linclass.data.origin import origin_of
from spacy_linclass.data.prediction import Prediction
from spacy_linclass.messages import first_few
from spacy_linclass.pipeline.categorizer import CategorizerComponent
from spacy_linclass.pipeline.component import Component
from spacy_linclass.pipeline.components import our_components, our_taggers
from spacy_linclass.pipeline.predictions import predictions
from spacy_linclass.pipeline.tagger import TaggerComponent


class Explained(NamedTuple):
    """A text's prediction, and the reasons for the answers that were asked about."""

    name: str
    prediction: Prediction
    explanations: Sequence[Explanation]
    note: str = ""
    """That no entity was found, if a tagger was asked and has nothing to explain."""


class StrongestFeatures(NamedTuple):
    """What speaks most for one output of a component."""

    output: str
    label: str
    """Empty for a tag such as O."""
    features: list[tuple[str, float, str]]
    """The name of each, its strength, and its description."""


def check_question(nlp: Language, label: str | None, at: str | None, *, has_text: bool) -> None:
    labels = [each for pipe in our_components(nlp).values() for each in pipe.labels]
    if label and label not in labels:
        raise ValueError(f"The model has no label {label!r}, only {', '.join(labels)}.")
    if at and not (has_text and our_taggers(nlp)):
        raise ValueError("--at needs a text, and a model that tags entities.")


def explain_texts(
    nlp: Language, docs: Iterable[Doc], label: str | None, at: str | None
) -> list[Explained]:
    """`at` holds the words whose tags to explain, in place of the answers."""
    named = ((doc, origin_of(doc, number).id) for number, doc in enumerate(docs, start=1))
    found = [
        Explained(
            name,
            prediction,
            list(_reasons(nlp, prediction, label, at)),
            "" if at else _nothing_found(nlp, prediction, label),
        )
        for prediction, name in predictions(nlp, named)
    ]
    if at and not (found := [each for each in found if each.explanations]):
        raise ValueError(f"{at!r} does not stand in the text as whole tokens.")
    return found


def strongest_features(pipe: Component, top: int, label: str | None) -> list[StrongestFeatures]:
    found, outputs = [], pipe.top_features(top)
    for output, features in outputs.items():
        own = output if output in pipe.labels else output.partition("-")[2]
        if label in (None, own):
            described = [(*each, outputs.descriptions[each[0]]) for each in features]
            found.append(StrongestFeatures(output, own * (own in pipe.labels), described))
    return found


def _reasons(
    nlp: Language, prediction: Prediction, label: str | None, at: str | None
) -> Iterator[Explanation]:
    doc = prediction.doc
    for name, pipe in our_components(nlp).items():
        if isinstance(pipe, TaggerComponent):
            asked = [x for x in prediction.mentions if x.label in pipe.labels]
            asked = _occurrences(doc.text, at, label) if at else asked
            spans = (doc.char_span(*x.edges, x.label) for x in asked if label in (None, x.label))
            if places := [span for span in spans if span]:
                yield from pipe.explain(doc, places)
        elif isinstance(pipe, CategorizerComponent) and not at and label in (None, *pipe.labels):
            labels = [label] if label else prediction.answers[name].labels
            yield from [pipe.explain(doc, each) for each in labels] or [pipe.explain(doc)]


def _nothing_found(nlp: Language, prediction: Prediction, label: str | None) -> str:
    labels = {each for pipe in our_taggers(nlp).values() for each in pipe.labels}
    asked = labels & {label} if label else labels
    found = {mention.label for mention in prediction.mentions}
    if not asked or asked & found:
        return ""
    if not found:
        opening = f"No {label or 'entity'} was found."
    else:
        opening = f"No {label or 'entity of this tagger'} was found, only {first_few(found)}."
    return f"{opening} To see why some words were not tagged, give them with --at."


def _occurrences(text: str, words: str, label: str | None) -> list[Mention]:
    pattern = r"\s+".join(map(re.escape, words.split()))
    return [Mention(*match.span(), label or "") for match in re.finditer(pattern, text, re.I)]
