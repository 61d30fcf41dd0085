"""Sparse rows times weights, beside the dense product."""

import os

import numpy as np
import pytest

from spacy_linclass.linear.embeddings import Embeddings
from spacy_linclass.linear.products import add_transposed, score
from spacy_linclass.linear.rows import Rows, slice_rows, stack_rows
from tests.reference import dense, sparse
from tests.toy import ROOT, run_python


@pytest.mark.parametrize("n_outputs", [1, 3, 4, 16, 17, 39])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_products_equal_dense_ones(n_outputs, dtype):
    rng = np.random.default_rng(n_outputs)
    x = rng.normal(size=(9, 20)) * (rng.random((9, 20)) < 0.3)
    x[[0, -1]] = 0
    weights = rng.normal(size=(20, n_outputs)).astype(np.float32)
    scores = score(sparse(x), weights, dtype)
    np.testing.assert_allclose(scores, x @ weights, atol=1e-5)
    expected = weights + x.T @ scores
    add_transposed(sparse(x), scores.astype(np.float32), weights)
    np.testing.assert_allclose(weights, expected, atol=1e-4)


def test_rows_with_embeddings_multiply_as_if_written_out():
    rng = np.random.default_rng(0)
    x, features = rng.poisson(0.5, (5, 10)).astype(float), np.array([4, 5, -1, 7, 8, 9], np.int32)
    table, ids = rng.normal(size=(4, 3)).astype("f"), rng.integers(0, 4, (5, 2), dtype=np.int32)
    plain = sparse(x)
    rows = Rows(plain.starts, plain.features, plain.values, Embeddings(table, ids, features))
    x[:, features[features >= 0]] += table[ids].reshape(5, 6)[:, features >= 0]
    rows, x = (
        stack_rows([slice_rows(rows, 1, 3), plain, rows]),
        np.vstack([x[1:3], dense(plain, 10), x]),
    )
    weights, vectors = rng.normal(size=(10, 21)).astype("f"), rng.normal(size=(12, 21)).astype("f")
    np.testing.assert_allclose(score(rows, weights), x @ weights, atol=1e-5)
    sums = np.zeros_like(weights)
    add_transposed(rows, vectors, sums)
    np.testing.assert_allclose(sums, x.T @ vectors, atol=1e-5)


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
estimator = tagger.fit(docs).estimator.layers[0]
digest.update(estimator.decoder.scores(estimator.tokens(docs)).tobytes())
print(simd.LANES, digest.hexdigest())
"""


@pytest.mark.slow
def test_wide_registers_give_the_same_bits_as_plain_ones():
    def run(lanes):
        environment = os.environ | {"LINCLASS_LANES": str(lanes)}
        return run_python("-c", PROGRAM, env=environment, cwd=ROOT).stdout.split()

    results = dict(map(run, (4, 8, 16)))
    if len(results) == 1:
        pytest.skip("this processor has only the plain path")
    assert len(set(results.values())) == 1
