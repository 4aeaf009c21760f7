"""The first split and the last merge, without the whole history if they come soon.

Each function gives up, with ``None``, once it has done a fraction of the work of a sweep.
"""

import numpy as np

from gridfate import runtime
from gridfate._engine.bits import label_runs, packed, spread
from gridfate.grid import NEVER, Array, Mask

MELTING_YEARS = 16
SPREADING_WORDS = 8  # For each cell of the grid, which on a wide one makes 256 years.


def early_split(
    exposure: Array, walls: Mask | None, connectivity: int, min_size: int
) -> int | None:
    """The year in which ice first splits, or `NEVER`. A cell melts with its `exposure`."""
    heights = np.zeros(np.add(exposure.shape, 2), np.uint8)
    heights[1:-1, 1:-1] = exposure if exposure.itemsize == 1 else np.minimum(exposure, 255)
    shore = None if walls is None else np.pad(~walls, 1, constant_values=True)
    old = label_runs(packed(heights), connectivity)
    for year in runtime.in_turn("melting", range(1, MELTING_YEARS + 1)):
        _melt_a_year(heights, shore)
        new = label_runs(packed(heights), connectivity)
        if not new.pieces:
            return NEVER
        whole = np.zeros(new.pieces + 1, old.piece.dtype)
        whole[new.piece] = old.piece[old.start.searchsorted(new.start, "right") - 1]
        counted = np.bincount(new.piece, new.stop - new.start) >= min(min_size, heights.size)
        if np.bincount(whole[counted]).max(initial=0) > 1:
            return year
        old = new
    return None


def _melt_a_year(heights: Array, shore: Mask | None) -> None:
    sea = (heights == 0 if shore is None else (heights == 0) & shore).view(np.uint8)

    def melt(rows: slice) -> None:
        around = sea[rows.start : rows.stop + 2]
        ice = heights[rows.start + 1 : rows.stop + 1, 1:-1]
        loss = around[:-2, 1:-1] + around[2:, 1:-1]
        loss += around[1:-1, :-2]
        loss += around[1:-1, 2:]
        ice -= np.minimum(loss, ice, out=loss)

    runtime.in_parallel(None, melt, runtime.row_slices((len(heights) - 2, heights.shape[1])))


def early_merge(settled: Mask, blocked: Mask | None, connectivity: int) -> int | None:
    """The first year in which growth is one piece, or `NEVER`.

    The count never rises, so this looks ever further ahead, and then bisects.
    """
    words = packed(settled)
    ground = packed(np.ones(settled.shape, np.bool_) if blocked is None else ~blocked)
    if (pieces := label_runs(words, connectivity).pieces) <= 1:
        return 0 if pieces else NEVER
    year, ahead, horizon = 0, 4, SPREADING_WORDS * settled.size // words.size
    while label_runs(later := spread(words, ground, connectivity, ahead), connectivity).pieces > 1:
        year, words = year + ahead, later
        ahead = min(3 * year, horizon - year)
        if ahead <= 0:
            return None
    while ahead > 1:
        later = spread(words, ground, connectivity, ahead // 2)
        if label_runs(later, connectivity).pieces > 1:
            year, words, ahead = year + ahead // 2, later, ahead - ahead // 2
        else:
            ahead //= 2
    return year + 1
