"""The word vectors of a token and of its neighbours, as further features of the token."""

from threading import Lock

import numpy as np

from spacy_linclass.features.attributes.vectors import WordVectors, dimensions, words_of
from spacy_linclass.features.tokens.lexicon import ABSENT, Lexicon
from spacy_linclass.features.tokens.scans import take, windows
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.linear.arrays import Floats, Ids, with_room
from spacy_linclass.linear.embeddings import VECTOR, Embeddings
from spacy_linclass.linear.feature_table import Numbering
from spacy_linclass.linear.products import score
from spacy_linclass.linear.rows import Rows, dense_rows
from spacy_linclass.linear.weights import Weights

REACH = 2
OFFSETS = range(-REACH, REACH + 1)
TEMPLATES = [f"{VECTOR}[{offset}]" for offset in OFFSETS]
LENGTH = 5.0
"""Of each vector. It then counts for as much as 25 indicator features, which measured best."""


def embeddings(vectors: WordVectors, tokens: Tokens, number: Numbering) -> Embeddings:
    # ABSENT comes first, so that the id 0, which stands past an edge, has no vector.
    words, ids = np.unique(np.append(ABSENT, tokens.shared(words_of)), return_inverse=True)
    table = vectors.look_up(tokens, words) * np.float32(LENGTH)
    features = dimensions(TEMPLATES, table.shape[1], number)
    return Embeddings(table, windows(tokens.starts, ids[1:].astype(np.int32), REACH), features)


class VectorScores:
    """The embeddings times the weights. That depends on the word alone, so it is kept for each."""

    def __init__(self, vectors: WordVectors, weights: Weights, *, relative: bool) -> None:
        self._vectors, self._weights, self._relative = vectors, weights, relative
        self._lock = Lock()
        self._lexicon: Lexicon | None = None

    def __call__(self, tokens: Tokens) -> Floats:
        width, words = self._vectors.table_of(tokens)[0].shape[1], tokens.shared(words_of)
        with self._lock:
            if self._lexicon is not tokens.lexicon:
                self._start(width, tokens.lexicon)
            numbers, partial_scores = self._numbers_of(tokens, words), self._partial_scores
        # The partial scores have a row for each word and offset, and a token adds up five.
        picks = windows(tokens.starts, numbers, REACH) * len(OFFSETS)
        picks += np.arange(len(OFFSETS), dtype=np.int32)
        rows = Rows(np.arange(0, picks.size + 1, len(OFFSETS)), picks.ravel())
        return score(rows, partial_scores.reshape(-1, self._weights.n_outputs))

    def _start(self, width: int, lexicon: Lexicon) -> None:
        features = dimensions(TEMPLATES, width, self._weights.features.find)
        own = self._weights.row(features) * np.float32(LENGTH) * (features >= 0)[:, None]
        own -= own[:, :1] * self._relative
        self._matrix = np.hstack(np.split(own, len(OFFSETS)))
        self._number_of_word = np.zeros(0, dtype=np.int32)  # 0 until it is looked up
        self._partial_scores = np.zeros((1, self._matrix.shape[1]), dtype=np.float32)
        self._n_words, self._lexicon = 1, lexicon

    def _numbers_of(self, tokens: Tokens, words: Ids) -> Ids:
        self._number_of_word = with_room(self._number_of_word, len(tokens.lexicon.values))
        new = np.unique(words[take(self._number_of_word, words) == 0])
        if len(new):
            first, stop = self._n_words, self._n_words + len(new)
            table = with_room(self._partial_scores, stop, self._matrix.shape[1])
            table[first:stop] = score(dense_rows(self._vectors.look_up(tokens, new)), self._matrix)
            self._partial_scores, self._n_words = table, stop
            self._number_of_word[new] = np.arange(first, stop)
        return take(self._number_of_word, words)
