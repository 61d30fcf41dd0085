import fcntl
import json
import os
import pty
import re
import struct
import subprocess
import sys
import termios
from pathlib import Path

import pytest
import spacy
from spacy.language import Language
from spacy.tokens import DocBin
from spacy.training import Example

from spacy_linclass import add_components, evaluate, fit_pipeline, hold_out
from tests.toy import PROBE, ROOT, assert_learned, entities, noisy_docs, tagged


@pytest.mark.parametrize(
    ("data", "options", "factory", "labels"),
    [
        ("tickets.csv", "", "linclass_textcat", "3 labels (arts, science, sport)"),
        (
            "tickets.csv",
            "--component textcat-multilabel",
            "linclass_textcat_multilabel",
            "3 labels",
        ),
        ("mails", "--decoder viterbi --learner logistic", "linclass_ner", "2 labels (place, time)"),
    ],
)
def test_from_files_to_a_pipeline(linclass, data, options, factory, labels):
    result = linclass(f"train {data} new/model --lang da {options}")
    assert "Read 60 documents" in result.err and labels in result.err
    assert "on 49 documents, with 11 for dev" in result.err and "epoch" not in result.err
    assert "Training F1" in result.out and "100.0 on the training data, 100.0 on dev" in result.out
    nlp = spacy.load("new/model")
    assert (nlp.lang, nlp.pipe_names) == ("da", [factory])
    assert_learned(nlp(PROBE), factory)


def test_data_with_both_kinds_of_gold_trains_both_and_settings_find_their_own(linclass, docs):
    DocBin(docs=docs).to_disk("both.spacy")
    linclass("train both.spacy model --dev both.spacy --decoder viterbi --set min_count=2")
    components = spacy.load("model").config["components"]
    assert components["linclass_ner"]["objective"] == "sequence"
    assert components["linclass_textcat"]["min_count"] == 2


def test_warnings_are_counted_and_located_and_training_goes_on(linclass):
    with open("tickets.csv", "a") as file:
        file.write("no label\n" * 8)
    lines = linclass("train tickets.csv model").err.splitlines()
    assert lines[0] == "Warning: tickets.csv, line 62: the row has no label, and is left out."
    assert lines[5].endswith("8 in all. The others are at tickets.csv, line 67, 68, 69")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train typo.csv model", "typo.csv does not exist"),
        ("train tickets.csv mails", "mails exists and is not a model"),
        ("train tickets.csv tickets.csv", "exists and is not a model"),
        ("train tickets.csv tickets.csv/model", "is a file"),
        ("train tickets.csv model --learner tree", "Unknown learner 'tree'"),
        (
            "train tickets.csv model --decoder viterbi",
            "`decoder` is no setting of linclass_textcat",
        ),
        ("train tickets.csv model --component ner", "has a gold label"),
        ("train tickets.csv model --lang klingon", "no language 'klingon'"),
        ("train tickets.csv model --encoding morse", "Unknown --encoding"),
        ("train tickets.csv model --format pdf", "Unknown --format"),
        ("train tickets.csv model --text-column 0", "counted from 1"),
        ("train tickets.csv model --label-column team", "no column 'team'"),
        ("train tickets.csv model --dev-share 1", "under 1"),
        ("train tickets.csv model --dev mails", "The data has entities"),
        ("train tickets.csv model --set epochs=[]", "`epochs`"),
        ("train mails model --decoder boundary --objective sequence", "makes no sense"),
        ("train mails model --templates typo.txt", "typo.txt: No such file"),
        ("train tickets.csv", "Missing argument"),
        ("train tickets.csv model --fast", "--fast"),
        ("evaluate tickets.csv", "--folds"),
        ("evaluate tickets.csv --folds 1", "1 folds"),
        ("predict mails tickets.csv", "is not a spaCy pipeline"),
        ("convert tickets.csv tickets.csv", "end in .spacy"),
        ("search tickets.csv", "needs data with entities"),
    ],
)
def test_a_mistake_is_one_line_and_changes_nothing(linclass, command, message):
    before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
    result = linclass(command, fails=True)
    error = result.err.splitlines()[-1]
    assert error.startswith("Error: ") and message in error and not result.out
    assert {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")} == before


def test_a_model_is_replaced_only_by_a_complete_one_and_other_files_stay(linclass, monkeypatch):
    linclass("train mails model")
    Path("model/notes.txt").write_text("mine")

    def interrupted(nlp, path):
        path.mkdir()
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Language, "to_disk", interrupted)
        linclass("train tickets.csv model", fails=True)
    assert_learned(spacy.load("model")(PROBE), "linclass_ner")
    linclass("train tickets.csv model")
    assert spacy.load("model").pipe_names == ["linclass_textcat"]
    assert Path("model/notes.txt").read_text() == "mine" and not Path("model/linclass_ner").exists()
    assert sorted(os.listdir()) == ["mails", "model", "tickets.csv"]


def test_a_folder_that_only_resembles_a_model_is_not_replaced(linclass):
    Path("site/vocab").mkdir(parents=True)
    Path("site/meta.json").write_text('{"lang": "en", "name": "site", "version": "1"}')
    Path("site/config.cfg").write_text("[server]\nport = 80\n")
    assert "is not a model" in linclass("train mails site", fails=True).err


def test_the_first_example_of_the_readme_gives_the_right_answer(linclass):
    result = linclass("train", str(ROOT / "examples" / "tickets.csv"), "model")
    assert "with the text in column 'text' and the label in column 'label'" in result.err
    text = re.search(r'linclass explain model "(.*)"', (ROOT / "README.md").read_text("utf-8"))[1]
    assert linclass("explain model", text).out.startswith("delivery leads")


