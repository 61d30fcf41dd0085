import csv
import io
import json
import sys
from datetime import datetime

import openpyxl
import pytest

from spacy_linclass.formats import files
from tests.formats.test_reading import labelled, read
from tests.formats.test_token_rows import unlabelled
from tests.toy import entities

__all__ = ["read"]

NUMBERS = {"text_column": 1, "label_column": 2}


def as_csv(*rows):
    csv.writer(file := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return file.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("yes", "no"), [("1", "0"), ("TRUE", "FALSE"), ("1.0", "0.0"), ("Yes", "no"), ("x", "")]
)
@pytest.mark.parametrize("text", ["text", "comment_text", "Frage"])
def test_a_column_for_each_label(read, nlp, tmp_path, text, yes, no):
    content = f"id,{text},a,b\n1,p,{yes},{no}\n2,q,{yes},{yes}\n3,r,{no},{no}\n"
    docs = read("a.csv", content)
    assert [doc.cats for doc in docs] == [{"a": 1, "b": 0}, {"a": 1, "b": 1}, {"a": 0, "b": 0}]
    assert read.problems == [] and unlabelled(tmp_path / "a.csv", nlp) == ["p", "q", "r"]


def test_a_flag_that_is_rare_empty_or_named_twice(read):
    docs = read("a.csv", "text,a,b\n" + "p,x,\n" * 300 + "q,x,x\n")
    assert (docs[0].cats, docs[-1].cats) == ({"a": 1, "b": 0}, {"a": 1, "b": 1})
    assert read("a.csv", "text,a,b\np,1,1\nq,0,0\nr,1,\n")[2].cats == {"a": 1}
    assert "line 4: 'b' is '', not true or false" in read.problems[0]
    assert read("a.csv", "text,a,b,a\np,1,1,0\nq,0,1,0\n")[0].cats == {"a": 1, "b": 1}


def test_a_column_that_is_only_mostly_flags_is_named(read):
    docs = read("a.csv", "text,a,b,c\np,1,0,1\nq,0,1,0\nr,0,1,maybe\n")
    assert sorted(docs[0].cats) == ["a", "b"] and "the column 'c' holds more" in read.problems[0]


def test_flags_beside_a_column_that_could_be_the_label(read):
    content = "text,team,urgent,open\n" + "p,cards,1,0\nq,loans,1,1\n" * 2
    with pytest.raises(ValueError, match="--label-column 'team' or --label-column 'urgent,open'"):
        read("a.csv", content)
    assert labelled(read("a.csv", content, label_column="team"))[0] == ("p", "cards")
    assert labelled(read("a.csv", content, label_column="urgent,open"))[0] == ("p", "urgent")


def test_several_columns_of_names_and_a_single_one_of_flags(read):
    docs = read("a.csv", "text,first,second\np,a,b\nq,b,\nr,a,a\n", label_column="first,second")
    assert labelled(docs) == [("p", "a", "b"), ("q", "b"), ("r", "a")]
    assert labelled(read("a.csv", "text,spam\np,1\nq,0\n")) == [("p", "1"), ("q", "0")]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["[0, 1, 0]", "[1, 0, 1]", "[0, 0, 0]"], [["1"], ["0", "2"], []]),
        (["[0. 1.]", "[1. 1.]"], [["1"], ["0", "1"]]),
        (["[False, True]", "[True, False]"], [["1"], ["0"]]),
        (["[0, 1]", "[1]", "[]"], [["0", "1"], ["1"], []]),
        (["[ 8 20]", "[np.int64(8)]"], [["20", "8"], ["8"]]),
        (["['a', 'a']", '["it\'s"]', "[urgent]"], [["a"], ["it's"], ["[urgent]"]]),
        (["a", "b", "a;a", "b;a;b"], [["a"], ["b"], ["a"], ["a", "b"]]),
        (["NA", "None", "NaN", "nan", "#N/A", "null"], [["NA"], ["None"], ["null"]]),
        (["C", "C#", "#news", "news"], [["C"], ["C#"], ["#news"], ["news"]]),
        (["C#", "Go", "C##Go"], [["C#"], ["Go"], ["C#", "Go"]]),
        (["FOOD#PRICE", "FOOD#TASTE"], [["FOOD#PRICE"], ["FOOD#TASTE"]]),
    ],
)
def test_what_a_cell_says_of_the_labels(read, cells, expected):
    docs = read("a.csv", as_csv(["text", "label"], *(["p", cell] for cell in cells)))
    assert [list(labels) for _, *labels in labelled(docs)] == expected


