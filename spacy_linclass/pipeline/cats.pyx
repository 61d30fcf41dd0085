# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""Writing `doc.cats`, which with many labels would take Python longer than the scoring."""


def set_cats(docs, list labels, const double[:, ::1] probabilities):
    """Other components' labels stay."""
    cdef dict cats, blank = dict.fromkeys(labels)
    cdef Py_ssize_t row, k
    for row, doc in enumerate(docs):
        cats = blank.copy()  # which has its full size at once
        for k in range(len(labels)):
            cats[labels[k]] = probabilities[row, k]
        doc.cats = {**doc.cats, **cats} if doc.cats else cats
