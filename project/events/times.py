"""Clock times, the half of the day that they leave unsaid, and their zone."""

import re
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from events.inbox import Announcement, Span

CLOCK = re.compile(
    r"(?<!\d)(\d\d?)(?:\s*[:.h]?\s*([0-5]\d))?(?::\d\d)?(?!\d)\s*([ap](?![a-ln-z]))?", re.I
)
NOON = re.compile(r"(?i)noon|midday")
EVENING = re.compile(r"(?i)\b(evening|tonight|night)\b")
FIRST_HOUR = 8
"""No talk starts at 3 in the morning, so an earlier hour is one after noon."""

ZONES = {
    "America/New_York": "et est edt eastern",
    "America/Chicago": "ct cst cdt central",
    "America/Denver": "mt mst mdt mountain",
    "America/Los_Angeles": "pt pst pdt pacific",
    "Europe/London": "bst uk london",
    "Europe/Berlin": "cet cest mez mesz",
    "Europe/Helsinki": "eet eest",
    "Africa/Johannesburg": "sast",
    "Africa/Lagos": "wat",
    "Africa/Nairobi": "eat",
    "America/Sao_Paulo": "brt",
    "Asia/Kolkata": "ist",
    "Asia/Shanghai": "cst beijing",
    "Asia/Hong_Kong": "hkt",
    "Asia/Singapore": "sgt",
    "Asia/Seoul": "kst",
    "Asia/Tokyo": "jst",
    "Europe/Dublin": "ist",
    "Asia/Jerusalem": "ist idt",
    "Australia/Perth": "awst",
    "Australia/Brisbane": "aest",
    "Australia/Sydney": "aest aedt",
    "Pacific/Auckland": "nzst nzdt nzt",
}
"""People write EST in summer too, so a name stands for its place and not for an offset."""
AFTER_TIME = r"\.?[ *(\[,]{0,3}"
OFFSET = re.compile(
    rf"(?:{AFTER_TIME}(?:UTC|GMT)|Z\b|(?<=:\d\d:\d\d) ?(?=[+-]\d\d:?\d\d))"
    r"(?: ?([+−-])(\d\d?):?(\d\d)?\b)?"
)
ZONE_NAME = re.compile(
    rf"{AFTER_TIME}([A-Z]\w+/\w+|[A-Z]{{2,4}}\b|[A-Z][a-z]+(?= (?:\w+ )?[Tt]ime\b|\)|\.|,|$))", re.M
)


class Clock(NamedTuple):
    """A time as it is written."""

    hour: int
    minute: int
    is_certain: bool
    """Whether it says which half of the day it is in."""

    @property
    def minutes(self) -> int:
        return 60 * self.hour + self.minute

    def fits(self, other: "Clock") -> bool:
        whole = 24 * 60 if self.is_certain and other.is_certain else 12 * 60
        return (self.minutes - other.minutes) % whole == 0


def clock_of(span: Span) -> Clock | None:
    if not (match := CLOCK.search(span.text)):
        return Clock(12, 0, True) if NOON.search(span.text) else None
    hour, minute, half = int(match[1]), int(match[2] or 0), (match[3] or "").lower()
    if half and hour <= 12:
        return Clock(hour % 12 + 12 * (half == "p"), minute, True)
    return Clock(hour, minute, hour >= 12 or match[1][0] == "0") if hour < 24 else None


def start_and_end(start: Clock, end: Clock | None, text: str) -> tuple[time, time | None]:
    """In "3 - 4pm" both are afternoon, and in "11 - 1pm" only the end is."""
    first = start.minutes
    if not start.is_certain and end and end.is_certain:
        first = end.minutes - ((end.minutes - first) % (12 * 60) or 12 * 60)
    elif not start.is_certain and (
        start.hour < FIRST_HOUR or (start.hour < 10 and EVENING.search(text))
    ):
        first += 12 * 60
    last = end and (end.minutes if end.is_certain else first + (end.minutes - first) % (12 * 60))
    return _time(first), None if last is None else _time(last)


def zone_after(span: Span, day: date, announcement: Announcement) -> tzinfo | None:
    """Of the places that share a name, the sender's, or else the first."""
    if match := OFFSET.match(announcement.text, span.end):
        offset = timedelta(hours=int(match[2] or 0) % 24, minutes=int(match[3] or 0))
        return timezone(offset if match[1] == "+" else -offset)
    if not (match := ZONE_NAME.match(announcement.text, span.end)):
        return None
    places = [place for place, names in ZONES.items() if match[1].lower() in names.split()]
    zones = list(map(ZoneInfo, places or available_timezones() & {match[1]} - {"UTC"}))
    noon, sender = datetime.combine(day, time(12)), announcement.sent.utcoffset()
    return max(zones, key=lambda zone: zone.utcoffset(noon) == sender, default=None)


def _time(minutes: int) -> time:
    return time(*divmod(minutes % (24 * 60), 60))
