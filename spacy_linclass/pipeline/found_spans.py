"""Spans that may overlap, or lie on other tokens than the Doc's, and how they are written."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc, Span, SpanGroup

from spacy_linclass.decoding.spans import Spans
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.linear.arrays import Flags, starts_of
from spacy_linclass.pipeline.confidence import set_confidences, set_labelled_confidence
from spacy_linclass.pipeline.entities import IOB_BEGIN, IOB_INSIDE
from spacy_linclass.pipeline.own_tokens import character_edges, covering

SCORES = "scores"
"""In a group's `attrs`, as spaCy's span categorizer names them."""


class Found(NamedTuple):
    """A predicted span of one Doc's tokens."""

    start: int
    end: int
    label: str
    confidence: float


def blocked_in(doc: Doc, own: Doc, *, overwrite: bool) -> Flags:
    """The own tokens that touch a blocked token or, unless it may be overwritten, an entity."""
    iob, label = doc.to_array(["ENT_IOB", "ENT_TYPE"]).T
    is_blocked = ((iob == IOB_INSIDE) | (iob == IOB_BEGIN)) & ((label == 0) | (not overwrite))
    if own is doc:
        return np.asarray(is_blocked)
    firsts, stops = covering(doc, *character_edges(own))
    n_before = starts_of(is_blocked)
    return np.asarray(n_before[stops] > n_before[firsts])


def by_doc(spans: Spans, labels: Sequence[str], tokens: Tokens) -> Iterator[tuple[int, Found]]:
    """Each span of a batch, after the number of its Doc."""
    owners = np.searchsorted(tokens.starts, spans.starts, side="right") - 1
    starts, ends = spans.starts - tokens.starts[owners], spans.ends - tokens.starts[owners]
    names = (labels[each] for each in spans.types.tolist())
    found = map(Found, starts.tolist(), ends.tolist(), names, spans.confidences.tolist())
    return zip(owners.tolist(), found, strict=True)


def widened(found: Sequence[Found], own: Doc, doc: Doc) -> Sequence[Found]:
    """From the own tokens to all those of the Doc that each span touches."""
    if own is doc or not found:
        return found
    starts, ends = character_edges(own)
    edges = covering(doc, starts[[x.start for x in found]], ends[[x.end - 1 for x in found]])
    return [
        each._replace(start=int(start), end=int(end))
        for each, start, end in zip(found, *edges, strict=True)
        if start < end
    ]


def write_to_entities(doc: Doc, found: Iterable[Found]) -> None:
    """Of spans that overlap, the surest stays. It replaces the entities that it overlaps."""
    kept, taken = [], set[int]()
    for each in _surest_first(found):
        if taken.isdisjoint(range(each.start, each.end)):
            taken.update(range(each.start, each.end))
            kept.append(each)
    replaced = [entity for entity in doc.ents if _overlaps(entity, taken)]
    for token in (token for entity in replaced for token in entity):
        token.ent_id, token.ent_kb_id = 0, 0
    unmarked = [doc[i : i + 1] for i in np.flatnonzero(doc.to_array("ENT_IOB") == 0).tolist()]
    doc.set_ents([], outside=replaced + unmarked, default="unmodified")
    doc.set_ents([_span(doc, each) for each in kept], default="unmodified")
    set_confidences([doc], [(0, x.start, x.end - 1) for x in kept], [x.confidence for x in kept])


def write_to_group(doc: Doc, key: str, found: Iterable[Found], *, overwrite: bool) -> None:
    """After the spans that the group has. One of those that has no score gets NaN."""
    distinct = sorted({each[:3]: each for each in _surest_first(found)[::-1]}.values())
    taken = {i for each in distinct for i in range(each.start, each.end)} if overwrite else set()
    places = {each[:3] for each in distinct}
    group = doc.spans.get(key) or SpanGroup(doc)
    scores = group.attrs.get(SCORES, ())
    scored = [
        (span, scores[i] if i < len(scores) else np.nan)
        for i, span in enumerate(group)
        if not ((span.start, span.end, span.label_) in places or _overlaps(span, taken))
    ]
    for each in distinct:
        scored.append((span := _span(doc, each), each.confidence))
        set_labelled_confidence(span, each.confidence)
    attrs = group.attrs | {SCORES: np.array([score for _, score in scored], dtype=np.float32)}
    doc.spans[key] = SpanGroup(doc, name=key, attrs=attrs, spans=[span for span, _ in scored])


def _surest_first(found: Iterable[Found]) -> list[Found]:
    return sorted(found, key=lambda each: -each.confidence)


def _overlaps(span: Span, tokens: set[int]) -> bool:
    return not tokens.isdisjoint(range(span.start, span.end))


def _span(doc: Doc, found: Found) -> Span:
    label = doc.vocab.strings.add(found.label, allow_transient=False)  # type: ignore[call-arg]
    return Span(doc, found.start, found.end, label)
