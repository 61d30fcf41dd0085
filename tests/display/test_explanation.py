import re

from spacy_linclass.data.explanation import Contribution, Explanation, TopFeatures
from spacy_linclass.messages import visible


def test_invisible_characters_are_escaped_and_letters_are_not():
    assert visible("é 你\n\t\x1b\u200b\xa0\ufe0f") == r"é 你\n\t\x1b\u200b\xa0\ufe0f"
    top = TopFeatures({"a\nb": [("lower=<i>\u202e", 1.0)]})
    assert str(top).splitlines()[2].split() == [r"a\nb", "+1.000", r"lower=<i>\u202e"]
    assert r"lower=&lt;i&gt;\u202e" in top._repr_html_()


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
