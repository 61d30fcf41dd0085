"""The texts of an inbox with their spans, as `linclass predict` gives them."""

import json
import re
import subprocess
import sys
from bisect import bisect
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from events.sending import HEAD, Stamp, first_date, stamps_in, stated_date
from scripts.seminars import fail

LEAST_CONFIDENCE = 0.1
"""Under the tagger's own threshold: a doubtful span is of use where a field has no other."""

ADVICE_ON_FLAGS = re.compile(r"(, or|\. See) [^.]*?--[a-z].*(?=\.$)")
"""They are those of `linclass predict`, which the user has not called."""


class Span(NamedTuple):
    """A mention of one of the six fields."""

    start: int
    end: int
    label: str
    text: str
    confidence: float

    def gap_to(self, other: "Span") -> int:
        """The characters between the two. Negative if they overlap."""
        return max(self.start - other.end, other.start - self.end)

    @property
    def words(self) -> str:
        """On one line, without the marks of quotation and emphasis that it has run over."""
        return " ".join(re.sub(r"\n[>\s]*|\*\*|__|\]\([^)\s]*\)|[\[\]]", " ", self.text).split())


@dataclass(frozen=True, eq=False)
class Announcement:
    """A mail, a page or a post."""

    file: str
    text: str
    spans: list[Span]
    sent: datetime
    is_dated: bool = True
    """If not, `sent` is only a date near the top, or the time at which the file was saved."""

    @cached_property
    def subject(self) -> str:
        return self.text.strip().partition("\n")[0]

    def spans_of(self, *labels: str) -> list[Span]:
        return [span for span in self.spans if span.label in labels]

    @cached_property
    def stamps(self) -> list[Stamp]:
        return stamps_in(self.text)

    def day_of_writing(self, span: Span) -> date:
        """In a quoted or forwarded mail, "tomorrow" counts from that mail's day."""
        if number := bisect(self.stamps, span.start, key=lambda stamp: stamp.end):
            stamp = self.stamps[number - 1]
            has_marks = self.text[stamp.end : span.start].lstrip().startswith(">")
            if not has_marks or self.text[self.text.rfind("\n", 0, span.start) + 1] == ">":
                return stamp.sent.date()
        return self.sent.date()


def tagged_inbox(model: Path, mail: Path) -> tuple[list[Announcement], list[str]]:
    """With the warnings of reading, which name any file that was left out."""
    flags = ["--keep-columns", "--no-cats", "--threshold", str(LEAST_CONFIDENCE)]
    is_text = mail.is_file() and mail.suffix.lower() in (".txt", ".md")
    flags += ["--format", "text", "--no-lines"] * is_text
    predict = [sys.executable, "-m", "spacy_linclass", "predict"]
    command = [*predict, *flags, "--", str(model), str(mail)]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    messages = [ADVICE_ON_FLAGS.sub("", x) for x in result.stderr.splitlines()]
    if result.returncode:
        fail("\n".join(messages).replace("Error: ", ""))
    rows = map(json.loads, filter(None, result.stdout.split("\n")))
    warnings = [x.removeprefix("Warning: ") for x in messages if x.startswith("Warning: ")]
    return [announcement_of(row, mail) for row in rows], warnings


def announcement_of(row: dict[str, Any], mail: Path) -> Announcement:
    name = row["id"] if mail.is_dir() else row["id"].replace(str(mail), mail.name, 1)
    text, spans = row["text"], [Span(**entity) for entity in row["entities"]]
    if sent := stated_date(row.get("date", ""), text, name):
        return Announcement(name, text, spans, sent)
    files = mail / name, mail / name.rpartition(":")[0], mail  # an mbox's mail is "file:line"
    saved = datetime.fromtimestamp(next(filter(Path.exists, files)).stat().st_mtime)
    near = first_date(text[:HEAD], may_guess=True) or saved
    return Announcement(name, text, spans, near, is_dated=False)
