"""A review's sheet, filled in and applied."""

import csv
import json
import random
from pathlib import Path

import pytest
from spacy.tokens import DocBin

from spacy_linclass import Mention, ReadOptions, read_docs, review, write_inline
from spacy_linclass.corrections.decisions import Decisions
from spacy_linclass.corrections.passages import Passage, find_passage
from spacy_linclass.corrections.sheet import key_of
from spacy_linclass.data.categories import true_labels
from spacy_linclass.data.cells import cells_of
from spacy_linclass.data.faults import DataWarning
from spacy_linclass.data.gold import all_spans
from tests.cli.test_review import read_csv, read_jsonl, write_csv, write_jsonl
from tests.toy import blank

pytestmark = pytest.mark.filterwarnings("error::spacy_linclass.data.faults.DataWarning")


def labels(path, *sheets, **options):
    docs = read_docs(path, blank(), ReadOptions(corrections=sheets, **options))
    return [(doc.text, *true_labels(doc.cats)) for doc in docs]


@pytest.fixture
def sheet(linclass):
    """Of spoiled.csv, where the first suspect is a science text labelled arts."""
    rows = read_csv("tickets.csv")
    rows[9] |= {"label": "arts", "text": "=" + rows[9]["text"]}
    write_csv("spoiled.csv", rows)
    linclass("review spoiled.csv -o sheet.csv")
    rows = read_csv("sheet.csv")
    assert rows[0]["text"].startswith("'=") and not any(row["correction"] for row in rows)
    return rows


def decide(name, rows, decision, **cells):
    write_csv(name, [rows[0] | {"correction": decision} | cells, *rows[1:]])
    return name


def spoiled_label(*sheets):
    return [row[1:] for row in labels("spoiled.csv", *sheets) if row[0].startswith("=")]


@pytest.mark.parametrize(
    ("decision", "expected"),
    [("science", "science"), (" Sport ", "sport"), ("model", "science"), ("KEEP.", "arts")],
)
def test_a_correction_finds_its_row_in_a_sorted_and_grown_file(sheet, decision, expected):
    rows = [*read_csv("spoiled.csv"), {"text": "new golf", "label": "sport"}]
    write_csv("spoiled.csv", sorted(rows, key=str, reverse=True))
    before, plain = Path("spoiled.csv").read_bytes(), labels("spoiled.csv")
    found = labels("spoiled.csv", decide("done.csv", sheet, decision))
    assert found == [(x, expected if x.startswith("=") else y) for x, y in plain]
    assert Path("spoiled.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("decision", "cells", "reason"),
    [
        ("sciense", {}, "slip for 'science'"),
        ("modle", {}, "slip for 'model'"),
        ("ok", {}, "'ok' is no label"),
        ("science|sport", {}, "one label a text"),
        ("science", {"gold": "sport"}, "is now 'arts', and no longer 'sport'"),
        ("science", {"key": "k00"}, "no such text"),
    ],
)
def test_a_correction_that_does_not_fit_is_named(sheet, decision, cells, reason):
    with pytest.warns(DataWarning, match=f'done.csv, line 2: the correction of "=A .*{reason}'):
        assert spoiled_label(decide("done.csv", sheet, decision, **cells)) == [("arts",)]


def test_a_new_label_is_told_and_none_leaves_the_row_out(sheet):
    with pytest.warns(UserWarning) as caught:
        assert spoiled_label(decide("done.csv", sheet, "cooking")) == [("cooking",)]
    assert "new labels: cooking" in str(caught[0].message)
    with pytest.warns(DataWarning, match="line 11: the row has no label"):
        assert spoiled_label(decide("done.csv", sheet, "none")) == []


def test_sheets_add_up_in_any_order_and_may_be_applied_already(sheet):
    first, second = decide("1.csv", sheet, "sport"), decide("2.csv", sheet, "science", gold="sport")
    assert spoiled_label(first, second) == spoiled_label(second, first) == [("science",)]
    assert spoiled_label(first, first) == [("sport",)]


@pytest.mark.parametrize("form", ["semicolons", "xlsx", "only text", "jsonl"])
def test_a_sheet_as_a_spreadsheet_saves_it(sheet, form):
    sheet[0] |= {"correction": "science", "text": sheet[0]["text"][1:]}
    name = {"xlsx": "s.xlsx", "jsonl": "s.jsonl"}.get(form, "s.csv")
    if form == "xlsx":
        book = pytest.importorskip("openpyxl").Workbook()
        for row in [sheet[0], *(x.values() for x in sheet)]:
            book.active.append([int(x) if x.isdigit() else x.lstrip("=") for x in row])
        book.save(name)
    elif form == "semicolons":
        with open(name, "w", newline="", encoding="utf-8-sig") as file:
            csv.writer(file, delimiter=";").writerows([sheet[0], *(x.values() for x in sheet)])
    elif form == "jsonl":
        write_jsonl(name, [x | {"correction": x["correction"] or None} for x in sheet])
    else:
        write_csv(name, [{"Text": sheet[0]["text"], "Correction": "science"}])
    assert spoiled_label(name) == [("science",)]


