import json
import tarfile
import warnings

import pytest
from spacy.tokens import DocBin

from spacy_linclass import ReadOptions, read_docs
from spacy_linclass.formats import combining, files
from tests.toy import entities, tagged

TICKETS = [('Card "lost", help', "cards"), ("Où est\nma facture; vite", "billing")]
CSV = 'text,label\n"Card ""lost"", help",cards\n"Où est\nma facture; vite",billing\n'


@pytest.fixture
def read(nlp, tmp_path):
    """Write a file, or a dict of files, and read it. `read.problems` holds the warnings."""

    def read(name, content, **options):
        for file, text in content.items() if isinstance(content, dict) else [("", content)]:
            (tmp_path / name / file).parent.mkdir(parents=True, exist_ok=True)
            data = text if isinstance(text, bytes) else text.encode()
            (tmp_path / name / file).write_bytes(data)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            docs = read_docs(tmp_path / name, nlp, ReadOptions(**options))
        read.problems = [str(each.message).replace(f"{tmp_path}/", "") for each in caught]
        return docs

    return read


def labelled(docs):
    return [(doc.text, *(label for label, value in doc.cats.items() if value)) for doc in docs]


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("a.CSV", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("a.csv", CSV.replace("\n", "\r")),
        ("a.txt", CSV),
        ("a.csv", CSV.replace("text,label", ' TEXT , "Label "').replace(",cards", ", cards\xa0")),
        ("a.csv", "\n,\n" + CSV.replace("cards\n", "cards,,\n\n , \n") + ",\n"),
        (
            "a.csv",
            'Class;Nr;Message\ncards;1;Card "lost", help\nbilling;2;"Où est\nma facture; vite"',
        ),
        ("a.csv", CSV.replace("label", "Team")),
        ("a.tsv", 'text\tlabel\nCard "lost", help\tcards\n"Où est\nma facture; vite"\tbilling\n'),
        ("a.jsonl", jsonl(*({"text": text, "label": label} for text, label in TICKETS))),
        ("a", "\n" + jsonl(*({"Text": text, "labels": [f" {label}"]} for text, label in TICKETS))),
        ("a.jsonl", jsonl(*([text, {"cats": {label: True}}] for text, label in TICKETS))),
        ("a.jsonl", jsonl(*({"text": t, "accept": [x], "answer": "accept"} for t, x in TICKETS))),
        ("a", {"1/.keep": "", **{f"{x}/1.txt": t for t, x in TICKETS}, "cards/1.txt~": b"\xff"}),
    ],
)
def test_files_as_people_save_them_read_alike(read, name, content):
    docs = read(name, content)
    assert sorted(labelled(docs)) == TICKETS and read.problems == []
    assert all(sorted(doc.cats) == ["billing", "cards"] for doc in docs)


@pytest.mark.parametrize("title", ["Tickets\n", "Exported,today\n\n", "Tickets;;\n", "sep=,\n"])
def test_a_title_above_the_header(read, title):
    assert labelled(read("a.csv", title + CSV)) == TICKETS
    assert read.problems == ["a.csv, line 1: the row stands above the header, and is left out."]


@pytest.mark.parametrize("delimiter", ["\t", ","])
def test_a_quote_mark_is_literal_unless_it_wraps_the_cell(read, delimiter):
    texts = ['"Hi" she said', '"never closed', "plain", 'say "x" and "y"', '"a" or "b"']
    texts += ['"open again', 'a nail of 5"'] * (delimiter == "\t")
    rows = [["text", "label"], *([text, "x"] for text in texts), ['"a ""b"""', "y"]]
    docs = read("a.csv", "".join(delimiter.join(row) + "\n" for row in rows))
    assert [doc.text for doc in docs] == [*texts, 'a "b"']


