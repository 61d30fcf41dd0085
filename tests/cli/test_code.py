"""--code, in new processes, since nothing can be taken out of spaCy's registries."""

import subprocess
import sys
from pathlib import Path

import pytest

CODE = """
import spacy

@spacy.registry.misc("own_length.v1")
def create():
    return lambda doc: [f"length {len(doc)}"]
"""


def run(words):
    command = [sys.executable, "-m", "spacy_linclass", *words.split()]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.slow
def test_a_registered_function_needs_its_code_and_the_error_says_so(linclass):
    Path("own.py").write_text(CODE)
    train = "train tickets.csv model --set extra_features.@misc=own_length.v1"
    for command in (train, "explain model Hello --top 1000"):
        said = run(command).stderr
        assert "own_length.v1" in said and "--code FILE" in said
        result = run(f"{command} --code own.py")
        assert result.returncode == 0, result.stderr
    assert "extra=length" in run("explain model --top 100000 --code own.py").stdout


@pytest.mark.parametrize(
    "command",
    [
        "train a b",
        "predict a",
        "evaluate a b",
        "explain a",
        "convert a b",
        "search a",
        "compact a b",
        "review a",
    ],
)
def test_every_command_runs_the_code_first(linclass, command):
    Path("own.py").write_text("1 / 0")
    assert (
        "own.py failed: ZeroDivisionError" in linclass(f"{command} --code own.py", fails=True).err
    )
    assert "none.py is none" in linclass(f"{command} --code none.py", fails=True).err
