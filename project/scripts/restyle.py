"""Rewriting a training announcement's times and header words as other people write them."""

import random
import re
from dataclasses import replace

from spacy_linclass import TaggedText

SHARE = 0.4
"""Of the announcements. They are changed and not copied, so no copy can cross a split."""

TIME = re.compile(r"([01]?[0-9])(?::([0-5][0-9]))? *(?:([ap])\.?m)?", re.IGNORECASE)
TIME_STYLES = ("{h24:02}:{m}", "{h24}.{m}", "{h24}h{m}", "{h}.{m}{half}", "{h}{short}{half}")

HEADER = re.compile(
    r"^[ \t]*(Who|Speaker|Place|Where|Time|Host)(?=:)", re.IGNORECASE | re.MULTILINE
)
SPEAKER = ("Speaker", "Presenter", "Guest", "Lecturer", "Presented by")
PLACE = ("Venue", "Location", "Room", "Where")
SYNONYMS = {
    "who": SPEAKER,
    "speaker": SPEAKER,
    "place": PLACE,
    "where": PLACE,
    "time": ("When", "Hours"),
    "host": ("Organizer", "Chair", "Contact", "Hosted by"),
}


def restyled(text: TaggedText) -> TaggedText:
    rng = random.Random(text.name)
    if rng.random() >= SHARE:
        return text
    style = rng.choice(TIME_STYLES)
    edits = [
        (m.start, m.end, restyled_time(text.text[m.start : m.end], style))
        for m in text.mentions
        if m.label in ("stime", "etime")
    ]
    edits += [
        (*word.span(1), rng.choice(SYNONYMS[word[1].lower()]))
        for word in HEADER.finditer(text.text)
        if not any(m.start < word.end(1) and word.start(1) < m.end for m in text.mentions)
    ]
    for start, end, new in sorted(edits, reverse=True):
        text = replaced(text, start, end, new)
    return text


def restyled_time(time: str, style: str) -> str:
    match = TIME.fullmatch(time)
    if not match or not 1 <= int(match[1]) <= 12:
        return time
    hour, minutes = int(match[1]), match[2] or "00"
    is_pm = match[3].lower() == "p" if match[3] else hour % 12 < 8  # no seminar is at 3 am
    short, half = f":{minutes}" * (minutes != "00"), "pm" if is_pm else "am"
    return style.format(h=hour, h24=hour % 12 + 12 * is_pm, m=minutes, short=short, half=half)


def replaced(text: TaggedText, start: int, end: int, new: str) -> TaggedText:
    """With other characters from `start` to `end`. The mentions after them move along."""

    def moved(edge: int) -> int:
        return edge + (len(new) - (end - start)) * (edge >= end)

    mentions = tuple(replace(m, start=moved(m.start), end=moved(m.end)) for m in text.mentions)
    return TaggedText(text.name, text.text[:start] + new + text.text[end:], mentions)
