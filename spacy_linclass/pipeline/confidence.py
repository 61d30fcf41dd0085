"""`ent._.confidence`, and the record that it makes possible: one answer for each field."""

from collections.abc import Iterable, Sequence
from typing import Any

from spacy.tokens import Doc, Span

from spacy_linclass.pipeline.host.internals import extension_key

CONFIDENCE = "confidence"


def register_confidence() -> None:
    if not Span.has_extension(CONFIDENCE):
        Span.set_extension(CONFIDENCE, getter=_stored, setter=_store)


def _key(span: Span, label: str = "") -> Any:
    """spaCy keeps an extension's value by the characters alone, so the label joins the name."""
    name = f"{CONFIDENCE} {label}" if label else CONFIDENCE
    return extension_key(name, span.start_char, span.end_char)


def _stored(span: Span) -> Any:
    data = span.doc.user_data
    return data.get(_key(span, span.label_), data.get(_key(span)))


def _store(span: Span, value: Any) -> None:
    data, labelled = span.doc.user_data, _key(span, span.label_)
    data[labelled if labelled in data else _key(span)] = value


def set_labelled_confidence(span: Span, value: float) -> None:
    """For a span of a group. Another label on the same tokens does not share it."""
    register_confidence()
    span.doc.user_data[_key(span, span.label_)] = value
    if Span.get_extension(CONFIDENCE)[3] is not _store:  # the user's own extension
        span._.set(CONFIDENCE, value)


def set_confidences(
    docs: Sequence[Doc], places: Sequence[Sequence[int]], values: Sequence[float]
) -> None:
    """Each place is the number of a Doc, and the first and the last token of a span in it."""
    register_confidence()  # a pickled component may arrive in a process without it
    _, _, _, setter = Span.get_extension(CONFIDENCE)
    for (owner, first, last), value in zip(places, values, strict=True):
        doc, final = docs[owner], docs[owner][last]
        if setter and setter is not _store:
            setter(doc[first : last + 1], value)
        else:
            doc.user_data[extension_key(CONFIDENCE, doc[first].idx, final.idx + len(final))] = value


def confidence_of(span: Span) -> float | None:
    """None for a span of another component, such as a ruler."""
    register_confidence()
    value = span.doc.user_data.get(_key(span, span.label_), span._.get(CONFIDENCE))
    return None if value is None else float(value)


def best_answers(doc: Doc, spans: Iterable[Span] | None = None) -> dict[str, Span]:
    """For each label, the span with the highest confidence. A tie goes to the first.

    The spans are by default the entities, and those that a tagger has put in `doc.spans`. An
    entity without a confidence comes first, as it does when it blocks the tagger.
    """

    def rank(span: Span) -> float:
        confidence = confidence_of(span)
        return 1.0 if confidence is None else confidence

    if spans is None:
        grouped = (span for group in doc.spans.values() for span in group)
        spans = [*doc.ents, *(x for x in grouped if _key(x, x.label_) in doc.user_data)]
    answers: dict[str, Span] = {}
    for span in spans:
        answers[span.label_] = max(answers.get(span.label_, span), span, key=rank)
    return answers
