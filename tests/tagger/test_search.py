import random
from pathlib import Path

import pytest
import spacy
from thinc.api import Config

from tests.toy import examples_of, tagged

NAME = "linclass_ner"
SINGLES = [f"lower[{offset}]" for offset in range(-2, 3)]


def two_rules(words):
    """(a and b) or (c and d). No weights on the four words alone get all 16 cases right."""
    return (words[0] == "a" and words[1] == "b") or (words[2] == "c" and words[3] == "d")


def parity(words):
    return ((words[0] == "a") + (words[1] == "b") + (words[3] == "d")) % 2


def docs_of(nlp, concept, seed):
    rng, docs = random.Random(seed), []
    for _ in range(300):
        words = [rng.choice([letter, "no"]) for letter in "abcd"]
        middle = "<hit>x</hit>" if concept(words) else "x"
        docs.append(tagged(nlp, " ".join([*words[:2], middle, *words[2:]])))
    return docs


def f1(nlp, templates, concept):
    nlp.replace_pipe(NAME, NAME, config={"templates": templates}).fit(docs_of(nlp, concept, 0))
    return nlp.evaluate(examples_of(nlp, docs_of(nlp, concept, 1)))["ents_f"]


@pytest.mark.parametrize("concept", [two_rules, parity])
def test_the_search_solves_what_single_features_cannot(nlp, concept, capsys):
    tagger = nlp.add_pipe(NAME, config={"templates": SINGLES})
    before = tagger.to_bytes()
    found = tagger.search_templates(docs_of(nlp, concept, 0))
    assert tagger.to_bytes() == before
    assert Config().from_str(f"[x]\n{capsys.readouterr().out}")["x"]["templates"] == found
    assert found[:5] == SINGLES and len(found) <= 8
    assert f1(nlp, SINGLES, concept) < 0.95 and f1(nlp, found, concept) == 1


def test_nothing_is_added_where_nothing_helps_or_there_is_no_time(nlp):
    tagger, rng = nlp.add_pipe(NAME, config={"templates": SINGLES}), random.Random(5)
    assert tagger.search_templates(docs_of(nlp, lambda words: rng.random() < 0.2, 0)) == SINGLES
    assert tagger.search_templates(docs_of(nlp, parity, 0), seconds=0) == SINGLES


def test_the_search_prints_templates_that_train_reads(linclass):
    Path("few.txt").write_text("lower[0]\n\nlower[-1]\nlabel[-1]\n")
    Path("found.txt").write_text(linclass("search mails --templates few.txt --seconds 5").out)
    linclass("train mails model --templates found.txt")
    templates = spacy.load("model").config["components"]["linclass_ner"]["templates"]
    assert templates[:3] == ["lower[0]", "lower[-1]", "label[-1]"]


def test_no_conjunction_wins_by_remembering_copies(nlp):
    rng, docs = random.Random(0), []
    for first in range(12):
        for second in range(12):
            middle = rng.choice(["<hit>x</hit>", "x"])
            docs += [tagged(nlp, f"a{first} {middle} b{second}") for _ in range(3)]
    tagger = nlp.add_pipe(NAME, config={"templates": SINGLES})
    assert tagger.search_templates(docs) == SINGLES
