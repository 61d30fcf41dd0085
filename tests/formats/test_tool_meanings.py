"""What the tools mean by their exports, and the rarer ways to give entities."""

import io
import json

import openpyxl
import pytest

from spacy_linclass.data.gold import rejected_mentions, spans_in
from tests.formats.test_annotation_tools import ADA, QUIET, RAIN, minimal, regions, task
from tests.formats.test_odd_files import table
from tests.formats.test_reading import jsonl, labelled, read
from tests.formats.test_token_rows import TWO, conllu, found
from tests.toy import entities

__all__ = ["read"]

WORDS = ["Bank", "of", "New", "York", "fell", "again"]
NESTED = [("Bank of New York", "ORG"), ("New York", "LOC")]


def nested(doc):
    return [(span.text, span.label_) for span in spans_in(doc, "sc")]


@pytest.mark.parametrize(
    "tags",
    [
        "B-ORG I-ORG I-ORG|B-LOC I-ORG|I-LOC O",
        "B-ORG I-ORG B-LOC|I-ORG I-LOC|I-ORG O",
        "B-ORG|O I-ORG|O I-ORG|B-LOC L-ORG|L-LOC O|O",
        "B-ORG I-ORG I-ORG+B-LOC I-ORG+I-LOC O",
        "b-ORG i-ORG i-ORG|b-LOC i-ORG|i-LOC o",
        "ORG ORG ORG|LOC ORG|LOC O",
    ],
)
def test_stacked_tags_are_nested_spans(read, tags):
    tags += " O"
    columns = "".join(f"{word}\t{tag}\n" for word, tag in zip(WORDS, tags.split(), strict=True))
    lists = jsonl({"tokens": WORDS, "ner_tags": tags.split()})
    for name, content in ("a.conll", columns), ("a.jsonl", lists):
        assert nested(read(name, content, spans_key="sc")[0]) == NESTED and not read.problems
        assert entities(read(name, content)[0]) == NESTED[:1]
        assert "--spans-key keeps both" in read.problems[0]


def test_other_forms_of_nested_names(read):
    tags = [["B-ORG"], ["I-ORG"], ["I-ORG", "B-LOC"], ["I-ORG", "I-LOC"], [], []]
    [doc] = read("a.jsonl", jsonl({"tokens": WORDS, "tags": tags}), spans_key="sc")
    assert nested(doc) == NESTED
    brackets = ["Entity=(e1-ORG-1", "_", "Entity=(e2-LOC-2", "Entity=e2)e1)", "_", "_"]
    rows = (f"{i} {x} {y}" for i, (x, y) in enumerate(zip(WORDS, brackets, strict=True), start=1))
    assert nested(read("a.conllu", conllu(*rows), spans_key="sc")[0]) == NESTED
    [doc] = read("a.conll", "Oslo B-X|B-X\nEast I-X|I-X\nside I-X\nis O\n", spans_key="sc")
    assert nested(doc) == [("Oslo East side", "X"), ("Oslo East", "X")]


@pytest.mark.parametrize(
    "tags",
    [
        "b-PER e-PER o o s-LOC",
        "b_PER i_PER o o b_LOC",
        "PER-b PER-i O O LOC-b",
        "b-PER l-PER O O u-LOC",
    ],
)
def test_tags_in_small_letters_need_no_flag(read, tags):
    one, two, three, four, five = tags.split()
    columns = f"Ada {one}\nLee {two}\nflew {three}\n\nin {four}\nOslo {five}\n"
    cells = [
        ("text", "tags"),
        ("Ada Lee flew", f"{one} {two} {three}"),
        ("in Oslo", f"{four} {five}"),
    ]
    assert found(read("a.txt", columns)) == TWO and not read.problems
    assert found(read("a.csv", table(cells))) == TWO and not read.problems


def test_tags_that_are_read_as_labels_are_named(read):
    read("a.jsonl", jsonl({"text": "Ada Lee flew", "entities": [[0, 3, "B-PER"], [4, 7, "I-PER"]]}))
    assert "look like tags" in read.problems[0]


@pytest.mark.parametrize(
    "span",
    [
        lambda a, b, x: {"offsets": [[a, b]], "type": x},
        lambda a, b, x: {"offset": a, "length": b - a, "category": x},
        lambda a, b, x: [[a, b], x],
        lambda a, b, x: [x, a, b],
    ],
)
def test_the_shapes_of_a_span(read, span):
    row = {"text": ADA, "entities": [span(0, 3, "PER"), span(12, 16, "LOC")]}
    assert entities(read("a.jsonl", jsonl(row))[0]) == [("Ada", "PER"), ("Oslo", "LOC")]


