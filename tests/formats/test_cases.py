"""Small files in the shapes that annotation tools, spreadsheets and public data sets give them."""

import json
from pathlib import Path

import pytest

from spacy_linclass import ReadOptions, read_docs
from tests.toy import entities

CASES = Path(__file__).parent / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text("utf-8"))
"""A case with a `refusal` is a question. If it has an `answer`, those options settle it."""


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", EXPECTED)
def test_a_case_is_read_or_refused_with_its_cause(nlp, name):
    expected = EXPECTED[name]
    options = expected.get("options", {})
    if "refusal" in expected:
        with pytest.raises(ValueError, match=expected["refusal"]):
            read_docs(CASES / name, nlp, ReadOptions(**options))
        if "answer" not in expected:
            return
    docs = read_docs(CASES / name, nlp, ReadOptions(**options | expected.get("answer", {})))
    if "labels" in expected:
        labels = [sorted(label for label, value in doc.cats.items() if value) for doc in docs]
        assert labels == expected["labels"]
        assert not any(doc.has_annotation("ENT_IOB") for doc in docs)
    else:
        assert list(map(entities, docs)) == [
            [(text, label.replace("*", "ENTITY")) for text, label in pairs]
            for pairs in expected["entities"]
        ]
        is_complete = not name.startswith("prodigy-teach")
        assert all(doc.has_annotation("ENT_IOB") for doc in docs)
        assert (
            all(doc.has_annotation("ENT_IOB", require_complete=True) for doc in docs) == is_complete
        )
    if "texts" in expected:
        assert [doc.text for doc in docs] == expected["texts"]
    if "words" in expected:
        assert [" ".join(doc.text.split()) for doc in docs] == expected["words"]
