import gc
import io
import os
import sys
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import catalogue
import pytest

from spacy_linclass import write_inline
from spacy_linclass.cli.main import run
from spacy_linclass.textcat import categorizer, choices
from tests.toy import CATEGORIZERS, COMPONENTS, LEARNERS, blank, noisy_docs, toy_docs, winner

SLOW_FIXTURES = {"data", "browser", "project"}
"""The real corpora, Chromium, and a copy of the workflow."""


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def less_overhead():
    """Two costs that no test is about, and that would take a fifth of the quick run.

    spaCy's registries search all entry points at each look-up, though catalogue reads them only
    once. And the garbage collector would walk through all imported modules again and again.
    """
    gc.freeze()
    with pytest.MonkeyPatch.context() as patch:
        if search := getattr(catalogue.Registry, "_get_entry_points", None):
            patch.setattr(catalogue.Registry, "_get_entry_points", cache(search))
        yield


@pytest.fixture
def nlp():
    return blank()


@pytest.fixture
def docs(nlp):
    return toy_docs(nlp)


@pytest.fixture(
    params=[
        name if name in ("naive_bayes", "svm") else pytest.param(name, marks=pytest.mark.slow)
        for name in LEARNERS
    ]
)
def learner(request):
    """The quick run takes the one that counts, and one of the three that share a loop."""
    return request.param


@pytest.fixture(params=COMPONENTS)
def factory(request):
    return request.param


@pytest.fixture(params=CATEGORIZERS)
def categorizer_factory(request):
    return request.param


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("LINCLASS_DATA"):
        pytest.skip("set LINCLASS_DATA to the folder of the real corpora (see docs/development.md)")
    return Path(os.environ["LINCLASS_DATA"]).resolve()


@pytest.fixture
def linclass(tmp_path, monkeypatch, capsys, docs):
    """Runs the command in a folder that holds tickets.csv and the tagged mails/."""
    monkeypatch.chdir(tmp_path)
    rows = [f"{' '.join(doc.text.split())},{winner(doc)}\n" for doc in docs]
    (tmp_path / "tickets.csv").write_text("".join(["text,label\n", *rows]))
    (tmp_path / "mails").mkdir()
    for number, doc in enumerate(docs):
        (tmp_path / "mails" / f"{number:02}.txt").write_text(write_inline(doc))

    def linclass(words, *more, stdin="", fails=False):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        status = run([*words.split(), *more])
        out, err = capsys.readouterr()
        assert bool(status) == fails, err
        return SimpleNamespace(out=out, err=err)

    return linclass


@pytest.fixture
def always_sparse(monkeypatch):
    """A categorizer of any size gets the sparse weights of one with many labels."""
    monkeypatch.setattr(categorizer, "DENSE_CELLS", 0)


@pytest.fixture
def long_docs(nlp, monkeypatch):
    """A small corpus that counts as a large one of long texts."""
    monkeypatch.setattr(choices, "LONG_TEXT", 10)
    monkeypatch.setattr(choices, "LARGE_CORPUS", 2000)
    return noisy_docs(nlp, 300)