def test_every_skipped_row_is_located(read):
    rows = ["text,label", '"two\nlines",a', "no label,", ",b", "one, comma,b", "text,label", "ok,b"]
    assert labelled(read("a.csv", "\n".join(rows))) == [("two\nlines", "a"), ("ok", "b")]
    assert sorted(problem.split(",")[1] for problem in read.problems) == [
        " line 4 (row 3): the row has no label",
        " line 5 (row 4): the row has no text",
        " line 6 (row 5): the row has 3 cells and not 2 (a cell with '",
        " line 7 (row 6): the row repeats the header",
    ]


@pytest.mark.parametrize(
    ("content", "message", "options"),
    [
        ("hi,a\nho,b\n", "no header tells.*--text-column and --label-column", {"text_column": 1}),
        (
            "body,message,label\nx,hi,a\nx,ho,b\n",
            "several columns.*--text-column",
            {"text_column": "Message"},
        ),
        (
            "text,p,q\nhi,x,a\nho,x,b\n",
            "'text', 'p', 'q'. Give --label-column",
            {"label_column": "3"},
        ),
        ("in,out\nhi,a\nho,b\n", "--text-column", {"text_column": 1, "header": True}),
        (
            "text,label\nhi,a\nho,b\n".encode("utf-16"),
            r"a\.csv, line 1.*--encoding",
            {"encoding": "utf-16"},
        ),
    ],
)
def test_an_ambiguous_table_names_the_option_that_settles_it(read, content, message, options):
    with pytest.raises(ValueError, match=message):
        read("a.csv", content)
    assert labelled(read("a.csv", content, **options)) == [("hi", "a"), ("ho", "b")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('"text","label"\n"1","hi","a"\n"2","ho","b"\n', "most rows have 3 cells, but the header"),
        ("ticket,summary,category\nT-1,hi,a\n", "which column is the text"),
        ("review,great\nquestion,how\nreview,bad\n", "no header tells"),
        (",text\n0,hi\n1,ho\n", "which column is the label"),
        ("tweet_id,text\n7,hi\n8,ho\n", "which column is the label"),
    ],
)
def test_a_column_is_not_guessed_where_the_guess_could_be_wrong(read, content, message):
    with pytest.raises(ValueError, match=message):
        read("a.csv", content)


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ('text,label\nx,a\n"Great,a\nbad,b\n15",b\n', "line 3: the quoted text seems to hold"),
        ('text\tlabel\n"Name\tAnn\nparcel"\ta\n', "line 2: a quote mark is read as text"),
        ("text,label\nx,1\ny,1.0\n", "'1' and '1.0' differ only in spelling"),
        ("text,team\n" + "".join(f"x,{i}\n" for i in range(9)), "nearly every label differs"),
    ],
)
def test_a_doubtful_reading_is_a_warning(read, content, warning):
    read("a.csv", content)
    assert [warning in problem for problem in read.problems] == [True]


def test_lists_from_pandas_and_labels_that_only_look_different(read):
    docs = read("a.csv", "text,label\nx,\"['café', 'b']\"\ny,cafe\u0301\nz,[]\nw,\u200bb\n")
    assert labelled(docs) == [("x", "b", "café"), ("y", "café"), ("z",), ("w", "b")]


@pytest.mark.parametrize("layout", ["{w} {t}", "{w} NN B-NP {t}", "s1 {w} {t}"])
def test_conll_with_bare_labels_and_no_break_spaces(read, layout):
    pairs = [("Bo", "P"), ("has", "O"), ("10\xa0000", "N"), ("km", "N")]
    [doc] = read("a.conll", "".join(layout.format(w=w, t=t) + "\n" for w, t in pairs))
    assert entities(doc) == [("Bo", "P"), ("10\xa0000 km", "N")]
    assert entities(read("a.conll", {}, fields=["P"])[0]) == [("Bo", "P")]


def test_json_that_could_be_misread(read):
    span = {"start": 0, "end": 2, "label": "P"}
    rows = [
        {"text": "Bo", "entities": [], "spans": [span], "label": "TOPIC", "accept": ["a"]},
        {"text": "Bo", "spans": [span | {"answer": "reject"}]},
        {"text": "one-hot", "label": [0, 1, 0]},
        {"text": "Bo is", "tags": ["B-P", "O"]},
    ]
    docs = read("a.jsonl", jsonl(*rows))
    assert (labelled(docs), list(map(entities, docs))) == (
        [("Bo", "a"), ("Bo",)],
        [[("Bo", "P")], []],
    )
    assert len(read.problems) == 3


