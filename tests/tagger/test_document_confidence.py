"""A tagger's confidence in a whole document, which counts what it may have missed."""

import random

import numpy as np
import pytest

from tests.toy import PROBE, TAGGERS, blank, reloaded, tagged, toy_docs

NAME = "linclass_ner"
CHANCES = {"Ash": 0.98, "Birch": 0.7, "Cedar": 0.25, "door": 0.0}
BY_WORD = {"learner": "logistic", "templates": ["lower[0]"], "miss_cost": 1}


def corpus(nlp, n=3000):
    rng = random.Random(0)

    def marked(word):
        return f"<p>{word}</p>" if rng.random() < CHANCES[word] else word

    words = rng.choices(list(CHANCES), k=n)
    return [tagged(nlp, f"see {marked(word)} a b n{i}") for i, word in enumerate(words)]


@pytest.mark.slow
@pytest.mark.parametrize("decoder", ["greedy", "viterbi", "boundary"])
def test_it_is_the_chance_of_no_mistake_and_no_miss(nlp, decoder, tmp_path):
    templates = ["lower[0]", "lower[-1]"][: 1 + (decoder == "boundary")]
    config = BY_WORD | {"decoder": decoder, "templates": templates, "augment": False}
    nlp.add_pipe(NAME, config=config).fit(corpus(nlp))
    loaded = reloaded(nlp, tmp_path)
    texts = [f"see {words} a" for words in (*CHANCES, "Birch a b see Cedar")]
    docs = list(loaded.pipe(texts))
    assert [len(doc.ents) for doc in docs] == [1, 1, 0, 0, 1]
    found = loaded.get_pipe(NAME).confidence(docs)
    assert found == pytest.approx([0.98, 0.7, 0.75, 1, 0.7 * 0.75], abs=0.1)
    assert found == nlp.get_pipe(NAME).confidence(list(nlp.pipe(texts)))


@pytest.mark.filterwarnings("ignore:.*overlap the training data")
@pytest.mark.parametrize("config", TAGGERS, ids=str)
def test_every_model_has_it_whatever_the_doc_holds_by_now(nlp, docs, config):
    tagger = nlp.add_pipe(NAME, config=config).fit(docs, dev=toy_docs(nlp, 30))
    texts = ["", PROBE, " ", "A talk on golf at Oak 9", ""]
    together = tagger.confidence(list(nlp.pipe(texts)))
    alone = [tagger.confidence(nlp.make_doc(text)) for text in texts]
    assert together == pytest.approx(alone) and all(type(x) is float for x in alone)
    assert alone[0] == 1 and 0 <= alone[3] <= 1 and 0.8 < alone[1] <= 1
    assert alone[1] <= np.prod([entity._.confidence for entity in nlp(PROBE).ents]) + 1e-6
    assert tagger.confidence([]) == []


def test_an_entity_that_the_threshold_drops_is_a_likely_miss(nlp, docs):
    tagger = nlp.add_pipe(NAME).fit(docs)
    before, shares = tagger.confidence(nlp(PROBE)), [x._.confidence for x in nlp(PROBE).ents]
    tagger.threshold = 1
    odds = np.prod([(1 - share) / share for share in shares])
    assert tagger.confidence(nlp(PROBE)) == pytest.approx(before * odds, rel=1e-3) and odds < 0.1


def test_what_a_ruler_has_claimed_is_not_in_doubt(nlp, docs):
    tagger = nlp.add_pipe(NAME).fit(docs)
    tagger.threshold = 1
    assert tagger.confidence(nlp(PROBE)) < 0.1
    patterns = [{"label": "x", "pattern": text} for text in ("4 pm", "Oak Hall")]
    nlp.add_pipe("entity_ruler", first=True).add_patterns(patterns)
    assert tagger.confidence(nlp(PROBE)) > 0.5


def test_a_later_merge_changes_nothing(nlp, docs):
    tagger = nlp.add_pipe(NAME).fit(docs)
    expected, host = tagger.confidence(nlp(PROBE)), blank()
    guest = host.add_pipe(NAME).from_bytes(tagger.to_bytes())
    host.add_pipe("merge_entities")
    assert guest.confidence(host(PROBE)) == pytest.approx(expected)


def test_all_layers_count(nlp, docs):
    for doc in docs:
        doc.spans["sc"] = [*doc.ents, doc.char_span(*edges(doc.ents[1][-1:]), "kind")]
    tagger = nlp.add_pipe(NAME, config={"spans_key": "sc"}).fit(docs)
    doc = nlp(PROBE)
    assert len(tagger.estimator.layers) == 2 and len(doc.spans["sc"]) == 3
    assert 0.3 < tagger.confidence(doc) <= doc.spans["sc"].attrs["scores"].prod()


def edges(span):
    return span.start_char, span.end_char


def test_it_needs_training_and_docs(nlp, docs):
    tagger = nlp.add_pipe(NAME)
    with pytest.raises(ValueError, match="not trained"):
        tagger.confidence(docs)
    with pytest.raises(TypeError, match="Give a Doc"):
        tagger.fit(docs).confidence(PROBE)
