"""Growth: settled cells spread a step a year."""

import numpy as np
from numpy.typing import ArrayLike

from gridfate import runtime
from gridfate._frame import Frame
from gridfate._kernels import jit, spread
from gridfate._result import lazy
from gridfate._scale import Scale
from gridfate._sorting import sort
from gridfate.errors import InputError
from gridfate.grid import (
    NEVER,
    Array,
    Mask,
    Number,
    as_connectivity,
    as_grid,
    as_mask,
    either,
    without,
)
from gridfate.history import YearlyHistory

STRIP_ROWS = 256  # Strips spread on their own first, and then only near their seams.


class Growth(YearlyHistory):
    """The history of spreading regions, as `grow` returns it."""

    @lazy
    def merge_year(self) -> int | None:
        """The first year with exactly one piece."""
        return first_year_of_one(self.initial_count, self.times, self.counts)

    @lazy
    def arrival_year(self) -> Array:
        """A raster of the year in which each cell is settled, or `NEVER`."""
        return self._frame.inside(self._key).copy()

    @lazy
    def owner(self) -> Array:
        """A raster of the year-0 label that arrives first: the lowest on a tie, 0 if none does."""
        frame, year = self._frame, self._key
        jit.expect(2 * frame.size)
        owner, neighbours = self._sweep.labels(0), frame.neighbours(self.connectivity)
        _, order = sort(year, below=NEVER)
        for part in runtime.in_turn("finding owners", runtime.slices(0, len(order))):
            spread.inherit_owners(order[part], neighbours, year, owner)
        return frame.inside(owner).copy()

    def _facts(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in ("shape", "initial_count", "merge_year")}


def first_year_of_one(initial_count: int, times: Array, counts: Array) -> int | None:
    """When a count that only falls reaches 1."""
    if initial_count == 1:
        return 0
    return int(times[-1]) if len(counts) and counts[-1] == 1 else None


def grow(
    sources: ArrayLike,
    *,
    walls: ArrayLike | None = None,
    connectivity: int | None = None,
    nodata: Number | None = None,
) -> Growth:
    """Spread regions from their sources a step a year, and track how they merge.

    Regions that touch are one, in year 0 too.

    Parameters
    ----------
    sources
        A 2-D grid whose non-zero cells are settled in year 0.
    walls
        A mask of cells that are never settled. Nodata and the grid's edge are walls too.
    connectivity
        4 (the default) spreads and touches through sides, and 8 through corners too.

    Examples
    --------
    >>> regions = grow([[1, 0, 0, 0, 1]])
    >>> regions.merge_year, regions.owner.tolist()
    (2, [[1, 1, 1, 2, 2]])

    Notes
    -----
    O(n log n) for n cells, whatever the number of years.
    """
    connectivity = as_connectivity(connectivity)
    values, missing = as_grid(sources, "sources", nodata)
    frame = Frame(values.shape)
    wall_mask = None if walls is None else as_mask(walls, "walls", frame.shape)
    blocked = either(missing, wall_mask)
    settled = without(np.require(values, np.bool_, ["C", "W"]), blocked)
    jit.expect(2 * frame.size)
    if blocked is None and settled.any() and sum(frame.shape) < NEVER:
        year = _arrival_on_open_ground(settled, frame, connectivity)
    else:
        year = _arrival_around_walls(settled, blocked, frame, connectivity)
    scale = Scale(np.dtype(np.int32), np.int32, shrinking=False)
    return Growth(year, frame, scale, connectivity=connectivity, missing=missing, walls=wall_mask)


def _arrival_on_open_ground(settled: Mask, frame: Frame, connectivity: int) -> Array:
    """A distance transform: some shortest way runs along a row, then only down or only up."""
    year, width = frame.new(np.int32, NEVER), frame.width

    def across(start: int, stop: int, step: int, from_seam: bool) -> None:
        spread.spread_across_rows(start, stop, step, width, connectivity == 8, from_seam, year)

    def within(rows: slice) -> None:
        strip = year[(rows.start + 1) * width : (rows.stop + 1) * width]
        spread.spread_along_rows(settled[rows].ravel(), width, sum(frame.shape), strip)
        across(rows.start + 2, rows.stop + 1, 1, False)
        across(rows.stop - 1, rows.start, -1, False)

    strips = runtime.row_slices(frame.shape, STRIP_ROWS)
    runtime.in_parallel("spreading", within, strips)
    for rows in runtime.in_turn("spreading", strips):
        across(rows.start + 1, rows.stop + 1, 1, True)
    for rows in runtime.in_turn("spreading", strips[::-1]):
        across(rows.stop, rows.start, -1, True)
    return year


def _arrival_around_walls(
    settled: Mask, blocked: Mask | None, frame: Frame, connectivity: int
) -> Array:
    year = frame.new(np.int32, spread.WALL)
    np.multiply(~settled, np.int32(NEVER), out=frame.inside(year))
    if blocked is not None:
        np.copyto(frame.inside(year), spread.WALL, where=blocked)
    queue, neighbours = np.empty(frame.size, frame.index), frame.neighbours(connectivity)
    head, tail = 0, int(np.count_nonzero(settled))
    queue[:tail] = np.flatnonzero(year == 0)
    while head < tail:
        head, tail = spread.spread_around_walls(head, tail, runtime.SLICE, neighbours, queue, year)
        runtime.report("spreading", head / settled.size)
        if year[queue[tail - 1]] >= NEVER - runtime.SLICE - 1:
            raise InputError(f"growth would go on until year {NEVER:,}, which is too far to count")
    np.copyto(year, NEVER, where=year == spread.WALL)
    return year
