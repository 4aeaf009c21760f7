"""Find the year in which every cell melts: strip by strip, then across the seams."""

import math
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from gridfate import runtime
from gridfate._base.result import lazy
from gridfate._compile import jit
from gridfate._engine.frame import Frame
from gridfate._engine.fronts.early import early_split
from gridfate._engine.fronts.strips import join_strips
from gridfate._engine.fronts.thawing import is_low, thaw_strip
from gridfate._kernels.bucket_queue import new_queue, with_room
from gridfate._kernels.fronts import melt
from gridfate.grid import NEVER, SIDES, Array, Mask, refuse_any

# A thin strip's front stays in cache, but each seam melts its surroundings a second time.
STRIP_ROWS = 512
BATCH = 64
TALLEST = 4 * NEVER  # No cell of this height melts in time, even from all four sides.


class Ice:
    """Heights, with 0 where nothing is solid, and when each cell opens to the sea."""

    def __init__(
        self, heights: Array, rates: Array | None, walls: Mask | None, frame: Frame, lakes: bool
    ) -> None:
        """`rates` broadcasts to the grid, or is ``None`` for a plain 1."""
        self._heights, self._rates, self._frame = heights, rates, frame
        self._walls, self._lakes = walls, lakes
        # The sea needs at most the tallest cell's years for each cell on its way in.
        way = min(heights.shape) if walls is None else heights.size
        least = 1.0 if rates is None else float(rates.min(initial=np.inf))
        if (float(heights.max(initial=0)) / least + 2) * way >= NEVER:
            self.keys()  # If it lasts too long, say so at once.

    def early_split(self, connectivity: int, min_size: int) -> int | None:
        """The first split, if it comes soon. Without `lakes`, each year would need a search."""
        if not self._lakes:
            return None
        exposure = _exposure_to_melt(self._heights, self._rates)
        return early_split(exposure, self._walls, connectivity, min_size)

    def keys(self) -> Array:
        """Framed keys for the sweep, which runs backwards: the last cell to melt comes first."""
        return self._keys

    def _melt(self) -> Array:
        return _open_years(self._heights, self._rates, self._walls, self._frame, self._lakes)

    @lazy
    def _keys(self) -> Array:
        # With lakes, the keys say when every cell opens, and so can take the place of the years.
        years = self._melt() if self._lakes else self._opened
        key = years if self._lakes else runtime.empty(len(years), np.int32)

        def encode(part: slice) -> None:
            # Unsigned, each negated year is above `NEVER`, the key of absent cells, and 0 is below.
            unsigned = np.negative(years[part], out=key[part]).view(np.uint32)
            np.maximum(unsigned, np.uint32(NEVER), out=unsigned)

        def clear(rows: slice) -> None:
            np.copyto(self._frame.inside(key)[rows], NEVER, where=self._heights[rows] == 0)

        runtime.in_parallel("melting", encode, runtime.slices(0, len(key)))
        if self._walls is not None or not self._lakes:  # Not only ice has years.
            runtime.in_parallel("melting", clear, runtime.row_slices(self._frame.shape))
        return key

    @lazy
    def _opened(self) -> Array:
        """The framed year from which each cell melts its neighbours."""
        if not self._lakes:
            return self._melt()
        opened = np.where(self._keys == NEVER, 0, -self._keys)
        if self._walls is not None:
            self._frame.inside(opened)[self._walls] = NEVER
        return opened

    def melt_years(self) -> Array:
        if not self._lakes:
            return np.asarray(self._frame.inside(self._opened) * (self._heights != 0))
        years = np.negative(self._frame.inside(self._keys))
        return np.maximum(years, 0, out=years)

    def heights_at(self, year: int) -> Array:
        frame, opened = self._frame, self._opened
        rates = None if self._rates is None else np.broadcast_to(self._rates, frame.shape)
        result = np.empty(frame.shape, self._heights.dtype if rates is None else np.float64)

        def subtract(rows: slice) -> None:
            heights = self._heights[rows]
            exposure = np.zeros(heights.shape, np.int64)
            for side in SIDES:
                exposure += np.maximum(year - frame.inside(opened, *side)[rows], 0)
            left = heights - (exposure if rates is None else exposure * rates[rows])
            result[rows] = np.where((frame.inside(opened)[rows] > year) & (heights != 0), left, 0)

        runtime.in_parallel("melting", subtract, runtime.row_slices(frame.shape))
        return result


