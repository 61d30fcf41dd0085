import io
import mailbox
import os
import shutil
import subprocess
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
import spacy
import srsly
import vobject

from tests.toy import ROOT, entities, run_python

SAMPLE = ROOT / "project" / "sample"


def archive_of(folder, path):
    """With a top folder and a file that is no announcement, as a published archive may have."""
    with tarfile.open(path, "w:gz") as archive:
        archive.add(folder, "top")
        readme = tarfile.TarInfo("top/README")
        readme.size = 1
        archive.addfile(readme, io.BytesIO(b"\xff"))
    return path


def check_the_calendar(project, tmp_path):
    output = project.folder / "calendar"
    assert "bundled inbox" in project.run("calendar").output
    rows = list(srsly.read_jsonl(output / "events.jsonl"))
    assert [(row["start"], *row["speakers"]) for row in rows] == [
        ("2027-03-11T15:00:00", "Dr. Ifeoma Nwachukwu"),
        ("2027-03-19T13:30:00", "Hana Vesela"),
        ("2027-03-19T14:15:00", "Tomasz Oleksy"),
        ("2027-03-19T15:30:00", "Dr Aiko Brennan"),
        ("2027-03-24T19:00:00", "Ravi Thornquist"),
        ("2027-04-06T11:00:00-04:00", "Caleb Oyelaran"),
    ]
    assert (rows[0]["location"], rows[0]["updated_by"]) == (
        "Room 105, Bohr Building",
        ["04-reminder.eml"],
    )
    assert "03-lift.eml" in (output / "index.html").read_text("utf-8").partition('id="left-out"')[2]
    uids = uids_in(output)
    assert len(uids) == 6

    box = mailbox.mbox(tmp_path / "my talks.mbox")
    for file in sorted(project.folder.glob("inbox/*.eml"), reverse=True):
        box.add(file.read_bytes())
    box.close()
    assert "bundled" not in project.run("calendar", mail=tmp_path / "my talks.mbox").output
    assert len(uids_in(output)) == 4 and uids_in(output) < uids


def uids_in(folder):
    return {
        x.uid.value for x in vobject.readOne((folder / "events.ics").read_text("utf-8")).vevent_list
    }


def test_missing_mail_is_an_error_before_any_training(project, tmp_path):
    result = project.run("check-mail", mail=tmp_path / "typo", check=False)
    assert result.returncode and "does not exist" in result.output


def test_the_workflow_on_the_sample_then_on_another_corpus(project, tmp_path):
    assert "bundled sample" in project.run("all").output
    report = project.folder / "report" / "index.html"
    assert "Sample data" in report.read_text("utf-8") and "make corpus" in report.read_text("utf-8")
    scores = srsly.read_json(project.folder / "metrics" / "test.json")
    assert set(scores["ents_per_type"]) == {"stime", "etime", "speaker", "location"}
    assert scores["ents_f"] > 0.5 and scores["cats_score"] > 0.5

    assert srsly.read_json(project.folder / "metrics" / "other-styles.json")["overall"]["f"] > 0.75

    untidy = srsly.read_json(project.folder / "metrics" / "untidy.json")
    assert all(row["four"] > 80 for row in untidy["mentions"]) and untidy["events"][0]["start"] > 85
    check_the_calendar(project, tmp_path)

    assert "Skipping 'train'" in project.run("all").output

    project.keep_few_announcements()
    other = shutil.copytree(
        SAMPLE, tmp_path / "it's my $corpus", ignore=lambda _, names: sorted(names)[:10]
    )
    output = project.run("all", corpus=other).output
    assert "Skipping" not in output and "bundled sample" not in output
    assert "90 announcements" in report.read_text("utf-8")

    project.run("package")
    [wheel] = project.folder.glob("packages/*/dist/*.whl")
    run_python(
        "-m", "pip", "install", "--no-index", "--no-deps", "--target", tmp_path / "site", wheel
    )
    program = "import spacy; print(spacy.load('en_seminars')('Time:     3:30 PM\\nAbstract:').ents)"
    assert "3:30 PM" in run_python("-c", program, cwd=tmp_path / "site").stdout


@pytest.mark.parametrize(
    ("name", "message"), [("typo", "does not exist"), ("", "holds 0 announcements")]
)
def test_a_wrong_corpus_is_an_error_and_not_the_sample(project, tmp_path, name, message):
    (tmp_path / "empty").mkdir()
    result = project.run("all", corpus=tmp_path / "empty" / name, check=False)
    assert result.returncode and message in result.output and "Traceback" not in result.output


def test_make_passes_any_path_on_as_it_is(tmp_path):
    recipe = "show: ; @printenv LINCLASS_CORPUS"
    environment = {"PATH": os.environ["PATH"]}
    for given, expected in [
        ("a b/it's $(x) `y`", f"{tmp_path}/a b/it's $(x) `y`"),
        ("/a b", "/a b"),
    ]:
        command = ["make", "-s", "-f", ROOT / "Makefile", "-f", "-", "show", f"CORPUS={given}"]
        output = subprocess.check_output(
            command, input=recipe, cwd=tmp_path, env=environment, text=True
        )
        assert output == f"{expected}\n"


@pytest.fixture
def download(project, tmp_path):
    """Serves a folder on loopback, and fetches one of its files as the project's asset."""
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, daemon=True).start()

    def fetch(name):
        project.spacy("assets", ".", "--vars.url", f"http://127.0.0.1:{server.server_port}/{name}")
        return project.run("check-download", check=False)

    yield fetch
    server.shutdown()
    server.server_close()


def test_a_download_that_did_not_arrive(download):
    result = download("missing.tar.gz")
    assert result.returncode and "did not arrive" in result.output


def test_a_download_that_is_no_archive(download, project, tmp_path):
    (tmp_path / "page").write_text("<html>Moved</html>")
    for result in (download("page"), project.run("convert", check=False)):
        assert result.returncode and "not a complete tar archive" in result.output


def test_a_download_of_other_announcements(download, tmp_path):
    result = download(archive_of(SAMPLE, tmp_path / "a.tar.gz").name)
    assert result.returncode and "not the CMU corpus" in result.output


def test_the_workflow_on_the_downloaded_corpus(data, download, project, tmp_path):
    assert download(archive_of(data / "cmu-seminars", tmp_path / "a.tar.gz").name).returncode == 0
    output = project.run("all").output
    assert "The 485 CMU seminar announcements" in output and "bundled sample" not in output
    scores = srsly.read_json(project.folder / "metrics" / "test.json")
    assert scores["ents_f"] >= 0.86 and len(scores["cats_f_per_type"]) == 10
    nlp = spacy.load(project.folder / "training" / "model-best")
    assert entities(nlp("Seminar at 4 pm")) == [("4 pm", "stime")]
    assert entities(nlp("The Seminar at 3 will be given by ...")) == [("3", "stime")]


@pytest.mark.slow
def test_spacy_accepts_the_config_as_it_stands():
    config = ROOT / "project" / "configs" / "seminars.cfg"
    paths = ["--paths.train", "a.spacy", "--paths.dev", "b.spacy"]
    assert "Config is valid" in run_python("-m", "spacy", "debug", "config", config, *paths).stdout
