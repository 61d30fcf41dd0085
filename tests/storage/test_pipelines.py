"""Saving a pipeline loses nothing, whatever is in the folder and wherever it is cut short."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import spacy
from spacy.language import Language

from spacy_linclass import save_pipeline
from spacy_linclass.storage.pipelines import check_destination
from spacy_linclass.storage.staging import Stage
from tests.storage.disk import mode, shell, snapshot
from tests.toy import PROBE, assert_learned


def app_with(*factories):
    nlp = spacy.blank("xx")  # which loads far faster than English, with its special cases
    for factory in factories:
        nlp.add_pipe(factory)
    return nlp


class Memo:
    """A user's component with a file of its own."""

    text = ""

    def __call__(self, doc):
        return doc

    def to_disk(self, path, exclude=()):
        path.mkdir()
        (path / "memo.txt").write_text(self.text)

    def from_disk(self, path, exclude=()):
        self.text = (path / "memo.txt").read_text()
        if self.text == "broken":
            raise KeyError("broken")


Language.factory("tests_memo", func=lambda nlp, name: Memo())


def memo(text):
    nlp = app_with("tests_memo")
    nlp.get_pipe("tests_memo").text = text
    return nlp


@pytest.mark.slow
def test_the_log_may_go_into_the_folder(linclass):
    result = shell(
        "mkdir m; echo before > m/err; linclass train tickets.csv m > m/report 2>> m/err"
    )
    assert result.returncode == 0 and "on the training data" in Path("m/report").read_text()
    assert Path("m/err").read_text().startswith("before") and "Saved" in Path("m/err").read_text()


def test_the_folder_and_the_users_files_stay_in_place(linclass, monkeypatch):
    linclass("train tickets.csv m")
    mine = ["m/notes.txt", "m/vocab/data.csv", "m/linclass_textcat/notes.txt", "m/old/notes.txt"]
    mine += ["m/linclass_textcat/cfg", "m/vocab/backup/vectors"]
    for name in ("m/old", "m/vocab/backup"):
        Path(name).mkdir()
    for name in mine:
        os.link("tickets.csv", name)
    for name, bits in {"m": 0o750, "m/old": 0o555, "m/linclass_textcat/model": 0o600}.items():
        os.chmod(name, bits)
    before = {name: (os.stat(name).st_ino, mode(name)) for name in ["m", "m/vocab", "m/old", *mine]}
    names = set(snapshot())
    with monkeypatch.context() as patch:
        patch.chdir("m")
        linclass("train vocab/data.csv . --set min_count=2")
        assert spacy.load(Path()).get_pipe_config("linclass_textcat")["min_count"] == 2
    assert {name: (os.stat(name).st_ino, mode(name)) for name in before} == before
    assert set(snapshot()) == names and mode("m/linclass_textcat/model") == 0o600


def test_an_app_is_kept_when_its_components_would_be_lost(linclass):
    app = memo("mine")
    app.add_pipe("sentencizer")
    app.add_pipe("ner").add_label("X")
    app.add_pipe("entity_ruler")
    app.initialize()
    app.get_pipe("entity_ruler").add_patterns([{"label": "GAME", "pattern": "golf"}])
    app.to_disk("m")
    Path("m/ner/notes.txt").write_text("mine")
    said = linclass("train tickets.csv m").err
    assert "tests_memo, sentencizer, ner, entity_ruler" in said and "in m/previous-1" in said
    kept = spacy.load("m/previous-1")
    assert kept.pipe_names == app.pipe_names and kept.get_pipe("tests_memo").text == "mine"
    assert len(kept.get_pipe("entity_ruler")) == 1
    assert os.listdir("m/ner") == ["notes.txt"] and not Path("m/entity_ruler").exists()
    assert "in m/previous-2" in linclass("train mails m").err
    assert_learned(spacy.load("m/previous-2")(PROBE), "linclass_textcat")
    assert "Replaced the pipeline in m, which had linclass_ner" in linclass("train mails m").err
    assert not Path("m/previous-3").exists()


def test_a_users_file_in_the_way_is_kept_or_stops_the_save(tmp_path):
    (tmp_path / "meta.json").write_text("mine")
    with pytest.raises(ValueError, match="is not a model"):
        save_pipeline(memo("a"), tmp_path)
    assert snapshot(tmp_path) == {tmp_path / "meta.json": b"mine"}
    folder = tmp_path / "m"
    assert save_pipeline(app_with(), folder) == []
    (folder / "tests_memo").write_text("mine")
    with pytest.warns(UserWarning, match="previous-1"):
        save_pipeline(memo("a"), folder)
    assert (folder / "previous-1/tests_memo").read_text() == "mine"


@pytest.mark.slow
def test_a_tokenizers_file_and_a_tokenizers_folder_replace_each_other(tmp_path):
    for lang in ("en", "zh", "zh"):
        save_pipeline(spacy.blank(lang), tmp_path)
    assert not (tmp_path / "previous-1").exists()
    (tmp_path / "tokenizer/words.txt").write_text("mine")
    with pytest.warns(UserWarning, match="previous-1"):
        save_pipeline(spacy.blank("en"), tmp_path)
    assert spacy.load(tmp_path).lang == "en"
    assert (tmp_path / "previous-1/tokenizer/words.txt").read_text() == "mine"


