"""From the spans of one text to the talks that it announces."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, time, tzinfo
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from events.changes import CALLED_OFF, CANCELLED, MOVED, RELOCATED, REPLY, new_ones
from events.dates import FULL, day_of, meanings
from events.inbox import Announcement, Span
from events.times import ALL_TIMES, Clock, clock_of, start_and_end, unknown_zone_at, zone_at
from events.values import Value, joined, words_of

SURE = 0.5
"""A value under this confidence is taken only if its field has no other, and is a doubt."""
FARTHEST = 300
"""Characters from a talk's time in a programme to its title or its speaker."""
OUT_OF_REACH = 5 * FARTHEST
BESIDE = 30
"""Characters between a date and its time."""


@dataclass(frozen=True)
class Talk:
    """What one text says of one talk. None stands for what it does not say."""

    source: Announcement
    position: int
    """Of its title or its speaker in the text."""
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
    is_cancelled: bool
    is_moved: bool
    """Whether the text says that the day or the time has changed."""
    is_relocated: bool

    @property
    def is_change(self) -> bool:
        return self.is_cancelled or self.is_moved or self.is_relocated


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
    slots = [part for slot in slots for part in _by_place(slot, announcement)]
    return [_talk(slot, announcement, is_alone=len(slots) == 1) for slot in slots]


# Programmes


def _by_day(whole: Slot, announcement: Announcement) -> list[Slot]:
    """A term's programme has a talk for each date."""
    groups, sent = defaultdict(list), announcement.sent.date()
    surest = max((span.confidence for span in whole.dates), default=0)
    for span in whole.dates:
        each = meanings(span, announcement)
        is_byline = announcement.is_dated and each.has_year and each.days == [sent]
        if each.days and each.weight == FULL and span.confidence >= SURE * surest and not is_byline:
            groups[each.days[0]].append(span)
    parts = _shared_out(whole, list(groups.values()), announcement.text)
    return [part._replace(dates=anchors) for anchors, part in parts] or [whole]


def _by_time(day: Slot, announcement: Announcement) -> list[Slot]:
    sure = [span for span in day.starts if span.confidence >= SURE / 2]
    parts = _shared_out(day, _by_clock(sure), announcement.text)
    return [part._replace(starts=anchors) for anchors, part in parts] or [day]


def _by_place(slot: Slot, announcement: Announcement) -> list[Slot]:
    """Talks at the same time, each with its own mention of that time, speaker, title and place."""
    parts = _shared_out(slot, [[span] for span in slot.starts], announcement.text)
    are_whole = all(x.people and x.titles and x.places != slot.places for _, x in parts)
    return [part for _, part in parts] if parts and are_whole else [slot]


def _shared_out(whole: Slot, groups: list[list[Span]], text: str) -> list[tuple[list[Span], Slot]]:
    """Each group of dates or times that has a speaker or a title of its own, if several have.

    Either all of them stand before their talks, or all after. The nearer way is taken.
    """
    people = _speakers(whole.people, least_confidence=SURE / 2)
    titles = [each for each in whole.titles if each.confidence >= SURE / 2]
    if len(groups) < 2 or max(len(people), len(titles)) < 2:
        return []
    anchors = sorted((span, number) for number, group in enumerate(groups) for span in group)

    @cache
    def nearest(span: Span, side: int) -> tuple[int, int]:
        """The distance to the nearest anchor, and its group, which is -1 if there is none."""
        at = bisect_left(anchors, (span, 0))
        beside = anchors[max(at - 1, 0) : at + 1]
        return min((OUT_OF_REACH, -1), *((_distance(a, span, side, text), n) for a, n in beside))

    def owner(value: Value, side: int) -> tuple[int, int]:
        return min(nearest(span, side) for span in value.spans)

    side = min((1, -1), key=lambda x: sum(owner(value, x)[0] for value in people + titles))
    own = defaultdict[int, Slot](lambda: Slot(whole.dates, [], [], [], []))
    for span in whole.starts:
        own[nearest(span, side)[1]].starts.append(span)
    for person in people:
        own[owner(person, side)[1]].people.append(person)
    for title in titles:
        own[owner(title, side)[1]].titles.append(title)
    for place in whole.places:
        for number in {nearest(span, side)[1] for span in place.spans}:
            own[number].places.append(place)
    parts = [
        (group, x._replace(starts=x.starts or whole.starts, places=x.places or whole.places))
        for number, group in enumerate(groups)
        if (x := own[number]).people or x.titles
    ]
    has_several = (
        max(sum(bool(x.people) for _, x in parts), sum(bool(x.titles) for _, x in parts)) > 1
    )
    return parts if has_several else []