def test_copies_are_corrected_one_by_one(linclass):
    rows = read_csv("tickets.csv")
    copies = [{"text": "golf and judo", "label": x} for x in ("arts", "sport", "arts", "arts")]
    write_csv("data.csv", rows + copies)
    linclass("review data.csv -o sheet.csv")
    own = [x for x in read_csv("sheet.csv") if (x["text"], x["gold"]) == ("golf and judo", "arts")]
    write_csv("done.csv", [x | {"correction": "sport"} for x in own[:2]])
    write_csv("data.csv", copies[::-1] + rows)
    found = sorted(
        label for text, label in labels("data.csv", "done.csv") if text == "golf and judo"
    )
    assert found == ["arts", "sport", "sport", "sport"]


def test_a_row_with_an_id_whose_text_has_changed(linclass):
    rows = [{"id": f"T{i}"} | row for i, row in enumerate(read_csv("tickets.csv"))]
    write_csv("data.csv", rows)
    write_csv("done.csv", [{"id": "T3", "text": "other words", "correction": "arts"}])
    assert "the text of T3 has changed" in linclass("review data.csv --corrections done.csv").err


def test_several_labels(linclass):
    write_jsonl(
        "data.jsonl",
        [{"text": "a", "labels": ["x", "y"]}, {"text": "b", "labels": ["y"]}] * 2
        + [{"text": "c", "labels": ["x"]}, {"text": "d", "labels": ["x"]}],
    )
    write_csv(
        "s.csv",
        [
            {"text": "c", "gold": "x", "correction": "y, x"},
            {"text": "d", "gold": "x", "correction": "none"},
        ],
    )
    assert labels("data.jsonl", "s.csv")[-2:] == [("c", "x", "y"), ("d",)]


def test_every_command_applies_it_and_a_settled_row_is_not_offered_again(linclass, sheet):
    done = decide("done.csv", sheet, "keep")
    assert '"=A ' in linclass("review spoiled.csv").out
    assert '"=A ' not in linclass(f"review spoiled.csv --corrections {done}").out
    decide("done.csv", sheet, "science")
    assert "changing 1 document" in linclass("train spoiled.csv model --corrections done.csv").err
    scores = json.loads(linclass("evaluate model spoiled.csv --json --corrections done.csv").out)
    assert scores["linclass_textcat"]["overall"]["f"] == 1
    linclass("convert spoiled.csv out.spacy --corrections done.csv")
    assert true_labels(list(DocBin().from_disk("out.spacy").get_docs(blank().vocab))[9].cats) == [
        "science"
    ]
    again = "review spoiled.csv --corrections done.csv -o done.csv"
    assert "is the input" in linclass(again, fails=True).err
    wrong = "train spoiled.csv model --corrections tickets.csv"
    told = linclass(wrong, fails=True).err
    assert "takes a sheet of a review" in told and "--text-column" not in told


@pytest.mark.parametrize("data", ["tickets.csv", "tickets.csv new.txt", "both.csv"])
def test_texts_that_were_labelled_are_trained_on_and_not_offered_again(linclass, data):
    linclass("train tickets.csv model --dev-share 0.3")
    old, new = read_csv("tickets.csv"), ["=golf now", "some opera", "physics?"]
    Path("new.txt").write_text("\n".join(new + [row["text"] for row in old]))
    write_csv("both.csv", old + [{"text": x, "label": ""} for x in new])
    linclass("review new.txt --model model -o next.csv")
    rows = {row["text"].lstrip("'"): row for row in read_csv("next.csv")}
    assert sorted(rows) == sorted(new)  # neither the training rows nor the dev rows
    rows["=golf now"]["correction"], rows["some opera"]["correction"] = "sport", "model"
    write_csv("next.csv", list(rows.values()))
    assert "on 62 documents" in linclass(f"train {data} other --corrections next.csv").err
    again = linclass("review new.txt --model model --corrections next.csv --to jsonl --list next")
    assert [json.loads(line)["text"] for line in again.out.splitlines()] == ["physics?"]
    assert "given as --corrections" in linclass("train tickets.csv next.csv x", fails=True).err


