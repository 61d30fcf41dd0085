"""The marks of a misreading."""

import pytest

from tests.formats.test_odd_files import table
from tests.formats.test_reading import jsonl, read

__all__ = ["read"]


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        (
            [(x, f"it was all rather {x} that day") for x in ("good", "bad") * 2],
            "look like sentences",
        ),
        ([(f"t{n}", f"0.{n % 5 + 1}") for n in range(10)], "look like measurements"),
        ([(f"t{n // 2}", "ab"[n % 2]) for n in range(8)], "4 of 4 texts stand in several rows"),
    ],
)
def test_a_doubtful_result_is_a_warning_in_any_format(read, rows, problem):
    lines = jsonl(*({"text": text, "label": label} for text, label in rows))
    for name, content in ("a.csv", table([("text", "label"), *rows])), ("a.jsonl", lines):
        read(name, content)
        assert [problem in each for each in read.problems] == [True]


def test_paths_are_texts_only_if_the_user_says_so(read):
    with pytest.raises(ValueError, match="the texts are the paths of files"):
        read("a.csv", "text,label\nmails/1.txt,a\nmails/2.txt,b\n")
    assert len(read("a.csv", {}, text_column="text")) == 2 and "are not read" in read.problems[0]


@pytest.mark.parametrize("zeros", [[{"x": 0}], [{"b": 0}], [{"x": 0}] * 12])
def test_stray_zeros_do_not_make_the_other_labels_unknown(read, zeros):
    lists = [{"a": 1}, {"b": 1, "c": 1}, {"c": 1, "a": 1}] * 4
    rows = [{"text": f"t{n}", "cats": cats} for n, cats in enumerate(lists)]
    for row, zero in zip(rows, zeros, strict=False):
        row["cats"] = row["cats"] | zero
    docs = read("a.jsonl", jsonl(*rows))
    assert [doc.cats[label] for doc in docs[:2] for label in "abc"] == [1, 0, 0, 0, 1, 1]
    assert "a label that a row lacks is false" in read.problems[0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Just words"),
        ("a.csv", "text\nJust words\n"),
        ("a.jsonl", '{"text": "Just words"}'),
    ],
)
def test_a_file_without_labels_is_read_if_unlabelled_rows_are_kept(read, name, content):
    [doc] = read(name, content, keep_unlabelled=True)
    assert (doc.text, doc.cats, doc.has_annotation("ENT_IOB")) == ("Just words", {}, False)
