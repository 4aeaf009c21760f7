"""Flood: a water level rises over a surface."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from gridfate import runtime
from gridfate._base.digits import with_digits_of
from gridfate._base.result import lazy
from gridfate._domain import Domain, PlaceLike, TiledDomain, needs_memory
from gridfate._engine.sweep.exposure import exposure
from gridfate._engine.sweep.protocols import WaterSolver
from gridfate._engine.sweep.water import Water
from gridfate._flood_pictures import FloodPictures
from gridfate._geo.grid_result import Blanks
from gridfate._geo.heights import Heights, locate_heights
from gridfate._geo.spacing import Spacing, SpacingLike
from gridfate._sea import sea_cells
from gridfate.errors import InputError, Parameter, warn
from gridfate.grid import (
    Array,
    Cell,
    Mask,
    Nodata,
    Number,
    Wrap,
    as_choice,
    as_grid,
    as_min_size,
    is_dask,
)
from gridfate.grid._labelled import GridLike, Plain
from gridfate.grid._vertical import Vertical


class Flooding(FloodPictures):
    """The history of rising water, as `flood` returns it.

    For a Dask array the rasters are lazy Dask arrays. `events`, `largest_at` and pictures need the
    grid in memory.
    """

    def __init__(
        self, water: WaterSolver, domain: Domain | TiledDomain, spacing: Spacing, heights: Heights
    ) -> None:
        super().__init__(water.pieces, domain.location, domain.missing, spacing=spacing)
        self._water, self._own_domain, self._heights = water, domain, heights

    @property
    def height_unit(self) -> str:
        """The unit of levels and depths: as given, as the grid declares, or else ``"m"``."""
        return self._heights.unit or "m"

    @property
    def _domain(self) -> Domain | TiledDomain:
        return self._own_domain

    def _blanks(self, raster: Any) -> Blanks:
        if self.tiled and is_dask(raster):
            return Blanks(raster.map_blocks(np.ma.getmaskarray, dtype=bool) | self._missing)
        return super()._blanks(raster)

    def _vertical(self, raster: Any) -> Vertical:
        return self._heights.vertical if raster is vars(self).get("level") else Vertical()

    @lazy
    def level(self) -> "np.ma.MaskedArray[Any, Any]":
        """A raster of the level from which each cell is under water, masked where it never is."""
        level: np.ma.MaskedArray[Any, Any] = self._water.level()
        return level

    def count_at(self, t: ArrayLike) -> Any:
        """The number of pieces at a level.

        Parameters
        ----------
        t : float or array_like
            A level, or several. Any number of them take one pass over the grid.

        Returns
        -------
        int or numpy.ndarray
            A count for each level.
        """
        return self._at_each(t, self._water.counts_at)

    def depth_at(self, t: Number) -> Array:
        """The depth of the water at a level.

        Parameters
        ----------
        t : float
            The level of the water.

        Returns
        -------
        numpy.ndarray
            A raster of ``t - surface`` where ``level <= t``, and 0 elsewhere.
        """
        return self._water.depth_at(self.clock.as_time(t))

    def area_at(self, t: ArrayLike) -> Any:
        """The area of the wet ground outside the sea.

        Parameters
        ----------
        t : float or array_like
            A level, or several. Any number of them take one pass over the grid.

        Returns
        -------
        float or numpy.ndarray
            An area for each level: in m² on a map with a coordinate system, or else by `spacing`.
        """
        return self._at_each(t, lambda levels: self._water.amounts(levels, self._spacing.areas)[0])

    def volume_at(self, t: ArrayLike) -> Any:
        """The volume of the water on the ground outside the sea.

        Parameters
        ----------
        t : float or array_like
            A level, or several. Any number of them take one pass over the grid.

        Returns
        -------
        float or numpy.ndarray
            For each level, `area_at` times the mean depth in metres.
        """
        held = self._at_each(t, lambda levels: self._water.amounts(levels, self._spacing.areas)[1])
        return self._heights.cubic_metres(held)

    def cut_off_at(self, t: Number, mainland: PlaceLike) -> Mask:
        """The land that is dry at a level, but has no dry way to a place.

        Parameters
        ----------
        t : float
            The level of the water.
        mainland : place
            The land that counts as safe, given as for `critical_time`.

        Returns
        -------
        numpy.ndarray
            A boolean raster.
        """
        return self._water.cut_off_at(self.clock.as_time(t), self._domain.cells(mainland))

    def spill(self, place: PlaceLike) -> Cell | None:
        """The cell over which the sea first gets to a place: the highest on a lowest way there.

        Parameters
        ----------
        place : place
            As for `critical_time`.

        Returns
        -------
        tuple or None
            A cell of the place itself if nothing higher shields it, as always with no `sea`.
            ``None`` if the water never gets there.
        """
        return self._water.spill(self._domain.cells(place))

    def report(
        self, places: PlaceLike, *, mainland: PlaceLike | None = None, at: Number | None = None
    ) -> Array:
        """When each of some places floods, and when it is cut off from the mainland.

        Parameters
        ----------
        places : Places or GeoDataFrame
            Any other place makes one row.
        mainland : place, optional
            The land that counts as safe.
        at : float, optional
            A level at which to give each place's state.

        Returns
        -------
        numpy.ndarray
            A row for each place, with its own columns first. ``ground`` is its lowest height, and
            ``flood_level`` when the first of its cells floods. With a sea come ``spill_row,
            spill_col``, and with a mainland ``cut_off_level, neck_row, neck_col``; on a map also
            their ``x, y``. With `at` come the greatest ``depth``, ``wet_share`` and ``state``.
            A level is ``inf`` if it never comes, and ``note`` says why a row has gaps.
        """
        listed = self._domain.places(places)
        if self._domain.is_empty(listed):
            warn("no place lies on the map: are their coordinates and their system right?")
        cells = None if mainland is None else self._domain.cells(mainland)
        if cells is not None and not self._domain.has_data(cells):
            raise InputError(Parameter("mainland"), " has no cell with data")
        level = None if at is None else self.clock.as_time(at)
        rows = exposure(self._water, listed, cells, level, self.georef)
        heights = "ground", "flood_level", "cut_off_level", "depth"
        return listed.beside(with_digits_of(self._water.pieces.scale.dtype, rows, *heights))


def flood(
    surface: GridLike,
    *,
    sea: PlaceLike | None = None,
    sea_level: Number | None = None,
    track: Literal["land", "water"] = "land",
    spacing: SpacingLike = None,
    connectivity: int | None = None,
    min_size: int = 1,
    nodata: Nodata = None,
    wrap: Wrap = (),
    height_unit: str | None = None,
) -> Flooding:
    """Raise a water level over a surface, and track the pieces of land or of water.

    Parameters
    ----------
    surface : array_like, Raster or DataArray
        A grid or a volume of levels. Masked cells, NaN and `nodata` are neither land nor water.
        A `Raster` or a DataArray brings its nodata and its place on the map. A Dask array is
        flooded tile by tile, and masks may then be Dask arrays too.
    sea : place, optional
        A place from which alone the water comes, so that land behind a dyke stays dry until the
        dyke is topped. Nodata within it is open water, and other nodata stops water. ``"nodata"``
        is all the nodata that is joined to the border. With no sea, every hollow fills.
    sea_level : float, optional
        The cells at or below this level that are joined to `sea` are sea too, and so do not count
        as flooded ground. With no `sea`, they are those joined to the border or to its nodata.
    track : {"land", "water"}, default "land"
        ``"land"`` follows the dry cells, which split. ``"water"`` follows the wet, which merge.
    spacing : float or tuple of float, optional
        A cell's side, or one for each axis. By default the map's in metres, or else 1.
    connectivity : int, optional
        4 (the default) joins cells through sides, and 8 through corners too.
        In a volume, 6 (the default), 18 or 26.
    min_size : int, default 1
        Leave pieces of fewer cells out of counts, labels and events.
    nodata : float or sequence of float, optional
        The values of missing cells, in place of any that the grid declares.
    wrap : int or tuple of int, optional
        An axis, or several, whose two ends are neighbours.
    height_unit : {"m", "cm", "ft", "us-ft"}, optional
        The unit of the heights: by default what the grid declares, or else metres. Levels and
        depths stay in it, and volumes are in m³. Declared depths become heights, with a warning.

    Returns
    -------
    Flooding
        The pieces at every level, and the water. Its times keep the surface's type.

    Notes
    -----
    O(n log n) for n cells, whatever the number of levels. On Dask it follows the plan of [1]_.

    References
    ----------
    .. [1] R. Barnes, "Parallel Priority-Flood depression filling for trillion cell digital
       elevation models on desktops or clusters", 2016. doi:10.1016/j.cageo.2016.07.001

    Examples
    --------
    >>> land = flood([[5, 2, 7]])
    >>> land.times.tolist(), land.counts.tolist()
    ([2, 5, 7], [2, 1, 0])
    >>> polder = flood([[-3, 4, 1, 9]], sea="left")
    >>> polder.level.tolist(), polder.spill((0, 2)), polder.volume_at([3, 5]).tolist()
    ([[-3, 4, 4, 9]], (0, 1), [0.0, 5.0])
    """
    as_choice(track, "track", ("land", "water"))
    min_size = as_min_size(min_size)
    (values, nodata, _), location, heights = locate_heights(
        surface, "surface", nodata, height_unit, spacing, volume=True
    )
    if is_dask(values) and values.size == 0:
        values = np.empty(values.shape, values.dtype)
    domain: Domain | TiledDomain
    water: WaterSolver
    if is_dask(values):
        from gridfate.tiled.water import TiledWater

        if min_size > 1:
            raise needs_memory(Parameter("min_size"))
        domain = TiledDomain(values, "surface", nodata, location, connectivity, wrap)
        sizes = Spacing.on(location, spacing, domain.shape, lengths=False)
        cells = _sea(domain, Plain(values, nodata), sea, sea_level)
        water = TiledWater(domain.surface, cells, track == "land", domain.connectivity)
    else:
        grid = as_grid(values, "surface", nodata, volume=True)
        domain = Domain.of_grid(grid, location, connectivity, wrap)
        location.warn_of_seam(domain.shape, domain.wrap)
        sizes = Spacing.on(location, spacing, domain.shape, lengths=False)
        cells = _sea(domain, Plain(values, nodata), sea, sea_level)
        if grid.missing is None and grid.values.size:
            heights.warn_of_markers(_extremes(grid.values))
        water = Water.on(grid, domain.frame, cells, track == "land", domain.connectivity, min_size)
    if water.is_landlocked():
        warn("the sea reaches no ground: all of it is nodata, and so is all that adjoins it")
    return Flooding(water, domain, sizes, heights)


def _extremes(values: Array) -> Array:
    """The lowest and the highest value of each strip, found while it is in cache."""

    def within(rows: slice) -> tuple[Any, Any]:
        return values[rows].min(), values[rows].max()

    strips, light = runtime.row_slices(values.shape), values.size < 4 * runtime.SLICE
    return np.array(runtime.in_parallel("reading levels", within, strips, light=light))


def _sea(
    domain: Domain | TiledDomain, surface: Plain, sea: PlaceLike | None, level: Number | None
) -> Any:
    place = sea if level is None else sea_cells(domain, surface, level, sea)
    cells = None if place is None else domain.cells(place, shore=False)
    if cells is None or not domain.is_empty(cells):
        return cells
    if sea is None:
        cause = "no cell at the border is nodata, or lies at or below "
        raise InputError(cause, Parameter("sea_level"), ". Name the sea with ", Parameter("sea"))
    raise InputError(Parameter("sea"), " selects no cell of the map")
