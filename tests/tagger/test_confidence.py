"""An entity's confidence is the share of such entities that are right."""

import random

import numpy as np
import pytest
import spacy
from spacy.cli.find_threshold import find_threshold
from spacy.tokens import DocBin

from tests.toy import blank, entities, examples_of, tagged

NAME = "linclass_ner"
CHANCES = {"Ash": 0.98, "Birch": 0.7, "Cedar": 0.1}
CRF = {"learner": "logistic", "decoder": "viterbi", "objective": "sequence"}


def corpus(nlp, seed, n=5000):
    rng, docs = random.Random(seed), []
    for number in range(n):
        word = rng.choice(list(CHANCES))
        marked = f"<p>{word}</p>" if rng.random() < CHANCES[word] else word
        docs.append(tagged(nlp, f"see {marked} a b c d e f {seed}{number}"))
    return docs


def confidence(nlp, word):
    return nlp(f"see {word} a b c d e f 0").ents[0]._.confidence


@pytest.mark.slow
@pytest.mark.parametrize("route", ["holdout", "dev", "update"])
@pytest.mark.parametrize(
    "config",
    [{}, {"decoder": "boundary"}, {"decoder": "viterbi", "objective": "sequence"}],
    ids=str,
)
def test_it_is_fitted_on_held_out_data_and_saved(nlp, config, route):
    config = config | {"learner": "logistic", "templates": ["lower[0]", "lower[-1]"]}
    tagger, docs = nlp.add_pipe(NAME, config=config), corpus(nlp, 1)
    if route == "update":
        examples = examples_of(nlp, docs)
        nlp.initialize(lambda: examples)
        for _ in range(10):
            tagger.update(examples)
    else:
        tagger.fit(docs, dev=corpus(nlp, 2, 1500) if route == "dev" else None)
    loaded = blank()
    twin = loaded.add_pipe(NAME).from_bytes(tagger.to_bytes())
    assert confidence(loaded, "Birch") == pytest.approx(0.7, abs=0.08)
    assert confidence(loaded, "Ash") > 0.9 and not loaded("see Cedar a").ents
    half_of_f1 = 0 if "objective" in config else pytest.approx(0.44, abs=0.04)  # the CRF has none
    assert twin.threshold == tagger.threshold == half_of_f1


@pytest.mark.slow
def test_a_threshold_of_zero_keeps_what_the_fitted_one_drops(nlp):
    config = {"learner": "logistic", "templates": ["lower[0]"], "miss_cost": 50}
    tagger = nlp.add_pipe(NAME, config=config).fit(corpus(nlp, 1))
    doc = nlp("see Cedar a")
    assert not doc.ents and "under the threshold" in tagger.explain(doc, 1).note
    lenient = nlp.create_pipe(NAME, config={"threshold": 0}).from_bytes(tagger.to_bytes())
    assert entities(lenient(doc)) == [("Cedar", "p")]


def test_small_data_keeps_the_decoders_own_number(nlp, docs):
    tagger = nlp.add_pipe(NAME).fit(docs[:9] * 50)
    assert tagger.threshold == 0 and tagger.estimator.layers[0].confidence.calibration is None
    assert np.min([entity._.confidence for entity in nlp(docs[0].text).ents]) > 0.5


@pytest.fixture
def doubtful(nlp):
    """Ann is always a person, and May two times in three."""
    small_steps = {"@misc": "spacy_linclass.Logistic.v1", "learn_rate": 0.2}
    docs = [
        tagged(nlp, text) for text in ["see <p>Ann</p>"] * 3 + ["see <p>May</p>"] * 2 + ["see May"]
    ]
    nlp.add_pipe(NAME, config=CRF | {"miss_cost": 1, "learner": small_steps, "epochs": 60}).fit(
        docs * 30
    )
    return docs


def test_the_crf_is_as_sure_as_the_data(nlp, doubtful):
    assert nlp("see May").ents[0]._.confidence == pytest.approx(2 / 3, abs=0.06)
    assert nlp("see Ann").ents[0]._.confidence > 0.9


def test_a_threshold_trades_recall_for_precision(nlp, doubtful, tmp_path):
    nlp.to_disk(tmp_path / "model")
    strict = spacy.load(tmp_path / "model", config={"components": {NAME: {"threshold": 0.8}}})
    assert [entities(strict(text)) for text in ("see Ann", "see May")] == [[("Ann", "p")], []]
    DocBin(docs=doubtful).to_disk(tmp_path / "dev.spacy")
    arguments = tmp_path / "model", tmp_path / "dev.spacy", NAME, "threshold", "ents_p"
    assert find_threshold(*arguments, n_trials=6)[:2] == (np.float64(0.8), 1.0)
