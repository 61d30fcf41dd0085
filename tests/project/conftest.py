import os
import shutil

import pytest

from tests.toy import ROOT, run_python


class Project:
    """A copy of the project, without any outputs."""

    def __init__(self, folder):
        self.folder = folder / "project"
        for name in ("announcements", "configs", "events", "inbox", "sample", "scripts"):
            shutil.copytree(ROOT / "project" / name, self.folder / name)
        shutil.copy(ROOT / "project" / "project.yml", self.folder)

    def keep_few_announcements(self):
        """For a test that needs a model, but no good one."""
        for number, file in enumerate(sorted(self.folder.glob("announcements/train/*"))):
            if number % 10:
                file.unlink()

    def spacy(self, *arguments, corpus="", mail="", check=True):
        paths = {"LINCLASS_CORPUS": str(corpus), "LINCLASS_MAIL": str(mail)}
        environment = os.environ | paths | {"no_proxy": "127.0.0.1"}
        command = ("-m", "spacy", "project", *arguments)
        result = run_python(*command, cwd=self.folder, env=environment, check=check)
        result.output = " ".join((result.stdout + result.stderr).split())
        return result

    def run(self, command, **options):
        return self.spacy("run", command, **options)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def scripts(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "project")