def test_a_wrong_byte_far_into_a_file_is_located(read):
    with pytest.raises(ValueError, match=r"a\.csv, line 5002: the text is not utf-8"):
        read("a.csv", b"text,label\n" + b"some text,a\n" * 5000 + b"caf\xe9,b\n")


def test_several_labels_in_a_cell(read):
    content = "text,label\nx,a\ny,b\nz,a; b\nw,\n"
    assert labelled(read("a.csv", content))[2:] == [("z", "a", "b")]
    assert "line 4: 'a; b' is read as several labels; --label-separator" in read.problems[0]
    assert labelled(read("a.csv", content, label_separator=";"))[2:] == [("z", "a", "b"), ("w",)]
    assert labelled(read("a.csv", content, label_separator=""))[2:] == [("z", "a; b")]
    assert labelled(read("a.csv", "text,label\nx,Food; drink\ny,b"))[0] == ("x", "Food; drink")


def test_labels_that_differ_only_in_case(read):
    read("a.csv", "text,label\nx,spam\ny,Spam\n")
    assert read.problems == ["a.csv, line 3: the labels 'spam' and 'Spam' differ only in case."]


def test_fasttext_lines(read):
    docs = read("a.train", "__label__a __label__b one two\n\nthree __label__b\nnone\n")
    assert labelled(docs) == [("one two", "a", "b"), ("three", "b")] and docs[1].cats["a"] == 0
    assert read.problems == ["a.train, line 4: the row has no label, and is left out."]


def test_a_label_left_out_of_multilabel_cats_stays_unknown(read):
    rows = [{"text": "x", "cats": {"a": 1, "b": 1}}, {"text": "y", "cats": {"a": 0}}]
    assert read("a.jsonl", jsonl(*rows))[1].cats == {"a": 0}


@pytest.mark.parametrize(
    "annotation",
    [
        {"entities": [[3, 7, "time"]]},
        {"label": [[2, 7, "time "]]},
        {"ents": [{"start": 3, "end": 7, "label": "time"}], "spans": {}},
        {"spans": [{"start": 3, "end": 7, "token_start": 1, "label": "time"}], "answer": "accept"},
    ],
)
def test_entities_in_json(read, annotation):
    docs = read(
        "a.jsonl", jsonl({"text": "at 4 pm"} | annotation, {"text": "no", "answer": "accept"})
    )
    assert list(map(entities, docs)) == [[("4 pm", "time")], []] and read.problems == []
    assert docs[1][0].ent_iob_ == "O"


def test_what_is_wrong_in_json_is_located_and_the_rest_is_read(read):
    spans = [[0, 7, "t"], [3, 7, "t"], [8, 10, "t"], [5, 99, "t"], "x"]
    rows = [{"text": "at 4 pm today", "entities": spans}, {"text": "x", "answer": "reject"}, [1]]
    rows += [{"text": "\ud83d", "label": "a"}, {"text": "x", "cats": {"a": 2}}, {"label": "a"}]
    [doc] = read("a.jsonl", jsonl(*rows) + "{broken\n" + "[" * 100_000)
    assert entities(doc) == [("at 4 pm", "t")]
    lines = sorted(int(problem.split(":")[0].split()[-1]) for problem in read.problems)
    assert lines == [1, 1, 1, 1, 2, 3, 4, 5, 6, 7, 8]


WORDS = ("Ann", "Lee", "Bo", "in", "#", "New", "York", "City")


