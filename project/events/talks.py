"""From the spans of one text to the talks that it announces."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, time, tzinfo
from itertools import pairwise
from typing import NamedTuple

from events.dates import FULL, day_of, meanings
from events.inbox import Announcement, Span
from events.times import Clock, clock_of, start_and_end, zone_after
from events.values import Value, joined, words_of

SURE = 0.5
"""A value under this confidence is taken only if its field has no other, and is a doubt."""
FARTHEST = 300
"""Characters from a talk's time in a programme to its title or its speaker."""
OUT_OF_REACH = 3 * FARTHEST
BESIDE = 30
"""Characters between a date and its time."""
CANCELLED = re.compile(r"(?i)\b(cancell?ed|cancellation|called off)\b")


@dataclass(frozen=True)
class Talk:
    """What one text says of one talk. None stands for what it does not say."""

    source: Announcement
    day: date | None
    start: time | None
    end: time | None
    zone: tzinfo | None
    title: str | None
    speakers: tuple[str, ...]
    location: str | None
    doubts: tuple[str, ...]
    confidence: float
    """That of the least sure of its values."""

    @property
    def is_cancelled(self) -> bool:
        """By the subject, unless the word is the title's."""
        return bool(
            CANCELLED.search(self.source.subject) and not CANCELLED.search(self.title or "")
        )


class Slot(NamedTuple):
    """The spans that are about one talk."""

    dates: list[Span]
    starts: list[Span]
    people: list[Value]
    titles: list[Value]
    places: list[Value]


def talks_in(announcement: Announcement) -> list[Talk]:
    dates = announcement.spans_of("date")
    starts = [span for span in announcement.spans_of("stime") if clock_of(span)]
    values = (joined(announcement.spans_of(x)) for x in ("speaker", "title", "location"))
    whole = Slot(dates, starts, *values)
    slots = [part for day in _by_day(whole, announcement) for part in _by_time(day, announcement)]
    return [_talk(slot, announcement) for slot in slots]


# Programmes


def _by_day(whole: Slot, announcement: Announcement) -> list[Slot]:
    """A term's programme has a talk for each date."""
    groups, sent = defaultdict(list), announcement.sent.date()
    surest = max((span.confidence for span in whole.dates), default=0)
    for span in whole.dates:
        each = meanings(span.words, sent)
        is_byline = each.has_year and each.days == [sent]
        if each.days and each.weight == FULL and span.confidence >= SURE * surest and not is_byline:
            groups[each.days[0]].append(span)
    parts = _shared_out(whole, list(groups.values()), announcement.text)
    return [part._replace(dates=anchors) for anchors, part in parts] or [whole]


def _by_time(day: Slot, announcement: Announcement) -> list[Slot]:
    sure = [span for span in day.starts if span.confidence >= SURE / 2]
    parts = _shared_out(day, _by_clock(sure), announcement.text)
    return [part._replace(starts=anchors) for anchors, part in parts] or [day]


def _shared_out(whole: Slot, groups: list[list[Span]], text: str) -> list[tuple[list[Span], Slot]]:
    """Each group of dates or times that has a speaker or a title of its own, if several have.

    Either all of them stand before their talks, or all after. The nearer way is taken.
    """
    people = _speakers(whole.people, least_confidence=SURE / 2)
    titles = [each for each in whole.titles if each.confidence >= SURE / 2]
    if len(groups) < 2 or max(len(people), len(titles)) < 2:
        return []
    anchors = sorted((span, number) for number, group in enumerate(groups) for span in group)

    def owner(spans: Sequence[Span], side: int) -> tuple[int, int | None]:
        """The distance to the nearest anchor on that side or in the line, and its group."""
        options = [
            (_distance(a, span, side, text), number) for a, number in anchors for span in spans
        ]
        return min([(OUT_OF_REACH, None), *options], key=lambda option: option[0])

    side = min((1, -1), key=lambda x: sum(owner(value.spans, x)[0] for value in people + titles))
    parts = []
    for number, group in enumerate(groups):

        def own(values: Sequence[Value], number: int = number) -> list[Value]:
            return [value for value in values if owner(value.spans, side)[1] == number]

        starts = [span for span in whole.starts if owner([span], side)[1] == number]
        places = [x for x in whole.places if any(owner([y], side)[1] == number for y in x.spans)]
        if own(people) or own(titles):
            part = Slot(
                whole.dates,
                starts or whole.starts,
                own(people),
                own(titles),
                places or whole.places,
            )
            parts.append((group, part))
    has_several = (
        max(sum(bool(x.people) for _, x in parts), sum(bool(x.titles) for _, x in parts)) > 1
    )
    return parts if has_several else []


