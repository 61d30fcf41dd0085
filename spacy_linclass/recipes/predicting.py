"""Applying a pipeline to a stream of texts, and declining where it is not sure."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from spacy_linclass.formats.dataset import Origin
from spacy_linclass.recipes.answers import Answer, questions_of
from spacy_linclass.recipes.setup import EXCLUSIVE
from spacy_linclass.recipes.training import our_components

BATCH_SIZE = 128


class Prediction(NamedTuple):
    """A Doc that the pipeline has run on, where it came from, and each categorizer's answer."""

    doc: Doc
    origin: Origin
    answers: dict[str, Answer]


def predictions(
    nlp: Language,
    docs: Iterable[tuple[Doc, Origin]],
    threshold: float | None = None,
    batch_size: int | None = None,
) -> Iterator[Prediction]:
    """Answers under the threshold are left out: entities, labels among several, or the one label.

    This sets the components' own thresholds. A blank text gets no label in any case.
    """
    if threshold is not None:
        for pipe in our_components(nlp).values():
            pipe.cfg |= {} if pipe.kind == EXCLUSIVE else {"threshold": threshold}
    questions = questions_of(nlp)
    stream = nlp.pipe(docs, as_tuples=True, batch_size=batch_size)
    for batch in minibatch(stream, batch_size or BATCH_SIZE):  # type: ignore[no-untyped-call]
        by_question = [question.answers([doc for doc, _ in batch]) for question in questions]
        for (doc, origin), *given in zip(batch, *by_question, strict=True):
            answers = {}
            for question, answer in zip(questions, given, strict=True):
                is_unsure = question.threshold is None and answer.confidence < (threshold or 0)
                is_blank = not answer.confidence and not doc.text.strip()
                answers[question.name] = (
                    answer._replace(labels=[]) if is_unsure or is_blank else answer
                )
            yield Prediction(doc, origin, answers)