@pytest.mark.parametrize("layout", ["{w} {t}", "{w}\t{t}", "{w} NN B-NP  {t} ", "{i}\t{w}\t{t}\t-"])
@pytest.mark.parametrize(
    "tags",
    [
        "I-a-b I-a-b B-a-b O O I-L I-L I-L",
        "B-a-b I-a-b B-a-b O O B-L I-L I-L",
        "B-a-b E-a-b S-a-b O O B-L I-L E-L",
        "B-a-b L-a-b U-a-b O O B-L I-L L-L",
    ],
)
def test_conll_in_every_scheme_and_layout(read, layout, tags):
    pairs = enumerate(zip(WORDS, tags.split(), strict=True), start=1)
    sentence = "".join(layout.format(i=i, w=word, t=tag) + "\n" for i, (word, tag) in pairs)
    docs = read(
        "a.txt", f"-DOCSTART- -X- O\n\n# id = 1\n{sentence}\t\n{sentence}-DOCSTART-\n{sentence}"
    )
    expected = [("Ann Lee", "a-b"), ("Bo", "a-b"), ("New York City", "L")]
    assert [(doc.text, entities(doc)) for doc in docs] == [(" ".join(WORDS), expected)] * 3
    assert read.problems == []


@pytest.mark.filterwarnings("ignore:.*is not a tag")
def test_conll_with_its_text_and_with_a_mistyped_tag(read, nlp, tmp_path):
    [doc] = read("a.conll", "# text = Hi, @bo!\nHi O\n, 0\n@bo B-P\n! O\n")
    assert (doc.text, entities(doc), doc[1].ent_iob_) == ("Hi, @bo!", [("@bo", "P")], "")
    assert read.problems[0].startswith("a.conll, line 3: '0' is not a tag")
    assert (len(doc), len(read_docs(tmp_path / "a.conll", nlp, keep_tokens=True)[0])) == (5, 4)


def test_inline_fields_and_lines(read):
    markup = "<sentence><b>At</b> <t>4</t></sentence>\n\nby <who>Bo</who>\n"
    assert entities(read("a.txt", markup)[0]) == [("At", "b"), ("4", "t"), ("Bo", "who")]
    docs = read("a.txt", markup, fields=["t"], lines=True)
    assert [(doc.text, entities(doc)) for doc in docs] == [("At 4", [("4", "t")]), ("by Bo", [])]
    with pytest.raises(ValueError, match=r"\['time'\], but the tags .* \['b', 't', 'who'\]"):
        read("a.txt", markup, fields=["time"])


def test_folders_with_strays_and_as_an_archive(read, nlp, tmp_path):
    content = {"a/1": "x", "a/2": "", "b/1": "y", "README": "z"}
    assert labelled(read("in", content)) == [("x", "a"), ("y", "b")]
    assert sorted(problem.split(",")[0] for problem in read.problems) == [
        "README: the file has no label",
        "a/2",
    ]
    with tarfile.open(tmp_path / "in.tgz", "w:gz") as archive:
        archive.add(tmp_path / "in", "top")
    assert labelled(read("in.tgz", {})) == [("x", "a"), ("y", "b")]
    with pytest.raises(ValueError, match="--format folders or --format inline"):
        read("in", {"b/2": "<t>4</t>"})
    assert len(read("in", {}, format="inline")) == 4