def test_spans_of_an_unknown_shape_do_not_become_texts_without_entities(read):
    with pytest.raises(ValueError, match="holds no span with a start"):
        read("a.jsonl", jsonl({"text": ADA, "entities": [{"from": 0, "to": 3, "kind": "PER"}]}))


@pytest.mark.parametrize(("back", "unit"), [(0, "tokens"), (1, "tokens-inclusive")])
@pytest.mark.parametrize("keys", [("start", "end"), ("token_start", "token_end")])
def test_offsets_that_count_tokens(read, keys, back, unit):
    spans = [
        dict(zip(keys, (a, b - back), strict=True), type=x)
        for a, b, x in [(0, 2, "PER"), (1, 2, "LOC")]
    ]
    rows = [{"text": text, "entities": [span]} for (text, _), span in zip(TWO, spans, strict=True)]
    with pytest.raises(ValueError, match=f"give --offsets {unit},"):
        read("a.jsonl", jsonl(*rows))
    assert found(read("a.jsonl", {}, offsets=unit)) == TWO
    rows = [{"tokens": row["text"].split(), "entities": row["entities"]} for row in rows]
    assert found(read("a.jsonl", jsonl(*rows))) == TWO and not read.problems


def test_a_merged_cell_fills_its_range_but_a_title_stays_one_cell(read):
    sheet = (book := openpyxl.Workbook()).active
    rows = [
        ["Our posts"],
        ["text", None, "rude", "spam"],
        ["p", None, "x"],
        ["q"],
        ["r", None, None, "x"],
        ["s"],
        ["t"],
    ]
    for row in rows:
        sheet.append(row)
    for cells in ("A1:D1", "A2:B2", "A3:B3", "C3:D4", "D5:D6"):
        sheet.merge_cells(cells)
    book.save(file := io.BytesIO())
    both = [("p", "rude", "spam"), ("q", "rude", "spam")]
    assert labelled(read("a.xlsx", file.getvalue())) == [
        *both,
        ("r", "spam"),
        ("s", "spam"),
        ("t",),
    ]


@pytest.mark.parametrize("last", ["Total,3", "Sum:,"])
def test_a_last_row_of_totals_is_no_example(read, last):
    assert labelled(read("a.csv", f"text,label\np,1\nq,2\n{last}\n")) == [("p", "1"), ("q", "2")]
    assert read.problems == ["a.csv, line 4: the row is a total, and is left out."]


def prodigy(text, view, answer="accept", spans=(), **keys):
    spans = [{"start": a, "end": b, "label": label} for a, b, label in spans]
    own = {"_input_hash": len(text), "_view_id": view, "answer": answer}
    return {"text": text, **keys, **own} | ({"spans": spans} if spans else {})


def test_prodigys_rows_of_one_input_are_one_document(read):
    options = [{"id": "news"}, {"id": "travel"}]
    rows = [
        prodigy(ADA, "ner_manual", spans=[(0, 3, "PER")]),
        prodigy(RAIN, "ner", spans=[(8, 14, "LOC")]),
        prodigy(ADA, "ner_manual", spans=[(12, 16, "LOC")]),
        prodigy(ADA, "choice", spans=[(4, 8, "HINT")], options=options, accept=["travel"]),
        prodigy(RAIN, "ner", "reject", spans=[(0, 4, "PER")]),
        prodigy(QUIET, "ner_manual"),
    ]
    ada, rain, quiet = read("a.jsonl", jsonl(*rows))
    assert (entities(ada), ada.cats) == ([("Ada", "PER"), ("Oslo", "LOC")], {"travel": 1})
    assert [token.ent_iob_ for token in (*rain, *quiet)] == ["", "", "B", "O", "O"]
    assert [(x.start, x.end, x.label) for x in rejected_mentions(rain)] == [(0, 4, "PER")]
    assert read.problems == []


def test_two_answers_to_one_question_stay_apart(read):
    options = [{"id": "a"}, {"id": "b"}]
    rows = [prodigy(ADA, "choice", options=options, accept=[label]) for label in "ab"]
    assert labelled(read("a.jsonl", jsonl(*rows))) == [(ADA, "a"), (ADA, "b")]


