"""Dates and times by their form, for a text in which the tagger has found none.

One counts only near the talk's other fields, since a deadline or a time stamp has the same form.
"""

import re
from dataclasses import replace

from events.inbox import Announcement, Span

CONFIDENCE = 0.2
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t?ember|ober)?"
DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
DATE = re.compile(
    rf"(?i)(?<![\w/.:-])(?:(?:{DAY} (?:of )?{MONTH}|{MONTH}\.? {DAY})(?:,? \d{{4}})?"
    r"|\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{2,4}|\d\d?\.\d\d?\.(?:\d{4})?)(?![\w/-]|:\d)"
)
TIME = re.compile(r"(?i)(?<![\w/.:+-])(?:\d\d?(?:[:.]\d\d)? ?[ap]\.?m|\d\d?[:h]\d\d|noon)\b")
NEAR_A_FIELD, NEAR_THE_DATE = 80, 30
"""In characters."""


def completed(announcement: Announcement) -> Announcement:
    announcement = _with("date", DATE, announcement.spans, NEAR_A_FIELD, announcement)
    return _with("stime", TIME, announcement.spans_of("date"), NEAR_THE_DATE, announcement)


def _with(
    label: str, pattern: re.Pattern[str], others: list[Span], reach: int, announcement: Announcement
) -> Announcement:
    if announcement.spans_of(label):
        return announcement
    found = (Span(*x.span(), label, x[0], CONFIDENCE) for x in pattern.finditer(announcement.text))
    new = [
        span
        for span in found
        if any(span.gap_to(x) < reach for x in others)
        and all(span.gap_to(x) >= 0 for x in announcement.spans)
    ]
    return replace(announcement, spans=sorted(announcement.spans + new))
