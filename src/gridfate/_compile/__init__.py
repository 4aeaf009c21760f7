"""Run kernels: interpreted while the work is small, and else compiled by Numba."""
