import re

import pytest

from tests.docs.manual import PAGES, links
from tests.toy import ROOT


@pytest.mark.parametrize("page", PAGES)
def test_the_links_lead_somewhere(page):
    assert list(links(page, PAGES[page])), "a page without links is a dead end"


def test_the_readme_leads_to_every_page():
    indexes = ["README.md", "docs/benchmarks/README.md"]
    listed = {target for index in indexes for target, _ in links(index, PAGES[index])}
    assert PAGES.keys() - listed == {"README.md"}


def test_the_pages_that_the_code_names_exist():
    folders = ("spacy_linclass", "project", "tests")
    files = [file for folder in folders for file in (ROOT / folder).rglob("*.py")]
    named = {
        page for file in files for page in re.findall(r"docs/[\w/-]+\.md", file.read_text("utf-8"))
    }
    assert named and not named - PAGES.keys()
