import csv
import json
from pathlib import Path

import pytest
import spacy

from spacy_linclass import ReadOptions, read_docs
from spacy_linclass.data.cells import cells_of
from spacy_linclass.data.faults import DataWarning
from tests.toy import blank

ODD_TEXTS = ["=SUM(golf)", "@ann opera", "'=judo now", "'tis physics", '- a "b",\nc', "-5", "+x y"]


def read_csv(name):
    with open(name, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_csv(name, rows):
    with open(name, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def read_jsonl(name):
    return list(map(json.loads, Path(name).read_text("utf-8").splitlines()))


def write_jsonl(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.fixture
def spoiled(linclass):
    rows = [{"id": f"T-{i}"} | row for i, row in enumerate(read_csv("tickets.csv"))]
    rows[9] |= {"label": "arts", "text": "=" + rows[9]["text"], "id": "@9"}
    write_csv("spoiled.csv", rows)


@pytest.mark.slow
def test_each_form_names_the_row(linclass, spoiled):
    before = Path("spoiled.csv").read_bytes()
    assert '\n@9 (spoiled.csv:11): "=A ' in linclass("review spoiled.csv --top 1").out
    for ending in "csv", "jsonl", "html":
        assert not linclass(f"review spoiled.csv --output out.{ending}").out
    first = read_jsonl("out.jsonl")[0]
    place = {"id": "@9", "file": "spoiled.csv", "line": 11, "gold": "arts", "answer": "science"}
    assert first.items() >= place.items() and "For science: " in first["reasons"]
    row = read_csv("out.csv")[0]
    assert (row["id"], row["text"]) == ("'@9", "'" + first["text"])
    assert "@9" in Path("out.html").read_text("utf-8")
    assert Path("spoiled.csv").read_bytes() == before


def test_a_span_has_its_own_line(linclass):
    mail = Path("mails/07.txt")
    mail.write_text("Hello\n" + mail.read_text().replace("<place>", "").replace("</place>", ""))
    first = json.loads(linclass("review mails --to jsonl").out.splitlines()[0])
    assert (first["file"], first["line"], first["kind"]) == ("07.txt", 3, "false alarm")


@pytest.mark.parametrize(
    "words, message",
    [
        ("tickets.csv -o tickets.csv", "is the input"),
        ("mails -o mails/x.csv", "lies in the input"),
        ("tickets.csv -o x.xlsx", "html, csv, jsonl"),
        ("tickets.csv --to csv --list all", "suspects, conflicts, next"),
        ("tickets.csv --to csv --list next", "needs a trained model"),
        ("tickets.csv --model m --learner logistic", "has its settings"),
        ("mails/01.txt --format text", "give --model"),
        ("tickets.csv --folds 1", "1 folds"),
    ],
)
def test_refusals(linclass, words, message):
    assert message in linclass(f"review {words}", fails=True).err


def test_texts_come_back_unchanged_and_guesses_are_no_gold(linclass):
    linclass("train tickets.csv model")
    write_jsonl("new.jsonl", [{"text": text} for text in [*ODD_TEXTS, "left empty"]])
    assert "Warning" not in linclass("review new.jsonl --model model -o next.csv").err
    assert "no text with a label" in linclass("train next.csv other", fails=True).err
    rows = read_csv("next.csv")
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())
    for row in rows:
        row["label"] = "" if row["text"] == "left empty" else "sport"
    write_csv("next.csv", rows)
    with pytest.warns(DataWarning, match="has no label"):
        assert sorted(doc.text for doc in read_docs("next.csv", blank())) == sorted(ODD_TEXTS)
    assert "Read 7 documents from next.csv" in linclass("train tickets.csv next.csv other").err


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_the_flags_of_training_read_the_file_back(linclass, ending):
    rows = [
        {"subject": "Hi", "body": row["text"], "channel": "-web", "queue": row["label"]}
        for row in read_csv("tickets.csv")
    ]
    write_csv("old.csv", rows)
    write_csv("new.csv", [{"body": "@bo judo", "channel": "-web", "subject": "=Golf", "n": "1"}])
    flags = "--text-column subject --text-column body --feature-column channel --label-column queue"
    linclass(f"train old.csv model {flags}")
    linclass(f"review new.csv --model model -o next.{ending}")
    read, write = (read_csv, write_csv) if ending == "csv" else (read_jsonl, write_jsonl)
    [row] = read(f"next.{ending}")
    assert row["subject"].endswith("=Golf") and row["linclass guess"] == "sport"
    write(f"next.{ending}", [row | {"queue": "sport"}])
    linclass(f"train old.csv next.{ending} other {flags}")
    [doc] = read_docs(f"next.{ending}", spacy.load("other"), ReadOptions(label_column="queue"))
    assert (doc.text, cells_of(doc)) == ("=Golf\n\n@bo judo", {"channel": "-web"})


def test_an_untouched_row_of_several_labels_is_not_one_without_labels(linclass):
    rows = read_csv("tickets.csv")
    write_csv("multi.csv", [x | {"label": x["label"] + "|am" * (" am" in x["text"])} for x in rows])
    linclass("train multi.csv model --label-separator |")
    Path("new.txt").write_text("golf at 3 am\nsome opera\nphysics today\n")
    linclass("review new.txt --model model -o next.csv")
    assert "Warning" not in linclass("review new.txt --model model").err
    rows = read_csv("next.csv")
    rows[0]["label"], rows[1]["label"] = "sport|am", "[]"
    write_csv("next.csv", rows)
    err = linclass("train multi.csv next.csv other --label-separator |").err
    assert "Read 2 documents from next.csv" in err


@pytest.mark.parametrize("ending, key", [("csv", "label"), ("jsonl", "entities")])
def test_entities_are_gold_only_once_they_are_copied(linclass, ending, key):
    linclass("train mails model")
    texts = ["  Golf at 4 pm\nin Elm Hall", "=Opera class at noon\nin Oak Annex soon", "Hello"]
    write_jsonl("new.jsonl", [{"text": text} for text in texts])
    linclass(f"review new.jsonl --model model -o next.{ending}")
    assert "no text with a label" in linclass(f"train next.{ending} other", fails=True).err
    read, write = (read_csv, write_csv) if ending == "csv" else (read_jsonl, write_jsonl)
    write(f"next.{ending}", [row | {key: row["linclass guess"]} for row in read(f"next.{ending}")])
    found = {doc.text: [e.text for e in doc.ents] for doc in read_docs(f"next.{ending}", blank())}
    assert [found[text] for text in texts] == [["4 pm", "Elm Hall"], ["noon", "Oak Annex"], []]


def test_partly_labelled_data(linclass):
    linclass("train tickets.csv model --dev-share 0")
    old, blanks = read_csv("tickets.csv"), [{"text": "golf or opera", "label": ""}]
    write_csv("part.csv", old + blanks)
    done = linclass("review part.csv --model model --to csv")
    assert "golf or opera" in done.out and "linclass guess" in done.out
    assert "training data" in done.err and "--list suspects" in done.err
    write_csv("test.csv", [row | {"text": row["text"] + " please"} for row in old] + blanks)
    done = linclass("review test.csv --model model --to csv")
    assert "suspicion" in done.out and "--list next" in done.err
    assert "Documents without a label: 1" in linclass("review part.csv").out


def test_a_second_column_is_no_label_unless_the_model_knows_its_values(linclass):
    linclass("train tickets.csv model")
    done = linclass(
        "review - --model model --to jsonl --format csv", stdin="text,day\ngolf,Monday\n"
    )
    assert json.loads(done.out)["label"] is None and "'Monday'" in done.err
    done = linclass("review - --model model --to jsonl --format csv", stdin="text,day\ngolf,arts\n")
    assert json.loads(done.out)["gold"] == "arts"


def test_ids_come_from_the_column_that_is_named(linclass, spoiled):
    rows = [row | {"key": f"k{i}"} for i, row in enumerate(read_csv("spoiled.csv"))]
    write_csv("keyed.csv", rows)
    linclass("review keyed.csv --id-column key -o out.csv")
    first, *others = read_csv("out.csv")
    assert (first["id"], first["line"]) == ("k9", "11")
    assert others and all(row["id"] == f"k{int(row['line']) - 2}" for row in others)
    linclass("train tickets.csv model")
    write_csv("new.csv", [{"id": "T-1", "key": "k1", "text": "golf or opera"}])
    linclass("review new.csv --model model --id-column key -o next.csv")
    assert [row["id"] for row in read_csv("next.csv")] == ["k1"]


def test_tasks_for_label_studio_come_with_their_config(linclass, spoiled):
    linclass("review spoiled.csv --to label-studio -o tasks.json")
    first = json.loads(Path("tasks.json").read_text("utf-8"))[0]
    assert (first["data"]["id"], first["data"]["present_gold"]) == ("@9", "arts")
    assert first["predictions"][0]["result"][0]["value"] == {"choices": ["science"]}
    assert '<Choice value="science"' in Path("tasks.xml").read_text("utf-8")


def test_a_bare_number_is_no_conflict_and_a_missed_tag_comes_first(linclass):
    texts = ["at <time>5</time> sharp", *["room 5 is open now"] * 9, "the <place>room</place> x"]
    for number, text in enumerate([*texts, "A talk in Oak Hall at <time>4 pm</time>"]):
        Path(f"mails/new{number}.txt").write_text(f"{text} {'z' * number}")
    linclass("review mails --list conflicts -o out.csv")
    phrases = list(dict.fromkeys(row["text"] for row in read_csv("out.csv")))
    assert phrases == ["Oak Hall", "room"]
