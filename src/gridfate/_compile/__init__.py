"""Run kernels: interpreted while the work is small, and else as stored object code."""

import time

IMPORTED_AT = time.time()
