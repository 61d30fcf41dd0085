"""A labelled span of characters, whether it is gold or predicted."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from spacy.tokens import Span

from spacy_linclass.data.faults import BROKEN_TAGS, leave_out
from spacy_linclass.data.origin import Origin

Stretch = tuple[int, int]
"""A first character and an end."""


@dataclass(frozen=True, order=True)
class Mention:
    """A labelled span of characters."""

    start: int
    end: int
    label: str
    line: int = 0
    """Where it stands in the file, counted from 1. It is 0 for one that comes from a Doc."""

    @classmethod
    def of(cls, span: Span) -> "Mention":
        return cls(span.start_char, span.end_char, span.label_)

    @property
    def edges(self) -> Stretch:
        return self.start, self.end

    def overlaps(self, start: int, end: int) -> bool:
        return start < self.end and self.start < end


class Entity(NamedTuple):
    """A span of characters that a tagger has found."""

    start: int
    end: int
    label: str
    confidence: float


def trimmed(mentions: Iterable[Mention], text: str, file: str) -> tuple[Mention, ...]:
    """The mentions in order, without the white space at their edges."""
    result = []
    for mention in sorted(mentions, key=lambda mention: mention.start):
        content = text[mention.start : mention.end]
        if content.strip():
            start = mention.end - len(content.lstrip())
            result.append(Mention(start, start + len(content.strip()), mention.label, mention.line))
        else:
            leave_out(Origin(file, mention.line), BROKEN_TAGS, f"<{mention.label}> holds no text")
    return tuple(result)
