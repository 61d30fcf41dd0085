"""Spans of characters, and how they become entities."""

from collections.abc import Iterable
from dataclasses import dataclass

from spacy.tokens import Doc, Span

from spacy_linclass.formats.data_warnings import (
    BROKEN_TAGS,
    MISALIGNED,
    OVERLAPPING,
    Place,
    leave_out,
)


@dataclass(frozen=True)
class Mention:
    """A labelled span of characters."""

    start: int
    end: int
    label: str
    line: int
    """Where it stands in the file, counted from 1."""


def trimmed(mentions: Iterable[Mention], text: str, file: str) -> tuple[Mention, ...]:
    """The mentions in order, without the white space at their edges."""
    result = []
    for mention in sorted(mentions, key=lambda mention: mention.start):
        content = text[mention.start : mention.end]
        if content.strip():
            start = mention.end - len(content.lstrip())
            result.append(Mention(start, start + len(content.strip()), mention.label, mention.line))
        else:
            leave_out(Place(file, mention.line), BROKEN_TAGS, f"<{mention.label}> holds no text")
    return tuple(result)


def set_mentions(
    doc: Doc, mentions: Iterable[Mention], file: str, unknown: Iterable[tuple[int, int]] = ()
) -> Doc:
    """Set `doc.ents`. The characters in `unknown` have no annotation.

    A mention that misses token edges is a warning, and its tokens are left unknown rather than
    outside. Of mentions that overlap, the longest is kept, with a warning for the others.
    """

    def tokens_of(start: int, end: int, label: str = "") -> Span:
        span = doc.char_span(start, end, label, alignment_mode="expand")
        assert span is not None
        return span

    entities: list[Span] = []
    taken: set[int] = set()
    missing = {token.i for start, end in unknown for token in tokens_of(start, end)}
    for mention in sorted(mentions, key=lambda mention: mention.start - mention.end):
        span = tokens_of(mention.start, mention.end, mention.label)
        positions = range(span.start, span.end)
        if (span.start_char, span.end_char) != (mention.start, mention.end):
            kind, problem = MISALIGNED, f"misses the token edges of {span.text!r}"
            missing.update(positions)
        elif not taken.isdisjoint(positions):
            kind, problem = OVERLAPPING, "overlaps another mention that is at least as long"
        else:
            entities.append(span)
            taken.update(positions)
            continue
        text = span.text[mention.start - span.start_char : mention.end - span.start_char]
        leave_out(Place(file, mention.line), kind, f"the {mention.label} {text!r} {problem}")
    doc.set_ents(entities, missing=[doc[i : i + 1] for i in missing - taken])
    return doc
