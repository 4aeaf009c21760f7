"""Erosion: ice melts from its exposed sides."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from gridfate import runtime
from gridfate._base.result import lazy
from gridfate._engine.clock import YEARS
from gridfate._engine.frame import Frame
from gridfate._engine.fronts.melting import Ice
from gridfate._engine.scale import Scale
from gridfate._engine.sweep.pieces import PieceSolver
from gridfate._geo.location import Location, locate_grid
from gridfate._geo.places import Places
from gridfate.errors import InputError
from gridfate.grid import (
    NEVER,
    Array,
    Grid,
    Mask,
    Nodata,
    Number,
    as_companion,
    as_connectivity,
    as_flag,
    as_min_size,
    as_number,
    either,
    nodata_advice,
    refuse_any,
    without,
    without_wrap,
)
from gridfate.grid._labelled import GridLike
from gridfate.history import History

if TYPE_CHECKING:
    from gridfate._scenes.stories import Story


class Erosion(History):
    """The history of melting ice, as `erode` returns it."""

    _solver: PieceSolver

    def __init__(
        self,
        solver: PieceSolver,
        ice: Ice,
        location: Location,
        missing: Mask | None,
        walls: Mask | None,
    ) -> None:
        super().__init__(solver, location, missing, walls)
        self._ice = ice

    @lazy
    def melt_year(self) -> Array:
        """A raster of the year in which each cell empties: 0 if never solid, or `NEVER`."""
        return self._ice.melt_years()

    @lazy
    def split_year(self) -> int | None:
        """The first year in which a piece breaks into two or more, or ``None`` if none does."""
        if not self._solver.is_swept:
            year = self._ice.early_split(self.connectivity, self.min_size)
            if year is not None:
                return None if year == NEVER else year
        return self._solver.first_split()

    @lazy
    def gone_year(self) -> int | None:
        """The first year with no ice, or ``None`` if some never melts."""
        last = -int(self._solver.keys.min(initial=0))
        return None if last == NEVER else last

    def heights_at(self, year: Number) -> Array:
        """The heights left in a year.

        Parameters
        ----------
        year : number
            0 or more. A fraction is rounded down.

        Returns
        -------
        numpy.ndarray
            A raster that is 0 exactly where ``melt_year <= year``. It keeps the type of the
            heights at a rate of 1, and is ``float64`` otherwise.
        """
        return self._ice.heights_at(self.clock.as_time(year))

    def _story(self) -> "Story":
        from gridfate._scenes.stories import erosion_story

        return erosion_story(self._solver, self.heights_at)

    def _facts(self) -> dict[str, object]:
        return {
            "shape": self.shape,
            "initial_count": self.initial_count,
            "split_year": self.split_year,
            "gone_year": self.gone_year,
        }


@without_wrap
def erode(
    heights: GridLike,
    *,
    rate: GridLike = 1,
    lakes: bool = True,
    walls: GridLike | Places | None = None,
    connectivity: int | None = None,
    min_size: int = 1,
    nodata: Nodata = None,
) -> Erosion:
    """Melt a grid of heights from its exposed sides, and track its pieces.

    Each year, all at once, every solid cell loses `rate` for each empty cell on its four sides.

    Parameters
    ----------
    heights : array_like, Raster or DataArray
        A 2-D grid of heights, 0 or more. Zero, nodata and everything beyond the edge are empty.
        A `Raster` or a DataArray brings its nodata and its place on the map.
    rate : number or array_like, default 1
        The loss for each exposed side each year: a positive number, or a raster of them.
    lakes : bool, default True
        If false, only water joined through sides to the outside melts ice.
    walls : array_like, Places or GeoDataFrame, optional
        A mask of cells that are neither solid nor empty.
    connectivity : {4, 8}, default 4
        Whether cells join through corners too. It decides what a piece is, never how ice melts.
    min_size : int, default 1
        Leave pieces of fewer cells out of counts, labels and events.
    nodata : float or sequence of float, optional
        The values of missing cells, in place of any that the grid declares.

    Returns
    -------
    Erosion
        The pieces in every year, and the year in which each cell melts.

    Raises
    ------
    InputError
        If a height is negative or infinite, a rate under ice is not positive, or ice would take
        until the year `NEVER` to melt.

    Notes
    -----
    O(n log n) for n cells, whatever the heights and the number of years.

    Examples
    --------
    >>> ice = erode([[9, 2, 9]])
    >>> ice.split_year, ice.melt_year.tolist()
    (1, [[3, 1, 3]])
    """
    connectivity, min_size = as_connectivity(connectivity), as_min_size(min_size)
    grid, location = locate_grid(heights, "heights", nodata)
    frame = Frame(grid.values.shape)
    wall_mask = location.walls(walls, frame.shape)
    solid_heights = _solid_heights(grid, wall_mask)
    rates = _as_rates(location.companion(rate, "rate", frame.shape), solid_heights)
    ice = Ice(solid_heights, rates, wall_mask, frame, as_flag(lakes, "lakes"))
    scale = Scale.of_years(replace(YEARS, shrinking=True))
    solver = PieceSolver(ice.keys, frame, scale, connectivity, min_size)
    return Erosion(solver, ice, location, grid.missing, wall_mask)


def _solid_heights(grid: Grid, walls: Mask | None) -> Array:
    """A copy of the heights, with 0 on nodata and on walls."""
    values = grid.values
    heights = runtime.empty(values.size, values.dtype.newbyteorder("=")).reshape(values.shape)
    heights[:] = values
    if (ignored := either(grid.missing, walls)) is not None:
        heights[ignored] = 0
    if heights.min(initial=0) < 0:
        advice = nodata_advice(heights[heights < 0][0])
        refuse_any(heights < 0, heights, "height {} is negative", (0, 0), *advice)
    if heights.dtype.kind == "f":
        refuse_any(np.isinf(heights), heights, "height {} is not finite")
    return heights


def _as_rates(rate: ArrayLike, heights: Array) -> Array | None:
    """A copy of the rates that broadcasts to the grid, or ``None`` for a plain 1."""
    rates, missing = as_companion(rate, "rate", heights.shape)
    if np.ndim(rate) == 0:
        number = np.asarray(as_number(rate, "rate") if isinstance(rate, int) else rate)
        if not 0 < number < np.inf:
            raise InputError(f"rate must be a positive, finite number, not {number}")
        return None if number == 1 else number.astype(np.result_type(number, np.float32))
    usable = without((rates > 0) & np.isfinite(rates), missing)
    refuse_any((heights != 0) & ~usable, rates, "rate {} is missing or not positive, under ice")
    return np.where(usable, rates, 1).astype(np.result_type(rates, np.float32))
