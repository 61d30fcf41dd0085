"""How the command chooses a reading, says so, and keeps it with the model."""

import json
from pathlib import Path

import pytest

from tests.command import only

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


def test_train_and_convert_say_how_they_read_and_show_the_first_example(linclass):
    said = linclass("train tickets.csv model").err
    assert "as a table with the text in column 'text'" in said
    assert "The first: 'A " in said and "', with science." in said
    assert "' as time, '" in linclass("convert mails out.spacy").err


def test_the_first_example_counts_the_entities_that_it_does_not_show(linclass):
    Path("a.conll").write_text("Oslo\tB-LOC\n" * 7)
    assert "'Oslo' as LOC and 3 more.\n" in linclass("convert a.conll out.spacy").err


def test_two_plausible_readings_are_both_named_and_flags_settle_it(linclass):
    rows = ["do it <b>now</b>\turgent\n", *(f"note {n}\t{'ab'[n % 2]}\n" for n in range(12))]
    Path("data.txt").write_text("".join(rows))
    refusal = linclass("train data.txt model", fails=True).err
    assert "--format csv" in refusal and "--format inline" in refusal
    said = linclass("train data.txt model --text-column 1 --label-column 2").err
    assert "Read 13 documents" in said and "Training linclass_textcat on" in said


@pytest.mark.parametrize("flags", ["", "--encoding latin-1"])
@pytest.mark.parametrize("name", ["logo.png", "logo"])
def test_a_picture_in_a_folder_is_never_a_document(linclass, name, flags):
    for label in "ab":
        Path("data", label).mkdir(parents=True)
        Path("data", label, "1.txt").write_text(f"about {label}")
    Path("data", "a", name).write_bytes(PNG)
    said = linclass(f"train data model {flags}").err
    assert f"a/{name}: the file is not text" in said and "Read 2 documents" in said


@pytest.mark.parametrize("command", ["train data.txt model", "convert data.txt out.spacy"])
def test_losing_many_spans_stops_training_and_names_the_cure(linclass, command):
    Path("data.txt").write_text("我住在<LOC>北京</LOC>很久了\n" * 9 + "<LOC>上海</LOC>\n")
    assert "9 of 10 spans" in (said := linclass(f"{command} --lines", fails=True).err)
    assert "give --lang, such as zh" in said
    assert "Entities: 10 " in linclass(f"{command} --lines --lang zh").err
    Path("data.txt").write_text("see <p>An</p>n\n" * 9)
    assert "Check that offsets" in linclass(f"{command} --lines", fails=True).err


def test_evaluate_reads_labels_and_columns_as_train_did(linclass):
    rows = ["red apple,x,a", "green pear,x,b", "red pear,y,a;b", "plain,y,"] * 5
    Path("data.csv").write_text("\n".join(["text,label,mine", *rows]))
    linclass("train data.csv model --label-column mine --label-separator ; --dev-share 0")
    result = linclass("evaluate model data.csv --json")
    [scores] = json.loads(result.out).values()
    assert scores["n_docs"] == 20 and set(scores["per_label"]) == {"a", "b"}
    assert "--label-separator and --label-column of training" in result.err

    Path("other.csv").write_text("text,label\nred pear,a;b\nplain,\n")
    [scores] = json.loads(linclass("evaluate model other.csv --json").out).values()
    assert scores["n_docs"] == 2 and set(scores["per_label"]) == {"a", "b"}


def test_evaluate_keeps_the_fields_of_training_even_where_one_is_absent(linclass):
    Path("mails", "extra.txt").write_text("by <host>Ann</host>")
    linclass("train mails model --fields time,place")
    Path("test.txt").write_text("A talk on golf at <time>4 pm</time>\nby <host>Bo</host>")
    result = linclass("evaluate model test.txt --json")
    assert {label: each["gold"] for label, each in only(result)["per_label"].items()} == {"time": 1}
    assert "host" not in result.out


def test_a_flag_that_does_not_apply_is_named(linclass):
    said = linclass("train mails model --label-separator ;").err
    assert "--label-separator does not apply to inline tags" in said
    assert "--lines does not apply to a table" in linclass("train tickets.csv other --lines").err


def test_a_separator_that_training_found_leaves_empty_cells_unlabelled(linclass):
    rows = ["red apple,a", "green pear,b", "red pear,a;b", "plain,"] * 5
    Path("data.csv").write_text("\n".join(["text,label", *rows]))
    Path("test.csv").write_text("text,label\nred pear,a;b\nplain,\n")
    assert "Read 15 documents" in linclass("train data.csv model --dev-share 0").err
    for flag, n_docs in ("", 1), ("--label-separator ;", 2):
        [scores] = json.loads(linclass(f"evaluate model test.csv --json {flag}").out).values()
        assert scores["n_docs"] == n_docs and set(scores["per_label"]) == {"a", "b"}
