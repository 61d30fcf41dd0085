"""What a command's output may replace, and which form it gets."""

import json
from pathlib import Path

import pytest

from spacy_linclass.cli.outputs import write
from spacy_linclass.reviewing.filled_in import is_filled_in

NEXT = "id,text,topic,linclass guess,confidence\r\n1,golf,{},sport,0.5\r\n"
SEVERAL = "id,text,a,b,linclass guess (a),linclass guess (b),confidence\n1,golf,{},#N/A,x,[],0.5\n"
SUSPECTS = "id,text,gold,answer,suspicion,correction\n1,golf,arts,sport,0.9,{}\n"
CONFLICTS = "id,file,line,text,gold,conflict,notes\n1,a.csv,2,golf,arts,1,{}\n"
MOVED = "id,text,label,notes,linclass guess,confidence\n1,golf,{},,sport,0.5\n"


@pytest.mark.parametrize("sheet", [NEXT, SEVERAL, SUSPECTS, CONFLICTS, MOVED])
def test_a_sheet_is_filled_in_however_it_is_saved(tmp_path, sheet):
    file, filled = tmp_path / "sheet.csv", sheet.format("caf\xe9")
    for encoding in ("utf-8", "utf-8-sig"):
        file.write_bytes(sheet.format("").encode(encoding))
        assert not is_filled_in(file)
    for text in (filled, filled.replace(",", ";"), filled.replace(",", "\t"), f"Mine\n{filled}"):
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252"):
            file.write_bytes(text.encode(encoding))
            assert is_filled_in(file)


@pytest.mark.parametrize(
    ("content", "is_filled"),
    [
        ('{"text": "a", "entities": null, "linclass guess": [], "confidence": 1}', False),
        ('{"text": "a", "entities": [], "linclass guess": [], "confidence": 1}', True),
        ('{"text": "a", "gold": "x", "suspicion": 1, "correction": null}', False),
        ('{"text": "a", "gold": "x", "suspicion": 1, "correction": 0}', True),
        ("text,label,linclass guess,confidence\na,#N/A,[],1\nb,,[],1", True),
        ("text,label,linclass guess,confidence\na,,x,1,a note", True),
        ('{"text": "a", "label": "gold", "cats": {"gold": 1, "conflict": 0}}', False),
        ("text,confidence level,linclass guess,confidence\na,high,low,1", True),
        ("", False),
    ],
)
def test_what_counts_as_filled_in(tmp_path, content, is_filled):
    (tmp_path / "file").write_text(content)
    assert is_filled_in(tmp_path / "file") == is_filled


@pytest.mark.slow
@pytest.mark.parametrize("name", ["sheet.csv", "sheet.jsonl"])
@pytest.mark.parametrize("data", ["tickets.csv", "mails"])
def test_an_untouched_sheet_is_replaced(linclass, data, name):
    linclass(f"train {data} m")
    Path("new.txt").write_text("Some golf at 4 pm")
    with open("tickets.csv", "a") as table:
        table.write("golf,arts\ngolf,sport\n")
    Path("mails/wrong.txt").write_text(Path("mails/00.txt").read_text().replace("place>", "time>"))
    for source in ("new.txt", f"{data} --list suspects", f"{data} --list conflicts", "new.txt"):
        linclass(f"review {source} --model m -o {name}")
        assert len(Path(name).read_text().splitlines()) > name.endswith(".csv")


def test_no_command_replaces_a_filled_in_sheet(linclass):
    linclass("train tickets.csv m")
    Path("new.txt").write_text("Some golf\n")
    linclass("review new.txt --model m -o next.csv")
    Path("next.csv").write_text(filled := Path("next.csv").read_text().replace(",,", ",sport,"))
    Path("link.spacy").symlink_to("next.csv")
    for command in (
        "review new.txt --model m -o next.csv",
        "review tickets.csv --to html -o next.csv",
        "predict m new.txt -o next.csv",
        "convert tickets.csv link.spacy",
    ):
        assert "has been filled in" in linclass(command, fails=True).err
    assert "cannot be written" in linclass("review mails --to csv -o next.xlsx", fails=True).err
    assert Path("next.csv").read_text() == filled


def test_a_sheet_that_is_saved_during_the_work_stays(tmp_path):
    def pieces():
        yield "new"
        (tmp_path / "next.csv").write_text(NEXT.format("sport"))

    with pytest.raises(ValueError, match="has been filled in"):
        write(pieces(), tmp_path / "next.csv")
    assert "golf,sport" in (tmp_path / "next.csv").read_text()


def test_an_unknown_ending_gets_a_warning(linclass):
    linclass("train tickets.csv m --lang xx")
    assert "a.ics gets JSONL" in linclass("predict m -o a.ics", stdin="golf").err
    assert json.loads(Path("a.ics").read_text())["label"] == "sport"
    for output in ("a.ndjson", "a", "a.ics --to jsonl", "a.HTM"):
        assert "Warning" not in linclass(f"predict m -o {output}", stdin="golf").err
    assert "<html" in Path("a.HTM").read_text()


@pytest.mark.parametrize(
    ("command", "name"),
    [("explain m", "text"), ("train mails m --name", "name"), ("train mails m --set", "set")],
)
def test_an_argument_that_is_not_utf_8_is_named(linclass, command, name):
    said = linclass(command, "caf\udce9", fails=True).err
    assert f"argument `{name}` has the lone surrogate U+DCE9 at offset 3" in said
