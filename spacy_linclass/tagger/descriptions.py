"""A tagger's features and answers in words."""

from collections.abc import Sequence
from functools import cache

from spacy.tokens import Span

from spacy_linclass.data.explanation import COMMON, Contribution
from spacy_linclass.features.attributes.descriptions import (
    Anchor,
    Family,
    describe_terms,
    family_of,
    is_usual,
)
from spacy_linclass.features.attributes.descriptions import quoted as quoted_values
from spacy_linclass.features.templates.parsing import PREVIOUS_LABEL, parse_template
from spacy_linclass.features.tokens.lexicon import START
from spacy_linclass.features.tokens.words import plain
from spacy_linclass.linear.embeddings import VECTOR
from spacy_linclass.linear.feature_table import BIAS
from spacy_linclass.messages import percent, quoted, shortened
from spacy_linclass.tagger.comparison import RunnerUp

NORMALISER = "normaliser"
"""Minus the log of the sum over the next token's tags, which is no feature's doing."""
PAIRING = "pairing"
"""What a boundary decoder adds to the scores of a start and an end when it joins them."""
OF_ANY_TOKEN = (BIAS, PAIRING, f"{PREVIOUS_LABEL}=O", f"{PREVIOUS_LABEL}={START}")

ANY_TOKEN = Anchor()
MOST_ENTITIES = 3
NO_ENTITY = "no entity"
TAG_ORDER = "The order of the tags"
PLACES = {"B": "begins", "I": "is inside", "E": "ends", "W": "is a whole"}


def contribution(
    feature: str,
    amount: float,
    span: Span,
    token: int,
    row: int,
    words: Sequence[int] = (),
    *,
    is_common: bool = False,
) -> Contribution:
    """With its description and its family. Offsets count from the row, which may be a gap's."""
    name = quoted_values([shortened(plain(span.doc[token].text))])
    anchor = Anchor(name, token == span.start, token == span.end - 1)
    description, family = describe(feature, anchor, row - token)
    if is_common or _is_usual(feature):
        family = COMMON
    elif family == Family.WORDS.value:
        family = _side(span, words, is_left="[-" in feature)
    return Contribution(feature, amount, token, tuple(words), description, family)


def describe(feature: str, anchor: Anchor = ANY_TOKEN, shift: int = 0) -> tuple[str, str]:
    """The feature in words, and its family."""
    template, _, value = feature.partition("=")
    if feature == BIAS:
        return f"how common each tag is, before {anchor.name} is read", "The starting score"
    if feature == PAIRING:
        return "what any entity gets for its two edges, less a cost for its length", COMMON
    if feature == NORMALISER:
        return f"how well any tag fits after {anchor.name}", TAG_ORDER
    if template == PREVIOUS_LABEL:
        return _after_tag(value, anchor), TAG_ORDER
    if template.startswith(f"{VECTOR}["):
        offset = int(template[len(VECTOR) + 1 : -1]) + shift
        word = anchor.subject(range(offset, offset + 1))
        return f"the meaning of {word}" + f', "{value}"' * bool(offset), "Word vectors"
    terms = _terms(template, shift)
    return describe_terms(terms, value, anchor), family_of(terms[0][0]).value


def describe_answer(span: Span, entities: Sequence[Span]) -> str:
    """`entities` are those that were found at the span."""
    if len(entities) != 1:
        return "the entities that were found" if entities else NO_ENTITY
    [entity] = entities
    is_same = (entity.start, entity.end) == (span.start, span.end)
    return entity.label_ if is_same else f"{quoted(entity.text)} as {entity.label_}"


def describe_runner_up(
    runner_up: RunnerUp | None, labels: Sequence[str], span: Span, entities: Sequence[Span]
) -> str:
    if runner_up is None:
        return NO_ENTITY if entities else "no whole entity"
    start, end, label = runner_up.start, runner_up.end, labels[runner_up.label]
    is_new = all(entity.label_ != label for entity in entities)
    if is_new and start in (None, span.start) and end in (None, span.end):
        return label
    if start is not None and end is not None:
        return f"{quoted(span.doc[start:end].text)} as {label}"
    if end is not None:
        return f"{label} that ends at {quoted(span.doc[end - 1].text)}"
    assert start is not None
    if any(entity.start == start and entity.label_ == label for entity in entities):
        return f"a longer {label}"
    if any(start < entity.start and entity.label_ == label for entity in entities):
        return f"{label} from {quoted(span.doc[start].text)} on"
    return f"a new {label} from {quoted(span.doc[start].text)} on"


@cache
def _terms(template: str, shift: int) -> list[tuple[str, range]]:
    return [
        (term.attribute, range(term.offsets.start + shift, term.offsets.stop + shift))
        for term in parse_template(template).terms
    ]


def _is_usual(feature: str) -> bool:
    """Whether nearly every token of any text has it."""
    template, _, text = feature.partition("=")
    if feature in OF_ANY_TOKEN or not text or template.startswith((PREVIOUS_LABEL, f"{VECTOR}[")):
        return feature in OF_ANY_TOKEN
    attributes, values = [attribute for attribute, _ in _terms(template, 0)], text.split(" ")
    return len(attributes) == len(values) and all(map(is_usual, attributes, values))


def _side(span: Span, words: Sequence[int], *, is_left: bool) -> str:
    """A feature that reads no word has met an edge of the text."""
    if min(words) < span.start if words else is_left:
        return "The words before it"
    return "Its own words" if words and max(words) < span.end else "The words after it"


def _after_tag(tag: str, anchor: Anchor) -> str:
    letter, _, label = tag.partition("-")
    word = anchor.subject(range(-1, 0))
    if label:
        return f"{word} {PLACES[letter]} {label}"
    return f"{word} is in no entity" if letter == "O" else f"{anchor.name} opens the text"


def edges_verdict(second: str, lead: float) -> str:
    side = "behind" if lead >= 0 else "ahead"
    return f"With other edges, the best answer is {second}, {abs(lead):.3f} {side}."


def entity_verdict(span: Span, found: Sequence[tuple[Span, float]], threshold: float) -> str:
    """`found` holds the entities that overlap the span, each with its confidence."""
    if not found:
        return f"{quoted(span.text)} is not tagged."
    answers = [f"{entity.label_}, with {percent(share)} confidence" for entity, share in found]
    if (found[0][0].start, found[0][0].end) == (span.start, span.end):
        return (
            f"{quoted(span.text)} {'is' if found[0][1] >= threshold else 'would be'} {answers[0]}."
        )
    parts = [f"{quoted(x.text)} as {answer}" for (x, _), answer in zip(found, answers, strict=True)]
    more = ", and more" if parts[MOST_ENTITIES:] else ""
    verb = "tags" if any(share >= threshold for _, share in found) else "would tag"
    return f"At {quoted(span.text)}, the model {verb} {', and '.join(parts[:MOST_ENTITIES])}{more}."