@pytest.fixture
def mail(linclass):
    """The sheet's row for a place whose gold stops short."""
    Path("mails/07.txt").write_text(
        "A talk 🎉 on <b> at <time>4 pm</time>\nin <place>Oak</place> Hall today"
    )
    linclass("review mails -o sheet.csv")
    [row] = [x for x in read_csv("sheet.csv") if x["file"] == "07.txt" and x["gold"] == "place"]
    assert row["tagged"] == "in <place>Oak Hall</place> today"
    return row


def tagged_mail(row):
    write_csv("done.csv", [row])
    return write_inline(read_docs("mails", blank(), ReadOptions(corrections="done.csv"))[7])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({"correction": "model"}, "<time>4 pm</time>\nin <place>Oak Hall</place> today"),
        (
            {"correction": "model", "gold": "place ", "answer": " place"},
            "<time>4 pm</time>\nin <place>Oak Hall</place> today",
        ),
        ({"correction": "keep"}, "<time>4 pm</time>\nin <place>Oak</place> Hall today"),
        ({"correction": "no entity"}, "<time>4 pm</time>\nin Oak Hall today"),
        ({"correction": "time"}, "<time>4 pm</time>\nin <time>Oak</time> Hall today"),
        (
            {"correction": "<place>Oak  Hall </place>"},
            "<time>4 pm</time>\nin <place>Oak Hall</place> today",
        ),
        (
            {"tagged": "in Oak <place>Hall today</place>"},
            "<time>4 pm</time>\nin Oak <place>Hall today</place>",
        ),
        (
            {"correction": "at 4 pm in <place>Oak Hall</place> <time>today</time>"},
            "4 pm\nin <place>Oak Hall</place> <time>today</time>",
        ),
    ],
)
def test_a_span_is_corrected_by_a_word_or_by_tags(mail, cells, expected):
    assert tagged_mail(mail | cells) == f"A talk 🎉 on <b> at {expected}"


@pytest.mark.parametrize(
    "cells",
    [
        {"correction": "in <place>Oak Hall today"},
        {"correction": "in <place>Elm Hall</place> today"},
        {"correction": "<plac>Oak Hall</plac>"},
        {"correction": "model", "gold": "time"},
    ],
)
def test_a_span_whose_correction_does_not_fit_stays(mail, cells):
    with pytest.warns(DataWarning, match="does not fit"):
        assert "<place>Oak</place>" in tagged_mail(mail | cells)


def test_a_sheet_whose_tags_were_edited_is_not_replaced(linclass, mail):
    linclass("review mails -o sheet.csv")
    write_csv("sheet.csv", [mail | {"tagged": "in <place>Oak</place> Hall today"}])
    assert "filled in" in linclass("review mails -o sheet.csv", fails=True).err
    assert "07.txt" not in linclass("review mails --corrections sheet.csv --to csv").out


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_new_texts_are_labelled_by_editing_the_models_tags(linclass, ending):
    linclass("train mails model")
    texts = [
        "  Golf at 4 pm\nin Elm Hall",
        "=Opera class at noon\nin Oak Annex soon",
        "Hi at 9 am",
        "Untouched",
    ]
    write_jsonl("new.jsonl", [{"text": text} for text in texts])
    linclass(f"review new.jsonl --model model -o next.{ending}")
    read, write = (read_csv, write_csv) if ending == "csv" else (read_jsonl, write_jsonl)
    golf, opera, hi, other = sorted(read(f"next.{ending}"), key=lambda row: row["id"])
    golf["tagged"] = golf["tagged"].replace("<time>4 pm</time>", "4 pm")
    write(
        f"next.{ending}",
        [golf, opera | {"correction": "model"}, hi | {"correction": "none"}, other],
    )
    docs = read_docs("mails", blank(), ReadOptions(corrections=f"next.{ending}"))[60:]
    assert [[e.text for e in doc.ents] for doc in docs] == [["Elm Hall"], ["noon", "Oak Annex"], []]


def test_any_passage_is_found_again_whatever_markup_it_holds():
    rng, words = random.Random(0), ["<a>", "</a>", "<", ">", "x", "yz", " ", "\n", "🎉", "'"]
    for _ in range(500):
        pieces = ["".join(rng.choices(words, k=rng.randrange(4))) for _ in range(3)]
        text = f"{pieces[0]}.[{pieces[1]}].{pieces[2]}"  # a tag beside its like would be ambiguous
        span = Mention(
            len(pieces[0]) + 1, len(text) - len(pieces[2]) - 1, rng.choice(["a", "b c", "<i>"])
        )
        tagged = Passage(0, len(text), [span]).tagged(text)
        for edges in (None, span.edges):
            assert find_passage(tagged, text, [span.label], edges).mentions == [span]