def _exposure_to_melt(heights: Array, rates: Array | None) -> Array:
    """The years that each cell takes to melt from one side: ``ceil(heights / rates)``."""
    if rates is None and heights.dtype.kind != "f":
        return heights
    divisors = np.broadcast_to(np.float64(1) if rates is None else rates, heights.shape)
    exposure = np.empty(heights.shape, np.float64)

    def divide(rows: slice) -> None:
        with np.errstate(over="ignore"):
            quotient = np.minimum(np.divide(heights[rows], divisors[rows], dtype=float), TALLEST)
        slack = 2 * np.finfo(float).eps + _rounding(heights[rows]) + _rounding(divisors[rows])
        nearest = np.rint(quotient)
        whole = np.abs(quotient - nearest) <= slack * nearest
        exposure[rows] = np.maximum(np.where(whole, nearest, np.ceil(quotient)), heights[rows] != 0)

    runtime.in_parallel("reading heights", divide, runtime.row_slices(heights.shape))
    return exposure


def _rounding(values: Array) -> Array | float:
    """The relative error with which decimals are stored in these values. Whole ones are exact."""
    if values.dtype.kind != "f":
        return 0.0
    return np.where(values == np.floor(values), 0.0, float(np.finfo(values.dtype).eps) / 2)


def _open_years(
    heights: Array, rates: Array | None, walls: Mask | None, frame: Frame, lakes: bool
) -> Array:
    """The framed year in which each cell opens to the sea, or `NEVER`."""
    exposure = _exposure_to_melt(heights, rates)
    tallest = int(exposure.max(initial=0))
    if tallest > TALLEST:
        exposure = np.minimum(exposure, TALLEST)
    narrowest = np.int8 if tallest < 2**7 else np.int32 if tallest < 2**31 else np.int64
    yearly = lakes and narrowest is np.int8 and is_low(exposure)
    height = frame.new(narrowest, 0)
    if yearly:  # Each strip writes whole rows, and so is the first to touch its pages.
        year = runtime.empty(frame.size, np.int32)
        year[: frame.width] = year[-frame.width :] = 0
    else:
        year = frame.new(np.int32, 0)

    def prepare(rows: slice) -> int:
        """Fill some rows, and count their cells that are not yet open."""
        strip = frame.inside(height)[rows]
        strip[:] = exposure[rows]
        if walls is not None:
            strip[walls[rows]] = melt.WALL
        if not yearly:
            opening = frame.inside(year)[rows]
            np.multiply(strip != 0 if lakes else True, np.int32(NEVER), out=opening)
        return int(np.count_nonzero(strip)) if lakes else strip.size

    closed = sum(runtime.in_parallel("melting", prepare, runtime.row_slices(frame.shape)))
    jit.expect(frame.size + 12 * closed)
    _settle(height, year, frame, int(lakes), yearly)

    if tallest * heights.size >= NEVER and year.max() == NEVER:
        exposed = np.logical_or.reduce([frame.inside(year, *side) < NEVER for side in SIDES])
        refuse_any(
            exposed & (frame.inside(year) == NEVER) & (heights != 0),
            heights,
            f"height {{}} would last until year {NEVER:,} or beyond. Use a higher rate.",
        )
    return year


def _settle(height: Array, year: Array, frame: Frame, delay: int, yearly: bool) -> None:
    """Find the framed years. Unless `yearly`, they must start as 0 for open sea, or `NEVER`."""
    width = frame.width

    def shore(rows: slice, by_year: int) -> Iterator[Array]:
        for part in runtime.slices(*frame.span(rows), max(runtime.SLICE // 2, 1)):
            marked = np.empty(part.stop - part.start, np.bool_)
            melt.mark_shore(part.start, by_year, width, year, marked)
            yield np.flatnonzero(marked) + part.start

    def settle(rows: slice, fronts: Iterable[Array]) -> None:
        queue = new_queue(frame.index)
        for cells in fronts:
            queue = with_room(queue, len(cells))
            melt.queue_shore(cells, queue)
        start, stop = frame.span(rows)
        batch = np.empty(2 * BATCH, np.int64)
        while melt.melt_queued(start, stop, delay, batch, width, height, year, queue):
            queue = with_room(queue, BATCH)

    count = len(runtime.row_slices(frame.shape, STRIP_ROWS))
    strips = runtime.slices(0, frame.shape[0], math.ceil(frame.shape[0] / count))
    # As it settles, a strip may read its neighbour's edge while that changes. Any value that it
    # sees is an upper bound, and joining the two corrects what followed from it.
    if yearly:
        fronts = runtime.in_parallel("melting", partial(thaw_strip, height, year, width), strips)
        left = [(rows, [cells]) for rows, cells in zip(strips, fronts, strict=True) if len(cells)]
        runtime.in_parallel("melting", lambda strip: settle(*strip), left)
    else:
        runtime.in_parallel("melting", lambda rows: settle(rows, shore(rows, 0)), strips)
    join_strips("melting seams", strips, lambda rows, seam: settle(rows, shore(seam, NEVER - 1)))
