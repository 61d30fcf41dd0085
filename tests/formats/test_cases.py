"""Small files in the shapes that annotation tools, spreadsheets and public data sets give them."""

import json
from pathlib import Path

import pytest

from spacy_linclass import read_docs
from tests.toy import entities

CASES = Path(__file__).parent / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text("utf-8"))


@pytest.mark.filterwarnings("ignore::spacy_linclass.data.faults.DataWarning")
@pytest.mark.parametrize("name", EXPECTED)
def test_a_case_is_read_with_no_option(nlp, name):
    docs, expected = read_docs(CASES / name, nlp), EXPECTED[name]
    if "labels" in expected:
        labels = [sorted(label for label, value in doc.cats.items() if value) for doc in docs]
        assert labels == expected["labels"]
    else:
        assert list(map(entities, docs)) == [
            [(text, label.replace("*", "ENTITY")) for text, label in pairs]
            for pairs in expected["entities"]
        ]
        assert all(doc.has_annotation("ENT_IOB", require_complete=True) for doc in docs)
