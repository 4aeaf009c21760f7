"""Find the year in which growth reaches every cell, and which source gets there first."""

import math

import numpy as np

from gridfate import runtime
from gridfate._compile import jit
from gridfate._engine.frame import Frame
from gridfate._engine.fronts.early import early_merge
from gridfate._engine.masks import packed, unpacked
from gridfate._engine.sorting import sort
from gridfate._engine.sweep.sweep import Sweep
from gridfate._kernels.fronts import spread
from gridfate.errors import InputError
from gridfate.grid import NEVER, Array, Mask

STRIP_ROWS = 256  # Strips spread on their own first, and then only near their seams.


class Sources:
    """The cells that are settled in year 0, kept as bits until something is asked."""

    def __init__(
        self, settled: Mask, blocked: Mask | None, frame: Frame, connectivity: int
    ) -> None:
        rows = settled.reshape(math.prod(frame.shape[:-1]), frame.shape[-1])
        self._bits, self._blocked = packed(rows), blocked
        self._frame, self._connectivity = frame, connectivity

    def _settled(self) -> Mask:
        return unpacked(self._bits, self._frame.shape[-1]).reshape(self._frame.shape)

    @property
    def _is_plane(self) -> bool:
        return len(self._frame.shape) == 2 and not self._frame.wrap

    def arrival_years(self) -> Array:
        """The framed year in which each cell is settled, or `NEVER`."""
        frame, connectivity = self._frame, self._connectivity
        jit.expect(connectivity / 2 * frame.size)
        is_open = self._is_plane and self._blocked is None
        if is_open and self._bits.any() and sum(frame.shape) < NEVER:
            return _arrival_on_open_ground(self._settled(), frame, connectivity)
        return _arrival_around_walls(self._settled(), self._blocked, frame, connectivity)

    def early_merge(self) -> int | None:
        """The first year with one piece, if it comes soon and the grid is a plane."""
        if not self._is_plane:
            return None
        return early_merge(self._bits, self._frame.shape, self._blocked, self._connectivity)


def owners(sweep: Sweep) -> Array:
    """From a sweep over arrival years, the framed year-0 label that reaches each cell first."""
    jit.expect(2 * sweep.frame.size)
    owner = sweep.labels(0)
    neighbours = sweep.frame.neighbours(sweep.connectivity)
    _, order = sort(sweep.key, below=NEVER)
    for part in runtime.in_turn("finding owners", runtime.slices(0, len(order))):
        spread.inherit_owners(order[part], neighbours, sweep.frame.seams, sweep.key, owner)
    return owner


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
    queue = np.empty(frame.size, frame.index)
    around = (frame.neighbours(connectivity), frame.seams)
    head, tail = 0, int(np.count_nonzero(settled))
    queue[:tail] = np.flatnonzero(year == 0)
    while head < tail:
        head, tail = spread.spread_around_walls(head, tail, runtime.SLICE, *around, queue, year)
        runtime.report("spreading", head / settled.size)
        if year[queue[tail - 1]] >= NEVER - runtime.SLICE - 1:
            raise InputError(f"growth would go on until year {NEVER:,}, which is too far to count")
    np.copyto(year, NEVER, where=year == spread.WALL)
    return year
