# cython: language_level=3
"""What a learner needs to know about the form of the output.

Scores and answers are matrices of one shape, with a row for each input row and a column for each
output. An answer holds 1 for the outputs that it uses, so its score is the sum of answer · scores.
"""


cdef class Structure:
    """The interface. Each method but the first runs without the GIL."""

    def reserve(self, n_rows, n_outputs):
        """Make room for matrices up to this size, before the methods below run without the GIL."""

    cdef Py_ssize_t n_inputs(self, Shape shape) noexcept nogil:
        """How many of the rows are tokens or documents."""
        return shape.n_rows

    cdef void best(self, Shape shape, const float* scores, float* answer) noexcept nogil:
        """Write the answer with the highest score."""

    cdef double marginals(self, Shape shape, const float* scores, float* out) noexcept nogil:
        """Write the mean answer under P(answer) = exp(its score) / Z, and return log Z."""

    cdef void add_margin(
        self, Shape shape, float* scores, const float* gold, float margin
    ) noexcept nogil:
        """Change the scores so that an answer gains `margin` on gold for each of its mistakes."""
