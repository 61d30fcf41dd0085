import fcntl
import json
import os
import pty
import re
import struct
import subprocess
import sys
import termios
from pathlib import Path

import pytest
import spacy

from tests.toy import PROBE, ROOT, assert_learned


@pytest.mark.parametrize(
    ("source", "options", "factory", "labels"),
    [
        ("tickets.csv", "", "linclass_textcat", "3 labels (arts, science, sport)"),
        (
            "tickets.csv",
            "--component textcat-multilabel",
            "linclass_textcat_multilabel",
            "3 labels",
        ),
        ("mails", "--decoder viterbi --learner logistic", "linclass_ner", "2 labels (place, time)"),
    ],
)
def test_from_files_to_a_pipeline(linclass, source, options, factory, labels):
    result = linclass(f"train {source} new/model --lang da {options}")
    assert "Read 60 documents" in result.err and labels in result.err
    assert "on 60 documents, too few to spare" in result.err and "epoch" not in result.err
    assert "Training F1" in result.out
    assert "100.0 on the training data, 100.0 in 5-fold cross-validation" in result.out
    nlp = spacy.load("new/model")
    assert (nlp.lang, nlp.pipe_names) == ("da", [factory])
    assert_learned(nlp(PROBE), factory)


def test_warnings_are_counted_and_located_and_training_goes_on(linclass):
    with open("tickets.csv", "a") as file:
        file.write("no label\n" * 8)
    lines = linclass("train tickets.csv model").err.splitlines()
    assert lines[0] == "Warning: tickets.csv, line 62: the row has no label, and is left out."
    assert lines[5].endswith("8 in all. The others are at tickets.csv, line 67, 68, 69")


def test_the_first_example_of_the_readme_gives_the_right_answer(linclass):
    result = linclass("train", str(ROOT / "examples" / "tickets.csv"), "model")
    assert "with the text in column 'text' and the label in column 'label'" in result.err
    text = re.search(r'linclass explain model "(.*)"', (ROOT / "README.md").read_text("utf-8"))[1]
    assert linclass("explain model", text).out.startswith("delivery leads")


@pytest.mark.slow
def test_progress_shows_on_a_terminal(linclass):
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    command = [sys.executable, "-m", "spacy_linclass", "train", "mails", "model"]
    subprocess.run(command, stderr=terminal, stdout=subprocess.DEVNULL, check=True)
    assert b"0/10" in os.read(screen, 100_000)


def test_nested_spans_through_the_command(linclass):
    lines = [f"Ask <org>Bank of <city>{x}</city></org> today" for x in ("Rome", "Oslo", "Lima")]
    Path("banks.txt").write_text("\n".join(lines))
    linclass("train banks.txt model --lines --spans-key sc")
    assert (
        linclass("predict model --to inline", stdin="Ask Bank of Oslo today").out == lines[1] + "\n"
    )
    assert json.loads(linclass("evaluate model banks.txt --json").out)["ents"]["n_overlapping"] == 0
