"""Melt a strip of low ice year by year, which beats a priority queue if few years melt a cell."""

import numpy as np

from gridfate import runtime
from gridfate._engine.masks import list_cells
from gridfate._kernels.fronts import thaw
from gridfate.grid import NEVER, Array, index_type

LOW = 10  # The greatest mean height that is melted this way.


def is_low(heights: Array) -> bool:
    """Whether a grid's ice is low. A sample will do, since only the speed depends on it."""
    sample = heights[::16]
    return bool(sample.sum() <= LOW * np.count_nonzero(sample))


def thaw_strip(height: Array, year: Array, width: int, rows: slice) -> Array:
    """Give some rows of a framed grid their years, as if the ice beyond them never melted.

    Ice that outlasts the years that a tally can hold is left at `NEVER`, and its front is returned.
    """
    start, stop = rows.start * width, (rows.stop + 2) * width
    height, year = height[start:stop], year[start + width : stop - width]
    tally = runtime.empty(len(height), np.int16)
    tally[:width] = tally[-width:] = thaw.SHUT
    front, gone = (np.empty(len(year) + thaw.AHEAD, index_type(len(height))) for _ in range(2))
    now = count = 0
    for part in runtime.slices(width, len(height) - width):
        exposed = np.empty(part.stop - part.start, np.bool_)
        thaw.start_tallies(part.start, width, height, tally, exposed)
        count += list_cells(exposed, part.start, front[count:])
    while count and now < thaw.LAST_YEAR:
        now, count = thaw.melt_front(now, count, 16 * runtime.SLICE, width, front, gone, tally)
    thaw.read_years(NEVER, tally[width:], year)
    return np.asarray(front[:count].astype(np.int64) + start)
