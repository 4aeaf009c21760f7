"""Settings for the tests and the doctests alike."""

import os

# Checked kernels have files of their own in the cache.
os.environ["NUMBA_BOUNDSCHECK"] = "1"
os.environ.pop("GRIDFATE_LANG", None)  # The tests expect English unless they ask otherwise.
