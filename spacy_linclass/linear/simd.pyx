# cython: language_level=3
"""Which build of the kernels to run. It is chosen here, and not by the compiler, so that a wheel
runs on any processor. All builds add in the same order, and so give the same results to the bit."""

import os

LANES = min(lanes_of_processor(), int(os.environ.get("LINCLASS_LANES") or 16))
"""Floats in a vector register: 4, 8 with AVX2, or 16 with AVX-512. The tests set a limit."""
