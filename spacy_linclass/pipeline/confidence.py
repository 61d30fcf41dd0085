"""`ent._.confidence`, and the record that it makes possible: one answer for each field."""

from spacy.tokens import Doc, Span

CONFIDENCE = "confidence"


def register_confidence() -> None:
    if not Span.has_extension(CONFIDENCE):
        Span.set_extension(CONFIDENCE, default=None)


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
