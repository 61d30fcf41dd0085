"""From the talks of all texts to events: a reminder updates the event that it repeats."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from hashlib import sha256
from typing import Any

from events.changes import POSTPONED, REPLY, topic_of
from events.dates import RELATIVE, meanings
from events.inbox import Announcement
from events.patterns import completed
from events.talks import SURE, Talk, talks_in
from events.values import are_alike, joined, words_of

OCCASION = re.compile(
    r"(?i)\b(talk|seminar|lecture|colloqui|meet-?up|meeting|workshop|webinar|present|speak|event"
    r"|defen[cs]e|conference|symposi|tutorial|session|panel|discussion|demo|club|hack|sprint)"
)
LOOKING_BACK = re.compile(
    r"(?i)\b(thank\w*\b.{0,40}\b(for|who)|(slides|recordings?|videos?|photos) (from|of|are|is))\b"
)
COMING = range(-7, 366)
"""The days, from that of a text, on which a talk may be that it moves or names without a date."""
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
        names = dict.fromkeys(name for talk in self.talks for name in talk.speakers)
        return [
            max(
                (x for x in names if x == name or are_alike(x, name)),
                key=lambda x: len(words_of(x)),
            )
            for name in self._latest("speakers") or ()
        ]

    @property
    def is_cancelled(self) -> bool:
        """So is one that is postponed, until it has a new day or time."""
        first, last = self.talks[0], self.talks[-1]
        is_postponed = bool(POSTPONED.search(last.source.subject)) and not first.is_moved
        return last.is_cancelled or (is_postponed and self.start == Event([first]).start)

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

    def is_updated_by(self, talk: Talk) -> bool:
        has_person = any(are_alike(a, b) for a in self.speakers for b in talk.speakers)
        has_title = bool(self.title and talk.title and are_alike(self.title, talk.title))
        is_other_talk = self.title and talk.title and not has_title
        is_other_person = self.speakers and talk.speakers and not has_person
        is_other = is_other_talk or is_other_person
        if talk.day != self.day:
            may_differ = talk.is_moved or not talk.day
            return may_differ and (has_title or (has_person and not is_other))
        is_at_once = talk.start == self._latest("start")
        if has_title or has_person:
            return is_at_once or not is_other
        if is_other:
            return False
        if talk.is_change and (talk.is_moved or not talk.start) and self._has_topic_of(talk):
            return True
        is_elsewhere = (
            self.location and talk.location and not are_alike(self.location, talk.location)
        )
        return is_at_once and (talk.is_relocated or talk.is_moved or not is_elsewhere)

    def _has_topic_of(self, talk: Talk) -> bool:
        """As "Cancelled: Biology seminar" has that of "Biology seminar on Friday"."""
        topics = [topic_of(x.source.subject) for x in (self.talks[0], talk)]
        return are_alike(*topics) and all(len(words_of(x)) > 1 for x in topics)

    def already_has(self, talk: Talk) -> bool:
        """A copy, or a reply that only quotes, must not undo a change that was made since."""
        is_quoted = REPLY.match(talk.source.subject) and not talk.is_change
        return any(
            (x.day, x.start, x.location, x.speakers)
            == (talk.day, talk.start, talk.location, talk.speakers)
            and (x.title == talk.title or (is_quoted and x.title))
            and (is_quoted or x.source.text == talk.source.text)
            for x in self.talks
        )


LeftOut = tuple[Announcement, str]
"""A text that gave no event, and the reason."""


def calendar_of(announcements: Sequence[Announcement]) -> tuple[list[Event], list[LeftOut]]:
    events: list[Event] = []
    by_day = defaultdict[date | None, list[Event]](list)  # also under the days that they once had
    left_out = []
    in_order = sorted(announcements, key=lambda x: (x.is_dated, x.sent.timestamp(), x.file))
    for announcement in map(completed, in_order):
        talks, is_announcing, reasons = talks_in(announcement), announces_a_talk(announcement), []
        for talk in talks:
            if known := next((x for x in by_day[talk.day] if x.already_has(talk)), None):
                reasons.append(f"It only repeats the talk of {known.talks[0].source.file}.")
                continue
            updated = _updated_by(talk, by_day)
            if not updated and is_announcing and talk.day:
                events.append(Event())
                updated = events[-1:]
            elif not updated:
                reasons.append(_why_no_event(talk, is_announcing))
            for event in updated:
                if talk.day and all(x.day != talk.day for x in event.talks):
                    by_day[talk.day].append(event)
                event.talks.append(talk)
        if len(reasons) == len(talks):
            left_out.append((announcement, reasons[0]))
    return sorted(events, key=_in_time), left_out


def _updated_by(talk: Talk, by_day: Mapping[date | None, list[Event]]) -> list[Event]:
    """One at most, but a change that names no talk holds for a whole programme."""
    days, is_named = [talk.day], talk.speakers or talk.title
    if is_named and (talk.is_moved or not talk.day):
        days += [talk.source.sent.date() + timedelta(n) for n in COMING]
    found = [
        event
        for day in days
        for event in reversed(by_day.get(day, []))
        # One text's talks are not each other's reminders.
        if event.talks[-1].source is not talk.source and event.is_updated_by(talk)
    ]
    return found if talk.is_change and not (is_named or talk.start) else found[:1]


def announces_a_talk(announcement: Announcement) -> bool:
    """A date, a time and a room also stand in a notice of repairs, so the evidence must add up."""
    speaker, title, start, *others = (
        max((x.confidence for x in joined(announcement.spans_of(label))), default=0)
        for label in ("speaker", "title", "stime", "location", "date")
    )
    has_occasion = start >= SURE and bool(OCCASION.search(announcement.text))
    is_enough = speaker + title + start + sum(others) >= 3 * SURE
    is_report = not start and _looks_back(announcement)
    return is_enough and not is_report and (has_occasion or max(speaker, title) >= SURE)


def _looks_back(announcement: Announcement) -> bool:
    """In "Thanks for Thursday's talk" the weekday is past, so a day to come needs a date."""
    dates = (meanings(span, announcement) for span in announcement.spans_of("date"))
    days = [day for each in dates if each.weight > RELATIVE for day in each.days[:1]]
    is_ahead = not announcement.is_dated or any(day >= announcement.sent.date() for day in days)
    return not is_ahead and bool(LOOKING_BACK.search(announcement.text))


def _why_no_event(talk: Talk, is_announcing: bool) -> str:
    if talk.is_change:
        return "It seems to change or cancel something, but no event was found that it fits."
    if is_announcing:
        return "It seems to announce a talk, but no date was found that names a day."
    return "It does not seem to announce a talk."


def _in_time(event: Event) -> tuple[date, time]:
    return event.day, event.start.time() if isinstance(event.start, datetime) else time()
