import json
import re

import pandas
import pytest

from spacy_linclass.data.explanation import Contribution, Explanation, TopFeatures
from spacy_linclass.messages import visible
from tests.toy import PROBE


def test_invisible_characters_are_escaped_and_letters_are_not():
    assert visible("é 你\n\t\x1b\u200b\xa0\ufe0f") == r"é 你\n\t\x1b\u200b\xa0\ufe0f"
    top = TopFeatures({"a\nb": [("lower=<i>\u202e", 1.0)]})
    assert str(top).splitlines()[2].split() == [r"a\nb", "+1.000", r"lower=<i>\u202e"]
    assert r"lower=&lt;i&gt;\u202e" in top._repr_html_()


SIGNS = [
    "\U0001f469\u200d\U0001f469\u200d\U0001f467",
    "\u2764\ufe0f",
    "\u2764\ufe0f\u200d\U0001f525",
    "\U0001f3c3\U0001f3fd\u200d\u2640\ufe0f",
    "1\ufe0f\u20e3",
    "\U0001f1e9\U0001f1ea",
    "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
    "\U0001fae9",
    "\u0645\u06cc\u200c\u062e\u0648\u0627\u0647\u0645",
    "PDF\u200c\u0647\u0627",
    "\u0915\u094d\u200d\u0937",
    "\u0d28\u0d4d\u200d",
]


@pytest.mark.parametrize("sign", SIGNS, ids=ascii)
def test_emoji_and_joiners_show_as_themselves(nlp, sign):
    assert visible(f"a {sign}\n\u202e") == rf"a {sign}\n\u202e"
    html = Explanation(nlp(f"a {sign} b"), None, "x", "y", 0).to_html()
    assert f"a {sign} b" in re.sub("<[^>]*>", "", html)


@pytest.mark.parametrize(
    ("shown", "hidden"),
    [
        ("", "\u200d"),
        ("pay", "\u200c"),
        ("a", "\ufe0f"),
        ("\u0645", "\u200f\u2067\u061c\x85"),
        ("\U0001f469\u200d", "\u200d"),
        ("\U0001f469", "\U000e0067\U000e0062\U000e0073\U000e007f"),
        ("\U0001f3f4", "\U000e0067" * 20 + "\U000e007f"),
    ],
    ids=ascii,
)
def test_what_joins_nothing_stays_escaped(shown, hidden):
    assert visible(shown + hidden) == shown + ascii(hidden)[1:-1]


def test_explanations_give_records_and_tables(nlp, docs):
    tagger = nlp.add_pipe("linclass_ner").fit(docs)
    found = tagger.explain(nlp(PROBE))
    sums = (
        pandas.DataFrame(found.to_records()).groupby(["start", "end", "text", "for"]).amount.sum()
    )
    assert sums.to_dict() == {
        (19, 23, "4 pm", "time"): pytest.approx(found[0].lead),
        (27, 35, "Oak Hall", "place"): pytest.approx(found[1].lead),
    }
    assert json.loads(json.dumps(found.to_records())) == found.to_records()
    assert re.search("^<table>.*Compared with.*4 pm.*Oak Hall", found._repr_html_())
    top = tagger.top_features(1)
    [(feature, strength)] = top["O"]
    assert top.to_records()[0] == {
        "for": "O",
        "strength": strength,
        "description": tagger.describe(feature),
        "feature": feature,
    }


def test_the_table_adds_up_to_the_lead(nlp):
    amounts = [Contribution(name, amount) for name, amount in zip("abc", (1, -3, 0.5), strict=True)]
    lines = Explanation(nlp("x"), None, "spam", "ham", -1.5, amounts).to_text(top=1).splitlines()
    assert lines[0] == "spam trails ham by 1.500."
    assert [line.split()[:2] for line in lines[2:]] == [
        ["-1.500", "Features"],
        ["-3.000", "b"],
        ["-1.500", "In"],
    ]


def test_words_are_shaded_by_their_share_and_stay_text(nlp):
    reasons = [Contribution("<b>", 2, words=(0, 1)), Contribution("f", -1.5, words=(1,))]
    html = Explanation(nlp("good < x"), None, "<script>", "no", 0.5, reasons)._repr_html_()
    assert re.findall(r"rgb\((\d+) .*?/ ([\d.]+)\).*?>(.*?)<", html) == [
        ("0", "0.70", "good"),
        ("230", "0.35", "&lt;"),
        ("230", "0.00", "x"),
    ]
    assert "<script>" not in html and "<b>" not in html
