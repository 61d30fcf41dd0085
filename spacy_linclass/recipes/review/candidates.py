"""What to label next.

This is uncertainty sampling, with uncertainty = P(runner-up) / P(answer). Labels are worth
most where two answers compete. A low confidence more often marks a text that is unlike all others,
and labelling those first does worse than labelling at random.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from spacy_linclass.display.explanation import Explanation
from spacy_linclass.display.review import Candidate, Case, Document, Entity, Kind
from spacy_linclass.linear.arrays import Doubles
from spacy_linclass.pipeline.confidence import confidence_of
from spacy_linclass.recipes.answers import Answer, Question, questions_of
from spacy_linclass.recipes.evaluation import without_gold
from spacy_linclass.recipes.predicting import BATCH_SIZE
from spacy_linclass.recipes.review.category_cases import explained
from spacy_linclass.recipes.review.conflicts import line_of
from spacy_linclass.recipes.review.entity_cases import explained_span
from spacy_linclass.recipes.review.models import copy_of
from spacy_linclass.recipes.review.novelty import by_priority
from spacy_linclass.recipes.spans import our_taggers, predicted_spans
from spacy_linclass.textcat.cells import cells_of

MOST_CANDIDATES = 20_000
"""Ordering takes time in the square of this, so only the most uncertain texts are ordered."""


def candidates(
    nlp: Language, documents: Mapping[Doc, Document], labelled: Sequence[Doc]
) -> list[Candidate]:
    found = list(_guessed(nlp, documents))
    uncertainties = np.array([uncertainty for _, uncertainty in found])
    if our_taggers(nlp):
        uncertainties = np.maximum(uncertainties, _span_uncertainties(nlp, list(documents)))
    kept = np.argsort(-uncertainties, kind="stable")[:MOST_CANDIDATES]
    texts = list(map(_with_features, documents))
    order = by_priority(
        [texts[i] for i in kept],
        uncertainties[kept],
        list(map(_with_features, labelled[-MOST_CANDIDATES:])),
    )
    return [found[i][0] for i in kept[order]]


def _guessed(nlp: Language, documents: Mapping[Doc, Document]) -> Iterator[tuple[Candidate, float]]:
    """Each text with its guesses, and the greatest uncertainty of any categorizer."""
    questions, places = questions_of(nlp), iter(documents.values())
    for batch in minibatch(nlp.pipe(without_gold(nlp, doc) for doc in documents), BATCH_SIZE):  # type: ignore[no-untyped-call]
        by_question = [question.answers(batch) for question in questions]
        for doc, *answers in zip(batch, *by_question, strict=True):
            document, doc.cats = next(places), {}
            guesses = [
                _guess(
                    document,
                    answer.labels,
                    answer.confidence,
                    partial(explained, question.pipe, doc, None),
                )
                for question, answer in zip(questions, answers, strict=True)
            ]
            for span in predicted_spans(nlp, doc):
                entity = Entity(span.start_char, span.end_char, span.label_)
                explain = partial(explained_span, nlp, doc, entity)
                guesses.append(
                    _guess(document, [entity.label], confidence_of(span), explain, entity)
                )
            confidence = min(
                (x.confidence for x in guesses if x.confidence is not None), default=1.0
            )
            uncertainty = max(map(_uncertainty, questions, answers), default=0.0)
            yield Candidate(document, confidence, guesses), uncertainty


def _guess(
    document: Document,
    labels: Sequence[str],
    confidence: float | None,
    explain: Callable[[], Explanation | None],
    span: Entity | None = None,
) -> Case:
    return Case(
        document,
        Kind.UNLABELLED,
        gold=(),
        answer=tuple(labels),
        confidence=confidence,
        suspicion=0.0,
        explain=explain,
        answer_span=span,
        line=line_of(document, span) if span else document.line,
        label=next(iter(labels), ""),
    )


def _uncertainty(question: Question, answer: Answer) -> float:
    if question.threshold is not None:
        return max(_odds_ratio(share, question.threshold) for share in answer.cats.values())
    (_, best), *others = answer.top(2)
    return others[0][1] / best if others else 0.0


def _span_uncertainties(nlp: Language, docs: Sequence[Doc]) -> Doubles:
    """For each Doc, that of its span nearest to a confidence of 0.5, on either side."""
    eager = copy_of(nlp)
    for tagger in our_taggers(eager).values():
        tagger.cfg["threshold"] = 0.0
    found = (
        predicted_spans(eager, doc) for doc in eager.pipe(without_gold(eager, x) for x in docs)
    )
    confidences = (filter(None, map(confidence_of, spans)) for spans in found)
    return np.array([max((_odds_ratio(x, 0.5) for x in own), default=0.0) for own in confidences])


def _odds_ratio(share: float, threshold: float) -> float:
    """1 at the threshold, and 0 at certainty on either side."""
    low, high = sorted([share * (1 - threshold), (1 - share) * threshold])
    return low / high if high else 0.0


def _with_features(doc: Doc) -> str:
    return " ".join([doc.text, *cells_of(doc).values()])
