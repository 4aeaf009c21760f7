"""Run kernels: interpreted while the work is small, and else as stored object code."""

import time
from pathlib import Path

PACKED = Path(__file__).with_name("packed")  # Building a wheel fills it.
IMPORTED_AT = time.time()
