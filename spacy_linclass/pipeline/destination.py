"""Where a tagger's spans go, and what becomes of those that are there."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span, SpanGroup

from spacy_linclass.linear.arrays import Flags, starts_of
from spacy_linclass.pipeline.confidence import set_confidences, set_labelled_confidence
from spacy_linclass.pipeline.entities import IOB_BEGIN, IOB_INSIDE, IOB_OUTSIDE
from spacy_linclass.pipeline.host.internals import set_pipe_meta
from spacy_linclass.pipeline.host.own_tokens import character_edges, covering
from spacy_linclass.tagger.layers import Found

SCORES = "scores"
"""In a group's `attrs`, as spaCy's span categorizer names them."""


@dataclass(frozen=True)
class Destination:
    """The settings `overwrite` and `spans_key`, which do not shape the weights."""

    overwrite: bool = False
    spans_key: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.overwrite, bool):
            raise ValueError(f"`overwrite` must be true or false, not {self.overwrite!r}.")
        if not (self.spans_key is None or (isinstance(self.spans_key, str) and self.spans_key)):
            raise ValueError(f'`spans_key` must be a name such as "sc", not {self.spans_key!r}.')

    def blocked(self, doc: Doc, own: Doc) -> Flags:
        """The tagger's own tokens that no span may hold: those that touch a blocked token or,
        unless it may be overwritten, an entity."""
        if self.spans_key:
            return np.zeros(len(own), dtype=bool)
        iob, label = doc.to_array(["ENT_IOB", "ENT_TYPE"]).T
        is_claimed = (iob == IOB_INSIDE) | (iob == IOB_BEGIN)
        is_blocked = is_claimed & ((label == 0) | (not self.overwrite))
        if own is doc:
            return np.asarray(is_blocked)
        firsts, stops = covering(doc, *character_edges(own))
        n_before = starts_of(is_blocked)
        return np.asarray(n_before[stops] > n_before[firsts])

    def write(self, doc: Doc, own: Doc, found: Sequence[Found]) -> None:
        """The spans are of the tagger's own tokens."""
        found = _on_tokens_of(doc, own, found)
        if self.spans_key:
            _write_to_group(doc, self.spans_key, found, overwrite=self.overwrite)
        else:
            _write_to_entities(doc, found)

    def declare(self, nlp: Language, pipe: Pipe) -> None:
        """Tell a pipeline, so that it saves these settings and trains by the right scores."""
        for name in (name for name, component in nlp.components if component is pipe):
            nlp.get_pipe_config(name).update(asdict(self))
            meta = nlp.get_factory_meta(nlp.get_pipe_meta(name).factory)
            if self.spans_key:
                weights = {
                    score.replace("ents", f"spans_{self.spans_key}"): weight
                    for score, weight in (meta.default_score_weights or {}).items()
                }
                meta = replace(
                    meta, assigns=["doc.spans"], scores=[*weights], default_score_weights=weights
                )
            set_pipe_meta(nlp, name, meta)


def _on_tokens_of(doc: Doc, own: Doc, found: Sequence[Found]) -> list[Found]:
    """From the own tokens to all those of the Doc that each span touches, and then trimmed."""
    firsts, stops = [x.start for x in found], [x.end for x in found]
    if found and own is not doc:
        starts, ends = character_edges(own)
        edges = covering(doc, starts[firsts], ends[np.subtract(stops, 1)])
        firsts, stops = (each.tolist() for each in edges)
    moved = (
        Found(*_trimmed(doc, first, stop), each.label, each.confidence)
        for each, first, stop in zip(found, firsts, stops, strict=True)
    )
    return [each for each in moved if each.start < each.end]


def _trimmed(doc: Doc, start: int, end: int) -> tuple[int, int]:
    """Without the tokens that would put white space at an edge, as a merged token may."""
    while start < end and doc[start].text[0].isspace():
        start += 1
    while start < end and doc[end - 1].text[-1].isspace():
        end -= 1
    return start, end


def _write_to_entities(doc: Doc, found: Iterable[Found]) -> None:
    """Of spans that overlap, the surest stays. It replaces the entities that it overlaps."""
    kept, taken = [], set[int]()
    for each in _surest_first(found):
        if taken.isdisjoint(range(each.start, each.end)):
            taken.update(range(each.start, each.end))
            kept.append(each)
    replaced = [entity for entity in doc.ents if _overlaps(entity, taken)]
    for token in (token for entity in replaced for token in entity):
        token.ent_id, token.ent_kb_id = 0, 0
    iob: Any = doc.to_array("ENT_IOB")
    if len(doc):
        iob[iob == 0] = IOB_OUTSIDE
        doc.from_array(["ENT_IOB"], iob)
    doc.set_ents([], outside=replaced, default="unmodified")
    doc.set_ents([_span(doc, each) for each in kept], default="unmodified")
    set_confidences([doc], [(0, x.start, x.end - 1) for x in kept], [x.confidence for x in kept])


def _write_to_group(doc: Doc, key: str, found: Iterable[Found], *, overwrite: bool) -> None:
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
