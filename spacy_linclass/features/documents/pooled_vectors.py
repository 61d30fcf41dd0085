"""A document's word vectors, pooled into dense features.

    block = length · unit(pool of the words' vectors - that pool's mean over the training corpus)

Texts of one corpus have much in common, so only what is left after the mean tells them apart.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from spacy_linclass.features.attributes.vectors import WordVectors, dimensions, words_of
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.linear.arrays import Doubles, Floats, Positions
from spacy_linclass.linear.embeddings import VECTOR, Embeddings
from spacy_linclass.linear.feature_table import Numbering

FADING = 0.7
"""In the opening of a text, each word counts this much of the one before."""


class Pool(NamedTuple):
    """One way to make a document's vector from those of its words."""

    name: str
    length: float
    shares: Callable[[Floats], Floats]
    """From words by dimensions, to each word's part of the pool. The parts add up to it."""


def _weighted(vectors: Floats, weights: Doubles) -> Floats:
    parts = vectors * weights[:, None].astype(np.float32)
    return np.asarray(parts / max(np.linalg.norm(parts.sum(axis=0)), np.float32(1e-6)))


def _only(vectors: Floats, word_of_dimension: Positions) -> Floats:
    return np.asarray(vectors * (np.arange(len(vectors))[:, None] == word_of_dimension))


POOLS = (
    Pool("mean", 0.8, lambda v: _weighted(v, np.ones(len(v)))),
    Pool("opening", 0.4, lambda v: _weighted(v, FADING ** np.arange(len(v)).clip(max=100))),
    Pool("max", 0.6, lambda v: _only(v, v.argmax(axis=0))),
    Pool("min", 0.6, lambda v: _only(v, v.argmin(axis=0))),
)
TEMPLATES = [f"{VECTOR}/{pool.name}" for pool in POOLS]


def word_shares(vectors: WordVectors, tokens: Tokens) -> Iterator[tuple[list[int], Floats]]:
    """For each document, the tokens that have a vector, and their parts: words by pools by dims."""
    words, ids = np.unique(words_of(tokens), return_inverse=True)
    table = vectors.look_up(tokens, words)
    has_vector = np.asarray(table.any(axis=1))[ids]
    for start, stop in pairwise(tokens.starts.tolist()):
        positions = np.flatnonzero(has_vector[start:stop])
        own = table[ids[start + positions]]
        parts = [pool.shares(own) if len(own) else own for pool in POOLS]
        yield positions.tolist(), np.stack(parts, axis=1)


def pooled(vectors: WordVectors, tokens: Tokens) -> Floats:
    """Documents by pools by dimensions."""
    return np.array([shares.sum(axis=0) for _, shares in word_shares(vectors, tokens)])


def mean_of(pools: Floats) -> Floats:
    """Over the documents that have a word with a vector, laid out as one row."""
    n_documents = max(np.count_nonzero(pools.any(axis=(1, 2))), 1)
    return np.asarray(pools.sum(axis=0, dtype=np.float64).ravel() / n_documents, np.float32)


def embeddings(pools: Floats, mean: Floats, number: Numbering) -> Embeddings:
    rest, factors = centred(pools, mean)
    table, ids = (rest * factors).reshape(len(pools), -1), np.arange(len(pools), dtype=np.int32)
    return Embeddings(table, ids.reshape(-1, 1), dimensions(TEMPLATES, pools.shape[2], number))


def centred(pools: Floats, mean: Floats) -> tuple[Floats, Floats]:
    """The pools less their mean, and for each the factor that gives it its length.

    A document without any vector gets the factor 0, so that the block says nothing of it.
    """
    rest = pools - mean.reshape(pools.shape[1:]) if len(mean) else pools
    lengths = np.array([[pool.length] for pool in POOLS], dtype=np.float32)
    norms = np.maximum(np.linalg.norm(rest, axis=2, keepdims=True), np.float32(1e-3))
    return rest, lengths / norms * pools.any(axis=(1, 2), keepdims=True)