def test_a_pipeline_whose_config_is_broken_can_be_replaced(tmp_path):
    save_pipeline(memo("old"), tmp_path)
    with open(tmp_path / "config.cfg", "a") as config:
        config.write("\n[components.tests_memo.weights]\nLOC:city = 2\nLOC:land = 3\n")
    with pytest.warns(UserWarning, match="the earlier tests_memo"):
        [line] = save_pipeline(memo("new"), tmp_path)
    assert "had tests_memo" in line and spacy.load(tmp_path).get_pipe("tests_memo").text == "new"


def test_a_linked_subfolder_is_not_written_through(tmp_path):
    for name in "ab":
        save_pipeline(memo("old"), tmp_path / name)
    shutil.rmtree(tmp_path / "b/tests_memo")
    (tmp_path / "b/tests_memo").symlink_to(tmp_path / "a/tests_memo")
    save_pipeline(memo("new"), tmp_path / "b")
    assert [spacy.load(tmp_path / x).get_pipe("tests_memo").text for x in "ab"] == ["old", "new"]


def test_a_pipeline_that_does_not_load_replaces_nothing(tmp_path):
    save_pipeline(memo("good"), tmp_path)
    before = snapshot(tmp_path)
    with pytest.raises(ValueError, match="cannot be loaded"):
        save_pipeline(memo("broken"), tmp_path)
    assert snapshot(tmp_path) == before


@pytest.mark.slow
@pytest.mark.parametrize("is_killed", [False, True])
@pytest.mark.parametrize("n_moves", [0, 1, 5, 10, 14, 19])
def test_a_swap_that_is_cut_short_is_undone(tmp_path, monkeypatch, n_moves, is_killed):
    save_pipeline(app_with("sentencizer"), tmp_path)
    before, replace, moves = snapshot(tmp_path), Path.replace, iter(range(100))

    def failing(source, target):
        if next(moves) == n_moves:
            raise KeyboardInterrupt
        return replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", failing)
        if is_killed:
            patch.setattr(Stage, "__exit__", lambda *_: None)
        save_pipeline(memo("new"), tmp_path)
    if is_killed:
        assert (tmp_path / "config.cfg").exists() == (n_moves < 2)
        check_destination(tmp_path)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("name", ["m", "m/vocab", "m/linclass_textcat/model", "m/config.cfg"])
def test_what_is_read_only_stops_the_command_before_training(linclass, name):
    linclass("train tickets.csv m")
    os.chmod(name, mode(name) & 0o555)
    before = snapshot()
    [error] = linclass("train tickets.csv m", fails=True).err.splitlines()
    assert f"{name} is read-only" in error and snapshot() == before


def test_nothing_is_made_in_a_read_only_folder(linclass):
    Path("shelf").mkdir(0o555)
    for command in ("train tickets.csv shelf/new/m", "convert tickets.csv shelf/a.spacy"):
        [error] = linclass(command, fails=True).err.splitlines()
        assert "shelf is read-only" in error


@pytest.mark.slow
def test_saves_at_once_leave_one_whole_pipeline(tmp_path):
    pipelines = [memo(str(number)) for number in range(4)]
    for number, nlp in enumerate(pipelines):
        nlp.meta["name"] = str(number)
    with ThreadPoolExecutor(4) as pool:
        lines = list(pool.map(lambda nlp: save_pipeline(nlp, tmp_path / "m"), pipelines))
    nlp = spacy.load(tmp_path / "m")
    assert nlp.meta["name"] == nlp.get_pipe("tests_memo").text
    assert sorted(map(len, lines)) == [0, 1, 1, 1] and not list(tmp_path.rglob(".*"))


def test_a_components_file_keeps_its_mode(nlp, tmp_path):
    pipe = nlp.add_pipe("linclass_textcat")
    pipe.to_disk(tmp_path)
    os.chmod(tmp_path / "model", 0o600)
    pipe.to_disk(tmp_path)
    assert mode(tmp_path / "model") == 0o600
    os.chmod(tmp_path / "model", 0o444)
    with pytest.raises(PermissionError):
        pipe.to_disk(tmp_path)
    assert os.listdir(tmp_path) == ["model"]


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


def test_an_interrupted_save_leaves_the_earlier_file_whole(nlp, docs, tmp_path, monkeypatch):
    tagger = nlp.add_pipe("linclass_ner").fit(docs[:9])
    tagger.to_disk(tmp_path)
    earlier, write_bytes = tagger.to_bytes(), Path.write_bytes

    def write_half(path, data):
        write_bytes(path, data[: len(data) // 2])
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(KeyboardInterrupt):
        tagger.fit(docs).to_disk(tmp_path)
    assert tagger.from_disk(tmp_path).to_bytes() == earlier


@pytest.mark.parametrize("name", ["", "new", "new/deeper"])
def test_a_failed_save_leaves_only_the_folders_that_were_there(nlp, tmp_path, name):
    nlp.meta["note"] = object()
    with pytest.raises(TypeError, match="not JSON serializable"):
        save_pipeline(nlp, tmp_path / name)
    assert list(tmp_path.iterdir()) == []
