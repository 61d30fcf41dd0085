"""Attributes that survive a change of style."""

import pytest
import spacy

from tests.toy import blank


def value_at(nlp, attribute, text, word):
    tagger = nlp.create_pipe("linclass_ner", config={"templates": [f"{attribute}[0]"]})
    doc = nlp.make_doc(text)
    names = tagger.features(doc)[[token.text for token in doc].index(word)]
    return names[0].partition("=")[2] if names else None


@pytest.mark.parametrize(
    "text",
    [
        "Venue: Oak Hall",
        "a b c d\n- **Venue:** _Oak Hall_",
        "a b c d\n> __Venue__: at 3:30, [Oak Hall]",
        "a b c d\n\n## Venue\n\n* Oak Hall",
        "a b c d\nTime and venue\nOak Hall",
    ],
)
def test_the_heading_is_found_past_markup_and_on_the_line_above(nlp, text):
    assert value_at(nlp, "heading", text, "Hall") == "venue"


@pytest.mark.parametrize(
    ("attribute", "expected"),
    [
        ("heading", None),
        ("line_word", "by"),
        ("previous_token", "dr"),
        ("next_token", "lee"),
        ("before_name", "by"),
        ("after_name", ","),
        ("last_of_name", "lee"),
    ],
)
def test_neighbours_past_markup(nlp, attribute, expected):
    text = "a long line of words\n> 🎤 by **Dr _Ann_ Lee**, today"
    assert value_at(nlp, attribute, text, "Ann") == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3:30 - 4:30 pm", {"from": "3:30", "to": "4:30pm"}),
        ("2 to 3pm", {"from": "2", "to": "3pm"}),
        ("11 a.m. - noon", {"from": "11a.m", "to": "noon"}),
        ("May 2 - 3pm", {"alone": "3pm"}),
        ("2 May 2021 - 15h30", {"alone": "15h30"}),
        ("on 05/06 - 10:30", {"alone": "10:30"}),
        ("19.06.2019 or pages 3 - 4", {}),
    ],
)
@pytest.mark.parametrize("make", [blank, lambda: spacy.blank("en")])
def test_a_range_is_told_from_a_date_a_dash_and_a_time(make, text, expected):
    nlp, found = make(), {}
    doc = nlp.make_doc(text)
    tagger = nlp.add_pipe("linclass_ner", config={"templates": ["clock[0]"]})
    for token, [name] in zip(doc, tagger.features(doc), strict=True):
        role = name.partition("=")[2]
        found[role] = found.get(role, "") + token.text.removesuffix("." * (len(token) > 1))
    assert {role: time for role, time in found.items() if role != "no"} == expected
