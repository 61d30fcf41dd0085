"""Each event beside its tagged text, the doubtful ones first."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import jinja2
from markupsafe import Markup
from spacy import displacy

from events.inbox import Announcement, Span
from events.updates import Event, LeftOut

COLOURS = {
    "date": "#ffd9a8",
    "stime": "#cdc7fa",
    "etime": "#c0f5e6",
    "speaker": "#e6f5b8",
    "location": "#f9c6dc",
    "title": "#c6e2fb",
}
MARK = '<mark style="background:{bg}">{text}<small>{label}</small></mark>'
"""displaCy's own spans several lines, which would break the text's layout."""
BEFORE, AFTER = 2500, 3500
"""How many characters are shown around a talk. A long programme is shown for each of its talks."""


def as_page(events: Sequence[Event], left_out: Sequence[LeftOut], notes: Sequence[str]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True
    )
    environment.filters |= {"tagged": _tagged, "when": _when}
    by_doubt = sorted(events, key=lambda x: (-len(x.doubts), x.talks[-1].confidence))
    template = environment.get_template("page.html")
    return template.render(events=by_doubt, left_out=left_out, notes=notes) + "\n"


def _when(event: Event) -> str:
    day = f"{event.day:%A} {event.day.day} {event.day:%B %Y}"
    if not isinstance(start := event.start, datetime):
        return day
    return f"{day}, {start:%H:%M}{f'–{event.end:%H:%M}' if event.end else ''} {start:%Z}".strip()


def _tagged(announcement: Announcement, position: int = 0) -> Markup:
    """displaCy's spans cannot overlap, so of two that do, the surer is shown."""
    first, last = max(position - BEFORE, 0), position + AFTER
    opening = "… " * bool(first)
    text = opening + announcement.text[first:last] + " …" * (len(announcement.text) > last)
    inside = [x for x in announcement.spans if first <= x.start and x.end <= last]
    shown: list[Span] = []
    for span in sorted(inside, key=lambda span: -span.confidence):
        if not any(span.gap_to(x) < 0 for x in shown):
            shown.append(span)
    shift = len(opening) - first
    ents = [
        {"start": x.start + shift, "end": x.end + shift, "label": x.label} for x in sorted(shown)
    ]
    options = {"colors": COLOURS, "template": MARK}
    html = displacy.render(
        {"text": text, "ents": ents}, "ent", manual=True, jupyter=False, options=options
    )
    return Markup(html.replace("<br>", "\n"))
