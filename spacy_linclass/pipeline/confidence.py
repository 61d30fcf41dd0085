"""`ent._.confidence`, and the record that it makes possible: one answer for each field."""

from collections.abc import Sequence
from typing import Any

from spacy.tokens import Doc, Span

CONFIDENCE = "confidence"


def register_confidence() -> None:
    if not Span.has_extension(CONFIDENCE):
        Span.set_extension(CONFIDENCE, default=None)


def set_confidences(
    docs: Sequence[Doc], places: Sequence[Sequence[int]], values: Sequence[float]
) -> None:
    """Each place is the number of a Doc, and the first and the last token of a span in it."""
    register_confidence()  # a pickled component may arrive in a process without it
    _, _, _, setter = Span.get_extension(CONFIDENCE)
    for (owner, first, last), value in zip(places, values, strict=True):
        doc, final = docs[owner], docs[owner][last]
        if setter:
            setter(doc[first : last + 1], value)
        else:
            # The key under which `span._` stores it. Making the Span takes far longer.
            key: Any = "._.", CONFIDENCE, doc[first].idx, final.idx + len(final)
            doc.user_data[key] = value


def confidence_of(entity: Span) -> float:
    """An entity without a confidence, such as a ruler's, counts as certain."""
    register_confidence()
    value = entity._.get(CONFIDENCE)
    return 1.0 if value is None else float(value)


def best_answers(doc: Doc) -> dict[str, Span]:
    """For each label, the entity with the highest confidence. A tie goes to the first."""
    answers: dict[str, Span] = {}
    for entity in doc.ents:
        answers[entity.label_] = max(answers.get(entity.label_, entity), entity, key=confidence_of)
    return answers
