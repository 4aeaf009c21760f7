"""Erosion: ice melts from its exposed sides."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gridfate import runtime
from gridfate._frame import Frame
from gridfate._kernels import jit
from gridfate._kernels.melt import WALL
from gridfate._melting import open_years
from gridfate._result import lazy
from gridfate._scale import Scale
from gridfate.errors import InputError
from gridfate.grid import (
    NEVER,
    NODATA_ADVICE,
    Array,
    Grid,
    Mask,
    Number,
    as_companion,
    as_connectivity,
    as_grid,
    as_mask,
    as_min_size,
    either,
    refuse_any,
    without,
)
from gridfate.history import YearlyHistory, as_year

SIDES = ((-1, 0), (1, 0), (0, -1), (0, 1))
TALLEST = 4 * NEVER  # No cell of this height melts in time, even from all four sides.


class Erosion(YearlyHistory):
    """The history of melting ice, as `erode` returns it."""

    def __init__(
        self, heights: Array, rate: Array | None, opened: Array, frame: Frame, **options: Any
    ) -> None:
        scale = Scale(np.dtype(np.int32), np.int32, shrinking=True)
        key = frame.new(np.int32, scale.absent)

        def encode(rows: slice) -> None:
            strip = np.negative(frame.inside(opened)[rows], out=frame.inside(key)[rows])
            np.copyto(strip, scale.absent, where=heights[rows] == 0)

        runtime.in_parallel("melting", encode, runtime.row_slices(frame.shape))
        super().__init__(key, frame, scale, **options)
        self._heights, self._rate, self._opened = heights, rate, opened

    @lazy
    def melt_year(self) -> Array:
        """A raster of the year in which each cell empties: 0 if never solid, or `NEVER`."""
        return np.asarray(self._frame.inside(self._opened) * (self._heights != 0))

    @lazy
    def split_year(self) -> int | None:
        """The first year in which a piece breaks into two or more."""
        return int(self.events["time"][0]) if len(self.events) else None

    @lazy
    def gone_year(self) -> int | None:
        """The first year with no ice, or ``None`` if some never melts."""
        last = -int(self._key.min(initial=0))
        return None if last == NEVER else last

    def heights_at(self, year: Number) -> Array:
        """A raster of the heights left in a year: 0 exactly where ``melt_year <= year``.

        It keeps the type of the heights at a rate of 1, and is ``float64`` otherwise.
        """
        year = as_year(year)
        exposure = np.zeros(self.shape, np.int64)
        for side in SIDES:
            exposure += np.maximum(year - self._frame.inside(self._opened, *side), 0)
        if self._rate is None:
            left = self._heights - exposure
        else:
            left = self._heights - exposure * self._rate
        dtype = self._heights.dtype if self._rate is None else np.float64
        return np.where(self.melt_year > year, left, 0).astype(dtype)

    def _facts(self) -> dict[str, object]:
        names = ("shape", "initial_count", "split_year", "gone_year")
        return {name: getattr(self, name) for name in names}


def erode(
    heights: ArrayLike,
    *,
    rate: ArrayLike = 1,
    lakes: bool = True,
    walls: ArrayLike | None = None,
    connectivity: int | None = None,
    min_size: int = 1,
    nodata: Number | None = None,
) -> Erosion:
    """Melt a grid of heights from its exposed sides, and track its pieces.

    Each year, all at once, every solid cell loses `rate` for each empty cell on its four sides.

    Parameters
    ----------
    heights
        A 2-D grid of heights, 0 or more. Zero, nodata and everything beyond the edge are empty.
    rate
        The loss for each exposed side each year: a positive number, or a raster of them.
    lakes
        If false, only water joined through sides to the outside melts ice.
    walls
        A mask of cells that are neither solid nor empty.
    connectivity
        4 (the default) or 8. It decides what a piece is, never how ice melts.
    min_size
        Leave pieces of fewer cells out of counts, labels and events.

    Examples
    --------
    >>> ice = erode([[9, 2, 9]])
    >>> ice.split_year, ice.melt_year.tolist()
    (1, [[3, 1, 3]])

    Notes
    -----
    O(n log n) for n cells, whatever the heights and the number of years.
    """
    connectivity, min_size = as_connectivity(connectivity), as_min_size(min_size)
    grid = as_grid(heights, "heights", nodata)
    frame = Frame(grid.values.shape)
    wall_mask = None if walls is None else as_mask(walls, "walls", frame.shape)
    solid_heights = _solid_heights(grid, wall_mask)
    rates = _as_rates(rate, solid_heights)
    opened = _open_years(solid_heights, rates, wall_mask, frame, lakes)
    options = {"connectivity": connectivity, "min_size": min_size, "walls": wall_mask}
    return Erosion(solid_heights, rates, opened, frame, missing=grid.missing, **options)


def _solid_heights(grid: Grid, walls: Mask | None) -> Array:
    """A copy of the heights, with 0 on nodata and on walls."""
    heights = np.array(grid.values, grid.values.dtype.newbyteorder("="), order="C")
    if (ignored := either(grid.missing, walls)) is not None:
        heights[ignored] = 0
    if heights.min(initial=0) < 0:
        advice = NODATA_ADVICE
        refuse_any(heights < 0, heights, f"height {{}} is negative. {advice}")
    if heights.dtype.kind == "f":
        refuse_any(np.isinf(heights), heights, "height {} is not finite")
    return heights


def _as_rates(rate: ArrayLike, heights: Array) -> Array | None:
    """A copy of the rates that broadcasts to the grid, or ``None`` for a plain 1."""
    rates, missing = as_companion(rate, "rate", heights.shape)
    if np.ndim(rate) == 0:
        number = np.asarray(rate)
        if not 0 < number < np.inf:
            raise InputError(f"rate must be a positive, finite number, not {number}")
        return None if number == 1 else number.astype(np.result_type(number, np.float32))
    usable = without((rates > 0) & np.isfinite(rates), missing)
    refuse_any((heights != 0) & ~usable, rates, "rate {} is missing or not positive, under ice")
    return np.where(usable, rates, 1).astype(np.result_type(rates, np.float32))


def _exposure_to_melt(heights: Array, rates: Array | None) -> Array:
    """The side-years that each cell takes to melt: ``ceil(heights / rates)``."""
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
    return np.asarray((values != np.floor(values)) * (float(np.finfo(values.dtype).eps) / 2))


def _open_years(
    heights: Array, rates: Array | None, walls: Mask | None, frame: Frame, lakes: bool
) -> Array:
    """The framed year from which each cell melts its neighbours."""
    exposure = _exposure_to_melt(heights, rates)
    tallest = int(exposure.max(initial=0))
    if tallest > TALLEST:
        exposure = np.minimum(exposure, TALLEST)
    narrowest = np.int8 if tallest < 2**7 else np.int32 if tallest < 2**31 else np.int64
    height, year = frame.new(narrowest, WALL), frame.new(np.int32, 0)

    def prepare(rows: slice) -> None:
        strip = frame.inside(height)[rows]
        strip[:] = exposure[rows]
        if walls is not None:
            strip[walls[rows]] = WALL
        np.multiply(strip != 0 if lakes else True, np.int32(NEVER), out=frame.inside(year)[rows])

    runtime.in_parallel("melting", prepare, runtime.row_slices(frame.shape))
    jit.expect(frame.size + 12 * int(np.count_nonzero(year)))
    open_years(height, year, frame)

    if tallest * heights.size >= NEVER and year.max() == NEVER:
        exposed = np.logical_or.reduce([frame.inside(year, *side) < NEVER for side in SIDES])
        refuse_any(
            exposed & (frame.inside(year) == NEVER) & (heights != 0),
            heights,
            f"height {{}} would last until year {NEVER:,} or beyond. Use a higher rate.",
        )
    return year
