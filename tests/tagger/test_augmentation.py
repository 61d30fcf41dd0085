"""Variants of training documents, in `fit` and as a spaCy augmenter."""

import random

import pytest
import spacy
from spacy.training import Example

from spacy_linclass import write_inline
from spacy_linclass.tagger import augment
from spacy_linclass.tagger.tagger import Tagger
from tests.toy import entities, examples_of, spacy_train, tagged

NAME = "linclass_ner"
NAMES = [
    f"{a}{b} {b.title()}{a.lower()}"
    for a in ("Al", "Bo", "Cy", "Di", "Ed")
    for b in ("na", "ri", "su", "te", "vo", "wu")
]


def letters(nlp, names=NAMES):
    return [
        tagged(
            nlp, f"To: all\nGuest: <p>{name}</p>\nFee: none\n\nNo names. We greet <p>{name}</p>."
        )
        for name in names
    ]


def variants(nlp, docs, seed=0):
    augmenter = spacy.registry.augmenters.get("spacy_linclass.Augmenter.v1")(seed=seed)
    examples = examples_of(nlp, docs)
    everything = [each for example in examples for each in augmenter(nlp, example)]
    assert [each for each in everything if each in examples] == examples
    return [each for each in everything if each not in examples]


def test_passages_swaps_and_markup(nlp):
    docs = letters(nlp)
    docs[0].cats = {"a": 1.0}
    found = variants(nlp, docs)
    texts = [write_inline(each.reference) for each in found]
    assert any(text.startswith("We greet <p>") and text.endswith("</p>") for text in texts)
    assert any(text.startswith("No names.") for text in texts) and "No names." not in texts
    assert any("\n**Guest:** " in text for text in texts) and any("*<p>" in text for text in texts)
    assert {text for each in found for text, _ in entities(each.reference)} <= set(NAMES)
    for each in found:
        assert not each.predicted.ents and not each.reference.cats
        assert [t.text for t in nlp.make_doc(each.text)] == [t.text for t in each.predicted]
    assert texts == [write_inline(each.reference) for each in variants(nlp, docs)]
    assert texts != [write_inline(each.reference) for each in variants(nlp, docs, seed=1)]


def test_no_cut_falls_in_an_entity_and_unknown_tokens_stay_unknown(nlp):
    tags = ["O", "B-p", "I-p", "L-p", None]
    gold = Example.from_dict(nlp.make_doc("See St. Ives soon"), {"entities": tags}).reference
    found = variants(nlp, [gold] * 20)
    assert len(found) >= 10
    for each in found:
        assert entities(each.reference) == [("St. Ives", "p")] and not each.reference[-1].ent_iob


@pytest.mark.parametrize("setting", [None, True, False])
def test_fit_learns_markup_that_the_corpus_lacks(nlp, setting):
    tagger = nlp.add_pipe(NAME, config={"augment": setting}).fit(letters(nlp))
    assert any("=*" in name for name in tagger.model.features.names) == (setting is not False)
    if setting is not False:
        assert entities(nlp("## Guest\n**Zeno Xu**")) == [("Zeno Xu", "p")]


STORY = "{0} buys {1}. Shares of {0} rose. We asked {1}."
FIRMS = [f"{name.split()[0]} Corp" for name in NAMES]
TIMES = [f"{hour} pm" for hour in range(1, 25)]


@pytest.mark.parametrize(
    ("story", "firsts", "seconds", "setting", "has_variants"),
    [
        (STORY, FIRMS, FIRMS, None, False),
        (STORY, FIRMS, FIRMS, True, True),
        (STORY, FIRMS, NAMES, None, True),
        (STORY, TIMES, TIMES, None, True),
        ("{0} buys {1}.", FIRMS, FIRMS, None, True),
    ],
    ids=["roles", "asked for", "kinds", "numbers", "one sentence"],
)
def test_roles_of_names_get_no_variants(nlp, story, firsts, seconds, setting, has_variants):
    choice = random.Random(0).choice
    texts = [story.format(f"<a>{choice(firsts)}</a>", f"<b>{choice(seconds)}</b>") for _ in NAMES]
    tagger = nlp.add_pipe(NAME, config={"augment": setting, "epochs": 1})
    tagger.fit([tagged(nlp, text) for text in texts])
    assert any("=*" in name for name in tagger.model.features.names) == has_variants


def test_dev_and_held_out_mentions_never_reach_the_rest(nlp, monkeypatch):
    names = [f"{name}{letter}" for name in NAMES for letter in "bdfgk"]
    seen, calibrate = [], Tagger._calibrate

    def spy(self, weights, docs):
        held_out = {
            each.doc[start].lower_ + " " + each.doc[end - 1].lower_
            for each in docs
            for start, end, _ in each.entities
        }
        pairs = {
            name.partition("=")[2]
            for name in weights.features.names
            if name.startswith("lower[0]+")
        }
        seen.append((len(held_out) > 10, held_out & pairs))
        calibrate(self, weights, docs)

    monkeypatch.setattr(Tagger, "_calibrate", spy)
    tagger, docs = nlp.add_pipe(NAME), letters(nlp, names)
    tagger.fit(docs)
    tagger.fit(docs[:100], dev=docs[100:])
    nlp.initialize(lambda: examples_of(nlp, docs) + variants(nlp, docs))
    assert seen == [(True, set())] * 3


def test_templates_that_read_annotations_get_no_variants(nlp):
    config = {"templates": ["lemma[0]"]}
    assert nlp.create_pipe(NAME, config=config).estimator.settings.augment is False
    with pytest.raises(ValueError, match="bare Docs, and the templates read `lemma`"):
        nlp.create_pipe(NAME, config=config | {"augment": True})


def test_a_stream_keeps_a_bounded_number_of_mentions(nlp, monkeypatch):
    monkeypatch.setattr(augment, "MOST_MENTIONS", 2)
    monkeypatch.setattr(augment, "SWAP", 1)
    found = variants(nlp, letters(nlp))
    assert {text for each in found for text, _ in entities(each.reference)} == set(NAMES[:2])


def test_spacy_train(nlp, tmp_path):
    nlp.add_pipe(NAME)
    config = nlp.config
    config["corpora"]["train"]["augmenter"] = {"@augmenters": "spacy_linclass.Augmenter.v1"}
    trained = spacy_train(tmp_path, config, letters(nlp))
    assert entities(trained("- **Guest:** Zeno Xu")) == [("Zeno Xu", "p")]