def test_doccano_joins_labels_that_never_stand_alone(read):
    docs = read("a.csv", "id,text,label,Comments\n1,p,a#b,\n2,q,b#c,good\n")
    assert labelled(docs) == [("p", "a", "b"), ("q", "b", "c")]


@pytest.mark.parametrize(
    "row",
    [
        ["['Ada', 'sang']", "['B-PER', 'O']"],
        ["Ada sang", "['B-PER' 'O']"],
        ["Ada sang", "[(0, 3, 'PER')]"],
        [" Ada sang", '[{"start": 1, "end": 4, "label": "PER"}]'],
    ],
)
def test_entities_in_a_cell(read, row):
    [doc] = read("a.csv", as_csv(["text", "labels"], row))
    assert (entities(doc), doc.cats) == ([("Ada", "PER")], {})


def label_studio(name, *rows):
    header = ["annotation_id", "annotator", "created_at", "id", name, "lead_time", "source", "text"]
    return as_csv(
        header,
        *([n, 1, f"2024-01-0{n}", i, x, 2.5, "web", t] for n, (i, t, x) in enumerate(rows, 1)),
    )


def test_label_studio_spans(read, nlp, tmp_path):
    spans = json.dumps([{"start": 4, "end": 7, "text": "Ada", "labels": ["PER"]}])
    docs = read("a.csv", label_studio("ner", (1, " 😀 Ada sang", spans), (2, "Rain", "")))
    assert list(map(entities, docs)) == [[("Ada", "PER")], []] and read.problems == []
    assert docs[1][0].ent_iob_ == "O" and not any(doc.cats for doc in docs)
    assert unlabelled(tmp_path / "a.csv", nlp) == ["😀 Ada sang", "Rain"]


@pytest.mark.parametrize("options", [{}, {"text_column": 8, "label_column": 5}])
def test_label_studio_choices(read, options):
    rows = [(1, "p", "b"), (1, "p", "a"), (2, "q", '{"choices": ["a", "b"]}')]
    docs = read("a.csv", label_studio("mood", *rows), **options)
    assert labelled(docs) == [("p", "a"), ("q", "a", "b")]


def test_label_studio_choices_beside_imported_data(read):
    content = label_studio("mood", (1, "p", "a"))
    with pytest.raises(ValueError, match=r"'mood' or 'source'\. Give --label-column"):
        read("a.csv", content)
    assert labelled(read("a.csv", content, label_column="mood")) == [("p", "a")]
    assert labelled(read("a.csv", "annotation_id,annotator,id,mood,text\n1,1,1,a,p")) == [
        ("p", "a")
    ]


@pytest.mark.parametrize("options", [NUMBERS, {"text_column": "question"}])
def test_the_advice_does_not_make_a_header_an_example(read, options):
    content = "question,answer\nhi,a\nho,b\n"
    with pytest.raises(ValueError, match="Give --text-column and --label-column"):
        read("a.csv", content)
    assert labelled(read("a.csv", content, **options)) == [("hi", "a"), ("ho", "b")]


def test_a_first_row_that_could_be_a_header_needs_the_flag(read):
    content = "Frage,Antwort\n" + "wo ist es,a\nwer ist da,b\n" * 2
    with pytest.raises(ValueError, match="add --header if that line names the columns"):
        read("a.csv", content)
    with pytest.raises(ValueError, match=r"line 1: .* Give --header if they are, or --no-header"):
        read("a.csv", content, **NUMBERS)
    assert len(read("a.csv", content, **NUMBERS, header=True)) == 4
    assert len(read("a.csv", content, **NUMBERS, header=False)) == 5


