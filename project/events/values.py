"""Joining the mentions of one person, one place or one title."""

import re
from collections.abc import Iterable
from functools import lru_cache
from math import prod
from typing import NamedTuple

from events.inbox import Span

HONORIFICS = {"dr", "prof", "professor", "mr", "mrs", "ms", "mx", "sir", "dame", "rev", "phd"}


class Value(NamedTuple):
    """All the mentions of one thing."""

    spans: list[Span]

    @property
    def text(self) -> str:
        """Of a person the fullest name, and else the mention with the most sure words."""

        def merit(span: Span) -> tuple[float, float]:
            n_words = len(words_of(span.text))
            if span.label == "speaker":
                return min(n_words, 2), span.confidence
            return span.confidence * n_words**0.5, 0

        return max(self.spans, key=merit).words.replace(" ,", ",")

    @property
    def confidence(self) -> float:
        """That any of them is right."""
        return 1 - prod(1 - span.confidence for span in self.spans)


@lru_cache(maxsize=10_000)
def words_of(text: str) -> frozenset[str]:
    """In lower case, and without titles and initials."""
    words = re.findall(r"\w+", text.casefold())
    return frozenset(x for x in words if x not in HONORIFICS and (x[1:] or x.isdigit()))


def are_alike(one: str, other: str) -> bool:
    """Whether one is a part of the other, as a surname is of a name."""
    shorter, longer = sorted(map(words_of, (one, other)), key=len)
    return bool(shorter) and len(shorter & longer) >= 0.8 * len(shorter)


def joined(spans: Iterable[Span]) -> list[Value]:
    """In the order of the text."""
    values: list[Value] = []
    for span in sorted(spans, key=lambda span: -len(words_of(span.text))):
        if same := next((x for x in values if are_alike(x.spans[0].text, span.text)), None):
            same.spans.append(span)
        elif words_of(span.text):
            values.append(Value([span]))
    return sorted(values, key=lambda value: min(value.spans))
