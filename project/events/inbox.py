"""The texts of an inbox with their spans, as `linclass predict` gives them."""

import json
import re
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from dateutil import parser

from scripts.seminars import fail

LEAST_CONFIDENCE = 0.1
"""Under the tagger's own threshold: a doubtful span is of use where a field has no other."""

DATE_LINE = re.compile(
    r"""(?im)^(?:date|sent|published|posted)\s*[:=]\s*["']?(.*\d{4}.*?)["']?\s*$"""
)
DATE_IN_NAME = re.compile(r"(?:19|20)\d\d-\d\d-\d\d")
HEAD = 600
"""The characters in which a text file may have a header, or front matter."""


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
    """If not, `sent` is only the time at which the file was saved."""

    @property
    def subject(self) -> str:
        return self.text.strip().partition("\n")[0]

    def spans_of(self, *labels: str) -> list[Span]:
        return [span for span in self.spans if span.label in labels]


def tagged_inbox(model: Path, mail: Path) -> tuple[list[Announcement], list[str]]:
    """With the warnings of reading, which name any file that was left out."""
    flags = ["--keep-columns", "--no-cats", "--threshold", str(LEAST_CONFIDENCE)]
    is_text = mail.is_file() and mail.suffix.lower() in (".txt", ".md")
    flags += ["--format", "text", "--no-lines"] * is_text
    command = [
        sys.executable,
        "-m",
        "spacy_linclass",
        "predict",
        *flags,
        "--",
        str(model),
        str(mail),
    ]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    messages = result.stderr.splitlines()
    if result.returncode:
        fail("\n".join(messages).replace("Error: ", ""))
    rows = map(json.loads, filter(None, result.stdout.split("\n")))
    warnings = [x.removeprefix("Warning: ") for x in messages if x.startswith("Warning: ")]
    return [_announcement(row, mail) for row in rows], warnings


def spans_in(row: dict[str, Any]) -> list[Span]:
    return [Span(**entity) for entity in row["entities"]]


def _announcement(row: dict[str, Any], mail: Path) -> Announcement:
    name = row["id"] if mail.is_dir() else row["id"].replace(str(mail), mail.name, 1)
    if sent := _stated_date(row, name):
        return Announcement(name, row["text"], spans_in(row), sent)
    file = mail / name if (mail / name).is_file() else mail
    saved = datetime.fromtimestamp(file.stat().st_mtime)
    return Announcement(name, row["text"], spans_in(row), saved, is_dated=False)


def _stated_date(row: dict[str, Any], name: str) -> datetime | None:
    """A mail's own; else that of a file's header or front matter, or that in its name."""
    stated = row.get("date"), *DATE_LINE.findall(row["text"][:HEAD]), *DATE_IN_NAME.findall(name)
    for text in filter(None, stated):
        with suppress(ValueError, OverflowError):
            return parser.parse(text, ignoretz=text is not stated[0])
    return None
