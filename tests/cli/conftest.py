import io
import sys
from types import SimpleNamespace

import pytest

from spacy_linclass import write_inline
from spacy_linclass.cli.main import run
from tests.toy import winner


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
