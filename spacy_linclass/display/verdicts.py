"""The sentence that opens an explanation."""

from collections.abc import Sequence

from spacy.tokens import Span

from spacy_linclass.display.words import percent, quoted

MOST_ENTITIES = 3


def label_verdict(label: str, runner_up: str | None, lead: float, confidence: float) -> str:
    """For a categorizer that picks one label. `confidence` is that of the label it picks."""
    sure = f"{percent(confidence)} confidence"
    if runner_up is None:
        return f"{label} is the model's only label."
    if lead >= 0:
        return f"{label} leads with {sure}. Second comes {runner_up}, {lead:.3f} behind."
    return f"{label} trails {runner_up} by {-lead:.3f}. The answer is {runner_up}, with {sure}."


def independent_verdict(label: str, probability: float, threshold: float) -> str:
    outcome = "applies" if probability >= threshold else "does not apply"
    return (
        f"{label} {outcome}: its probability is {percent(probability)}, "
        f"and the threshold is {percent(threshold)}."
    )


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