def test_progress_shows_on_a_terminal(linclass):
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    command = [sys.executable, "-m", "spacy_linclass", "train", "mails", "model"]
    subprocess.run(command, stderr=terminal, stdout=subprocess.DEVNULL, check=True)
    assert b"0/10" in os.read(screen, 100_000)


def test_the_dev_split_is_fair_and_leaves_every_label_in_training(nlp, docs):
    rare = [tagged(nlp, "x", **{f"rare {i}": 1.0}) for i in range(5)]
    training, dev = hold_out(docs + rare)
    assert len(training) + len(dev) == 65 and set(rare) <= set(training)
    assert [sum(doc.cats[label] for doc in dev) for label in docs[0].cats] == [4, 4, 4]


def test_the_scores_are_those_of_spacy(nlp, categorizer_factory):
    docs = noisy_docs(nlp, 200)
    add_components(nlp, docs, factory=categorizer_factory)
    fit_pipeline(nlp, docs[:100])
    ours = evaluate(nlp, docs[100:])[categorizer_factory]
    theirs = nlp.evaluate([Example(nlp.make_doc(doc.text), doc) for doc in docs[100:]])
    assert ours.per_label == theirs["cats_f_per_type"] and 0.4 < ours.overall["f"] < 0.9
    n_right = sum(n for (gold, found), n in ours.confusion.items() if gold == found)
    assert n_right == round(100 * ours.overall["r"])


def test_evaluating_a_saved_model(linclass):
    linclass("train tickets.csv model")
    Path("test.csv").write_text("text,label\ngolf,sport\nopera,sport\npoetry,arts\njudo,new\n")
    scores = json.loads(linclass("evaluate model test.csv --json").out)["linclass_textcat"]
    assert scores["confusion"] == {
        "arts": {"arts": 1},
        "new": {"sport": 1},
        "sport": {"arts": 1, "sport": 1},
    }
    assert "does not know 1 label (new)" in linclass("evaluate model test.csv").err
    assert scores["overall"]["f"] == 0.5
    assert scores["per_label"]["arts"] == pytest.approx({"p": 0.5, "r": 1, "f": 2 / 3, "gold": 1})
    assert ["sport", "1", ".", "1"] in map(
        str.split, linclass("evaluate model test.csv").out.split("\n")
    )


def test_the_confusions_of_a_tagger(linclass):
    linclass("train mails model")
    Path("a.txt").write_text(
        "A talk on <time>opera</time> at <place>4 pm</place>\nin Oak Hall today"
    )
    confusion = json.loads(linclass("evaluate model a.txt --json").out)["ents"]["confusion"]
    assert confusion == {"": {"place": 1}, "place": {"time": 1}, "time": {"": 1}}
    assert "F1 100.0" in linclass("evaluate model mails --fields time").out


def test_cross_validation_tests_each_document_once_on_a_model_that_never_saw_it(linclass):
    Path("a.csv").write_text(
        "text,label\n" + "".join(f"{chr(0x4E00 + i)},{i % 2}\n" for i in range(40))
    )
    scores = json.loads(linclass("evaluate a.csv --folds 4 --json").out)["linclass_textcat"]
    assert scores["n_docs"] == 40 and scores["overall"]["f"] == 0.5
    assert "ents: F1 100.0 on 60 documents" in linclass("evaluate mails --folds 3").out


def test_convert_writes_what_spacy_train_reads(linclass, nlp, docs):
    linclass("convert mails out/a.spacy")
    examples = spacy.training.Corpus("out/a.spacy")(nlp)
    assert [entities(example.reference) for example in examples] == list(map(entities, docs))


def test_the_search_prints_templates_that_train_reads(linclass):
    Path("few.txt").write_text("lower[0]\n\nlower[-1]\nlabel[-1]\n")
    Path("found.txt").write_text(linclass("search mails --templates few.txt --seconds 5").out)
    linclass("train mails model --templates found.txt")
    templates = spacy.load("model").config["components"]["linclass_ner"]["templates"]
    assert templates[:3] == ["lower[0]", "lower[-1]", "label[-1]"]


@pytest.mark.parametrize(
    "command", ["train", "predict", "evaluate", "explain", "convert", "search", "compact"]
)
def test_help_has_examples(linclass, command):
    assert f"\n    linclass {command} " in linclass(f"{command} --help").out


def test_compacting_a_pipeline(linclass):
    linclass("train mails model")
    linclass("compact model small")
    sizes = [Path(name, "linclass_ner", "model").stat().st_size for name in ("model", "small")]
    assert sizes[1] < 0.7 * sizes[0]
    assert_learned(spacy.load("small")(PROBE), "linclass_ner")


def test_a_wrong_precision_is_refused_before_training(linclass):
    said = linclass("train tickets.csv model --precision 95", fails=True).err
    assert "between 0 and 1" in said and "Training" not in said


@pytest.mark.parametrize(
    ("name", "content", "is_advised"),
    [
        ("one.txt", "At <time>4 pm</time>\nAt <time>5 pm</time>\n", True),
        ("one.conll", "At O\n4 B-time\npm I-time\n", False),
    ],
)
def test_lines_are_advised_only_where_the_format_has_them(linclass, name, content, is_advised):
    Path(name).write_text(content)
    assert ("give --lines" in linclass(f"convert {name} out.spacy").err) == is_advised
