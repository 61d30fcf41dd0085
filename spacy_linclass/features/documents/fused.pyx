# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
# cython: cdivision=True
"""The weighted n-grams of new documents in one pass, for prediction.

`Counts` gives the same rows, but through a dozen arrays and calls. Those take most of the time on
one short text, and it cuts up each word anew in every batch.

If the unknown n-grams counted in the length of a block too, the words' values would shrink by a
factor w, and the characters' by c. That diluted row needs no second pass, and only a short product:

    diluted = bias + w · words + c · characters = c · row + (1 - c) · bias + (w - c) · words
"""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t, uint64_t

from spacy_linclass.features.documents.weighting cimport Weigh, weighting_named
from spacy_linclass.features.tokens.word_keys cimport WordKeys
from spacy_linclass.linear.hashing cimport EMPTY, hash_text, with_template, with_value
from spacy_linclass.linear.index cimport Cell, Index, home, probe
from spacy_linclass.linear.prefetch cimport prefetch
from spacy_linclass.linear.buffers cimport doubles_of, floats_of, ids_of, positions_of

import numpy as np

from spacy_linclass.features.tokens.lexicon import CAPACITY, END, START
from spacy_linclass.features.tokens.words import plain, word_function
from spacy_linclass.linear.arrays import with_room
from spacy_linclass.linear.rows import Rows

cdef uint64_t BEFORE_START = hash_text(START), AFTER_END = hash_text(END)


cdef struct Row:
    # The block that is being counted starts at `first`, and ends the row for now.
    int32_t* features
    float* values
    int32_t* places  # for each feature, where in the rows it was last put
    int32_t first, n


cdef struct Unknown:
    Row row
    # The unknown word n-grams, with the id that the next will get. NULL if none count.
    Cell* cells
    int shift
    int32_t next_id


cdef inline void count(Row* row, int32_t feature) noexcept nogil:
    # Without a branch, since no processor can guess whether an n-gram is a repeat.
    cdef int32_t place = row.places[feature]
    cdef int32_t is_new = place < row.first
    place += (row.n - place) & -is_new
    row.values[row.n] = 0
    row.features[place], row.places[feature] = feature, place
    row.values[place] += 1
    row.n += is_new


cdef inline int32_t unknown_id(Unknown* unknown, uint64_t key) noexcept nogil:
    cdef Cell* cell = &unknown.cells[probe(unknown.cells, unknown.shift, key)]
    if cell.id < 0:
        cell.key, cell.id = key, unknown.next_id
        unknown.next_id += 1
    return cell.id


cdef inline void forget_places(Row* row) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(row.n):
        row.places[row.features[i]] = -1


cdef tuple empty_rows(Py_ssize_t n_rows, Py_ssize_t size):
    return np.zeros(n_rows + 1, np.int64), np.empty(size, np.int32), np.empty(size, np.float32)


cdef Row row_in(tuple arrays, int32_t* places):
    return Row(ids_of(arrays[1]), floats_of(arrays[2]), places, 0, 0)


cdef filled(tuple arrays, Row row):
    return Rows(arrays[0], arrays[1][: row.n], arrays[2][: row.n])


