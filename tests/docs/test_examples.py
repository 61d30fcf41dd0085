import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import spacy_linclass
from spacy_linclass.features.attributes.catalog import COMPUTED
from spacy_linclass.features.tokens.words import WORD_ATTRIBUTES
from spacy_linclass.formats.columns import LABEL_NAMES, TEXT_NAMES
from tests.toy import COMPONENTS, ROOT

FILES = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
PAGES = {page.name: page.read_text("utf-8") for page in FILES}
EXAMPLE = re.compile(r"```(python|sh|ini)\n(.*?)```(?:\n\n```text\n(.*?)```)?", re.DOTALL)
"""Code, and any output shown below it. An `ini` block is a file, named on its first line."""
FIGURE = re.compile(r"\d\.\d")
"""Output with figures moves with the trained weights, so it is not compared."""
SETTING_UP = re.compile(r"^(make|pip) .*", re.MULTILINE)
"""These run the tests, or install what the tests run on."""


@pytest.mark.parametrize("page", [name for name, text in PAGES.items() if EXAMPLE.search(text)])
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    for folder in ("examples", "project"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    names = {}
    for language, code, shown in EXAMPLE.findall(PAGES[page]):
        if language == "python":
            exec(code, names)
            printed = capsys.readouterr().out
            if shown and not FIGURE.search(shown):
                assert printed == shown
        elif language == "ini":
            Path(code.splitlines()[0].removeprefix("# ")).write_text(code, "utf-8")
        else:
            subprocess.run(["bash", "-eo", "pipefail", "-c", SETTING_UP.sub("", code)], check=True)


def test_every_attribute_setting_and_public_name_is_documented(nlp):
    settings = [
        name for factory in COMPONENTS for name in nlp.get_factory_meta(factory).default_config
    ]
    for name in (*WORD_ATTRIBUTES, *COMPUTED, *settings, *spacy_linclass.__all__):
        assert any(re.search(rf"`{name}[`(]", text) for text in PAGES.values()), name
    page = PAGES["tables-and-columns.md"]
    assert all(", ".join(names[1:]) in page for names in (TEXT_NAMES, LABEL_NAMES))


def test_the_default_templates_are_shown_as_they_are():
    section = PAGES["templates.md"].split("## The default templates")[1]
    shown = re.search(r"```text\n(.*?)```", section, re.DOTALL)[1]
    assert re.sub(r"#.*", "", shown).split() == list(spacy_linclass.DEFAULT_TEMPLATES)


@pytest.mark.parametrize("page", FILES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page.name]):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", PAGES[target.name], re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
