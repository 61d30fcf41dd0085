"""Dates and times by their form, where the tagger has missed them.

One counts only near the talk's other fields, since a deadline or a time stamp has the same form.
"""

import re
from dataclasses import replace

from events.dates import NAMES
from events.inbox import Announcement, Span

CONFIDENCE = 0.3
MONTH = f"(?:{'|'.join(name for names in NAMES.MONTHS for name in names)})"
DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
DATE = re.compile(
    rf"(?i)(?<![\w/.:-])(?:(?:{DAY} (?:of )?{MONTH}|{MONTH}\.? {DAY})(?:,? \d{{4}})?"
    r"|\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{2,4}|\d\d?\.\d\d?\.(?:\d{4})?)(?![\w/-]|:\d)"
)
TIME = re.compile(r"(?i)(?<![\w/.:+-])(?:\d\d?(?:[:.]\d\d)? ?[ap]\.?m|\d\d?[:h]\d\d|noon)\b")
NEAR_A_FIELD, NEAR_THE_DATE = 80, 30
"""In characters."""


def completed(announcement: Announcement) -> Announcement:
    for label, pattern, belongs in (("date", DATE, _is_the_date), ("stime", TIME, _is_a_start)):
        # What the tagger takes for an end may be a start, as in "May 5 - 1:30".
        taken = [x for x in announcement.spans if x.label != "etime"]
        found = (
            Span(*x.span(), label, x[0], CONFIDENCE) for x in pattern.finditer(announcement.text)
        )
        new = [
            x for x in found if all(x.gap_to(y) >= 0 for y in taken) and belongs(x, announcement)
        ]
        announcement = replace(announcement, spans=sorted(announcement.spans + new))
    return announcement


def _is_the_date(span: Span, announcement: Announcement) -> bool:
    is_near = any(span.gap_to(x) < NEAR_A_FIELD for x in announcement.spans)
    return is_near and not announcement.spans_of("date")


def _is_a_start(span: Span, announcement: Announcement) -> bool:
    """If it opens a talk's line in a programme, or stands by the date and there is no other."""
    first = announcement.text.rfind("\n", 0, span.start) + 1
    line = announcement.text[first : span.end + NEAR_A_FIELD].partition("\n")[0]
    labels = {x.label for x in announcement.spans if first <= x.start < first + len(line)}
    opens_line = not any(map(str.isalnum, line[: span.start - first]))
    if opens_line and "stime" not in labels and labels & {"title", "speaker"}:
        return True
    is_near = any(span.gap_to(x) < NEAR_THE_DATE for x in announcement.spans_of("date"))
    return is_near and not announcement.spans_of("stime")