def _distance(anchor: Span, span: Span, side: int, text: str) -> int:
    """An anchor in the line is nearest, then one in the paragraph. In each, the side counts."""
    first, second = sorted((anchor, span))
    gap, is_on_side = max(anchor.gap_to(span), 0), (first is anchor) == (side == 1)
    if gap >= FARTHEST:
        return OUT_OF_REACH
    between = text[first.end : second.start]
    rank = 2 * ("\n" in between) + 2 * ("\n\n" in between) + (not is_on_side)
    return min(rank * FARTHEST + gap, OUT_OF_REACH)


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


def _talk(slot: Slot, announcement: Announcement, is_alone: bool) -> Talk:
    new_dates, new_starts = new_ones(slot.dates, announcement), new_ones(slot.starts, announcement)
    new_places = [x for x in slot.places if new_ones(x.spans, announcement)]
    day = day_of(new_dates or slot.dates, announcement)
    doubts = list(day.doubts) if day else []
    starts = [x for x in slot.starts if not (day and _is_of_another_day(x, day.date, announcement))]
    times = [Value(group) for group in _by_clock(new_starts or starts or slot.starts)]
    when, title, place = map(_best, (times, slot.titles, new_places or slot.places))
    start = end = zone = None
    if when:
        on = day.date if day else announcement.sent.date()
        start, end, zone, more = _times(when, times, on, announcement)
        doubts += more
    is_cancelled = not new_dates and _is_cancelled(slot, announcement, is_alone)
    if not (is_cancelled or new_dates) and is_alone and CALLED_OFF.search(announcement.text):
        doubts.append("The text says that something is cancelled or postponed.")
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
        next((min(x.spans).start for x in (title, *people) if x), 0),
        day and day.date,
        start,
        end,
        zone,
        title and title.text,
        tuple(person.text for person in people),
        place and place.text,
        tuple(dict.fromkeys(doubts)),
        min((value.confidence for _, value in found if value), default=0),
        is_cancelled,
        bool(new_dates or new_starts or MOVED.search(announcement.subject)),
        bool(new_places or RELOCATED.search(announcement.subject)),
    )


def _times(
    when: Value, times: list[Value], day: date, announcement: Announcement
) -> tuple[time, time | None, tzinfo | None, list[str]]:
    """The start, the end, their zone, and the doubts."""
    text = announcement.text

    def zone_of(spans: list[Span]) -> tzinfo | None:
        return next(filter(None, (zone_at(x.end, day, announcement) for x in spans)), None)

    ends = _ends_of(when.spans, announcement)
    zone = zone_of(when.spans + ends)
    if zone_of(ends) not in (None, zone):
        ends = []  # "3 pm ET - noon PT" is mostly one time
    if not zone and (match := ALL_TIMES.search(text)):
        zone = zone_at(match.end(), day, announcement)
    near = [text[max(x.start - 3 * BESIDE, 0) : x.end + BESIDE] for x in when.spans]
    context = " ".join([announcement.subject, *near])
    start, end = start_and_end(_clock(when.spans), _clock(ends) if ends else None, context)
    others = [x.spans for x in times if x is not when and x.confidence >= SURE]
    zones = (zone_of(x + _ends_of(x, announcement)) for x in others)
    doubts = ["The text names another start too."] * any(
        not zone or x in (None, zone) for x in zones
    )
    unknown = (
        [] if zone else filter(None, (unknown_zone_at(x.end, text) for x in when.spans + ends))
    )
    doubts += [f'"{x}" is not a known time zone, so the time is taken as local.' for x in unknown]
    return start, end, zone, doubts


def _is_cancelled(slot: Slot, announcement: Announcement, is_alone: bool) -> bool:
    """By the subject, unless the word is the title's; or by a reply's own words."""
    subject = announcement.subject
    if not CANCELLED.search(subject):
        own_words = announcement.text[
            : announcement.stamps[0].start if announcement.stamps else None
        ]
        return bool(is_alone and REPLY.match(subject) and CALLED_OFF.search(own_words))
    named = {x for x in announcement.spans_of("speaker") if x.end <= len(subject)}
    is_meant = is_alone or not named or any(named.intersection(x.spans) for x in slot.people)
    return is_meant and not any(CANCELLED.search(x.text) for x in slot.titles)


def _is_of_another_day(start: Span, day: date, announcement: Announcement) -> bool:
    """Whether there are dates beside the time, and none of them can mean the day."""
    beside = [
        meanings(x, announcement).days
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
    near = range(starts[0].start, starts[-1].end + 3 * BESIDE)
    times = [x for x in announcement.spans_of("stime", "etime") if x.start in near and clock_of(x)]
    pairs = pairwise(times)
    ends = [b for a, b in pairs if a in starts and b.label == "etime" and a.gap_to(b) < 3 * BESIDE]
    return next(iter(_by_clock(ends)), [])