@pytest.mark.parametrize("header", ["text,label\n", "question,answer\n", ""])
@pytest.mark.parametrize("rest", ["", "so, long,b\n", "so, long,b\nwell, well, well,a\n"])
def test_commas_without_quotes_never_give_a_label(read, header, rest):
    content = f"{header}hello, there,a\n{rest}"
    with pytest.raises(ValueError, match="Put quotes round texts"):
        read("a.csv", content, **NUMBERS)


def test_a_column_without_a_name_is_told_from_the_rest_of_a_text(read):
    with pytest.raises(ValueError, match="Put quotes round texts"):
        read("a.csv", "text,label\nhello, there, a\nso,long,b\n", **NUMBERS)
    docs = read("a.csv", "text,label\nhi,a,checked\nho,a,new\n", **NUMBERS)
    assert labelled(docs) == [("hi", "a"), ("ho", "a")]


def test_a_few_commas_without_quotes(read):
    rows = "hello, there,a\nbye,b\n"
    assert labelled(read("a.csv", f"text,label\n{rows}", **NUMBERS)) == [("bye", "b")]
    assert "needs quotes" in read.problems[0]
    with pytest.raises(ValueError, match="line 1: the text 'hello' seems to go on"):
        read("a.csv", rows, **NUMBERS)


def test_a_wide_table_with_numbered_rows_or_the_label_o_is_not_conll(read):
    rows = "".join(f"{i}\tO\ttext number {i}" + "\t7" * 8 + "\n" for i in range(1, 20))
    assert labelled(read("a.tsv", rows, text_column=3, label_column=2))[0] == ("text number 1", "O")


def test_rows_that_are_numbered_without_a_name_in_the_header(read):
    content = '"text","label"\n"1","hi","a"\n"2","ho","b"\n'
    assert labelled(read("a.csv", content, text_column=2, label_column=3)) == [
        ("hi", "a"),
        ("ho", "b"),
    ]


def test_the_cells_of_a_workbook_are_read_as_they_are_shown(read):
    values = [1.0, True, datetime(2024, 3, 1), "NA", "#N/A", None]
    rows = [[None, "Title"], [], [None, "Text", "Label"], *([None, "p", x] for x in values)]
    rows.append([None, "two_x000D_\nlines", 1, None, "a note"])
    docs = read("a.xlsx", workbook(Data=rows))
    assert [label for _, label in labelled(docs)] == ["1", "TRUE", "2024-03-01", "NA", "1"]
    assert (
        docs[-1].text == "two\nlines" and "a.xlsx, line 8: the row has no label" in read.problems[1]
    )


def test_a_workbook_of_flags_or_of_tokens(read):
    rows = [["text", "a", "b"], ["p", True, False], ["q", True, True]]
    assert labelled(read("a.xlsx", workbook(Data=rows))) == [("p", "a"), ("q", "a", "b")]
    rows = [["Word", "Tag"], ["Ada", "B-PER"], ["sang", "O"], [], ["Rain", "O"]]
    assert list(map(entities, read("a.xlsx", workbook(Data=rows)))) == [[("Ada", "PER")], []]


def test_the_sheet_is_chosen_only_if_no_other_could_be_meant(read):
    train, test = ([["text", "label"], [text, "a"]] for text in "pq")
    assert labelled(read("a.xlsx", workbook(Notes=[["Read me"]], Train=train))) == [("p", "a")]
    both = workbook(Train=train, Test=test)
    with pytest.raises(ValueError, match="--sheet 'Train' or --sheet 'Test'"):
        read("a.xlsx", both)
    for sheet in ("test", "3", 3):
        assert labelled(read("a.xlsx", both, sheet=sheet)) == [("q", "a")]
    with pytest.raises(ValueError, match="no sheet 'Dev'"):
        read("a.xlsx", both, sheet="Dev")


def test_a_workbook_that_cannot_be_read(read, monkeypatch):
    content = workbook(Data=[["text", "label"], *[["p" * 30_000, "a"]] * 10])
    monkeypatch.setattr(files, "MAX_BYTES", 100_000)
    with pytest.raises(ValueError, match="the limit for data"):
        read("a.xlsx", content)
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(ValueError, match="pip install openpyxl"):
        read("a.xlsx", content)
