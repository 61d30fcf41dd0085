"""The manual's examples run, and print what it shows."""

import io
import os
import re
import subprocess
import sys
from contextlib import redirect_stdout
from decimal import Decimal
from pathlib import Path

import pytest

from tests.docs.manual import BLOCK, PAGES
from tests.toy import ROOT

EXAMPLE = re.compile(r"```(python|sh|ini)\n(.*?)```(?:\n\n```text\n(.*?)```)?", re.DOTALL)
"""Code, and any output shown below it. An `ini` block is a file, named on its first line."""
SETTING_UP = re.compile(r"^(make|pip) .*", re.MULTILINE)
"""These run the tests, or install what the tests run on."""
DECIMAL = re.compile(r"(\d+\.\d+)")
TOLERANCE = 1
"""In units of a decimal's last printed place. Another CPU may add in another order, which can tip
a rounding the other way."""


def is_close(shown, printed):
    shown, printed = Decimal(shown), Decimal(printed)
    last_place = min(shown.as_tuple().exponent, printed.as_tuple().exponent)
    return abs(shown - printed) <= Decimal(TOLERANCE).scaleb(last_place)


def agrees(shown, printed):
    """Whether all is the same but for rounding. A line of `...` stands for any lines."""
    pattern = "".join(
        r"(?:.*\n)*"
        if line == "...\n"
        else DECIMAL.pattern.join(map(re.escape, DECIMAL.split(line)[::2]))
        for line in shown.splitlines(keepends=True)
    )
    match = re.fullmatch(pattern, printed)
    return bool(match) and all(map(is_close, DECIMAL.findall(shown), match.groups()))


def run_examples(text):
    names = {}
    for language, code, shown in EXAMPLE.findall(text):
        if "sentence-transformers/" in code:
            pytest.importorskip("transformers", reason="`make test-teach` runs the rest")
        if language == "ini":
            Path(code.splitlines()[0].removeprefix("# ")).write_text(code, "utf-8")
            continue
        if language == "python":
            with redirect_stdout(io.StringIO(newline=None)) as output:
                exec(code, names)
            printed = output.getvalue()
        else:
            command = ["bash", "-eo", "pipefail", "-c", SETTING_UP.sub("", code)]
            printed = subprocess.check_output(command, encoding="utf-8")
        assert not shown or agrees(shown, printed), f"{code}\nprints\n\n{printed}\nnot\n\n{shown}"


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if EXAMPLE.search(text)])
def test_the_examples_print_what_is_shown(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    for folder in ("examples", "project"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    run_examples(PAGES[page])


def test_no_output_stands_apart_from_its_example():
    """It would never be compared."""
    apart = [
        (page, content)
        for page, text in PAGES.items()
        for language, content in BLOCK.findall(EXAMPLE.sub("", text))
        if language == "text"
    ]
    assert not apart


@pytest.mark.parametrize("example", ["python\nprint('F1 77.8')", "sh\necho F1 77.8"])
def test_stale_output_fails(example):
    run_examples(f"```{example}\n```\n\n```text\nF1 77.8\n```")
    with pytest.raises(AssertionError, match=r"F1 78\.0"):
        run_examples(f"```{example}\n```\n\n```text\nF1 78.0\n```")


def test_a_failing_command_fails():
    with pytest.raises(subprocess.CalledProcessError):
        run_examples("```sh\nfalse | cat\ntrue\n```")


@pytest.mark.parametrize(
    ("shown", "printed", "expected"),
    [
        ("lead 1.624\n", "lead 1.625\n", True),
        ("lead 1.624\n", "lead 1.626\n", False),
        ("lead +1.624\n", "lead -1.624\n", False),
        ("lead 1.624\n", "loss 1.624\n", False),
        ("0.146\n", "0.1461\n", True),
        ("0.146\n", "0.1465\n", False),
        ("33 features\n", "34 features\n", False),
        ("a\n", "a\nb\n", False),
        ("a\n...\n0.5\n", "a\nb 0.9\nc\n0.5\n", True),
        ("a\n...\n0.5\n", "a\nb 0.5\nc\n0.9\n", False),
    ],
)
def test_only_rounding_may_differ(shown, printed, expected):
    assert agrees(shown, printed) == expected