def _distance(anchor: Span, span: Span, side: int, text: str) -> int:
    """Any anchor in the line is nearer than one outside it, and there any on the given side."""
    first, second = sorted((anchor, span))
    gap, is_on_side = max(anchor.gap_to(span), 0), (first is anchor) == (side == 1)
    if gap >= FARTHEST:
        return OUT_OF_REACH
    if "\n" not in text[first.end : second.start]:
        return gap if is_on_side else FARTHEST + gap
    return 2 * FARTHEST + gap if is_on_side else OUT_OF_REACH


def _by_clock(spans: Sequence[Span]) -> list[list[Span]]:
    groups: list[list[Span]] = []
    for span in spans:
        if same := next((x for x in groups if _clock(x).fits(_clock([span]))), None):
            same.append(span)
        else:
            groups.append([span])
    return groups


def _clock(spans: Sequence[Span]) -> Clock:
    """Of mentions of one time, the one that says most."""
    return max(filter(None, map(clock_of, spans)), key=lambda clock: clock.is_certain)


# One talk


def _talk(slot: Slot, announcement: Announcement) -> Talk:
    day = day_of(slot.dates, announcement)
    doubts = list(day.doubts) if day else []
    starts = [x for x in slot.starts if not (day and _is_of_another_day(x, day.date, announcement))]
    times = [Value(group) for group in _by_clock(starts or slot.starts)]
    when, title, place = map(_best, (times, slot.titles, slot.places))
    start = end = zone = None
    if when:
        ends = _ends_of(when.spans, announcement)
        start, end = start_and_end(
            _clock(when.spans), _clock(ends) if ends else None, announcement.text
        )
        on = day.date if day else announcement.sent.date()
        zone = next(
            filter(None, (zone_after(x, on, announcement) for x in when.spans + ends)), None
        )
        doubts += ["The text names another start too."] * any(
            x is not when and x.confidence >= SURE for x in times
        )
    people = _speakers(slot.people)
    named = {
        "date": Value(slot.dates) if day else None,
        "start": when,
        "title": title,
        "place": place,
    }
    found = [*named.items(), *(("speaker", person) for person in people)]
    doubts += [
        f"The tagger is not sure of the {x}."
        for x, value in found
        if value and value.confidence < SURE
    ]
    return Talk(
        announcement,
        day and day.date,
        start,
        end,
        zone,
        title and title.text,
        tuple(person.text for person in people),
        place and place.text,
        tuple(dict.fromkeys(doubts)),
        min((value.confidence for _, value in found if value), default=0),
    )


def _is_of_another_day(start: Span, day: date, announcement: Announcement) -> bool:
    """Whether there are dates beside the time, and none of them can mean the day."""
    beside = [
        meanings(x.words, announcement.sent.date()).days
        for x in announcement.spans_of("date")
        if x.gap_to(start) < BESIDE
    ]
    return any(beside) and not any(day in days for days in beside)


def _best(values: Sequence[Value]) -> Value | None:
    """Of several that are about as sure, the first."""
    top = max((value.confidence for value in values), default=0)
    return next((value for value in values if value.confidence >= 0.85 * top), None)


def _speakers(people: Sequence[Value], least_confidence: float = SURE) -> list[Value]:
    """A lone first name that belongs to no full one counts only if there is none."""
    sure = [each for each in people if each.confidence >= least_confidence]
    full = [each for each in sure if len(words_of(each.text)) > 1]
    return full or sure or list(filter(None, [_best(people)]))


def _ends_of(starts: Sequence[Span], announcement: Announcement) -> list[Span]:
    """The end time that follows one of these before any other time does."""
    times = sorted(filter(clock_of, announcement.spans_of("stime", "etime")))
    pairs = pairwise(times)
    ends = [b for a, b in pairs if a in starts and b.label == "etime" and a.gap_to(b) < 3 * BESIDE]
    return next(iter(_by_clock(ends)), [])
