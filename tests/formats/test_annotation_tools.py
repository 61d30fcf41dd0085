"""JSON and brat, in the shapes that the tools export."""

import json
import tarfile

import pytest

from spacy_linclass.data.gold import lost_mentions
from tests.formats.test_reading import jsonl, labelled, read  # noqa: F401
from tests.formats.test_token_rows import unlabelled
from tests.toy import entities

# ruff: noqa: F811

ADA, QUIET, RAIN = TEXTS = ["Ada flew to Oslo", "Nothing happened", "Rain in Bergen"]
SPANS = {ADA: [[0, 3, "PER"], [12, 16, "LOC"]], QUIET: [], RAIN: [[8, 14, "LOC"]]}
ENTITIES = [[("Ada", "PER"), ("Oslo", "LOC")], [], [("Bergen", "LOC")]]
CATS = {ADA: ["news", "travel"], QUIET: [], RAIN: ["news"]}
PAIRS = [[text, {"entities": spans}] for text, spans in SPANS.items()]


def objects(text, start="start", end="end"):
    return [{start: a, end: b, "label": label} for a, b, label in SPANS[text]]


def regions(text):
    return [{"start": a, "end": b, "text": text[a:b], "labels": [x]} for a, b, x in SPANS[text]]


def annotation(*values, **keys):
    return {"result": [{"from_name": "label", "value": value} for value in values], **keys}


def task(text, *annotations, key="text"):
    return {"id": 1, "annotations": list(annotations), "predictions": [], "data": {key: text}}


def minimal(text, data=None, **answers):
    own = {"annotator": 1, "annotation_id": 5, "updated_at": "2024"}
    filled = {key: value for key, value in answers.items() if value}
    return {"text": text, **(data or {}), "id": TEXTS.index(text), **filled, **own}


