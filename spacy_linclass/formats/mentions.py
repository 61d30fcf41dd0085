"""Spans of characters, and how they become entities."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from spacy.tokens import Doc, Span, SpanGroup

from spacy_linclass.formats.data_warnings import (
    BROKEN_TAGS,
    MISALIGNED,
    OVERLAPPING,
    Place,
    leave_out,
)

LOST = "linclass_lost_mentions"
"""The key in `doc.user_data` of the gold mentions that `doc.ents` cannot hold: each as its first
character, its end, its label, and its kind of fault. Scores count them as misses."""

UNKNOWN = "linclass_unknown"
"""The key in a span group's `attrs` of the stretches of characters that have no annotation."""

FEWEST_LOST, MOST_LOST = 2, 1 / 3
"""Training stops if so many mentions miss the token edges, and more than this share."""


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
    doc: Doc,
    mentions: Iterable[Mention],
    file: str,
    unknown: Sequence[tuple[int, int]] = (),
    spans_key: str | None = None,
) -> Doc:
    """Set `doc.ents`, or the group `spans_key`. The characters in `unknown` have no annotation.

    A mention that misses token edges is a warning, and its tokens are left unknown rather than
    outside. Of entities that overlap, the longest is kept, with a warning for the others.
    """

    def tokens_of(start: int, end: int, label: str = "") -> Span:
        span = doc.char_span(start, end, label, alignment_mode="expand")
        assert span is not None
        return span

    doc.user_data.pop(LOST, None)
    entities: list[Span] = []
    taken: set[int] = set()
    missing = {token.i for start, end in unknown for token in tokens_of(start, end)}
    distinct = {(each.start, each.end, each.label): each for each in mentions}.values()
    for mention in sorted(distinct, key=lambda mention: mention.start - mention.end):
        span = tokens_of(mention.start, mention.end, mention.label)
        positions = range(span.start, span.end)
        if (span.start_char, span.end_char) != (mention.start, mention.end):
            kind, problem = MISALIGNED, f"misses the token edges of {span.text!r}"
            missing.update(positions)
        elif spans_key is None and not taken.isdisjoint(positions):
            kind = OVERLAPPING
            problem = "overlaps another mention that is at least as long (--spans-key keeps both)"
        else:
            entities.append(span)
            taken.update(positions)
            continue
        doc.user_data.setdefault(LOST, []).append((mention.start, mention.end, mention.label, kind))
        text = span.text[mention.start - span.start_char : mention.end - span.start_char]
        leave_out(Place(file, mention.line), kind, f"the {mention.label} {text!r} {problem}")
    if spans_key is None:
        doc.set_ents(entities, missing=[doc[i : i + 1] for i in missing - taken])
    else:
        entities.sort(key=lambda span: (span.start, -span.end))
        attrs = {UNKNOWN: list(unknown)} if unknown else {}
        doc.spans[spans_key] = SpanGroup(doc, name=spans_key, attrs=attrs, spans=entities)
    return doc


def lost_mentions(doc: Doc, kind: str | None = None) -> list[tuple[int, int, str]]:
    """The gold mentions that `doc.ents` cannot hold: all, or those with one kind of fault."""
    lost = doc.user_data.get(LOST, ())
    return [(start, end, label) for start, end, label, fault in lost if kind in (None, fault)]


def check_alignment(docs: Sequence[Doc]) -> None:
    """Refuse training data of which much would be lost."""
    lost = [doc.text[a:b] for doc in docs for a, b, _ in lost_mentions(doc, MISALIGNED)]
    n_mentions = len(lost) + sum(len(x) for doc in docs for x in (doc.ents, *doc.spans.values()))
    if len(lost) < FEWEST_LOST or len(lost) <= MOST_LOST * n_mentions:
        return
    # Scripts without spaces have neither capitals nor small letters.
    is_caseless = 2 * sum(any(unicodedata.category(c) == "Lo" for c in x) for x in lost) > len(lost)
    cure = (
        "If the language is written without spaces, give --lang, such as zh, ja or th. With zh, "
        "each character is a token, which serves any of them."
        if is_caseless
        else "Check that offsets count characters from 0, that an end is the first character after "
        "the span, and that the text was not changed after annotation."
    )
    raise ValueError(
        f"{len(lost):,} of {n_mentions:,} spans start or end inside a token, as {lost[0]!r} does, "
        f"and could not be learned. {cure}"
    )
