"""Events as iCalendar and as JSON lines."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, timezone

import icalendar

from events.updates import Event

CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029]")
"""The library escapes a line feed. A reader may take one of these for the end of a line too."""


def as_json_lines(events: Sequence[Event]) -> str:
    rows = (
        {
            "file": event.talks[0].source.file,
            "title": event.title,
            "start": event.start.isoformat(),
            "end": event.end and event.end.isoformat(),
            "speakers": event.speakers,
            "location": event.location,
            "updated_by": [talk.source.file for talk in event.talks[1:]],
            "doubts": event.doubts,
        }
        for event in events
        if not event.is_cancelled
    )
    return "".join(json.dumps(row) + "\n" for row in rows)


def as_icalendar(events: Sequence[Event]) -> str:
    """A time without a zone is left floating, so a calendar shows it as it was written."""
    calendar = icalendar.Calendar()
    calendar.add("prodid", "-//spacy-linclass//events//EN")
    calendar.add("version", "2.0")
    seen = Counter[str]()
    for event in events:
        entry, last = icalendar.Event(), event.talks[-1].source
        n_alike = seen[event.uid]
        seen[event.uid] += 1
        entry.add("uid", f"{n_alike}-" * bool(n_alike) + event.uid)
        entry.add("sequence", len(event.talks) - 1)
        entry.add("dtstamp", last.sent.astimezone(timezone.utc))
        entry.add("dtstart", _portable(event.start))
        if event.end:
            entry.add("dtend", _portable(event.end))
        speakers = ", ".join(event.speakers)
        texts = {
            "summary": event.title or speakers or last.subject,
            "location": event.location,
            "description": "\n".join(filter(None, [speakers, *event.doubts, f"From {last.file}"])),
            "status": "CANCELLED" if event.is_cancelled else None,
        }
        for name, text in texts.items():
            if text:
                entry.add(name, icalendar.vText(CONTROL.sub(" ", text)))
        calendar.add_component(entry)
    calendar.add_missing_timezones()
    return str(calendar.to_ical().decode())


def _portable(moment: date) -> date:
    """A bare offset has no name that a calendar would know."""
    is_offset = isinstance(moment, datetime) and isinstance(moment.tzinfo, timezone)
    return moment.astimezone(timezone.utc) if isinstance(moment, datetime) and is_offset else moment
