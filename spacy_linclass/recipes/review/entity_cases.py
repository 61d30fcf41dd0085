"""A tagger's spans beside the gold, paired where they overlap.

    logit(suspicion) = logit(confidence) + ½ logit(agreement) + prior[kind]

The agreement is how often the gold itself, elsewhere, treats the phrase as the model does here. A
miss has no confidence, so there the agreement counts in full. A right answer has only
-logit(confidence) and its prior.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from math import exp, log

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.display.explanation import Explanation
from spacy_linclass.display.review import Case, Document, Entity, Kind
from spacy_linclass.pipeline.confidence import confidence_of
from spacy_linclass.recipes.review.conflicts import line_of, phrase_of
from spacy_linclass.recipes.scored_spans import Compared
from spacy_linclass.recipes.spans import our_taggers, predicted_spans

Pair = tuple[Entity | None, Entity | None]
"""A gold span and a predicted one."""

Phrases = Mapping[str, Mapping[tuple[str, ...], int]]
"""For each phrase that is tagged somewhere, how often it has which labels."""

AGREEMENT_WEIGHT = 0.5
PRIOR_LOG_ODDS = {Kind.WRONG_TYPE: 1.0, Kind.WRONG_EDGES: -0.5, Kind.RIGHT: -5.0}
"""Chosen on data with errors put in. A tagger seldom mistakes a type, and often an edge."""


def entity_cases(
    compared: Compared, nlp: Language, document: Document, phrases: Phrases
) -> Iterator[Case]:
    doc = compared.example.predicted
    confidences = {
        Entity(span.start_char, span.end_char, span.label_): confidence_of(span)
        for span in predicted_spans(nlp, doc)
    }
    for gold, found in sorted(_pairs(compared), key=lambda pair: min(filter(None, pair))):
        span, kind = gold or found, _kind(gold, found)
        assert span
        confidence = confidences[found] if found else None
        yield Case(
            document,
            kind,
            (gold.label,) if gold else (),
            (found.label,) if found else (),
            confidence,
            _suspicion(kind, confidence, _agreement(document, gold, found, phrases)),
            partial(explained_span, nlp, doc, span),
            gold,
            found,
            line_of(document, span),
            span.label,
        )


def explained_span(nlp: Language, doc: Doc, entity: Entity) -> Explanation | None:
    taggers = [tagger for tagger in our_taggers(nlp).values() if tagger.labels]
    span = doc.char_span(entity.start, entity.end, entity.label, alignment_mode="expand")
    if not (taggers and span):
        return None
    tagger = max(taggers, key=lambda each: entity.label in each.labels)
    return tagger.explain(doc, span)  # type: ignore[no-any-return]


def _pairs(compared: Compared) -> Iterator[Pair]:
    """A span that was cut in two, or two that were joined, make two pairs."""
    gold, found = ({Entity(*each) for each in side} for side in (compared.gold, compared.found))
    yield from ((each, each) for each in sorted(gold & found))
    missed, wrong, paired = sorted(gold - found), sorted(found - gold), set()
    for each in wrong:
        is_unknown = any(start < each.end and each.start < end for start, end in compared.unknown)
        if (partner := _closest(each, missed)) or not is_unknown:
            paired.add(partner)
            yield partner, each
    yield from ((each, _closest(each, wrong)) for each in missed if each not in paired)


def _closest(span: Entity, others: Sequence[Entity]) -> Entity | None:
    return max(
        (each for each in others if each.start < span.end and span.start < each.end),
        key=lambda each: (
            (each.start, each.end) == (span.start, span.end),
            each.label == span.label,
        ),
        default=None,
    )


def _kind(gold: Entity | None, found: Entity | None) -> Kind:
    if not (gold and found):
        return Kind.MISS if gold else Kind.FALSE_ALARM
    if gold.label != found.label:
        return Kind.WRONG_TYPE
    return Kind.RIGHT if gold == found else Kind.WRONG_EDGES


def _agreement(
    document: Document, gold: Entity | None, found: Entity | None, phrases: Phrases
) -> float:
    """The share of the phrase's other places whose gold says what the model says here, smoothed."""
    span = found or gold
    assert span
    sizes = phrases.get(phrase_of(document, span), {})
    n_agreeing = sizes.get((found.label,) if found else (), 0)
    return (n_agreeing + 0.5) / (max(sum(sizes.values()) - 1, n_agreeing) + 1)


def _suspicion(kind: Kind, confidence: float | None, agreement: float) -> float:
    sure = 0.0 if confidence is None else _log_odds(confidence)
    if kind == Kind.RIGHT:
        evidence = -sure
    else:
        evidence = sure + _log_odds(agreement) * (1 if kind == Kind.MISS else AGREEMENT_WEIGHT)
    return 1 / (1 + exp(-evidence - PRIOR_LOG_ODDS.get(kind, 0)))


def _log_odds(share: float) -> float:
    return log(max(share, 1e-6) / max(1 - share, 1e-6))
