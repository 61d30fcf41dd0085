"""The words with which a text moves a talk, or calls it off."""

import re
from collections.abc import Sequence
from functools import lru_cache

from events.inbox import Announcement, Span

REPLY = re.compile(r"(?i)(\[.*?\] *)?(re|aw|fwd?|wg) *:")
MOVED = re.compile(
    r"(?i)\b(resched\w+|postponed|moved|new (date|day|time)|(date|day|time) changed?"
    r"|change of (date|day|time)|correction)\b"
)
RELOCATED = re.compile(r"(?i)\b(new |change of )?(room|venue|location)(?(1)| changed?)\b")
POSTPONED = re.compile(r"(?i)(?<!not )\bpostponed\b")
CANCELLED = re.compile(
    r"(?i)(?<!not )\b(cancell?ed|called off)\b|(?:^|[:\](-] ?)cancell?ation(?= of| *[:\])-]|$)"
)
CALLED_OFF = re.compile(
    r"(?im)^(?!>).*\b(?:is|has been|have been) (?:cancell?ed|called off|postponed)\b"
    r"(?!\s+(?:to|until|from)\b)"
)
IN_SENTENCE = r"(?:(?!(?-i:[.!?]\s+[A-Z])|\n\n).)"
NEWS = re.compile(
    r"(?is)\b(?:(?:is|was|be|been|has)\s+(?:moved|postponed|rescheduled|changed|relocated)\b"
    rf"{IN_SENTENCE}{{0,80}}?\b(?:to|until|(?<=rescheduled )for)|will now (?:be|start|take place)"
    r"|new (?:date|time|room|venue|location)(?::| is))\s+"
    rf"((?:(?!\b(?:from|instead|not|because|due)\b){IN_SENTENCE}){{1,80}})"
)
"""Its group is what holds now, as in "has been moved from Monday to (Friday at 3)"."""


@lru_cache(maxsize=1)
def news_in(announcement: Announcement) -> list[range]:
    return [range(*match.span(1)) for match in NEWS.finditer(announcement.text)]


def new_ones(spans: Sequence[Span], announcement: Announcement) -> list[Span]:
    """Those that replace the others of their field."""
    return [x for x in spans if any(x.start in news for news in news_in(announcement))]


def topic_of(subject: str) -> str:
    for pattern in (REPLY, MOVED, RELOCATED, CANCELLED):
        subject = pattern.sub(" ", subject)
    return subject