@cython.final
cdef class FusedNgrams:
    """Keeps, for each word type, the hash of its lower case and its character n-grams.

    It serves one thread at a time.
    """

    cdef object table, characters
    cdef Index features
    cdef const float[::1] idf
    cdef Weigh weigh
    cdef const uint64_t[::1] name_keys
    cdef const int32_t[:, ::1] shapes
    cdef int32_t[::1] places
    cdef uint64_t[::1] words, keys

    cdef bint counts_unknown
    cdef Index types, unknown_grams
    cdef uint64_t[::1] hashes  # 0 for white space
    cdef int64_t[::1] gram_starts
    cdef int32_t[::1] grams

    def __init__(self, table, idf, weighting, list shapes, characters, counts_unknown):
        """`shapes` is that of `WordNgrams`. The offsets of a template are evenly spaced.

        With `counts_unknown`, the features that the table lacks get ids past its end.
        """
        self.counts_unknown = counts_unknown
        self.table, self.features, self.characters = table, table.index, characters
        self.idf, self.weigh = idf, weighting_named(weighting)
        self.name_keys = np.array([hash_text(name) for name, _ in shapes], dtype=np.uint64)
        steps = [(len(at), at[1] if at[1:] else 1) for _, at in shapes]
        self.shapes = np.array(steps, dtype=np.int32).reshape(-1, 2)
        self.places = np.full(len(table), -1, dtype=np.int32)
        self.words = self.keys = np.zeros(0, dtype=np.uint64)
        self.forget_types()

    def __call__(self, WordKeys given):
        """A row for each document: the bias, and the known n-grams of words and of characters.

        With `counts_unknown` also each document's c, the rest of its diluted row, and the known
        features' share of its sum of idf².
        """
        if self.types.size > CAPACITY:
            self.forget_types()
        types = self.type_ids(given)
        return self.rows(given.starts, len(given), ids_of(types))

    cdef forget_types(self):
        self.types, self.unknown_grams = Index(), Index()
        self.hashes = np.zeros(0, dtype=np.uint64)
        self.gram_starts, self.grams = np.zeros(1, dtype=np.int64), np.zeros(0, dtype=np.int32)

    cdef type_ids(self, WordKeys given):
        cdef Py_ssize_t n_old = self.types.size
        try:
            result, new = given.numbered(self.types)
            if new:
                self.describe(new, n_old)
        except BaseException:  # such as Ctrl-C, which must not leave a type half known
            self.forget_types()
            raise
        return result

    cdef describe(self, list new, Py_ssize_t first):
        cdef list words = word_function("lower")(list(map(plain, new)))
        spaces = word_function("is_space")(words)
        stop, n_grams = first + len(words), self.gram_starts[first]
        hashes = with_room(np.asarray(self.hashes), stop)
        hashes[first:stop] = [0 if space else hash_text(word) for word, space in zip(words, spaces)]
        starts = with_room(np.asarray(self.gram_starts), stop + 1)
        if self.characters:
            unknown = self.unknown_grams if self.counts_unknown else None
            numbered = self.table.find(self.characters.of_words(words), unknown)
            starts[first : stop + 1] = n_grams + numbered.starts
            grams = with_room(np.asarray(self.grams), starts[stop])
            grams[n_grams : starts[stop]] = numbered.features
            self.grams = grams
        self.hashes, self.gram_starts = hashes, starts

    cdef rows(self, const int64_t* starts, Py_ssize_t n_documents, const int32_t* types):
        cdef Py_ssize_t document, i, first, middle, first_unknown, n_words, longest = 0
        cdef Py_ssize_t n_shapes = self.shapes.shape[0], size = 1
        for document in range(n_documents):
            n_words = starts[document + 1] - starts[document]
            size, longest = size + 1 + (n_words + 2) * n_shapes, max(longest, n_words + 2)
        cdef Py_ssize_t n_word_grams = size
        for i in range(starts[n_documents]):
            size += self.gram_starts[types[i] + 1] - self.gram_starts[types[i]]
        if longest > self.words.shape[0]:
            self.words = np.empty(2 * longest, dtype=np.uint64)
            self.keys = np.empty(2 * longest * n_shapes + 1, dtype=np.uint64)

        cdef Unknown unknown
        cdef Row rest
        cdef Index index
        cdef int64_t* rest_starts
        cdef double* factors
        cdef double* shares
        unknown.cells, unknown.row.n = NULL, 0
        if self.counts_unknown:
            n_ids = self.features.size + max(n_word_grams, self.unknown_grams.size)
            if n_ids > self.places.shape[0]:
                self.places = np.full(n_ids + n_ids // 2, -1, dtype=np.int32)
            index, scratch = Index(capacity=n_word_grams * 2 // 3), empty_rows(0, size)
            unknown = Unknown(
                row_in(scratch, &self.places[0]), &index.cells[0], index.shift, self.features.size
            )
            others, numbers = empty_rows(n_documents, n_word_grams), np.empty((2, n_documents))
            rest, rest_starts = row_in(others, NULL), positions_of(others[0])
            factors = doubles_of(numbers)
            shares = factors + n_documents

        arrays = empty_rows(n_documents, size)
        cdef int64_t* row_starts = positions_of(arrays[0])
        cdef Row row = row_in(arrays, &self.places[0])
        cdef double w, c
        with nogil:
            for document in range(n_documents):
                first, first_unknown = row.n, unknown.row.n
                row.features[first], row.values[first] = 0, 1
                row.first = row.n = first + 1
                self.count_words(&row, &unknown, types, starts[document], starts[document + 1])
                w, middle = self.end_block(&row, &unknown), row.n
                self.count_characters(&row, &unknown, types, starts[document], starts[document + 1])
                c = self.end_block(&row, &unknown)
                row_starts[document + 1] = row.n
                if unknown.cells:
                    for i in range(first, middle if w != c else first + 1):
                        rest.features[rest.n] = row.features[i]
                        rest.values[rest.n] = (w - c) * row.values[i] if i > first else 1 - c
                        rest.n += 1
                    factors[document], rest_starts[document + 1] = c, rest.n
                    shares[document] = self.known_share(
                        row.features + first + 1, row.n - first - 1, unknown.row.n - first_unknown
                    )
            forget_places(&row)
            forget_places(&unknown.row)
        rows = filled(arrays, row)
        if not self.counts_unknown:
            return rows, None
        return rows, (numbers[0], filled(others, rest), numbers[1])

    cdef inline void count_words(
        self, Row* row, Unknown* unknown, const int32_t* types, Py_ssize_t start, Py_ssize_t stop
    ) noexcept nogil:
        cdef const Cell* cells = &self.features.cells[0]
        cdef int shift = self.features.shift
        cdef uint64_t* words = &self.words[0]
        cdef uint64_t* keys = &self.keys[0]
        cdef Py_ssize_t first, shape, term, n_terms, step, n = 0, n_words = 0
        cdef int32_t feature
        cdef uint64_t key
        for first in range(start, stop):
            words[1 + n_words] = self.hashes[types[first]]
            n_words += self.hashes[types[first]] != 0
        words[0], words[n_words + 1] = BEFORE_START, AFTER_END
        for shape in range(self.shapes.shape[0]):
            n_terms, step = self.shapes[shape, 0], self.shapes[shape, 1]
            # An edge alone is no feature.
            for first in range(n_terms == 1, n_words + 2 - max((n_terms - 1) * step, 1)):
                key = EMPTY
                for term in range(n_terms):
                    key = with_value(key, words[first + term * step])
                keys[n] = with_template(key, self.name_keys[shape])
                prefetch(&cells[home(keys[n], shift)])
                n += 1
        for first in range(n):
            feature = cells[probe(cells, shift, keys[first])].id
            if feature >= 0:
                count(row, feature)
            elif unknown.cells:
                count(&unknown.row, unknown_id(unknown, keys[first]))

    cdef inline void count_characters(
        self, Row* row, Unknown* unknown, const int32_t* types, Py_ssize_t start, Py_ssize_t stop
    ) noexcept nogil:
        cdef Row own = row[0]  # a copy stays in registers
        cdef Py_ssize_t i, j, n_known = self.features.size
        for i in range(start, stop):
            if self.hashes[types[i]]:
                for j in range(self.gram_starts[types[i]], self.gram_starts[types[i] + 1]):
                    if self.grams[j] < n_known:
                        count(&own, self.grams[j])
                    else:
                        count(&unknown.row, self.grams[j])
        row.n = own.n

    cdef inline double end_block(self, Row* row, Unknown* unknown) noexcept nogil:
        """Return the factor by which the unknown n-grams would shrink it."""
        cdef double known = self.weighed(row)
        cdef double other = self.weighed(&unknown.row) if unknown.cells else 0
        return sqrt(known / (known + other)) if other else 1

    cdef inline double weighed(self, Row* row) noexcept nogil:
        cdef Py_ssize_t first = row.first, n = row.n - row.first, n_idf = self.idf.shape[0]
        row.first = row.n
        return self.weigh(row.features + first, row.values + first, n, &self.idf[0], n_idf)

    cdef inline double known_share(
        self, const int32_t* features, Py_ssize_t n, Py_ssize_t n_unknown
    ) noexcept nogil:
        cdef Py_ssize_t i, last = self.idf.shape[0] - 1
        cdef double idf, known = 0
        for i in range(n):
            idf = self.idf[min(features[i], last)]
            known += idf * idf
        idf = self.idf[last]
        return known / (known + n_unknown * idf * idf) if n else 0
