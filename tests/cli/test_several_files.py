"""Training on several files at once."""

from pathlib import Path

from spacy_linclass import read_docs
from spacy_linclass.formats.options import ReadOptions
from spacy_linclass.recipes.reading import gold_docs
from tests.cli.tickets import FLAGS, LABELS, ROWS, save
from tests.command import rows_of
from tests.toy import blank


def test_several_files_train_one_model(linclass):
    files = f"{save('a.csv', ROWS[:32])} {save('b.jsonl', ROWS[32:])}"
    assert (
        "Training linclass_textcat on 64" in linclass(f"train {files} m {FLAGS} --dev-share 0").err
    )
    assert [row["label"] for row in rows_of(linclass(f"predict m {save('t.csv')}"))] == LABELS
    assert "given twice" in linclass("train a.csv ./a.csv m", fails=True).err


def test_a_forgotten_output_folder_harms_no_data(linclass):
    before = Path(save("b.jsonl")).read_bytes()
    assert "last argument" in linclass("train tickets.csv b.jsonl", fails=True).err
    assert "last argument" in linclass("train tickets.csv b.jsonl c.csv", fails=True).err
    assert "mails exists and is not a model" in linclass("train tickets.csv mails", fails=True).err
    assert "OUTPUT" in linclass("train tickets.csv", fails=True).err
    assert Path("b.jsonl").read_bytes() == before and not Path("c.csv").exists()


def test_files_of_different_kinds_train_both_components(linclass):
    Path("more.txt").write_text("by <host>Ann</host>")
    said = linclass("train tickets.csv mails model --fields time").err
    assert "Training linclass_ner and linclass_textcat" in said
    assert "more.txt: no text marks" in linclass("train mails more.txt other").err


def test_each_file_says_what_its_unnamed_labels_mean(linclass):
    Path("flags.csv").write_text("text,rude,spam\nBuy,1,1\nThanks,0,0\n")
    Path("names.jsonl").write_text('{"text": "Hi", "label": ["news"]}\n')
    docs = gold_docs([Path("flags.csv"), Path("names.jsonl")], blank(), ReadOptions())
    assert docs[0].cats == read_docs("flags.csv", blank())[0].cats == {"rude": 1, "spam": 1}
    assert docs[2].cats == {"news": 1, "rude": 0, "spam": 0}
