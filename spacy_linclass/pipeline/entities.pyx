# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""The entities of a batch of Docs, read and written as arrays."""

from libc.stdint cimport int64_t, uint8_t, uint64_t

from spacy_linclass.linear.buffers cimport flags_of, hashes_of, positions_of

import numpy as np
from spacy.attrs import ENT_IOB

from spacy_linclass.pipeline.confidence import set_confidences

cdef enum:
    INSIDE = 1
    OUTSIDE = 2
    BEGIN = 3

IOB_INSIDE, IOB_OUTSIDE, IOB_BEGIN = INSIDE, OUTSIDE, BEGIN


def blocked_tokens(tokens):
    """Those in the entities that documents already have, and those that spaCy calls blocked.

    A token that is marked as outside is still open: rulers mark all that they did not match.
    """
    column = tokens.stored("ENT_IOB")
    result = np.empty(len(column), bool)
    cdef const uint64_t* iob = hashes_of(column)
    cdef uint8_t* is_blocked = flags_of(result)
    cdef Py_ssize_t t
    for t in range(len(column)):
        is_blocked[t] = iob[t] == INSIDE or iob[t] == BEGIN
    return result


def write_entities(tokens, is_blocked, spans, labels):
    """Write spans, each with its confidence. Blocked tokens keep what they have."""
    docs, table = tokens.docs, np.empty((len(is_blocked), 1), np.uint64)
    cdef uint64_t* iob = hashes_of(table)
    cdef const uint64_t* old_iob = hashes_of(tokens.stored("ENT_IOB"))
    cdef const uint8_t* blocked = flags_of(is_blocked)
    cdef const int64_t* starts = positions_of(tokens.starts)
    cdef Py_ssize_t t, start, end, owner = 0
    cdef list places = []
    for t in range(len(table)):
        iob[t] = old_iob[t] if blocked[t] else OUTSIDE
    for start, end, label in zip(spans.starts.tolist(), spans.ends.tolist(), spans.types.tolist()):
        while starts[owner + 1] <= start:
            owner += 1
        doc = docs[owner]
        label_id = doc.vocab.strings.add(labels[label], allow_transient=False)
        for t in range(start, end):
            iob[t] = BEGIN if t == start else INSIDE
            # Few tokens have a type, so this is faster than a second column.
            doc[t - starts[owner]].ent_type = label_id
        places.append((owner, start - starts[owner], end - 1 - starts[owner]))
    for owner in range(len(docs)):
        if starts[owner] < starts[owner + 1]:
            docs[owner].from_array([ENT_IOB], table[starts[owner] : starts[owner + 1]])
    if places:
        set_confidences(docs, places, spans.confidences.tolist())