def test_a_row_is_named_as_a_spreadsheet_numbers_it(linclass):
    rows = read_csv("tickets.csv")
    rows[2]["text"] += "\nand\nmore"
    rows[9]["label"] = "arts"
    write_csv("data.csv", rows)
    first = json.loads(linclass("review data.csv --to jsonl").out.splitlines()[0])
    assert (first["line"], first["row"]) == (13, 11)
    assert "data.csv:13, row 11" in linclass("review data.csv").out
    assert "row 11 in a spreadsheet" in linclass("review data.csv --to html").out


def test_the_lists_are_records_and_show_as_tables(nlp, docs):
    pandas = pytest.importorskip("pandas")
    docs[0].user_data["id"], docs[0].cats = "<b>", {"sport": 0.0, "arts": 0.0, "other": 1.0}
    result = review(nlp, docs)
    assert "<b>" in list(pandas.DataFrame(result.to_records("suspects"))["id"])
    assert "<table" in result._repr_html_() and "&lt;b&gt;" in result._repr_html_()


def spans(path, rows, **options):
    write_csv("s.csv", rows)
    [doc, *_] = read_docs(path, blank(), ReadOptions(corrections="s.csv", **options))
    return {(span.text, span.label_) for span in all_spans(doc)}


def span_row(text, words, gold, correction, **cells):
    start = text.index(words)
    place = {"key": key_of(text), "text": words, "start": start, "end": start + len(words)}
    return place | {"gold": gold, "correction": correction} | cells


def write_spans(text, *triples):
    entities = [dict(zip(["start", "end", "label"], x, strict=True)) for x in triples]
    write_jsonl("data.jsonl", [{"text": text, "spans": entities}])


def test_whole_numbers_as_pandas_saves_them(linclass, mail):
    cells = {name: f"{mail[name]}.0" for name in ("start", "end", "answer start", "answer end")}
    assert "<place>Oak Hall</place>" in tagged_mail(mail | cells | {"correction": "model"})
    write_csv("data.csv", [{"text": x, "label": i % 2} for i, x in enumerate("abcdef")])
    write_csv("s.csv", [{"text": "a", "gold": "0.0", "correction": "1.0"}])
    assert labels("data.csv", "s.csv")[0] == ("a", "1")


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ({"answer start": "1,040"}, "not the offsets"),
        ({"answer start": "", "answer end": ""}, "no answer of the model"),
        ({"tagged": "in Oak <place>Hall</place> today"}, "tags are edited too"),
    ],
)
def test_the_models_span_is_not_guessed(mail, cells, reason):
    with pytest.warns(DataWarning, match=reason):
        assert "<place>Oak</place>" in tagged_mail(mail | cells | {"correction": "model"})


def test_the_list_of_conflicts_has_no_answer_to_take(linclass):
    write_spans(text := "in Oak Hall", (3, 11, "place"))
    with pytest.warns(DataWarning, match="no answer of the model"):
        assert spans("data.jsonl", [span_row(text, "Oak Hall", "place", "model")])
    write_jsonl("data.jsonl", [{"text": x, "labels": ["x", "y"]} for x in "ab"])
    write_csv("s.csv", [{"text": "a", "gold": "x|y", "correction": "model"}])
    with pytest.warns(DataWarning, match="no answer of the model"):
        assert labels("data.jsonl", "s.csv")[0] == ("a", "x", "y")


@pytest.mark.parametrize("data", ["data.jsonl", "data.spacy"])
@pytest.mark.parametrize("decision", ["keep", "place"])
def test_a_nested_span_leaves_the_others_as_they_are(linclass, data, decision):
    text = "Bank of Oak Hall"
    write_spans(text, (0, 16, "org"), (8, 16, "org"), (8, 11, "place"))
    linclass("convert data.jsonl data.spacy --spans-key sc")
    options = {"spans_key": "sc"} if data == "data.jsonl" else {}
    found = spans(data, [span_row(text, "Oak Hall", "org", decision)], **options)
    assert found == {(text, "org"), ("Oak Hall", decision.replace("keep", "org")), ("Oak", "place")}


def test_an_entity_outside_the_fields_is_in_no_corrections_way(linclass):
    write_spans(text := "Ann in Oak Hall", (0, 3, "person"), (7, 10, "tree"))
    row = span_row(text, "Oak Hall", "", "person")
    found = spans("data.jsonl", [row], fields=["person"])
    assert found == {("Ann", "person"), ("Oak Hall", "person")}


