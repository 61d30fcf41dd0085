import json
import zlib
from pathlib import Path

import pytest
import spacy

from spacy_linclass import read_docs
from tests.toy import blank, entities


def test_convert_writes_what_spacy_train_reads(linclass, nlp, docs):
    linclass("convert mails out/a.spacy")
    examples = spacy.training.Corpus("out/a.spacy")(nlp)
    assert [entities(example.reference) for example in examples] == list(map(entities, docs))


@pytest.mark.parametrize(
    ("name", "content", "is_advised"),
    [
        ("one.txt", "At <time>4 pm</time>\nAt <time>5 pm</time>\n", True),
        ("one.conll", "At O\n4 B-time\npm I-time\n", False),
    ],
)
def test_lines_are_advised_only_where_the_format_has_them(linclass, name, content, is_advised):
    Path(name).write_text(content)
    assert ("give --lines" in linclass(f"convert {name} out.spacy").err) == is_advised


def test_lost_mentions_outlast_a_conversion(linclass):
    Path("data.txt").write_text("see <p>Ann</p>\n" * 9 + "see <p>Bo</p>b\n")
    linclass("convert data.txt out.spacy --lines")
    with pytest.warns(UserWarning, match="the p 'Bo' misses the token edges"):
        read_docs("out.spacy", blank())


def test_a_converted_file_does_not_name_its_source(linclass):
    linclass("convert tickets.csv out.spacy")
    docs = spacy.tokens.DocBin(store_user_data=True).from_disk("out.spacy").get_docs(blank().vocab)
    assert [doc.text for doc in docs] == [doc.text for doc in read_docs("tickets.csv", blank())]
    assert b"tickets" not in zlib.decompress(Path("out.spacy").read_bytes())


def test_the_summary_of_warnings_on_an_array_names_items(linclass):
    rows = [{"text": "kept", "label": "a"}, *[{"text": "no label"}] * 7]
    Path("a.json").write_text(json.dumps(rows))
    assert "The others are at a.json, item 7, 8" in linclass("convert a.json out.spacy").err
