"""Exports that have been through a spreadsheet."""

import json

import pytest

from tests.formats.test_odd_files import table
from tests.formats.test_reading import labelled, read
from tests.formats.test_token_rows import found

__all__ = ["read"]


@pytest.mark.parametrize("above", ["", "sep=,\n", "Our export\n\n"])
@pytest.mark.parametrize("name", ["annotation_id", "Annotation Id"])
def test_label_studio_is_known_under_a_title_and_in_any_case(read, above, name):
    spans = json.dumps([{"start": 0, "end": 3, "text": "Ada", "labels": ["PER"]}])
    rows = [
        (name, "annotator", "id", "label", "text"),
        (1, 1, 1, spans, "Ada"),
        (2, 1, 2, "", "No"),
    ]
    assert found(read("a.csv", above + table(rows))) == [("Ada", [("Ada", "PER")]), ("No", [])]


def test_doccano_is_known_in_any_order_and_case(read):
    assert labelled(read("a.csv", "label,ID,text,comments\na#b,1,Hi,\n")) == [("Hi", "a", "b")]


def test_an_empty_first_column_does_not_hide_the_header(read):
    docs = read("a.csv", ",text,rude,spam\n,Buy,0,1\n,Go away,1,0\n")
    assert labelled(docs) == [("Buy", "spam"), ("Go away", "rude")]