def test_a_span_whose_text_has_lost_its_indent(linclass):
    write_spans("Ann met Bob", (8, 11, "person"))
    with pytest.warns(DataWarning, match="does not stand at characters 4 to 7"):
        found = spans("data.jsonl", [span_row("    Ann met Bob", "Ann", "", "person")])
    assert found == {("Bob", "person")}


def test_a_sheet_whose_cells_have_many_lines(linclass):
    texts = ["\n".join([name] * 150) for name in "abcd"]
    write_csv("data.csv", [{"text": x, "label": "xy"[i % 2]} for i, x in enumerate(texts)])
    write_csv("s.csv", [{"text": x, "correction": "y"} for x in texts[:2]])
    assert [label for _, label in labels("data.csv", "s.csv")] == ["y", "y", "x", "y"]


def test_a_row_with_only_a_text_is_about_all_its_copies(linclass):
    write_csv("data.csv", [{"text": x, "label": y} for x, y in ["ax", "ax", "by", "cx"]])
    write_csv("s.csv", [{"text": "a", "correction": "y"}])
    assert labels("data.csv", "s.csv")[:2] == [("a", "y")] * 2


def test_copies_that_have_moved_take_linear_work(linclass, monkeypatch):
    write_csv("data.csv", [{"text": "a", "label": x} for x in "y" * 200 + "x" * 200])
    row = {"key": key_of("a"), "gold": "x", "correction": "y"}
    write_csv("s.csv", [row | {"id": f"old.csv:{i}", "line": i} for i in range(500, 600)])
    calls, applied = [], Decisions.applied
    monkeypatch.setattr(Decisions, "applied", lambda *given: calls.append(1) or applied(*given))
    assert labels("data.csv", "s.csv").count(("a", "y")) == 300
    assert len(calls) <= 200


def test_a_label_in_the_sheets_own_column_counts(linclass):
    rows = [{"text": x["text"], "topic": x["label"]} for x in read_csv("tickets.csv")]
    write_csv("data.csv", rows)
    write_csv("new.csv", [{"text": "golf now"}])
    linclass("train data.csv model --label-column topic")
    linclass("review new.csv --model model -o next.csv")
    write_csv("next.csv", [x | {"topic": "sport"} for x in read_csv("next.csv")])
    assert labels("data.csv", "next.csv", label_column="topic")[-1] == ("golf now", "sport")


def test_none_leaves_a_text_out_where_the_sheet_has_all_the_labels(linclass):
    write_csv("new.csv", [{"text": x} for x in "abc"])
    decisions = zip("abc", ["p", "q", "none"], strict=True)
    write_csv("s.csv", [{"text": x, "correction": y} for x, y in decisions])
    assert labels("new.csv", "s.csv") == [("a", "p"), ("b", "q")]


def test_a_new_text_with_other_features_is_another_row(linclass):
    write_csv("data.csv", [x | {"via": "web"} for x in read_csv("tickets.csv")])
    row = {"text": read_csv("tickets.csv")[0]["text"], "via": "app"}
    write_csv("new.csv", [row])
    write_csv("s.csv", [row | {"kind": "unlabelled", "correction": "sport"}])
    for data in ("data.csv", "data.csv new.csv"):
        told = linclass(f"train {data} model --feature-column via --corrections s.csv").err
        assert "on 61 documents" in told and "is ignored" not in told


@pytest.mark.parametrize("name", ["key", "correction", "kind", "line", "start", "gold", "answer"])
@pytest.mark.parametrize("sheet_name", ["next.csv", "next.jsonl"])
def test_a_feature_may_be_named_like_a_column_of_the_sheet(linclass, name, sheet_name):
    write_csv("data.csv", [x | {name: "web"} for x in read_csv("tickets.csv")])
    write_csv("new.csv", [{"text": text, name: "app"} for text in ("golf now", "a play")])
    linclass(f"train data.csv model --feature-column {name}")
    linclass(f"review new.csv --model model -o {sheet_name}")
    read, write = (read_csv, write_csv) if "csv" in sheet_name else (read_jsonl, write_jsonl)
    first, second = read(sheet_name)
    write(sheet_name, [first | {list(first)[-1]: "sport"}, second])
    options = ReadOptions(corrections=[sheet_name], feature_column=name)
    [added] = read_docs("data.csv", blank(), options)[60:]
    assert (added.text, true_labels(added.cats)) == (first["text"], ["sport"])
    assert cells_of(added) == {name: "app"}
