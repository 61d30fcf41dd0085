"""Turn announcements into events.ics, events.jsonl and a page to check them on."""

import argparse
import os
from pathlib import Path

from wasabi import msg

from events.files import as_icalendar, as_json_lines
from events.inbox import tagged_inbox
from events.page import as_page
from events.updates import calendar_of
from scripts.seminars import PROJECT, fail

INBOX = PROJECT / "inbox"


def mail_path(given: str) -> Path:
    path = Path(given or os.environ.get("LINCLASS_MAIL") or INBOX).expanduser()
    if not path.exists():
        fail(
            f"{path} does not exist.",
            "Give an mbox, or a folder of .eml, .html, .md or .txt files.",
        )
    return path


def make_calendar(model: Path, mail: Path, output: Path) -> None:
    if mail.is_dir() and output.resolve().is_relative_to(mail.resolve()):
        fail(f"{mail} holds the folder {output}, which would be read as mail.")
    announcements, notes = tagged_inbox(model, mail)
    events, left_out = calendar_of(announcements)
    notes += ["This is the bundled inbox, which is invented. Give yours as MAIL."] * (mail == INBOX)
    contents = {
        "events.ics": as_icalendar(events),
        "events.jsonl": as_json_lines(events),
        "index.html": as_page(events, left_out, notes),
    }
    output.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        (output / name).write_bytes(content.encode(errors="replace"))
    for note in notes:
        msg.warn(note)
    coming = [event for event in events if not event.is_cancelled]
    n_doubtful = sum(bool(event.doubts) for event in coming)
    msg.good(
        f"Texts: {len(announcements)}. Events: {len(coming)}, of which doubtful: {n_doubtful}."
    )
    msg.text(f"Cancelled: {len(events) - len(coming)}. Texts that gave no event: {len(left_out)}.")
    msg.text("Check them on this page, and then import events.ics:")
    print((output / "index.html").resolve().as_uri())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--mail", default="", help="an mbox, a file or a folder")
    parser.add_argument("--check", action="store_true", help="only see that the mail is there")
    arguments = parser.parse_args()
    path = mail_path(arguments.mail)
    if not arguments.check:
        make_calendar(arguments.model, path, arguments.output)