LAYOUTS = {
    "lines": lambda rows: jsonl(*rows),
    "array": json.dumps,
    "indented": lambda rows: "\ufeff\n" + json.dumps(rows, indent=2).replace("\n", "\r\n"),
    "wrapped": lambda rows: json.dumps({"classes": ["PER"], "data": [*rows, None]}, indent=1),
    "one after another": lambda rows: "".join(json.dumps(row, indent=1) + "\n" for row in rows),
}
WITH_SPANS = {
    "doccano": [{"text": text, "label": SPANS[text], "Comments": []} for text in TEXTS],
    "doccano relations": [
        {"text": text, "entities": objects(text, "start_offset", "end_offset"), "relations": []}
        for text in TEXTS
    ],
    "spaCy": PAIRS,
    "Prodigy": [
        {"text": text, "answer": "accept", "tokens": [{"text": "x"}]}
        | ({"spans": objects(text)} if SPANS[text] else {})
        for text in TEXTS
    ],
    "Label Studio": [task(text, annotation(*regions(text)), key="story") for text in TEXTS],
    "Label Studio minimal": [minimal(text, ner=regions(text)) for text in TEXTS],
    "Hugging Face": [
        {"id": "0", "tokens": text.split(), "pos_tags": [1] * len(tags.split())}
        | {"ner_tags": tags.split()}
        for text, tags in zip(TEXTS, ["B-PER O O B-LOC", "O O", "O O B-LOC"], strict=True)
    ],
}
WITH_CATS = {
    "doccano": [{"text": text, "label": CATS[text]} for text in TEXTS],
    "named twice": [{"text": text, "labels": CATS[text] * 2} for text in TEXTS],
    "Prodigy": [
        {"text": text, "options": [{"id": "news"}], "accept": CATS[text], "answer": "accept"}
        for text in TEXTS
    ],
    "Label Studio": [task(text, annotation({"choices": CATS[text]})) for text in TEXTS],
    "Label Studio minimal": [
        minimal(ADA, {"label": "old"}, kind={"choices": CATS[ADA]}),
        minimal(QUIET, {"label": "old"}),
        minimal(RAIN, {"label": "old"}, kind="news"),
    ],
    "flags": [
        {"id": 1, "text": text, "stars": n, "news": text != QUIET, "travel": int(text == ADA)}
        for n, text in enumerate(TEXTS)
    ],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("tool", WITH_SPANS)
def test_spans_of_every_tool_in_every_layout(read, nlp, tmp_path, tool, layout):
    docs = read("a.json", LAYOUTS[layout](WITH_SPANS[tool]))
    assert list(map(entities, docs)) == ENTITIES and read.problems == []
    assert docs[1][0].ent_iob_ == "O" and not any(doc.cats for doc in docs)
    assert unlabelled(tmp_path / "a.json", nlp) == TEXTS


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("tool", WITH_CATS)
def test_categories_of_every_tool_in_every_layout(read, nlp, tmp_path, tool, layout):
    docs = read("export", LAYOUTS[layout](WITH_CATS[tool]))
    assert labelled(docs) == [(text, *CATS[text]) for text in TEXTS] and read.problems == []
    assert docs[1].cats == {"news": 0, "travel": 0} and not docs[1].has_annotation("ENT_IOB")
    assert unlabelled(tmp_path / "export", nlp) == TEXTS


@pytest.mark.parametrize(
    "value",
    [
        {"text": {"0": "hi", "1": "ho"}, "label": {"0": "a", "1": "b"}},
        {"text": ["hi", "ho"], "label": ["a", "b"]},
        {"columns": ["text", "label"], "index": [0, 1], "data": [["hi", "a"], ["ho", "b"]]},
        {"0": {"text": "hi", "label": "a"}, "1": {"text": "ho", "label": "b"}},
        {"set": {"examples": [{"text": "hi", "intent": "a"}, {"text": "ho", "intent": "b"}]}},
        [["hi", "a"], ["ho", "b"]],
    ],
)
def test_tables_as_one_value(read, value):
    assert labelled(read("a.json", json.dumps(value))) == [("hi", "a"), ("ho", "b")]


def test_faults_in_one_value_are_located(read):
    read("a.json", json.dumps([{"text": "x", "label": "a"}, {"label": "a"}]))
    assert read.problems[0].startswith("a.json, item 2: the row has no string 'text'")
    with pytest.raises(ValueError, match="line 4: the file is not valid JSON"):
        read("a.json", '[\n\n{"text": "x"}\n{"text": "y"}]')
    with pytest.raises(ValueError, match="several lists of texts: 'train', 'test'"):
        read("a.json", json.dumps({"train": PAIRS, "test": PAIRS[:1]}))
    assert labelled(read("a.jsonl", '{"text": "cut",\n{"text": "x", "label": "a"}')) == [("x", "a")]


def test_spans_are_not_taken_for_rows(read):
    row = {"story": "Bo", "entities": [{"start": 0, "end": 2, "text": "Bo", "label": "P"}]}
    with pytest.raises(ValueError, match="--text-column"):
        read("a.json", json.dumps(row))
    assert entities(read("a.json", {}, text_column="story")[0]) == [("Bo", "P")]


def test_nan_is_no_label(read):
    rows = [{"text": "x", "label": value} for value in ("a", float("nan"), [float("nan")])]
    assert labelled(read("a.jsonl", jsonl(*rows))) == [("x", "a")] and len(read.problems) == 2


@pytest.mark.parametrize(
    ("lists", "labels"),
    [
        ([[0, 1, 0], [1, 1, 0], [0, 0, 0]], [["1"], ["0", "1"], []]),
        ([[0.0, 1.0], [1.0, 0.0]], [["1"], ["0"]]),
        ([[0], [1], [0, 1]], [["0"], ["1"], ["0", "1"]]),
        ([[17, 20], [2, 2]], [["17", "20"], ["2"]]),
    ],
)
def test_one_hot_lists_and_label_numbers(read, lists, labels):
    docs = read("a.jsonl", jsonl(*({"text": "x", "labels": each} for each in lists)))
    assert [list(each[1:]) for each in labelled(docs)] == labels


def test_tags_by_number_are_refused_unless_their_names_are_there_too(read):
    row = {"tokens": ["Bo", "is"], "ner_tags": [1, 0]}
    with pytest.raises(ValueError, match=r"'ner_tags' holds numbers.*B-PER"):
        read("a.jsonl", jsonl(row))
    assert entities(read("a.jsonl", jsonl(row | {"tags": ["B-P", "O"]}))[0]) == [("Bo", "P")]
    assert labelled(read("a.jsonl", jsonl(row | {"label": "a"}))) == [("Bo is", "a")]
    rows = [{"text": "Bo is in", "tags": [1, 0, 0]}, {"text": "it is", "tags": [0, 0]}]
    with pytest.raises(ValueError, match="a number for each word"):
        read("a.jsonl", jsonl(*rows))


def test_prodigy_binary_answers(read):
    answers = ["x A accept", "y A reject", "x B reject", "z B ignore"]
    rows = (dict(zip(("text", "label", "answer"), each.split(), strict=True)) for each in answers)
    docs = read("a.jsonl", jsonl(*rows))
    assert [(doc.text, doc.cats) for doc in docs] == [("x", {"A": 1, "B": 0}), ("y", {"A": 0})]


def test_prodigy_says_nothing_of_the_text_round_one_accepted_span(read):
    row = {"text": ADA, "spans": objects(ADA)[:1], "_view_id": "ner"}
    [doc] = read("a.jsonl", jsonl(row | {"answer": "accept"}, row | {"answer": "reject"}))
    assert [token.ent_iob_ for token in doc] == ["B", "", "", ""]


def test_label_studio_reads_one_finished_annotation_of_a_task(read):
    def chose(label, time, **keys):
        return annotation({"choices": [label]}, updated_at=time, **keys)

    tasks = [
        task("latest", chose("a", "2"), chose("b", "1"), chose("b", "3", was_cancelled=True)),
        task("truth", chose("a", "1", ground_truth=True), chose("b", "2")),
        task("skipped", chose("b", "1", was_cancelled=True)),
        task("waiting") | {"predictions": [chose("b", "1")]},
    ]
    assert labelled(read("a.json", json.dumps(tasks))) == [("latest", "a"), ("truth", "a")]
    assert [p.split(":")[0] for p in read.problems] == [f"a.json, item {n}" for n in (1, 2, 3, 4)]

    rows = [minimal(ADA, x="a") | {"updated_at": "2025"}, minimal(ADA, x="b")]
    rows += [minimal(RAIN, {"label": "b"}) | {"annotation_id": None}]
    assert labelled(read("a.json", json.dumps(rows))) == [(ADA, "a")] and len(read.problems) == 2


@pytest.mark.parametrize("shift", [0, 2])
@pytest.mark.parametrize("key", ["label", "entities"])
def test_the_edges_of_words_tell_what_offsets_count(read, key, shift):
    spans = [[a + 3 + shift, b + 3 + shift, label] for a, b, label in SPANS[ADA]]
    [doc] = read("a.jsonl", jsonl({"text": f"😀😀 {ADA}", key: spans}))
    assert entities(doc) == ENTITIES[0] and read.problems == []


def test_offsets_that_fit_in_both_units(read):
    text = "😀😀😀 Al Bo"
    with pytest.raises(ValueError, match=r"'Bo'.*'Al'.*--offsets utf-16"):
        read("a.jsonl", jsonl({"text": text, "label": [[7, 9, "P"]]}))
    with pytest.raises(ValueError, match="Unknown --offsets"):
        read("a.jsonl", {}, offsets="bytes")
    for name, unit in [("Al", "UTF-16"), ("Bo", "characters")]:
        assert entities(read("a.jsonl", {}, offsets=unit)[0]) == [(name, "P")]
        quoted = task(text, annotation({"start": 7, "end": 9, "text": name, "labels": ["P"]}))
        assert entities(read("b.json", json.dumps([quoted]))[0]) == [(name, "P")]


def test_a_span_that_does_not_cover_its_own_text(read):
    span = {"start": 0, "end": 2, "text": "Bo", "label": "P"}
    read("a.jsonl", jsonl({"text": "Al Bo", "spans": [span]}))
    assert read.problems == ["a.jsonl, line 1: the P from 0 to 2 is 'Al', but the file says 'Bo'."]


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("😀\nto\nOslo", 5),
        ("😀\nto\nOslo", 6),
        ("😀\r\nto\r\nOslo", 7),
        ("😀\r\nto\nOslo", 6),
        ("😀\r\nto\r\nOslo", 5),
        ("😀\nto\nOslo", 7),
        ("\ufeff😀\r\nto\r\nOslo", 8),
    ],
)
def test_brat_offsets_however_the_text_was_saved(read, text, start):
    [doc] = read("in", {"a.txt": text, "a.ann": f"T1\tLOC {start} {start + 4}\tOslo\r\n"})
    assert (doc.text, entities(doc), read.problems) == ("😀\nto\nOslo", [("Oslo", "LOC")], [])


