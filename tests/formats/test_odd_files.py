"""Files that are rarer than the usual exports, but as real."""

import csv
import io
import json
import tarfile

import pytest

from spacy_linclass.formats import files
from tests.formats.test_reading import labelled, read
from tests.formats.test_token_rows import TWO, found

__all__ = ["read"]

TOKENS = [
    *((1, 1, "Ada", "B-PER"), (1, 2, "Lee", "I-PER"), (1, 3, "flew", "O")),
    *((2, 1, "in", "O"), (2, 2, "Oslo", "B-LOC")),
]


def table(rows, **style):
    csv.writer(text := io.StringIO(), **style).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize(
    ("header", "ids"),
    [
        *(("", ids) for ids in ("{n}.", "({n})", "t{n}", "{n}.0", "{s}-{n}", "s{s}_w{n}")),
        *(("", ids) for ids in ("{s}\t{n}", "{i}\ts{s}", "news\t{s}\t{n}", "{s}\t{i}0-{i}4")),
        ("sentence\ttoken\ttext\ttag\n", "{s}\t{n}"),
        ("# Exported: today\n# Source: us\nsentence_id\tword\ttag\n", "{s}"),
        ("Each token and its tag\n\nsentence_id\tword\ttag\n", "{s}"),
    ],
)
def test_columns_of_ids_are_not_taken_for_the_tokens(read, header, ids):
    lines = (f"{ids.format(i=i, s=s, n=n)}\t{w}\t{t}\n" for i, (s, n, w, t) in enumerate(TOKENS))
    assert found(read("a.tsv", header + "".join(lines))) == TWO and read.problems == []


def test_a_comment_about_tokens_and_tags_is_no_header(read):
    content = "# one token and tag a line\nAda B-PER\nLee I-PER\nflew O\n\nin O\nOslo B-LOC\n"
    assert found(read("a.conll", content)) == TWO


