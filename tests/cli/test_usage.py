"""Help, and what a mistaken command line is told."""

from pathlib import Path

import pytest

from spacy_linclass.cli.commands import COMMANDS
from tests.toy import run_python


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train typo.csv model", "typo.csv does not exist"),
        ("train tickets.csv mails", "mails exists and is not a model"),
        ("train tickets.csv tickets.csv", "exists and is not a model"),
        ("train tickets.csv tickets.csv/model", "is a file"),
        ("train tickets.csv model --learner tree", "Unknown learner 'tree'"),
        (
            "train tickets.csv model --decoder viterbi",
            "`decoder` is no setting of linclass_textcat",
        ),
        ("train tickets.csv model --component ner", "has a gold label"),
        ("train tickets.csv model --lang klingon", "no language 'klingon'"),
        ("train tickets.csv model --encoding morse", "Unknown --encoding"),
        ("train tickets.csv model --format pdf", "Unknown --format"),
        ("train tickets.csv model --text-column 0", "counted from 1"),
        ("train tickets.csv model --label-column team", "no column 'team'"),
        ("train tickets.csv model --dev-share 1", "under 1"),
        ("train tickets.csv model --dev mails", "The data has entities"),
        ("train tickets.csv model --set epochs=[]", "`epochs`"),
        ("train mails model --decoder boundary --objective sequence", "makes no sense"),
        ("train mails model --templates typo.txt", "typo.txt: No such file"),
        ("train tickets.csv", "Missing argument"),
        ("train tickets.csv model --fast", "--fast"),
        ("evaluate tickets.csv", "--folds"),
        ("evaluate tickets.csv --folds 1", "1 folds"),
        ("predict mails tickets.csv", "is not a spaCy pipeline"),
        ("convert tickets.csv tickets.csv", "end in .spacy"),
        ("search tickets.csv", "needs data with entities"),
    ],
)
def test_a_mistake_is_one_line_and_changes_nothing(linclass, command, message):
    before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
    result = linclass(command, fails=True)
    error = result.err.splitlines()[-1]
    assert error.startswith("Error: ") and message in error and not result.out
    assert {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")} == before


@pytest.mark.parametrize(
    "command", ["train", "predict", "evaluate", "explain", "convert", "search", "compact", "review"]
)
def test_help_has_examples(linclass, command):
    assert f"\n    linclass {command} " in linclass(f"{command} --help").out


def test_a_wrong_precision_is_refused_before_training(linclass):
    said = linclass("train tickets.csv model --precision 95", fails=True).err
    assert "between 0 and 1" in said and "Training" not in said


@pytest.mark.parametrize("name", COMMANDS)
def test_the_list_of_commands_has_each_ones_first_line(linclass, name):
    assert COMMANDS[name] in linclass(f"{name} --help").out


@pytest.mark.slow
def test_the_list_of_commands_does_not_wait_for_spacy():
    result = run_python("-X", "importtime", "-m", "spacy_linclass", "--help")
    assert "predict" in result.stdout and " typer" in result.stderr
    assert " spacy\n" not in result.stderr and " numpy" not in result.stderr
