from spacy_linclass.decoding.structure cimport Shape, Structure


cdef struct Decision:
    # Three matrices of this shape. A rule may overwrite the scores.
    Shape shape
    float* scores
    const float* gold
    float* answer


cdef class Rule:
    cdef double answer(self, Structure structure, Decision decision) noexcept nogil


cdef inline double total_score(Decision decision, const float* answer) noexcept nogil:
    cdef Py_ssize_t k
    cdef double total = 0
    for k in range(decision.shape.n_rows * decision.shape.n_outputs):
        if answer[k] != 0:  # a masked score is -inf, and 0 · inf is not 0
            total += answer[k] * decision.scores[k]
    return total
