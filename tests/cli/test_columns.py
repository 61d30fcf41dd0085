"""Tables with several text columns and with feature columns, through every command."""

import csv
import io
import json
from pathlib import Path

import pytest

from tests.cli.tickets import FLAGS, LABELS, ROWS, save
from tests.command import rows_of


def accuracy(result):
    [scores] = json.loads(result.out).values()
    return scores["overall"]["f"]


@pytest.fixture
def trained(linclass):
    linclass(f"train {save('t.csv')} model {FLAGS} --dev-share 0")
    return linclass


ENDINGS = ["csv", "tsv", "xlsx", "jsonl", "json"]


@pytest.mark.slow
@pytest.mark.parametrize("ending", ENDINGS)
def test_a_model_finds_its_columns_in_any_format_and_order(linclass, ending):
    said = linclass(f"train {save(f't.{ending}')} model {FLAGS} --dev-share 0").err
    assert "'subject', 'body'" in said and "'channel'" in said and "left out: 'ticket'" in said
    assert "Warning" not in said
    for other in ENDINGS:
        new = save(f"new.{other}", columns=["channel", "body", "ticket", "subject"])
        result = linclass(f"predict model {new}")
        assert [row["label"] for row in rows_of(result)] == LABELS and not result.err
        assert rows_of(result)[0]["text"] == "My refund\n\nIt is late 0"
        gold = save(f"gold.{other}", columns=["label", "body", "channel", "subject"])
        assert accuracy(linclass(f"evaluate model {gold} --json")) == 1


@pytest.mark.slow
def test_folds_conversion_and_explanations_keep_the_cells(trained):
    assert accuracy(trained(f"evaluate t.csv --folds 4 --json {FLAGS}")) > 0.9
    assert accuracy(trained("evaluate t.csv --folds 4 --json")) < 0.4
    assert accuracy(trained("evaluate model t.csv --folds 4 --json")) > 0.9
    assert "channel=email" in trained("explain model t.csv").out
    trained(f"convert t.csv t.spacy {FLAGS}")
    trained("train t.spacy again")
    assert [row["label"] for row in rows_of(trained("predict again t.csv"))] == LABELS
    assert [row["label"] for row in rows_of(trained("predict again t.spacy"))] == LABELS


def test_columns_by_number_are_remembered_by_name_if_they_have_one(linclass):
    numbers = "--text-column 2 --text-column 3 --feature-column 4 --label-column 5"
    linclass(f"train {save('t.csv')} model {numbers}")
    new = save("new.csv", columns=["channel", "body", "subject"])
    assert [row["label"] for row in rows_of(linclass(f"predict model {new}"))] == LABELS
    Path("bare.csv").write_text(Path("t.csv").read_text().partition("\n")[2])
    linclass(f"train bare.csv bare {numbers}")
    assert [row["label"] for row in rows_of(linclass("predict bare bare.csv"))] == LABELS


def test_a_lone_text_columns_number_is_not_trusted_where_the_texts_stand_elsewhere(linclass):
    Path("t.tsv").write_text("".join(f"{row['channel']}\t{row['body']}\n" for row in ROWS))
    linclass("train t.tsv model --text-column 2 --label-column 1")
    assert rows_of(linclass("predict model t.tsv"))[0]["text"] == "It is late 0"
    Path("new.tsv").write_text("".join(f"{row['body']}\t{row['channel']}\n" for row in ROWS))
    assert "--text-column" in linclass("predict model new.tsv", fails=True).err


def test_the_labels_column_is_remembered_for_other_formats(linclass):
    rows = [{"queue" if name == "label" else name: row[name] for name in row} for row in ROWS]
    linclass(f"train {save('t.csv', rows)} model {FLAGS} --label-column queue --dev-share 0")
    for gold in (save("a.jsonl", rows), save("b.jsonl")):
        result = linclass(f"evaluate model {gold} --json")
        assert accuracy(result) == 1 and "left out" not in result.err


def test_a_table_on_standard_input_is_known_by_its_header(trained):
    result = trained("predict model", stdin="Channel;Subject;Body\nphone;My parcel;It is late\n")
    assert [row["label"] for row in rows_of(result)] == ["parcel-late-phone"]


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_one_text_column_is_remembered_but_not_required(linclass, ending):
    linclass(f"train {save('t.csv')} model --text-column subject")
    assert rows_of(linclass(f"predict model {save(f'a.{ending}')}"))[0]["text"] == "My refund"
    other = save(f"b.{ending}", [{"id": 1, "text": "Hello"}])
    assert rows_of(linclass(f"predict model {other}"))[0]["text"] == "Hello"


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["csv", "xlsx", "jsonl"])
@pytest.mark.parametrize("missing", ["subject", "channel"])
def test_a_missing_column_is_an_error(trained, ending, missing):
    new = save(f"new.{ending}", columns=[name for name in ROWS[0] if name != missing])
    for command in ("predict", "evaluate"):
        result = trained(f"{command} model {new}", fails=True)
        assert f"no column {missing!r}" in result.err and not result.out


