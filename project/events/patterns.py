"""Dates and times by their form, where the tagger has missed them.

One counts only near the talk's other fields, since a deadline or a time stamp has the same form.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from events.changes import news_in
from events.inbox import Announcement, Span
from events.sending import DAY, MONTH, Stamp

CONFIDENCE = 0.3
DATE = re.compile(
    rf"(?i)(?<![\w/.:-])(?:(?:{DAY} (?:of )?{MONTH}|{MONTH}\.? {DAY})(?:,? \d{{4}})?"
    r"|\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{2,4}|\d\d?\.\d\d?\.(?:\d{4})?)(?![\w/-]|:\d)"
)
TIME = re.compile(r"(?i)(?<![\w/.:+-])(?:\d\d?(?:[:.]\d\d)? ?[ap]\.?m|\d\d?[:h]\d\d|noon)\b")
UNTIL = re.compile(r"(?i)\.? *(?:[-–—]+|to|until|till) *")
NEAR_A_FIELD, NEAR_THE_DATE = 80, 30
"""In characters."""


def completed(announcement: Announcement) -> Announcement:
    """Also without the time stamps of quoted mails."""
    text, stamps = announcement.text, _characters(announcement.stamps)
    spans = [x for x in _with_roles_of_times(announcement) if x.start not in stamps]

    def untagged(pattern: re.Pattern[str], label: str) -> list[Span]:
        # What the tagger takes for an end may be a start, as in "May 5 - 1:30".
        taken = stamps | _characters(x for x in spans if x.label != "etime")
        found = (x for x in pattern.finditer(text) if taken.isdisjoint(range(*x.span())))
        return [Span(*x.span(), label, x[0], CONFIDENCE) for x in found]

    def of(*labels: str) -> list[Span]:
        return [x for x in spans if x.label in labels]

    if spans and not of("date"):
        spans += _near(untagged(DATE, "date"), spans, NEAR_A_FIELD)
    times = untagged(TIME, "stime")
    by_the_date = [] if of("stime") else _near(times, of("date"), NEAR_THE_DATE)
    # In a programme, a time opens the line of a title or a speaker.
    lines = {_line(x, text) for x in of("title", "speaker")} - {_line(x, text) for x in of("stime")}
    opening = [
        x
        for x in times
        if (line := _line(x, text)) in lines and not re.search(r"[^\W_]", text[line : x.start])
    ]
    return replace(announcement, spans=sorted({*spans, *by_the_date, *opening}))


def _with_roles_of_times(announcement: Announcement) -> Iterator[Span]:
    """In "3 until 4" the 4 is an end, but in "has been moved from 3 to 4" it is a start."""
    text, news = announcement.text, {each.start for each in news_in(announcement)}
    ends = {m.end() for x in announcement.spans_of("stime") if (m := UNTIL.match(text, x.end))}
    for span in announcement.spans:
        if span.label in ("stime", "etime") and (span.start in news or span.start in ends):
            span = span._replace(label="stime" if span.start in news else "etime")
        yield span


def _near(spans: list[Span], others: list[Span], reach: int) -> list[Span]:
    near = _characters(others, margin=reach)
    return [x for x in spans if not near.isdisjoint(range(x.start, x.end))]


def _characters(stretches: Iterable[Span | Stamp], margin: int = 0) -> set[int]:
    return {n for x in stretches for n in range(x.start - margin, x.end + margin)}


def _line(span: Span, text: str) -> int:
    return text.rfind("\n", 0, span.start) + 1
