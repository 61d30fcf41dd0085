# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""Writing `doc.cats`, which with many labels would take Python longer than the scoring."""

from spacy_linclass.linear.buffers cimport doubles_of


def set_cats(docs, tuple labels, probabilities):
    """Other components' labels stay."""
    if probabilities.shape != (len(docs), len(labels)):
        raise ValueError("There must be a probability for each document and label.")
    cdef const double* row = doubles_of(probabilities)
    cdef dict cats, blank = dict.fromkeys(labels)
    cdef Py_ssize_t k
    for doc in docs:
        cats = blank.copy()  # which has its full size at once
        for k in range(len(labels)):
            cats[labels[k]] = row[k]
        doc.cats = {**doc.cats, **cats} if doc.cats else cats
        row += len(labels)
