"""Mail and pages, wherever a file or a folder is accepted."""

import csv
import io
import tarfile
from pathlib import Path

import pytest

from tests.command import rows_of

FROM_LINE = "From ann@example.org Thu Jan  1 10:00:00 2026\n"


def message(subject, sender="ann@example.org"):
    return f"From: A <{sender}>\nDate: 1 Jan 2026 10:00 +0100\nSubject: {subject}\n\nSee you.\n"


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.fixture
def trained(linclass):
    linclass("train tickets.csv model --dev-share 0")
    return linclass


def test_a_mixed_folder_is_read_by_the_kind_of_each_file(trained):
    write(
        {
            "in/a.eml": message("golf"),
            "in/b.html": "<html><title>opera</title><p>At <b>4</b></p></html>",
            "in/c.md": "# <b>judo</b>",
            "in/d.txt": message("golf"),
            "in/Inbox": f"{FROM_LINE}{message('one')}\n{FROM_LINE}\n{FROM_LINE}{message('two')}",
            "in/box/cur/1700000000.1.host": message("three"),
        }
    )
    result = trained("predict model in")
    assert {row["id"]: row["text"] for row in rows_of(result)} == {
        "Inbox:1": "one\n\nSee you.",
        "Inbox:10": "two\n\nSee you.",
        "a.eml": "golf\n\nSee you.",
        "b.html": "opera\n\nAt 4",
        "box/cur/1700000000.1.host": "three\n\nSee you.",
        "c.md": "# <b>judo</b>",
        "d.txt": message("golf"),
    }
    assert "Read 7 documents" in trained("review in --model model").err


def test_a_single_file_or_a_pipe(trained):
    write({"a.eml": message("golf"), "a.mbox": FROM_LINE + message("golf"), "a.htm": "<p>golf</p>"})
    [row] = csv.DictReader(io.StringIO(trained("predict model a.eml --keep-columns --to csv").out))
    assert (row["label"], row["sender"]) == ("sport", "ann@example.org")
    assert row["date"] == "2026-01-01T10:00:00+01:00" and "text (input)" not in row
    assert rows_of(trained("predict model a.mbox --id-column sender"))[0]["id"] == row["sender"]
    assert rows_of(trained("predict model a.htm"))[0]["text"] == "golf"
    assert "Subject" not in trained("explain model a.eml").out
    assert (
        rows_of(trained("predict model --format mail", stdin=message("golf")))[0]["text"]
        == row["text"]
    )
    assert "From:" in rows_of(trained("predict model a.eml --format text --no-lines"))[0]["text"]


@pytest.mark.parametrize("name", ["{label}/{n}.eml", "{label}/cur/170000000{n}.1.host"])
def test_folders_of_mail_train_with_the_sender_as_a_feature(linclass, name):
    senders = {"work": "boss@example.org", "home": "ann@example.org"}
    pairs = ((label, n) for label in senders for n in range(6))
    write({"in/" + name.format(label=x, n=n): message(f"Hi {n}", senders[x]) for x, n in pairs})
    with tarfile.open("in.tgz", "w:gz") as archive:
        archive.add("in")
    for data in ("in", "in.tgz"):
        said = linclass(f"train {data} model --feature-column sender --dev-share 0").err
        assert "2 labels (home, work)" in said and "the feature in column 'sender'" in said
    write({"new.eml": message("Hi", senders["work"])})
    assert rows_of(linclass("predict model new.eml"))[0]["label"] == "work"
    assert "no column 'to'" in linclass("train in other --feature-column to", fails=True).err


def test_the_folders_of_a_maildir_are_no_labels(linclass):
    write({f"in/{x}/1700000000.{x}.host": message(x) for x in ("cur", "new")})
    assert "holds no labels" in linclass("train in model", fails=True).err


def test_html_marks_no_entities_but_inline_tags_do_under_any_ending(linclass):
    write({f"in/{x}/1.html": f"<p>About <b>{x}</b></p>" for x in ("golf", "opera")})
    assert "The first: 'About golf', with golf." in linclass("train in model").err
    for name in ("a.html", "a.eml"):
        write({name: "Subject: at <time>4 pm</time> today\n"})
        assert "'4 pm' as time" in linclass(f"convert {name} a.spacy").err
