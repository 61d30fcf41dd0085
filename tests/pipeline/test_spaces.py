"""No-break spaces are read as plain ones, and no span has white space at an edge."""

import random
import sys
import unicodedata

import pytest
import spacy
from spacy.tokens import Doc

from spacy_linclass.features.tokens.words import SPECIAL_SPACES
from spacy_linclass.pipeline.spaces import with_plain_spaces
from tests.pipeline.host.guest import NER, host_of
from tests.toy import PROBE, ROOT, blank, entities, tagged, toy_docs


def fitted(nlp=None, **config):
    nlp = nlp or blank()
    nlp.add_pipe(NER, config=config).fit(toy_docs(nlp))
    return nlp


def found(doc):
    spans = [*doc.ents, *doc.spans.get("sc", ())]
    return [(x.start_char, x.end_char, x.label_, x._.confidence) for x in spans]


def test_the_spaces_are_those_that_unicode_folds():
    spaces = filter(str.isspace, map(chr, range(sys.maxunicode + 1)))
    assert {x for x in spaces if unicodedata.normalize("NFKC", x) == " "} == {" ", *SPECIAL_SPACES}


@pytest.mark.parametrize(
    "make",
    [
        fitted,
        lambda: fitted(spans_key="sc"),
        lambda: fitted(decoder="boundary"),
        lambda: host_of(fitted()),
        lambda: fitted(spacy.blank("en")),
    ],
)
def test_they_give_what_plain_spaces_give(make):
    nlp, rng = make(), random.Random(0)
    plain = [PROBE, PROBE.replace(" ", "  "), f" {PROBE} ", PROBE.replace("\n", " \n "), " ", ""]
    texts = [PROBE.replace("4 pm", f"4{space}pm") for space in SPECIAL_SPACES]
    for text in plain * 5:
        texts.append("".join(rng.choice(" \xa0\u202f") if x == " " else x for x in text))
    assert found(nlp(texts[0]))[0][:3] == (19, 23, "time")
    for text, doc in zip(texts, nlp.pipe(texts), strict=True):
        twin = nlp(unicodedata.normalize("NFKC", text))
        assert doc.text == text and found(doc) == found(nlp(text)) == found(twin)
        assert nlp.get_pipe(NER).features(doc) == nlp.get_pipe(NER).features(twin)


@pytest.mark.filterwarnings("ignore:.*both have the labels")
def test_a_saved_model_reads_them_too():
    nlp = spacy.load(ROOT / "tests/saved/format-1-defaults/pipeline")
    assert found(nlp(PROBE.replace(" ", "\u202f"))) == found(nlp(PROBE)) != []


def test_they_teach_what_plain_spaces_teach(nlp):
    scores = []
    for space in " \xa0":
        markups = (f"At <time>{n} pm</time> in <place>Hall {n}</place> now" for n in range(9))
        docs = [tagged(nlp, markup.replace(" ", space)) for markup in markups]
        scores.append(nlp.add_pipe(NER, str(ord(space))).fit(docs).raw_scores(nlp.make_doc(PROBE)))
    assert scores[0] == scores[1]


def test_they_are_explained():
    nlp = fitted()
    doc, tagger = nlp(PROBE.replace("4 pm", "4\xa0pm")), nlp.get_pipe(NER)
    assert tagger.explain(doc, doc.ents[0]).answer == "B-time E-time"
    assert tagger.explain(doc, doc.ents[0][1]).answer == "B-time"


def test_annotations_stay_with_their_tokens(nlp):
    words, lemmas = ["at", "4", "\xa0", "pm"], ["at", "four", "\xa0", "evening"]
    doc = Doc(nlp.vocab, words, [True, *[False] * 3], lemmas=lemmas, heads=[0, 3, 1, 0], deps=words)
    new = with_plain_spaces(doc)
    assert [(x.lemma_, x.head.i) for x in new] == [("at", 0), ("four", 2), ("evening", 0)]


@pytest.mark.parametrize("setting", [{"overwrite": True}, {"spans_key": "sc"}])
@pytest.mark.parametrize(
    ("merged", "texts"),
    [("pm\n", ["4", "Oak Hall"]), ("4 pm\n", ["Oak Hall"]), ("\nin Oak", ["4 pm", "Hall"])],
)
def test_a_merged_token_brings_no_white_space_to_an_edge(setting, merged, texts):
    host = blank()
    host.add_pipe("entity_ruler").add_patterns([{"label": "X", "pattern": merged}])
    host.add_pipe("merge_entities")
    tagger = host.add_pipe(NER, source=fitted())
    for name, value in setting.items():
        setattr(tagger, name, value)
    assert [PROBE[a:b] for a, b, label, _ in found(host(PROBE)) if label != "X"] == texts


def test_nor_does_a_token_of_a_doc_that_is_taken_as_it_is():
    nlp = fitted()
    words = ["A", "talk", "on", "opera", "at", "4", "pm", "\n", "in", "Oak", "Hall\n", "today"]
    doc = nlp(Doc(nlp.vocab, words, [x not in ("pm", "\n", "today") for x in words]))
    assert entities(doc) == [("4 pm", "time"), ("Oak", "place")]
    assert all(entity._.confidence > 0.5 for entity in doc.ents)