def test_brat_folder(read, nlp, tmp_path):
    text = "New\nYork has left and right banks"
    lines = ["T1\tLOC 0 3;4 8\tNew York", "T2\tSide 13 17;28 33\tleft banks", "T3\tbroken"]
    lines += ["R1\tIn Arg1:T2 Arg2:T1", "#1\tAnnotatorNotes T1\tsure", "*\tSame T1 T2", "A1\tX T1"]
    files = {"x/a.txt": text, "x/a.ann": "\n".join(lines), "y/b.txt": QUIET, "y/b.ann": ""}
    first, second = read("in", files | {"y/c.txt": RAIN, "annotation.conf": "[entities]"})
    assert entities(first) == [("New\nYork", "LOC"), ("left", "Side"), ("banks", "Side")]
    assert second[0].ent_iob_ == "O"
    problems = "\n".join(read.problems)
    for expected in (
        "line 2: the Side is discontinuous",
        "line 3: the line",
        "c.txt: the file has",
    ):
        assert expected in problems
    assert "line 4" not in problems
    assert unlabelled(tmp_path / "in", nlp) == [text, QUIET, RAIN]
    assert entities(read("in/x/a.ann", {})[0]) == entities(first)
    with tarfile.open(tmp_path / "in.tgz", "w:gz") as archive:
        archive.add(tmp_path / "in", "top")
    assert entities(read("in.tgz", {})[0]) == entities(first)


