"""Which day a text means, given the day on which it was sent.

A mention such as "Tuesday" or "3/4" can mean several days. Each mention votes for all of its own,
so "tomorrow" in the subject and "3/4" in the body settle on one.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from itertools import product
from typing import NamedTuple

from dateutil import parser

from events.inbox import Announcement, Span
from events.sending import DAY, MONTH, NAMES, YEARS

DAYS_AHEAD = {"today": 0, "tonight": 0, "tonite": 0, "tomorrow": 1}
TODAY = re.compile(r"(?i)this (morning|afternoon|evening|lunchtime)")
SPELLINGS = {"tues": "tue", "weds": "wed", "thur": "thu", "thurs": "thu"}
PIECE = re.compile(r"(\d{4}-\d\d?-\d\d?|\d+(?:[/.-]\d+)+|\d+)(?:st|nd|rd|th)?|([^\W\d_]+)", re.I)
"""A number or a date in figures; or a word."""
TIME = re.compile(r"(?i)\b\d\d?(?::\d\d|(?:\.\d\d)? ?[ap]\.?m\b)(?: ?[ap]\.?m\b)?")
SHORT_YEAR = re.compile(
    rf"(?i)(?:^(?!.*{MONTH}.*{MONTH}).*{DAY}[ /-]?{MONTH}[ /-]?|['’]|\b(?=[4-9]))\d\d$"
)
NO_CERTAIN_DAY = {"last", "past", "first", "second", "third", "fourth", "after", "before"}
"""As in "last Friday", "every second Tuesday" or "the Monday after Easter"."""

PAST = 10
"""A day before the mail counts as so many times as far as one after it."""
WITHOUT_YEAR, WITHOUT_MONTH = range(-120, 335), range(-6, 62)
"""How many days after the mail such a date may lie."""
FULL, DAY_ONLY, RELATIVE = 1.0, 0.6, 0.4
"""A vote's weight. A word such as "tomorrow" may be quoted from an older mail."""


class Day(NamedTuple):
    """A day, and why it may be the wrong one."""

    date: date
    doubts: tuple[str, ...] = ()


class Meanings(NamedTuple):
    """The days that one mention may mean, the likeliest first."""

    days: list[date]
    weight: float
    has_year: bool = False
    doubt: str = ""


def day_of(spans: Sequence[Span], announcement: Announcement) -> Day | None:
    sent = announcement.sent.date()
    mentions = [(span, meanings(span, announcement)) for span in spans]
    votes: dict[date, float] = defaultdict(float)
    for number, (span, each) in enumerate(mentions):
        written = announcement.day_of_writing(span)
        for rank, day in enumerate(each.days):
            # The day of sending, written out, is mostly that of a byline.
            is_likely = day > written or (day == written and each.weight < FULL)
            is_likely |= not announcement.is_dated and each.has_year
            is_in_subject = span.end <= len(announcement.subject)
            prior = 0.8**rank * 0.9**number * (1 if is_likely else 0.3) * (1 + is_in_subject)
            votes[day] += span.confidence * each.weight * prior
    if not votes:
        return None
    best = max(votes, key=votes.__getitem__)
    agreeing = [each for _, each in mentions if best in each.days]
    doubts = [agreeing[0].doubt] * all(each.doubt for each in agreeing)
    if not (announcement.is_dated or any(each.has_year for each in agreeing)):
        if max(each.weight for each in agreeing) < FULL:
            return None  # "on Tuesday" says nothing without the day on which it was said
        doubts.append("The year is a guess, since the text does not say when it was sent.")
    elif announcement.is_dated and best < sent:
        doubts.append("The day lies before that on which the text was sent.")
    if any(each.weight == FULL and each.days and best not in each.days for _, each in mentions):
        doubts.append("The text names another day too.")
    return Day(best, tuple(doubts))


