"""Clock times, the half of the day that they leave unsaid, and their zone."""

import re
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from events.inbox import Announcement, Span

CLOCK = re.compile(
    r"(?<!\d)(\d\d?)(?:\s*[:.h]?\s*([0-5]\d))?(?::\d\d)?(?!\d)\s*([ap](?![a-ln-z]))?", re.I
)
NOON = re.compile(r"(?i)\bnoon|midday")
FRACTIONS = {"half past": 30, "quarter past": 15, "quarter to": -15}
EVENING = re.compile(r"(?i)\b(evening|tonight|night)\b")
MORNING = re.compile(r"(?i)\b(morning|breakfast)\b")
FIRST_HOUR = 8
"""No talk starts at 3 in the morning, so an earlier hour is one after noon."""

ZONES = {
    "America/New_York": "et est edt eastern",
    "America/Chicago": "ct cst cdt central",
    "America/Denver": "mt mst mdt mountain",
    "America/Los_Angeles": "pt pst pdt pacific",
    "Europe/London": "bst uk british london",
    "Europe/Berlin": "cet cest mez mesz central-european",
    "Europe/Helsinki": "eet eest eastern-european",
    "Africa/Johannesburg": "sast",
    "Africa/Lagos": "wat",
    "Africa/Nairobi": "eat",
    "America/Sao_Paulo": "brt",
    "Europe/Moscow": "msk",
    "Asia/Kolkata": "ist india indian",
    "Asia/Shanghai": "cst beijing china",
    "Asia/Hong_Kong": "hkt",
    "Asia/Singapore": "sgt",
    "Asia/Seoul": "kst",
    "Asia/Tokyo": "jst japan",
    "Europe/Dublin": "ist",
    "Asia/Jerusalem": "ist idt",
    "Australia/Perth": "awst",
    "Australia/Brisbane": "aest",
    "Australia/Sydney": "aest aedt australian-eastern",
    "Pacific/Auckland": "nzst nzdt nzt",
}
"""People write EST in summer too, so a name stands for its place and not for an offset."""
AFTER_TIME = r"\.?[ *(\[,]{0,3}"
OFFSET = re.compile(
    rf"(?:{AFTER_TIME}(?i:UTC|GMT)|Z\b|(?<=:\d\d:\d\d) ?(?=[+-]\d\d:?\d\d))"
    r"(?: ?([+−-])(\d\d?):?(\d\d)?\b)?"
)
ZONE_NAME = re.compile(
    rf"(?m){AFTER_TIME}(?:(?P<id>[A-Z]\w+(?:/\w+)+)"
    r"|(?P<place>[A-Z]\w+(?: [A-Z][a-z]+)??)(?: (?i:standard|daylight|summer))? (?i:time)\b(?!:)"
    r"|(?P<letters>[A-Z]{2,4}|[ecmp][sd]t|ces?t)\b(?! \d{3})|(?P<word>[A-Z][a-z]+)(?=[).,]|$))"
)
NO_ZONES = {"at", "local", "new", "same", "special", "unusual", "usual"}
ALL_TIMES = re.compile(r"(?i)\b(?:all times|times are)(?: are)?(?: given| listed)?(?: in)?")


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
    if span.label == "etime" and re.search(r"(?i)midnight|24[:.h]?00", span.text):
        return Clock(0, 0, True)
    if not (match := CLOCK.search(span.text)):
        return Clock(12, 0, True) if NOON.search(span.text) else None
    hour, minute, half = int(match[1]), int(match[2] or 0), (match[3] or "").lower()
    if hour >= 24:
        return None
    is_certain = bool(half) or hour >= 12 or match[1][0] == "0"
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half == "p")
    minute += sum(n for words, n in FRACTIONS.items() if words in span.words.lower())
    return Clock(*divmod(60 * hour + minute, 60), is_certain)


def start_and_end(start: Clock, end: Clock | None, context: str) -> tuple[time, time | None]:
    """In "3 - 4pm" both are afternoon, and in "11 - 1pm" only the end is."""
    first = start.minutes
    if not start.is_certain and end and end.is_certain:
        first = end.minutes - ((end.minutes - first) % (12 * 60) or 12 * 60)
    elif not start.is_certain:
        earliest = 10 if EVENING.search(context) else 6 if MORNING.search(context) else FIRST_HOUR
        first += 12 * 60 * (start.hour < earliest)
    last = end and (end.minutes if end.is_certain else first + (end.minutes - first) % (12 * 60))
    return _time(first), None if last is None else _time(last)


def zone_at(position: int, day: date, announcement: Announcement) -> tzinfo | None:
    """Of the places that share a name, the sender's, or else the first."""
    if match := OFFSET.match(announcement.text, position):
        offset = timedelta(hours=int(match[2] or 0) % 24, minutes=int(match[3] or 0))
        return timezone(offset if match[1] == "+" else -offset)
    if not (match := ZONE_NAME.match(announcement.text, position)):
        return None
    name = "-".join(match[match.lastindex or 0].lower().split())
    places = [place for place, names in ZONES.items() if name in names.split()]
    if not places and name in _places() and not match["word"]:
        places = [_places()[name]]
    noon, sender = datetime.combine(day, time(12)), announcement.sent.utcoffset()
    return max(map(ZoneInfo, places), key=lambda zone: zone.utcoffset(noon) == sender, default=None)


def unknown_zone_at(position: int, text: str) -> str | None:
    """What looks like a zone's name, for where `zone_at` has found none."""
    match = ZONE_NAME.match(text, position)
    name = match and (match["place"] or re.sub(r".*[^T]$", "", match["letters"] or ""))
    return name if name and name.lower() not in NO_ZONES else None


@cache
def _places() -> dict[str, str]:
    """The zone of "europe/berlin", of "berlin" and of "new-york"."""
    zones = sorted(x for x in available_timezones() if "/" in x and not x.startswith("Etc"))
    cities = {x.rpartition("/")[2].lower().replace("_", "-"): x for x in zones}
    return cities | {x.lower(): x for x in zones}


def _time(minutes: int) -> time:
    return time(*divmod(minutes % (24 * 60), 60))
