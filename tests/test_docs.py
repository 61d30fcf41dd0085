import re

import pytest

from spacy_linclass.features.attributes import COMPUTED
from spacy_linclass.features.words import WORD_ATTRIBUTES
from tests.toy import COMPONENTS, ROOT

PAGES = {
    page.name: page.read_text("utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}


@pytest.mark.parametrize("page", [name for name, text in PAGES.items() if "```python" in text])
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGES[page], re.DOTALL)), {})


def test_every_attribute_and_setting_is_documented(nlp):
    settings = [
        name for factory in COMPONENTS for name in nlp.get_factory_meta(factory).default_config
    ]
    for name in (*WORD_ATTRIBUTES, *COMPUTED, *settings):
        assert any(f"`{name}`" in text for text in PAGES.values()), name