def meanings(span: Span, announcement: Announcement) -> Meanings:
    text, sent = TIME.sub("", span.words).strip(), announcement.day_of_writing(span)
    pieces = [(number, SPELLINGS.get(x.lower(), x.lower())) for number, x in PIECE.findall(text)]
    numbers, words = [x for x, _ in pieces if x], [x for _, x in pieces if x]
    weekday = next((x for x in map(NAMES.weekday, words) if x is not None), None)
    month = next(filter(NAMES.month, words), None)
    if month:
        return _of_a_named_month(text, month, weekday, sent)
    if numbers:
        return _of_the_calendar(" ".join(numbers), weekday, sent)
    if "day after tomorrow" in text.lower():
        return Meanings([sent + timedelta(2)], RELATIVE)
    ahead = [DAYS_AHEAD[word] for word in words if word in DAYS_AHEAD]
    ahead += [0] * bool(TODAY.search(text))
    if ahead:
        return Meanings([sent + timedelta(ahead[0])], RELATIVE)
    if weekday is None or NO_CERTAIN_DAY.intersection(words):
        return Meanings([], 0)
    n_days = (weekday - sent.weekday()) % 7
    if "next" not in words:
        return Meanings([sent + timedelta(n_days + week) for week in (0, 7)], RELATIVE)
    is_this_week = n_days and weekday > sent.weekday()
    weeks = (7, 0) if n_days < 3 * is_this_week or (is_this_week and "week" in words) else (0, 7)
    doubt = f'"{text}" may mean this week or the next.' if is_this_week else ""
    return Meanings([sent + timedelta((n_days or 7) + x) for x in weeks], RELATIVE, doubt=doubt)


def _of_a_named_month(text: str, month: str, weekday: int | None, sent: date) -> Meanings:
    """dateutil would take the 12 of "March 11-12" for a year, so it is given only the first day."""
    days = re.findall(r"(?<!\d)\d\d?(?!\d)", text)
    years = re.findall(r"\d{4}", text) or ([days.pop()] if SHORT_YEAR.search(text) else [])
    if not days:
        return Meanings([], 0)
    each = _of_the_calendar(" ".join([days[0], month, *years[:1]]), weekday, sent)
    return each._replace(doubt=f'Of "{text}", only the first day is taken.') if days[1:] else each


def _of_the_calendar(text: str, weekday: int | None, sent: date) -> Meanings:
    found = dict(_days_in(text, sent))
    fitting = [day for day in found if weekday in (None, day.weekday())]
    days = sorted(
        fitting or found, key=lambda day: max((day - sent).days, PAST * (sent - day).days)
    )
    days = [x for n, x in enumerate(days) if all(f"{x:%m%d}" != f"{y:%m%d}" for y in days[:n])]
    if not days:
        return Meanings([], 0)
    has_year, has_month = found[days[0]]
    doubt = "" if fitting else "The weekday does not fit the date."
    near = [day for day in days if 0 <= (day - sent).days < 120] or days[: 1 + has_year]
    if has_month and near[1:]:
        doubt = doubt or f"{text} may have the day or the month first."
    return Meanings(days, FULL if has_month else DAY_ONLY, has_year, doubt)


def _days_in(text: str, sent: date) -> Iterator[tuple[date, tuple[bool, bool]]]:
    """Each with whether the year and the month were stated.

    dateutil fills in what a text lacks from a default. Two defaults show what that is.
    """
    is_in_figures = re.fullmatch(r"\d\d?[/.-]\d\d?([/.-]\d+)?", text)
    spelled = text.replace(".", "/")
    for day_first in (
        (False, True) if is_in_figures else (text[:2].strip().isdigit() and not text[:4].isdigit(),)
    ):
        with suppress(ValueError, OverflowError):
            one, other = (
                parser.parse(spelled, dayfirst=day_first, default=default)
                for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
            )
            has_year, has_month = one.year == other.year, one.month == other.month
            years = [one.year] if has_year else range(sent.year - 1, sent.year + 2)
            months = [one.month] if has_month else range(1, 13)
            for year, month in product(years, months) if one.day == other.day else ():
                with suppress(ValueError):  # such as the 30th of February
                    day = date(year, month, one.day)
                    reach = WITHOUT_YEAR if has_month else WITHOUT_MONTH
                    if year in YEARS and (has_year or (day - sent).days in reach):
                        yield day, (has_year, has_month)
