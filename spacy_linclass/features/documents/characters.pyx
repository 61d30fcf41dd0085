# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""Character n-grams inside words. They know unseen words, and text that has no spaces."""

from libc.stdint cimport int64_t, uint64_t

from spacy_linclass.linear.hashing cimport EMPTY, end_text, extend, with_template, with_value

import numpy as np

from spacy_linclass.features.attributes.attribute import Values
from spacy_linclass.linear.arrays import starts_of
from spacy_linclass.linear.feature_table import KeyedRows
from spacy_linclass.linear.hashing import hash_text
from spacy_linclass.linear.index import Index
from spacy_linclass.linear.pooling import chain_rows

NAME = "chars"


class CharacterNgrams:
    """Features such as `chars=<sem` and `chars=nar>`, from the words in lower case."""

    templates = [(NAME, [Values.LOWER_CASE])]

    def __init__(self, sizes):
        self._sizes = sizes

    def __call__(self, tokens, number):
        """Each distinct word is cut up and numbered once, and not at each of its occurrences."""
        word_ids, doc_starts = tokens.without_spaces(tokens.of_words("lower"))
        # Plus one, since an index takes 0 for "nothing".
        types, firsts = Index(capacity=len(word_ids) // 8).add(word_ids.astype(np.uint64) + 1)
        rows = number(self._of_values(word_ids[firsts], tokens.lexicon.values))
        return chain_rows(rows, types, doc_starts)

    def origins(self, tokens):
        """Each key of a single document, with the token that it was made from."""
        positions = np.flatnonzero(~tokens.is_space)
        keyed = self._of_values(tokens.of_words("lower")[positions], tokens.lexicon.values)
        return keyed.keys, positions.repeat(np.diff(keyed.starts))[:, None].tolist()

    def _of_values(self, word_ids, list values):
        return self.of_words([values[word] for word in word_ids.tolist()])

    def of_words(self, list bare):
        """A row for each word."""
        words = [f"<{word}>" for word in bare]
        text, word_starts = "".join(words), starts_of(list(map(len, words)))
        shortest, n_sizes = self._sizes.start, len(self._sizes)

        def names_at(positions):
            starts = positions // n_sizes
            ends = starts + shortest + positions % n_sizes
            return [f"{NAME}={text[a:b]}" for a, b in zip(starts.tolist(), ends.tolist())]

        keys = ngram_keys(text, word_starts, shortest, n_sizes)
        return KeyedRows(word_starts * n_sizes, keys, names_at)


cdef ngram_keys(str text, const int64_t[::1] word_starts, Py_ssize_t shortest, Py_ssize_t n_sizes):
    """A key for each character and size, or 0 where that n-gram would run past its word."""
    result = np.zeros(len(text) * n_sizes, dtype=np.uint64)
    cdef uint64_t[::1] keys = result
    cdef uint64_t so_far, key, name_key = hash_text(NAME)
    cdef Py_ssize_t word, start, stop, size
    for word in range(word_starts.shape[0] - 1):
        stop = word_starts[word + 1]
        for start in range(word_starts[word], stop):
            so_far = EMPTY
            for size in range(1, min(shortest + n_sizes, stop - start + 1)):
                so_far = extend(so_far, <Py_UCS4>text[start + size - 1])
                if size >= shortest:
                    key = with_template(with_value(EMPTY, end_text(so_far, size)), name_key)
                    keys[start * n_sizes + size - shortest] = key
    return result
