"""Each fast path beside its slow twin."""

import os
import random

import numpy as np
import pytest
import spacy

from spacy_linclass import TextClassifier
from spacy_linclass.features.attributes.catalog import COMPUTED
from spacy_linclass.features.documents import fused
from spacy_linclass.features.tokens.tokens import TokenReader
from spacy_linclass.linear.products import score
from spacy_linclass.pipeline.seen_texts import text_key
from tests.features import slow_attributes
from tests.reference import sparse
from tests.test_properties import PIECES, random_text
from tests.toy import ROOT, blank, run_python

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


def test_strings_are_cut_by_another_tokenizer_if_training_was(tmp_path):
    nlp = spacy.blank("en")
    docs = [nlp.make_doc(text) for text in ("don't", "don t") * 5]
    for number, doc in enumerate(docs):
        doc.cats = {"ab"[number % 2]: 1.0}
    nlp.add_pipe("linclass_textcat").fit(docs)
    nlp.to_disk(tmp_path)
    [shares] = TextClassifier.from_disk(tmp_path).predict_proba(["don't"])
    assert shares == pytest.approx(list(nlp("don't").cats.values()))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_product_of_any_width(dtype):
    rng = np.random.default_rng(0)
    x = rng.poisson(0.5, (7, 40))
    for n_outputs in range(1, 200):
        weights = rng.normal(size=(40, n_outputs)).astype(np.float32)
        np.testing.assert_allclose(score(sparse(x), weights, dtype), x @ weights, atol=1e-4)


PROGRAM = """
import hashlib, numpy as np
from spacy_linclass.linear import simd
from spacy_linclass.linear.products import score
from tests.reference import sparse
from tests.toy import blank, toy_docs

digest, rng = hashlib.sha1(), np.random.default_rng(0)
for n_outputs in range(1, 200):
    rows, weights = sparse(rng.random((3, 40))), rng.normal(size=(40, n_outputs)).astype("f")
    digest.update(score(rows, weights).tobytes() + score(rows, weights, np.float64).tobytes())
nlp = blank()
tagger, docs = nlp.add_pipe("linclass_ner"), toy_docs(nlp)
for label in "abcd":
    tagger.add_label(label)
estimator = tagger.fit(docs).estimator
digest.update(estimator.decoder.scores(estimator.tokens(docs)).tobytes())
print(simd.LANES, digest.hexdigest())
"""


def test_wide_registers_give_the_same_bits_as_plain_ones():
    def run(lanes):
        environment = os.environ | {"LINCLASS_LANES": str(lanes)}
        return run_python("-c", PROGRAM, env=environment, cwd=ROOT).stdout.split()

    results = dict(map(run, (4, 8, 16)))
    if len(results) == 1:
        pytest.skip("this processor has only the plain path")
    assert len(set(results.values())) == 1


def test_texts_have_one_key_if_they_differ_only_in_case_and_white_space():
    rng, ours, english = random.Random(0), blank(), spacy.blank("en")
    texts = ["".join(rng.choices([*"aAß.1", "SS", " ", "  ", "\n"], k=4)) for _ in range(500)]
    pairs = {
        (" ".join(text.casefold().split()), text_key(nlp.make_doc(text)))
        for text in ["", *texts]
        for nlp in (ours, english)
    }
    assert len(pairs) == len(dict(pairs)) == len({key for _, key in pairs}) < len(set(texts))
