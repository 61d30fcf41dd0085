"""Each fast path beside its slow twin."""

import random

import numpy as np
import pytest
import spacy

from spacy_linclass import TextClassifier
from spacy_linclass.features.attributes.catalog import COMPUTED
from spacy_linclass.features.documents import fused
from spacy_linclass.features.tokens.tokens import TokenReader
from tests.features import slow_attributes
from tests.random_input import PIECES, random_text
from tests.toy import blank

WORDS = [
    *["Ann", "ann", "Lee", "Speaker", "When", "in", "May", "noon", "to", "a.m.", "p.m", "o'clock"],
    *["3", "12", "30", "2024", "pm", "3pm", "3:30", ":", ":", "-", ".", "=", "/", "**", "#", "🎉"],
    *["\n", "\n", "\n\n", "  ", "\t"],
]
SETTINGS = [
    {},
    {"learner": "naive_bayes"},
    {"weighting": "binary", "word_ngrams": [2, 4], "word_skips": 3, "char_ngrams": [2, 3]},
    {"word_ngrams": [], "word_skips": 0},
    {"char_ngrams": [], "min_count": 2},
]


@pytest.mark.slow
@pytest.mark.parametrize("make", [blank, lambda: spacy.blank("en")])
@pytest.mark.parametrize("name", [name for name, each in COMPUTED.items() if each.family])
def test_an_attribute_is_its_slow_twin(name, make):
    rng, nlp = random.Random(0), make()
    pieces = [word + space for word in WORDS for space in ("", " ", " ")]
    texts = ["".join(rng.choices(pieces, k=rng.randrange(40))) for _ in range(150)]
    tokens = TokenReader()(list(map(nlp.make_doc, [*texts, "1 - 2 pm " * 30])))
    expected = getattr(slow_attributes, name)(tokens)
    assert len(set(expected)) > 1
    assert COMPUTED[name].column(tokens).tolist() == expected.tolist()


@pytest.mark.slow
@pytest.mark.parametrize("settings", SETTINGS, ids=str)
@pytest.mark.parametrize("seed", range(3))
def test_strings_docs_and_counted_rows_give_the_same_scores(settings, seed, monkeypatch):
    rng = random.Random(seed)
    texts = [random_text(rng, 40) for _ in range(300)] + ["a " * 200, "".join(PIECES)]
    model = TextClassifier(**settings).fit(texts[::2], [i % 5 for i in range(151)])
    pipe, docs = model.nlp_.pipeline[0][1], list(map(model.nlp_.make_doc, texts))
    estimator = pipe.estimator
    counts = estimator.vectorizer.count(docs, estimator.model.weights.features.find)
    slow = estimator.scores.of_counts(counts)
    monkeypatch.setattr(model.nlp_, "tokenizer", None)  # so that no Doc can be made
    np.testing.assert_allclose(model.decision_function(texts), slow, atol=2e-5)
    monkeypatch.undo()
    np.testing.assert_allclose(pipe.scores_of(docs), slow, atol=2e-5)
    monkeypatch.setattr(fused, "CAPACITY", 5)
    np.testing.assert_allclose(np.vstack([pipe.scores_of([x]) for x in docs]), slow, atol=2e-5)