def test_imported_data_is_not_taken_for_a_choice(read):
    rows = [minimal(text, {"source": "web"}, ner=regions(text)) for text in TEXTS]
    docs = read("a.json", json.dumps(rows, sort_keys=True))
    assert list(map(entities, docs)) == ENTITIES and not any(doc.cats for doc in docs)
    assert list(map(entities, read("a.json", {}, label_column="ner"))) == ENTITIES
    row = {"text": ADA, "entities": SPANS[ADA], "annotator": 1, "annotation_id": 1}
    assert entities(read("a.jsonl", jsonl(row))[0]) == ENTITIES[0]


@pytest.mark.parametrize(("start", "key"), [(3, "entities"), (4, "entities"), (4, "label")])
def test_offsets_in_a_script_without_spaces(read, start, key):
    text = "😀我在北京"
    [doc] = read("a.jsonl", jsonl({"text": text, key: [[start, start + 2, "L"]]}))
    assert [doc.text[x.start : x.end] for x in lost_mentions(doc)] == ["北京"]
    with pytest.raises(ValueError, match="--offsets"):
        read("a.jsonl", jsonl({"text": text + "工作", "label": [[4, 6, "L"]]}))


def test_offsets_that_have_been_through_a_spreadsheet_below_a_comment(read):
    rows = [{"text": ADA, "entities": [["0", "3", "PER"], [12.0, 16.0, "LOC"], [4, 8.5, "X"]]}]
    [doc] = read("a.json", "// exported\n" + json.dumps(rows, indent=1))
    assert entities(doc) == ENTITIES[0] and len(read.problems) == 2