def test_a_patterns_highlight_is_no_entity_without_the_view_either(read):
    hint = [{"start": 0, "end": 3, "label": "X", "pattern": 7}]
    rows = [{"text": ADA, "label": "X", "spans": hint, "answer": "reject"}]
    [doc] = read("a.jsonl", jsonl(*rows))
    assert doc.cats == {"X": 0} and not doc.has_annotation("ENT_IOB")


def test_label_studios_notes_and_ratings_are_no_labels(read):
    notes = {ADA: "not sure about this one", QUIET: "", RAIN: "please check it again"}
    topics = {ADA: "travel", QUIET: "news", RAIN: "news"}
    rows = [minimal(x, topic=topics[x], note=notes[x], stars=[{"rating": 4}]) for x in topics]
    assert labelled(read("a.json", json.dumps(rows))) == list(topics.items())
    rows = [minimal(x, topic=topics[x], note="unsure" * (x == ADA)) for x in topics]
    with pytest.raises(ValueError, match=r"'topic' or 'note'. Give --label-column"):
        read("a.json", json.dumps(rows))


def test_label_studios_controls_are_pooled_if_their_answers_differ(read):
    values = {
        "topic": {"choices": ["news"]},
        "mood": {"choices": ["calm"]},
        "note": {"text": ["hm"]},
    }
    values["ner"], values["kind"] = (
        regions(RAIN)[0],
        {"start": 8, "end": 14, "taxonomy": [["Town"]]},
    )
    result = [{"from_name": name, "value": value} for name, value in values.items()]
    row = task(RAIN, {"result": result})
    row["data"]["topic"] = "imported"
    [doc] = read("a.json", json.dumps([row]))
    assert (doc.cats, entities(doc)) == ({"calm": 1, "news": 1}, [("Bergen", "LOC")])


def test_label_studios_blocks_of_html_do_not_run_together(read):
    span = {"start": "/p[2]", "globalOffsets": {"start": 6, "end": 10}, "hypertextlabels": ["LOC"]}
    row = task("<p>Go &amp; s</p><p>Oslo</p>", {"result": [{"value": span}]}, key="html")
    assert found(read("a.json", json.dumps([row]))) == [("Go & s\nOslo", [("Oslo", "LOC")])]


@pytest.mark.parametrize(
    ("row", "field"),
    [
        (minimal(ADA, topic="a"), "annotator"),
        ({"id": 1, "text": ADA, "label": ["a"], "Comments": []}, "Comments"),
        ({"text": ADA, "annotation": "a", "annotation_agent": "mira", "status": "x"}, "status"),
        ({"text": ADA, "label": "a", "linclass guess": "a"}, "linclass guess"),
    ],
)
def test_a_tools_own_field_is_no_feature(read, row, field):
    assert labelled(read("a.jsonl", jsonl(row))) == [(ADA, "a")]
    with pytest.raises(ValueError, match=f"{field!r} is a field of"):
        read("a.jsonl", {}, feature_column=field)


def test_a_table_of_comments_is_no_export_of_doccanos(read):
    assert labelled(read("a.csv", "id,Comments,label\n1,Fine,a\n")) == [("Fine", "a")]


def test_argillas_entities_and_discarded_records(read):
    row = {"text": ADA, "tokens": ADA.split(), "prediction": [["LOC", 0, 3, 0.5]]}
    row |= {"annotation": [{"label": "PER", "start": 0, "end": 3}], "annotation_agent": "mira"}
    [doc] = read("a.jsonl", jsonl(row, row | {"status": "Discarded"}))
    assert entities(doc) == [("Ada", "PER")] and "discarded" in read.problems[0]


def test_two_lists_of_spans_in_one_row_are_a_question(read):
    row = {"text": ADA, "entities": [[0, 3, "PER"]], "spans": [[12, 16, "LOC"]]}
    with pytest.raises(ValueError, match=r"'entities' or 'spans'.*--label-column"):
        read("a.jsonl", jsonl(row))
    assert entities(read("a.jsonl", {}, label_column="spans")[0]) == [("Oslo", "LOC")]


def test_joined_files_may_call_a_column_differently(read):
    rows = [{"text": "p", "label": "a"}, {"Message": "q", "cats": {"b": 1}}]
    assert labelled(read("a.jsonl", jsonl(*rows))) == [("p", "a"), ("q", "b")]


def test_brats_warnings_name_the_line_of_the_ann(read):
    read("in", {"a.txt": ADA, "a.ann": "T1\tPER 0 3\tAda\nT2\tLOC 12 14\tOs\n"})
    assert read.problems == [
        "a.ann, line 2: the LOC 'Os' misses the token edges of 'Oslo', and is left out."
    ]
