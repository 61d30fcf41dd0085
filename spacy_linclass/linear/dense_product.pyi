"""Only other kernels call it."""
