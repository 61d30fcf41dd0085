"""Attributes that say where in a mail or a post a token stands."""

import pytest

from spacy_linclass import TextTagger
from tests.features.test_style import value_at

HEADER = "From: Bo\nSent: 3 May 9:15\nTo: Ann\n"
NAMES = ("region", "brackets", "section", "nth_time", "name_part", "other_name_part")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We welcome Ann today", "body"),
        ("Date: May\nWho: Ann", "body"),
        ("Hi\n> We welcome Ann today", "quotation"),
        ("Hi\n\n-- \nAnn Lee\nRoom 5", "signature"),
        ("Hi\n\nKind regards,\n\nAnn", "signature"),
        ("Thanks,\nBo\n\nWe welcome Ann", "body"),
        (HEADER, "header"),
        (HEADER.replace("\n", "\n> "), "header"),
        ("On Monday, Ann Lee wrote:\n> Hi", "header"),
        (HEADER.replace("Ann", "all") + "Subject: Talk by Ann\n", "subject"),
        ("-----BEGIN PGP SIGNATURE-----\nAnn\n-----END PGP SIGNATURE-----", "code"),
        ("See [Bo](people/Ann/talk)", "link"),
        ("See [Ann](people/bo)", "body"),
    ],
)
def test_regions(nlp, text, expected):
    assert value_at(nlp, "region", text, "Ann") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("(by Ann)", "round"), ("[by Ann]", "square"), ("(a) Ann (b)", "no"), (":( Ann", "no")],
)
def test_only_brackets_that_balance_count(nlp, text, expected):
    assert value_at(nlp, "brackets", text, "Ann") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is before the jury:\n\nBo Li, a reviewer\nAnn Lee, the chair", "jury"),
        ("a b c\n\n## Our two speakers\nBo Li and Ann Lee", "speakers"),
        ("a b c\n\nWhere\nin the Ann Lee Hall", "where"),
        ("Jury:\nBo Li, a reviewer\n\nAnd then Ann will speak", None),
    ],
)
def test_a_heading_holds_for_one_paragraph(nlp, text, expected):
    assert value_at(nlp, "section", text, "Ann") == expected


@pytest.mark.parametrize(
    ("word", "expected"), [("6", "first"), ("7", "second"), ("8", "second"), ("tea", None)]
)
def test_times_are_counted_once_each(nlp, word, expected):
    text = "Doors 6 pm, tea at 6:00 pm, talk 7 - 8 pm"
    assert value_at(nlp, "nth_time", text, word) == expected


def test_a_lone_name_knows_of_the_full_one(nlp):
    text = "so Lee and Kim meet Ann Lee"
    assert [value_at(nlp, "name_part", text, x) for x in ("Lee", "Ann")] == ["whole", "first"]
    assert [value_at(nlp, "other_name_part", text, x) for x in ("Lee", "Kim")] == ["last", "none"]


def test_a_text_is_read_the_same_in_any_batch_and_from_a_string(nlp):
    texts = ["Jury:\n(Ann Lee", "", "Lee) at 3 pm\n-- ", "🎉 Bo Li\n> at 4 pm (Ann)", HEADER] * 2
    templates = [f"{name}[0]" for name in NAMES]
    spans = [[(x.index("Ann"), x.index("Ann") + 3, "who")] if "Ann" in x else [] for x in texts]
    model = TextTagger(templates=templates).fit(texts, spans)
    tagger = model.nlp_.pipeline[0][1]
    alone = [
        [(x.start_char, x.end_char, x._.confidence) for x in model.nlp_(y).ents] for y in texts
    ]
    together = [[(x.start, x.end, x.confidence) for x in own] for own in model.predict(texts)]
    assert any(alone) and len(tagger.features(nlp(texts[0]))[0]) > 1
    for one, other in zip(alone, together, strict=True):
        assert sum(one, ()) == pytest.approx(sum(other, ()))