def test_a_row_of_json_may_leave_out_an_empty_cell(trained):
    rows = [{"body": "It is late"}, {"subject": "My parcel", "body": None, "channel": "phone"}]
    result = trained("predict model", stdin="\n".join(map(json.dumps, rows)))
    assert [row["text"] for row in rows_of(result)] == ["It is late", "My parcel"]
    assert not result.err


def test_plain_text_is_answered_with_one_warning(trained):
    result = trained("predict model --lines", stdin="My refund\nMy parcel\n")
    assert len(rows_of(result)) == 2 and result.err.count("feature columns ['channel']") == 1


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_without_flags_train_names_those_that_would_use_the_rest(linclass, ending):
    rows = [row | {"subject": f"About {row['subject']}"} for row in ROWS]
    said = linclass(f"train {save(f't.{ending}', rows)} model").err
    assert f"left out: 'ticket', 'subject', 'channel'. To use more, give {FLAGS}\n" in said


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_unfit_columns_are_named(linclass, ending):
    train = f"train {save(f't.{ending}')} model"
    assert "nearly every row" in linclass(f"{train} --feature-column ticket").err
    for flags in (
        "--feature-column label",
        "--feature-column channel --label-column channel",
        "--text-column body --text-column label",
    ):
        assert "cannot be both" in linclass(f"{train} {flags}", fails=True).err


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_a_feature_column_with_a_usual_name_is_no_label(linclass, ending):
    rows = [{"text": r["body"], "category": r["channel"], "intent": r["subject"]} for r in ROWS]
    said = linclass(f"train {save(f't.{ending}', rows)} model --feature-column category").err
    assert "2 labels (My parcel, My refund)" in said


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_offsets_with_several_text_columns_are_refused(linclass, ending):
    data = save(f"t.{ending}", [{"subject": "Hi", "body": "Ann is", "label": [[0, 3, "PER"]]}])
    said = linclass(f"train {data} m --text-column subject --text-column body", fails=True).err
    assert "Give --text-column once" in said


@pytest.mark.parametrize("kind", ["tasks.json", "minimal.jsonl", "minimal.csv"])
def test_label_studio_exports_have_columns_too(linclass, kind):
    if kind == "tasks.json":
        tasks = [
            {"data": {name: row[name] for name in ("subject", "body", "channel")}}
            | {"annotations": [{"result": [{"value": {"choices": [row["label"]]}}]}]}
            for row in ROWS
        ]
        Path(kind).write_text(json.dumps(tasks))
    else:
        save(kind, [{"id": i, "annotator": 1, "annotation_id": i} | r for i, r in enumerate(ROWS)])
    linclass(f"train {kind} model {FLAGS}")
    for new in (kind, save("new.csv")):
        assert [row["label"] for row in rows_of(linclass(f"predict model {new}"))] == LABELS


OWN = {"id": "7", "text": "mine", "label": "old", "label (input)": "older", "=sum": "=1+1"}


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_kept_columns_lose_nothing_and_formulas_stay_text(trained, ending):
    given = ROWS[0] | OWN | {"amount": "-5"}
    command = f"predict model {save(f'new.{ending}', [given])} --keep-columns --id-column ticket"
    [row] = rows_of(trained(command))
    assert (row["id"], row["label"]) == ("T0", "refund-late-email")
    renamed = {"id": "id (input)", "text": "text (input)", "label": "label (input) (input)"}
    assert {name: row[renamed.get(name, name)] for name in given} == given
    [row] = csv.DictReader(io.StringIO(trained(f"{command} --to csv").out))
    assert (row["'=sum"], row["amount"], row["label (input) (input)"]) == ("'=1+1", "-5", "old")
    assert "no column 'nr'" in trained(f"predict model new.{ending} --id-column nr", fails=True).err


def test_kept_columns_may_be_late_unnamed_or_repeated(linclass):
    linclass("train tickets.csv model")
    rows = '{"text": "a"}\n{"id": 3, "text": "b", "tags": ["x"]}\n'
    out = linclass("predict model --keep-columns --to csv", stdin=rows).out.splitlines()
    assert out[0] == "id,text,label,confidence,tags" and out[2].endswith(',"[""x""]"')
    Path("new.csv").write_text(",text,note,note\n0,a,b,c\n")
    [row] = rows_of(linclass("predict model new.csv --keep-columns"))
    assert (row["1"], row["note"], row["note (4)"]) == ("0", "b", "c")
    assert list(*rows_of(linclass("predict model new.csv"))) == [
        "id",
        "text",
        "label",
        "cats",
        "confidence",
    ]