def test_spacy_files(read, nlp):
    data = DocBin(docs=[tagged(nlp, "at <t>4</t>", a=1.0, b=0.0), nlp("bare")]).to_bytes()
    [doc] = read("in", {"a.spacy": data})
    assert (entities(doc), doc.cats, len(read.problems)) == ([("4", "t")], {"a": 1, "b": 0}, 1)
    with pytest.raises(ValueError, match="damaged"):
        read("a.spacy", data[:-9])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "text,label\n", "holds no text with a label"),
        ("a.txt", "Just words.\n", "no labels in a format that is recognised"),
        ("a.xlsx", b"PK", "is not a workbook"),
        ("a.json", '[\n{"text": "x"}\n', "line 2: the file is not valid JSON"),
        ("in", {"train.csv": CSV, "test.csv": CSV}, "Give one of them"),
        ("a.csv", "text,label\n" + "x" * 1_000_001 + ",a", "line 2: the text has 1,000,001"),
        ("a.csv", "x" * files.MAX_LINE, "line 1: a line may hold"),
        ("a.csv", "text,label\n" + "".join(f"x,{i}\n" for i in range(10_001)), "10,001 labels"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_read_is_refused_with_its_cause(read, name, content, message):
    with pytest.raises(ValueError, match=message):
        read(name, content)


def test_data_past_the_size_limit_is_refused_unread(read, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 10_000)
    with pytest.raises(ValueError, match="the limit for data"):
        read("in", {"a/1": b"\xff" * 6000, "b/1": b"\xff" * 6000})
    with tarfile.open(tmp_path / "in.tgz", "w:gz") as archive:
        archive.add(tmp_path / "in", "top")
    with pytest.raises(ValueError, match="the limit for data"):
        read("in.tgz", {})


GO_EMOTIONS = ReadOptions(text_column=1, label_column=2)


@pytest.mark.filterwarnings("ignore:.*(token edges|several labels)")
@pytest.mark.parametrize(
    ("pattern", "options", "sizes", "n_labels"),
    [
        ("cmu-seminars", None, [485], 4),
        ("banking77/*.csv", None, [3080, 10003], 77),
        ("wnut17/*", None, [1009, 1287, 3394], 6),
        ("uner-da-ddt/*", None, [564, 565, 4383], 3),
        ("goemotions/*.tsv", GO_EMOTIONS, [5426, 5427, 43410], 28),
    ],
)
def test_the_public_corpora_load_as_they_are(data, nlp, pattern, options, sizes, n_labels):
    splits = [read_docs(path, nlp, options) for path in sorted(data.glob(pattern))]
    assert list(map(len, splits)) == sizes
    for docs in splits:
        assert len({*docs[0].cats, *(e.label_ for doc in docs for e in doc.ents)}) == n_labels


def test_a_table_cell_in_a_json_string_is_read_as_in_a_table(read):
    rows = [{"text": "Ada flew", "label": label} for label in ("['a', 'b']", "#N/A", "['c")]
    assert labelled(read("a.jsonl", jsonl(*rows))) == [("Ada flew", "a", "b"), ("Ada flew", "['c")]
    assert "line 2: the row has no label" in read.problems[0]
    assert "looks like a list" in read.problems[1]
    [doc] = read("a.jsonl", jsonl({"text": "Ada flew", "label": "[[0, 3, 'PER']]"}))
    assert entities(doc) == [("Ada", "PER")]


@pytest.mark.parametrize("columns", ["names,topic", "topic,names"])
@pytest.mark.parametrize("cell", ["B-PER O", "[(0, 3, 'PER')]"])
def test_entities_beside_another_label_column_are_refused(read, columns, cell):
    with pytest.raises(ValueError, match="a column of entities cannot be read beside"):
        read("a.csv", f'text,names,topic\nAda flew,"{cell}",travel\n', label_column=columns)


def test_fields_in_one_string_are_names_and_not_letters(read):
    [doc] = read("a.txt", "<AB>Ada</AB> saw <A>Bob</A> in <B>Oslo</B>", fields="AB, B")
    assert entities(doc) == [("Ada", "AB"), ("Oslo", "B")]


def test_a_binary_table_is_not_taken_for_another_encoding(read):
    with pytest.raises(ValueError, match="Save it as CSV or JSONL"):
        read("a.parquet", b"PAR1\xff")


def test_the_reader_spells_out_false_labels_only_while_they_are_few(nlp, tmp_path, monkeypatch):
    monkeypatch.setattr(combining, "MAX_SINGLE_LABEL_VALUES", 3)
    monkeypatch.setattr(combining, "MAX_MULTI_LABEL_VALUES", 3)
    (tmp_path / "one.csv").write_text("text,label\nx,a\ny,b\n")
    assert [doc.cats for doc in read_docs(tmp_path / "one.csv", nlp)] == [{"a": 1}, {"b": 1}]
    (tmp_path / "two.jsonl").write_text('{"text": "x", "label": ["a", "b"]}\n' * 2)
    with pytest.raises(ValueError, match="2 multi-label documents by 2 labels"):
        read_docs(tmp_path / "two.jsonl", nlp)
