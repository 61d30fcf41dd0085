"""From the talks of all texts to events: a reminder updates the event that it repeats."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from hashlib import sha256
from typing import Any

from events.inbox import Announcement
from events.patterns import completed
from events.talks import SURE, Talk, talks_in
from events.values import are_alike, joined, words_of

MOVED = re.compile(r"(?i)\b(resched|postpon|moved|new (date|day|time)|changed?\b|correction)")
LONGEST_TALK = timedelta(hours=12)


@dataclass
class Event:
    """What several texts say of one talk. For each field, the latest that says anything counts."""

    talks: list[Talk] = field(default_factory=list)

    def _latest(self, name: str) -> Any:
        """A reminder often shortens a value, and then the fuller one stays."""
        values: list[Any] = [x for talk in self.talks if (x := getattr(talk, name))]
        *earlier, last = values or [None]
        if isinstance(last, str):
            return max([last, *(x for x in earlier if words_of(last) < words_of(x))], key=len)
        return last

    @property
    def day(self) -> date:
        day: date = self._latest("day")
        return day

    @property
    def start(self) -> date | datetime:
        clock = self._latest("start")
        return datetime.combine(self.day, clock, self._latest("zone")) if clock else self.day

    @property
    def end(self) -> datetime | None:
        """One that was given for another start no longer holds."""
        ends = [x.end for x in self.talks if x.end and x.start == self._latest("start")]
        if not (ends and isinstance(start := self.start, datetime)):
            return None
        end = datetime.combine(
            self.day + timedelta(ends[-1] < start.time()), ends[-1], start.tzinfo
        )
        return end if timedelta(0) < end - start <= LONGEST_TALK else None

    @property
    def title(self) -> str | None:
        title: str | None = self._latest("title")
        return title

    @property
    def location(self) -> str | None:
        location: str | None = self._latest("location")
        return location

    @property
    def speakers(self) -> list[str]:
        """Those of the latest text that names any, each by the fullest name in any text."""
        names = [name for talk in self.talks for name in talk.speakers]
        return [
            max(
                (x for x in names if x == name or are_alike(x, name)),
                key=lambda x: len(words_of(x)),
            )
            for name in self._latest("speakers") or ()
        ]

    @property
    def is_cancelled(self) -> bool:
        return self.talks[-1].is_cancelled

    @property
    def doubts(self) -> list[str]:
        needed = {"start": "start time", "speakers": "speaker"}
        missing = [f"No {word} was found." for x, word in needed.items() if not self._latest(x)]
        return [*missing, *max(reversed(self.talks), key=lambda x: bool(x.day)).doubts]

    @property
    def uid(self) -> str:
        """From the first announcement, so that an update keeps it."""
        first = self.talks[0]
        what = sorted(words_of(next(iter(first.speakers), first.title or first.location or "")))
        return sha256(f"{first.day} {first.start} {what}".encode()).hexdigest()[:24] + "@linclass"

    def is_repeated_by(self, talk: Talk) -> bool:
        has_person = any(are_alike(a, b) for a in self.speakers for b in talk.speakers)
        has_title = bool(self.title and talk.title and are_alike(self.title, talk.title))
        is_moved = MOVED.search(talk.source.subject)
        if talk.day != self.day:
            is_coming = self.day >= talk.source.sent.date() - timedelta(7)
            return bool(is_coming and (is_moved or not talk.day) and (has_title or has_person))
        is_other_talk = self.title and talk.title and not has_title
        is_other_person = self.speakers and talk.speakers and not has_person
        is_at_once = talk.start == self._latest("start")
        if has_title or has_person:
            return is_at_once or not (is_other_talk or is_other_person)
        is_elsewhere = (
            self.location and talk.location and not are_alike(self.location, talk.location)
        )
        return is_at_once and not (
            is_other_talk or is_other_person or (is_elsewhere and not is_moved)
        )


LeftOut = tuple[Announcement, str]
"""A text that gave no event, and the reason."""


def calendar_of(announcements: Sequence[Announcement]) -> tuple[list[Event], list[LeftOut]]:
    events: list[Event] = []
    left_out = []
    in_order = sorted(announcements, key=lambda x: (x.sent.timestamp(), x.file))
    for announcement in map(completed, in_order):
        free, reasons = list(events), []  # one text's talks are not each other's reminders
        for talk in (talks := talks_in(announcement)):
            if same := next((x for x in reversed(free) if x.is_repeated_by(talk)), None):
                free.remove(same)
                same.talks.append(talk)
            elif reason := why_no_event(talk):
                reasons.append(reason)
            else:
                events.append(Event([talk]))
        if len(reasons) == len(talks):
            left_out.append((announcement, reasons[0]))
    return sorted(events, key=_in_time), left_out


def why_no_event(talk: Talk) -> str | None:
    """A date and a room also stand in a notice of repairs, so the evidence must add up."""
    fields = ("stime", "speaker", "title", "location", "date")
    surest = [
        max((x.confidence for x in joined(talk.source.spans_of(y))), default=0) for y in fields
    ]
    if sum(surest) < 3 * SURE or max(surest[:3]) < SURE:
        return "It does not seem to announce a talk."
    if not talk.day:
        return "It seems to announce a talk, but no date was found that names a day."
    return None


def _in_time(event: Event) -> tuple[date, time]:
    return event.day, event.start.time() if isinstance(event.start, datetime) else time()
