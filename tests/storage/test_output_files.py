"""Writing a file harms neither the input nor an earlier output."""

import json
import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from spacy_linclass.storage.files import opened
from tests.storage.disk import mode, shell, snapshot


def test_two_writers_do_not_mix_their_rows(tmp_path):
    with opened(tmp_path / "out") as first:
        first.write(b"first")
        with opened(tmp_path / "out") as second:
            second.write(b"the second")
    assert snapshot(tmp_path) == {tmp_path / "out": b"first"}


@pytest.mark.slow
def test_the_input_is_not_written_under_another_name(linclass, monkeypatch):
    linclass("train tickets.csv m")
    Path("in.txt").write_text("golf\n")
    Path("mails/link.txt").symlink_to("../in.txt")
    for output in ("in.txt", "mails/link.txt"):
        assert "lies in the input" in linclass(f"predict m mails -o {output}", fails=True).err
    with open("in.txt", "a") as appended, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", appended)
        for source in ("in.txt", "mails"):
            assert "Standard output" in linclass(f"predict m {source}", fails=True).err
    assert "is the input" in shell("linclass predict m -o in.txt < in.txt").stderr
    assert Path("in.txt").read_text() == "golf\n"


@pytest.mark.slow
def test_a_log_is_added_to(linclass):
    linclass("train tickets.csv m")
    Path("log").write_text("before\n")
    shell("echo golf | linclass predict m -o /dev/stdout >> log")
    with open("log", "a") as log:
        linclass(f"predict m -o /dev/fd/{log.fileno()}", stdin="opera")
    before, *rows = Path("log").read_text().splitlines()
    assert before == "before" and [json.loads(row)["label"] for row in rows] == ["sport", "arts"]


@pytest.mark.parametrize("command", ["predict m tickets.csv -o", "convert tickets.csv"])
def test_an_output_keeps_its_mode_and_a_read_only_one_stays(linclass, command):
    linclass("train tickets.csv m")
    Path("real").touch(0o600)
    Path("out.spacy").symlink_to("real")
    linclass(command, "out.spacy")
    assert mode("real") == 0o600 and Path("real").read_bytes() and Path("out.spacy").is_symlink()
    Path("real").write_text("final")
    os.chmod("real", 0o444)
    assert "out.spacy is read-only" in linclass(command, "out.spacy", fails=True).err
    assert Path("real").read_text() == "final"


def test_a_failed_run_leaves_the_earlier_output_and_the_input(linclass):
    linclass("train tickets.csv model")
    Path("out.csv").write_text("earlier")
    Path("bad.txt").write_bytes(b"golf\n" * 9000 + b"\xff")
    assert "line 9001" in linclass("predict model bad.txt -o out.csv", fails=True).err
    assert "is the input" in linclass("predict model out.csv -o ./out.csv", fails=True).err
    for output in ("mails/00.txt", "model/config.cfg"):
        assert "lies in the input" in linclass(f"predict model mails -o {output}", fails=True).err
    assert Path("out.csv").read_text() == "earlier" and not list(Path().glob(".*"))


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_no_partial_file_outlasts_a_signal(linclass, number):
    linclass("train tickets.csv m")
    Path("out.jsonl").write_text("earlier")
    command = [sys.executable, "-m", "spacy_linclass", "predict", "m", "--lines", "-o", "out.jsonl"]
    heed = partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup
    with subprocess.Popen(command, stdin=subprocess.PIPE, preexec_fn=heed) as process:
        process.stdin.write(b"golf\n" * 5000)
        process.stdin.flush()
        while not any(file.stat().st_size for file in Path().glob(".*.partial")):
            assert process.poll() is None
            time.sleep(0.05)
        linclass("predict m tickets.csv -o other.csv")
        assert len(list(Path().glob(".*.partial"))) == 1
        process.send_signal(number)
        assert process.wait(60) == (-number if number == signal.SIGKILL else 128 + number)
    if number == signal.SIGKILL:
        linclass("predict m tickets.csv -o other.csv")
    assert Path("out.jsonl").read_text() == "earlier" and not list(Path().glob(".*"))


def test_only_our_own_partial_files_are_removed(tmp_path):
    for name in (f".{'a' * 32}.partial", ".mine.partial"):
        (tmp_path / name).write_text("x")
    with opened(tmp_path / "out"):
        pass
    assert sorted(os.listdir(tmp_path)) == [".mine.partial", "out"]


@pytest.mark.parametrize(
    "command",
    [
        "review mails --templates mine.py --to csv",
        "review mails --set word_lists.names=mine.py --to csv",
        "review mails --code mine.py --to csv",
    ],
)
def test_no_other_input_is_replaced(linclass, command):
    Path("mine.py").write_text("pass")
    assert "mine.py is the input" in linclass(command, "-o", "mine.py", fails=True).err
    assert Path("mine.py").read_text() == "pass"
