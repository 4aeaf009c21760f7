"""The first split and the last merge, without the whole history if they come soon.

Each function gives up, with ``None``, once it has done a fraction of the work of a sweep.
"""

import math

import numpy as np

from gridfate import runtime
from gridfate._engine.masks import all_cells, leap, packed, packed_runs, spread
from gridfate.grid import NEVER, Array, Mask

MELTING_YEARS = 16
SPREADING_WORDS = 4  # For each cell of the grid, which on a wide one makes 256 years.
OPEN_WORDS = 16  # With no walls, many years pass in one leap.


def early_split(
    exposure: Array, walls: Mask | None, connectivity: int, min_size: int
) -> int | None:
    """The year in which ice first splits, or `NEVER`. `exposure` is heights over rates."""
    heights = np.zeros(np.add(exposure.shape, 2), np.uint8)
    heights[1:-1, 1:-1] = exposure if exposure.itemsize == 1 else np.minimum(exposure, 255)
    shore = None if walls is None else np.pad(~walls, 1, constant_values=True)
    old = packed_runs(packed(heights), connectivity)
    for year in runtime.in_turn("melting", range(1, MELTING_YEARS + 1)):
        _melt_a_year(heights, shore)
        new = packed_runs(packed(heights), connectivity)
        if not len(new.owner):
            return NEVER
        counted = new.cell_counts() >= min(min_size, heights.size)
        whole = np.zeros(len(counted), old.owner.dtype)  # The old piece that holds each new one.
        whole[new.owner] = old.owner[old.start.searchsorted(new.start, "right") - 1]
        if np.bincount(whole[counted]).max(initial=0) > 1:
            return year
        old = new
    return None


def _melt_a_year(heights: Array, shore: Mask | None) -> None:
    sea = (heights == 0 if shore is None else (heights == 0) & shore).view(np.uint8).ravel()
    width = heights.shape[1]
    sides = -width, -1, 1, width

    def melt(part: slice) -> None:
        north, west, east, south = (sea[part.start + by : part.stop + by] for by in sides)
        loss, ice = north + south, heights.ravel()[part]
        loss += west
        loss += east
        ice -= np.minimum(loss, ice, out=loss)

    runtime.in_parallel(None, melt, runtime.slices(width, heights.size - width))


def early_merge(
    words: Array, shape: tuple[int, ...], blocked: Mask | None, connectivity: int
) -> int | None:
    """The first year in which growth from some packed sources is one piece, or `NEVER`.

    The count never rises, so this looks ever further ahead, and then bisects. Its first look is as
    far as the pieces would lie apart if they were spread evenly.
    """
    cells = math.prod(shape)
    ground = all_cells(shape) if blocked is None else packed(~blocked)

    def grown(words: Array, year: int, years: int) -> Array:
        if blocked is None:
            return leap(words, ground, connectivity, years, year)
        return spread(words, ground, connectivity, years)

    if (pieces := _count_pieces(words, connectivity)) <= 1:
        return 0 if pieces else NEVER
    horizon = (OPEN_WORDS if blocked is None else SPREADING_WORDS) * cells // words.size
    year, ahead = 0, math.isqrt(cells // pieces)
    while year + ahead <= horizon:
        later = grown(words, year, ahead)
        if _count_pieces(later, connectivity) == 1:
            break
        year, words = year + ahead, later
        ahead = year // 2 + 1
    else:
        return None
    while ahead > 1:
        later = grown(words, year, ahead // 2)
        if _count_pieces(later, connectivity) > 1:
            year, words, ahead = year + ahead // 2, later, ahead - ahead // 2
        else:
            ahead //= 2
    return year + 1


def _count_pieces(words: Array, connectivity: int) -> int:
    return int(packed_runs(words, connectivity).owner.max(initial=0))
