import json
from pathlib import Path


def test_the_summary_of_warnings_on_an_array_names_items(linclass):
    rows = [{"text": "kept", "label": "a"}, *[{"text": "no label"}] * 7]
    Path("a.json").write_text(json.dumps(rows))
    assert "The others are at a.json, item 7, 8" in linclass("convert a.json out.spacy").err
