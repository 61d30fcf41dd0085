import re

import pytest
from spacy.tokens import Span

from spacy_linclass.data.mention import Mention
from spacy_linclass.display.html import colour_of
from spacy_linclass.display.marked_text import Highlight, marked_text
from spacy_linclass.features.attributes.catalog import COMPUTED
from spacy_linclass.features.attributes.descriptions import KNOWN
from spacy_linclass.features.tokens.words import WORD_ATTRIBUTES
from spacy_linclass.messages import percent, short_name
from spacy_linclass.tagger import descriptions as tagger_words
from spacy_linclass.textcat import descriptions as categorizer_words
from tests.toy import PROBE, TAGGERS


def test_every_attribute_has_its_own_words():
    assert {*WORD_ATTRIBUTES, *COMPUTED} <= set(KNOWN)


@pytest.mark.parametrize(
    ("feature", "words"),
    [
        ("lower[-1]=at", 'the word before is "at"'),
        ("lower[-6:-1]=time", 'one of the 6 words before is "time"'),
        ("lower[1]+lower[2]=is a", 'the 2 words after read "is a"'),
        ("shape[-1]=<start>", "the word before is the start of the text"),
        ("shape[0]=Xxxxx", "this word is a capital and 4 or more letters"),
        ("shape[1]=d:dd", 'the word after is a digit, ":" and 2 digits'),
        ("short_shape[0]=X-d", 'this word is capitals + "-" + digits'),
        (
            "short_shape[1]+short_shape[2]=Xx <newline>",
            "the 2 words after are a capitalised word, then a line break",
        ),
        ("_.mood[0]=", "this word has nothing as its mood"),
        ("suffix3[0]=ing", 'this word ends in "ing"'),
        (
            "text[-2]+is_digit[0]=A False",
            'the word 2 before is written "A" and this word is not all digits',
        ),
        ("list.rooms[0]=begin", "this word begins a phrase of the list rooms"),
        ("_.mood[1]={glad}", 'the word after has "{glad}" as its mood'),
        ("label[-1]=B-a-b", "the word before begins a-b"),
        ("vector[-1]=cat", 'the meaning of the word before, "cat"'),
    ],
)
def test_a_taggers_features_in_words(feature, words):
    assert tagger_words.describe(feature)[0] == words


@pytest.mark.parametrize(
    ("feature", "words"),
    [
        ("lower=parcel", 'the word "parcel"'),
        ("lower=<start> where", 'the text starts with "where"'),
        ("lower/skip1=not good", '"not", a word, then "good"'),
        ("chars=cel>", 'a word ends in "cel"'),
        ("chars=<", "the start of any word"),
        ("chars=>", "the end of any word"),
        ('chars=<"', 'a word starts with “"”'),
        ("column/lower=a=b", 'the column lower holds "a=b"'),
        ("extra=long", 'your function gives "long"'),
    ],
)
def test_a_categorizers_features_in_words(feature, words):
    assert categorizer_words.describe(feature, "lower")[0] == words


def test_a_part_of_a_word_names_the_word(nlp, docs):
    why = nlp.add_pipe("linclass_textcat").fit(docs).explain(nlp(PROBE))
    words = {each.feature: each.description for each in why.contributions}
    assert words["chars=<ope"] == '"opera" starts with "ope"'


def group_amounts(why):
    *groups, total = re.findall(r"^ {0,2}([+-]\d+\.\d+)  ", why.to_text(top=1), re.MULTILINE)
    assert sum(map(float, groups)) == pytest.approx(float(total), abs=0.001 * len(groups))
    assert float(total) == pytest.approx(why.lead, abs=0.001)
    return groups


@pytest.mark.slow
@pytest.mark.parametrize("config", TAGGERS, ids=str)
def test_a_span_that_did_not_get_its_label_is_compared_with_it(nlp, docs, config):
    tagger = nlp.add_pipe("linclass_ner", config=config).fit(docs)
    doc = nlp(PROBE)
    found = tagger.explain(doc, doc.ents[0])
    opening = (
        r'"4 pm" is time, with .*% confidence\. It is compared with (no entity|.*place), the .*'
    )
    assert re.fullmatch(opening, found.verdict)
    for start, end, label, verdict in [
        (3, 4, "place", '"opera" is not tagged. It is compared with place.'),
        (3, 4, "time", '"opera" is not tagged. It is compared with time.'),
        (5, 7, "place", "confidence. It is compared with place."),
        (9, 10, "place", 'confidence. It is compared with "Oak" as place.'),
    ]:
        why = tagger.explain(doc, Span(doc, start, end, label))
        assert why.verdict.endswith(verdict) and label in why.runner_up
        assert why.lead > 0 and len(group_amounts(why)) > 3


def test_the_features_of_an_end_count_from_the_last_word(nlp, docs):
    tagger = nlp.add_pipe("linclass_ner", config={"decoder": "boundary"}).fit(docs)
    words = {x.feature: x.description for x in tagger.explain(nlp(PROBE))[0].contributions}
    assert words["lower[-1]=pm"] == 'the word itself is "pm"'
    assert words["lower[-1]=at"] == 'the word before is "at"'


def test_a_long_text_is_explained_in_a_few_groups(nlp, docs):
    pipe = nlp.add_pipe("linclass_textcat").fit(docs)
    why = pipe.explain(nlp(" ".join(doc.text for doc in docs)))
    assert 10 < len(group_amounts(why)) < 16
    assert f"{percent(pipe.confidence(why.doc))} confidence" in why.verdict
    assert why.to_html().count("<code>") >= len(why.contributions)


def test_a_label_among_several_applies_by_the_threshold(nlp, docs):
    pipe = nlp.add_pipe("linclass_textcat_multilabel", config={"threshold": 1.0}).fit(docs)
    why = pipe.explain(nlp(PROBE), "arts")
    assert why.lead > 0 and why.verdict.startswith("arts does not apply")


def test_marks_that_overlap_keep_the_text_and_every_label():
    text = "Dr. Ann\n  at <4>"
    html = marked_text(
        text,
        [
            Highlight(Mention(0, 7, "a")),
            Highlight(Mention(4, 12, "b")),
            Highlight(Mention(4, 7, "<c>")),
        ],
    )
    assert re.findall("<bdi>(.*?)</bdi>", html) == ["&lt;c&gt;", "a", "b"]
    assert re.sub(r"<small.*?</small>|<[^>]*>", "", html) == "Dr. Ann\n  at &lt;4&gt;"


def test_dark_text_is_readable_on_any_labels_colour():
    def luminance(colour):
        parts = [((int(colour[i : i + 2], 16) / 255 + 0.055) / 1.055) ** 2.4 for i in (1, 3, 5)]
        return 0.2126 * parts[0] + 0.7152 * parts[1] + 0.0722 * parts[2]

    darkest = min(luminance(colour_of(str(number))) for number in range(5000))
    assert (darkest + 0.05) / (luminance("#1c2330") + 0.05) > 7


def test_short_forms():
    assert [percent(x) for x in (0, 0.001, 0.5, 0.999)] == ["0%", "under 1%", "50%", "over 99%"]
    assert short_name("/home/me/data/tickets.csv:12") == "tickets.csv:12"
    assert short_name("/home/me/data/spam/1.txt") == "spam/1.txt"
    assert short_name("2024/17") == "2024/17"
