"""What to label next, by uncertainty sampling.

Labels are worth most where two answers compete. A low confidence more often marks a text that is
unlike all others, and labelling those first does worse than labelling at random.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.data.cells import cells_of
from spacy_linclass.data.prediction import Prediction
from spacy_linclass.evaluation.matching import Kind
from spacy_linclass.pipeline.components import CategorizerPipe, categorizers_of
from spacy_linclass.pipeline.predictions import predictions, without_gold
from spacy_linclass.reviewing.categories import explain_label
from spacy_linclass.reviewing.diversity import by_priority
from spacy_linclass.reviewing.entities import explain_span
from spacy_linclass.reviewing.findings import Candidate, Case, Document, Documents
from spacy_linclass.reviewing.ranking import uncertainty

MOST_CANDIDATES = 20_000
"""Ordering takes time in the square of this, so only the most uncertain texts are ordered."""


def candidates(nlp: Language, documents: Documents, labelled: Sequence[Doc]) -> list[Candidate]:
    categorizers, found, doubts = categorizers_of(nlp), [], []
    for prediction, doc in predictions(nlp, without_gold(nlp, documents)):
        doubts.append(_uncertainty(categorizers, prediction))
        found.append(_candidate(nlp, categorizers, prediction.without_cats(), documents[doc]))
    uncertainties = np.array(doubts)
    kept = np.argsort(-uncertainties, kind="stable")[:MOST_CANDIDATES]
    texts = list(map(_with_features, documents))
    order = by_priority(
        [texts[i] for i in kept],
        uncertainties[kept],
        list(map(_with_features, labelled[-MOST_CANDIDATES:])),
    )
    return [found[i] for i in kept[order]]


def _candidate(
    nlp: Language,
    categorizers: Sequence[CategorizerPipe],
    prediction: Prediction,
    document: Document,
) -> Candidate:
    guess, doc, guesses = partial(Case, document, Kind.UNLABELLED, ()), prediction.doc, []
    for each in categorizers:
        labels, sure, _ = prediction.answers[each.name]
        explain = partial(explain_label, each, doc, None)
        guesses.append(guess(tuple(labels), sure, 0.0, explain, label=next(iter(labels), "")))
    for span, confidence in prediction.mentions.items():
        explain = partial(explain_span, nlp, doc, span)
        guesses.append(guess((span.label,), confidence, 0.0, explain, None, span, span.label))
    least = min((x.confidence for x in guesses if x.confidence is not None), default=1.0)
    return Candidate(document, least, guesses)


def _uncertainty(categorizers: Sequence[CategorizerPipe], prediction: Prediction) -> float:
    """The highest of any component. That of the taggers is their chance of a mistake."""
    answers = zip(categorizers, prediction.answers.values(), strict=True)
    of_spans = 0.0 if prediction.confidence is None else 1 - prediction.confidence
    return max([of_spans, *(uncertainty(x.cats.values(), of.threshold) for of, x in answers)])


def _with_features(doc: Doc) -> str:
    return " ".join([doc.text, *cells_of(doc).values()])