@pytest.mark.parametrize("header", [[], [("sentence_id", "n", "word", "tag")]])
@pytest.mark.parametrize("quoting", [csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
def test_tokens_between_tabs_may_all_be_quoted(read, header, quoting):
    content = table([*header, *TOKENS], delimiter="\t", quoting=quoting)
    assert found(read("a.tsv", content)) == TWO and read.problems == []


@pytest.mark.parametrize(("name", "delimiter"), [("a.tsv", "\t"), ("a.csv", ",")])
@pytest.mark.parametrize("first", [0, 2])
@pytest.mark.parametrize("token", ["\n", "\n\n"])
def test_a_token_that_is_a_line_break_ends_no_sentence(read, name, delimiter, first, token):
    rows = [*TOKENS[:2], (1, 3, token, "O"), TOKENS[2], (), *TOKENS[3:]]
    assert found(read(name, table([row[first:] for row in rows], delimiter=delimiter))) == TWO
    assert len(read.problems) == 1 and "line 3: the line has no token" in read.problems[0]


def test_bare_quote_marks_in_a_csv_of_tokens_join_no_rows(read):
    content = 'word,tag\n",O\nOslo,B-LOC\n",O\nis,O\n'
    assert found(read("a.csv", content)) == [('" Oslo " is', [("Oslo", "LOC")])]


@pytest.mark.parametrize(
    "content",
    [
        "Ada B-name B-PER\nLee I-name I-PER\nflew O O\n\nin O O\nOslo B-city B-LOC\n",
        "Ada B-arg B-PER\nLee I-arg I-PER\nflew B-verb O\n\nin O O\nOslo B-arg B-LOC\n",
        "Ada B-PER B-PER\nLee O I-PER\nflew O O\n\nin O O\nOslo B-LOC B-LOC\n",
    ],
)
def test_of_unnamed_layers_that_are_alike_the_last_is_read_with_a_warning(read, content):
    assert found(read("a.conll", content)) == TWO
    assert "--label-column 2" in read.problems[0]


def test_a_last_layer_that_may_be_nested_in_another_needs_the_flag(read):
    content = "Oslo B-ORG B-LOC\nTech I-ORG O\nin O O\nOslo B-LOC B-LOC\n"
    with pytest.raises(ValueError, match=r"--label-column 2 .* or --label-column 3"):
        read("a.conll", content)


def test_brat_is_read_from_an_archive(read):
    contents = {
        "a.txt": b"Hi\r\nAda",
        "a.ann": b"T1\tPER 4 7\tAda\n",
        "b.txt": b"No one",
        "b.ann": b"",
        "annotation.conf": b"[entities]\nPER\n",
    }
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name, data in contents.items():
            member = tarfile.TarInfo(f"corpus/{name}")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    docs = read("a.tar.gz", packed.getvalue())
    assert found(docs) == [("Hi\nAda", [("Ada", "PER")]), ("No one", [])] and read.problems == []


def test_warnings_on_an_array_name_the_item(read):
    spans = [[[0, 3, "P"]], [[0, 2, "P"]], [[3, 4, "P"]], [[0, 99, "P"]]]
    read("a.json", json.dumps([{"text": "Ada Lee", "entities": each} for each in spans], indent=1))
    assert sorted(each.split(":")[0] for each in read.problems) == [
        f"a.json, item {n}" for n in (2, 3, 4)
    ]


def test_json_on_one_line_may_be_longer_than_other_lines(read, monkeypatch):
    monkeypatch.setattr(files, "MAX_LINE", 100)
    content = json.dumps([{"text": f"row {n}", "label": "x"} for n in range(50)])
    assert labelled(read("a.json", content)) == [(f"row {n}", "x") for n in range(50)]


def test_label_studio_cells_that_were_edited_do_not_become_categories(read):
    spans = json.dumps([{"start": 0, "end": 3, "text": "Ada", "labels": ["PER"]}])
    rows = [(n, 1, n, cell, "Ada") for n, cell in enumerate([f" {spans} ", spans[:30]], start=1)]
    [doc] = read("a.csv", table([("annotation_id", "annotator", "id", "label", "text"), *rows]))
    assert found([doc]) == [("Ada", [("Ada", "PER")])] and doc.cats == {}
    assert "line 3: the row's annotation is not valid JSON" in read.problems[0]


def test_a_quote_mark_that_a_csv_writer_has_doubled_is_one_token(read):
    content = table([('"', "O"), ("Oslo", "B-LOC"), ('"', "O"), ("is", "O")], delimiter="\t")
    assert found(read("a.tsv", content)) == [('" Oslo " is', [("Oslo", "LOC")])]
    read("a.csv", table([("word", "tag"), ("New\nYork", "B-LOC"), ("is", "O")]))
    assert "line 2: the quoted token holds a line break" in read.problems[0]


@pytest.mark.parametrize("words", [("Oslo", "3", "1", "7"), ("B52", "A380", "F16", "M4")])
def test_tokens_with_digits_are_not_taken_for_ids(read, words):
    tags = ("NNP B-X", "CD O", "SYM O", "CD O")
    content = "".join(f"{word} {tag}\n" for word, tag in zip(words, tags, strict=True))
    assert found(read("a.conll", content)) == [(" ".join(words), [(words[0], "X")])]


@pytest.mark.parametrize("sign", [" ", ",", ", "])
def test_a_cell_of_tags_for_each_word_is_no_category(read, sign):
    rows = [
        ("Ada Lee flew", sign.join(["B-PER", "I-PER", "O"])),
        ("in Oslo", sign.join(["O", "B-LOC"])),
    ]
    assert found(read("a.csv", table([("text", "labels"), *rows, ("to do", "NaN")]))) == TWO
    assert (
        found(read("a.json", json.dumps([{"text": x, "labels": tags} for x, tags in rows]))) == TWO
    )


def test_a_cell_of_numbers_for_each_word_is_refused(read):
    with pytest.raises(ValueError, match="save tags by name"):
        read("a.csv", "text,labels\nAda flew home,[1 0 0]\nup in the Alps,[0 0 0 5]\n")


def test_a_blank_key_of_true_and_false_is_no_label(read):
    [doc] = read("a.jsonl", '{"text": "Win", " ": true, "spam": true}\n')
    assert doc.cats == {"spam": 1.0}
