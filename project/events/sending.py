"""When a text was written, and when the older mails that it quotes or forwards."""

import re
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from dateutil import parser

NAMES = parser.parserinfo()
YEARS = range(1980, 2200)
"""Any other comes of a broken clock or a misreading."""
MONTH = f"(?:{'|'.join(name for names in NAMES.MONTHS for name in names)})"
DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
FULL_DATE = re.compile(
    rf"(?i)(?<!\d)(?:\d{{4}}[/-]\d\d?[/-]\d\d?|(?P<figures>\d\d?[/.]\d\d?[/.](?:\d\d){{1,2}})"
    rf"|{DAY}-{MONTH}-(?:\d\d){{1,2}}"
    rf"|(?:{DAY} {MONTH}\.?|{MONTH}\.? +{DAY}),? (?:[\d:]{{8}} )?\d{{4}})(?!\d)"
)
HEAD = 600
"""The characters in which a text file may have a header, or front matter."""
DATE_LINE = re.compile(r"(?im)^(?:date|sent|published|posted)\s*[:=](.*)")
TALK_LINE = re.compile(r"(?im)^(?:speaker|time|place|location|venue|room)\s*:")
STAMP = re.compile(
    r"(?m)^[> ]*On .{6,150}(?:\n.{0,100})?\bwrote: *$"
    r"|^[> *]*From:.*\n(?:[> *]*(?:To|Cc|Subject):.*\n)*[> *]*(?:Date|Sent):.*"
    r"|^[> *]*Date:.*\n[> *]*From:.*"
)


class Stamp(NamedTuple):
    """The lines that say when a mail inside a reply, a forward or a digest was sent."""

    start: int
    end: int
    sent: datetime


def stamps_in(text: str) -> list[Stamp]:
    found = ((match, first_date(match[0])) for match in STAMP.finditer(text))
    return [Stamp(*match.span(), sent) for match, sent in found if sent]


def stated_date(header: str, text: str, name: str) -> datetime | None:
    """A mail's own; else that of a file's header or front matter, or that in its name."""
    if header and (sent := datetime.fromisoformat(header)).year in YEARS:
        return sent
    lines = [
        line
        for paragraph in text[:HEAD].split("\n\n")
        # Beside "Time:" or "Place:", the line "Date:" is the talk's.
        if paragraph.startswith(("---", "+++")) or not TALK_LINE.search(paragraph)
        for line in DATE_LINE.findall(paragraph)
    ]
    return next(filter(None, map(first_date, [*lines, *reversed(name.split("/"))])), None)


def first_date(text: str, may_guess: bool = False) -> datetime | None:
    """The first with a year. One such as 5/3/2027 would be a guess."""
    for match in FULL_DATE.finditer(text):
        with suppress(ValueError):
            days = {parser.parse(match[0], dayfirst=x) for x in {False, bool(match["figures"])}}
            if min(days).year in YEARS and (may_guess or len(days) == 1):
                return min(days)
    return None
