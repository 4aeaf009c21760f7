"""Count cycles by pointer doubling: array operations that finish before Numba could load."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def count_loops(successor: NDArray[Any]) -> int:
    """Count the loops of ``node -> successor[node]``, those of one node too.

    Each round doubles the jump and drops the nodes on which no jump lands, until only loops
    remain. Each node learns the lowest name ahead of it, and one node a loop keeps its own.
    """
    jump, name = successor, np.arange(len(successor), dtype=successor.dtype)
    lowest = name
    while True:
        landed = np.zeros(len(jump), np.bool_)
        landed[jump] = True
        kept = np.flatnonzero(landed)
        if len(kept) < len(jump):
            renumbered = np.empty_like(jump)
            renumbered[kept] = np.arange(len(kept), dtype=jump.dtype)
            jump, name, lowest = renumbered.take(jump[kept]), name[kept], lowest[kept]
        ahead = lowest.take(jump)
        if len(kept) == len(landed) and np.array_equal(ahead, lowest):
            return int(np.count_nonzero(lowest == name))
        jump, lowest = jump.take(jump), np.minimum(lowest, ahead)
