"""Flood: a water level rises over a surface."""

import math
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from gridfate import runtime
from gridfate._base.digits import with_digits_of
from gridfate._base.result import lazy
from gridfate._culverts import culvert_ends
from gridfate._domain import Domain, PlaceLike, TiledDomain, needs_memory
from gridfate._engine.sweep.exposure import exposure
from gridfate._engine.sweep.protocols import WaterSolver
from gridfate._engine.sweep.water import Rules, Water, less_tide, level_type
from gridfate._flood_pictures import FloodPictures
from gridfate._geo.grid_result import Blanks
from gridfate._geo.heights import Heights, locate_heights
from gridfate._geo.place_values import numbers_for
from gridfate._geo.places import Places
from gridfate._geo.spacing import Spacing, SpacingLike
from gridfate._reporting import by_suffix, listed_on, stretches_of
from gridfate._sea import amounts_with_doubt, sea_cells, warn_of_margin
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
    as_number,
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
        self,
        water: WaterSolver,
        domain: Domain | TiledDomain,
        spacing: Spacing,
        heights: Heights,
        may_count_bed: bool = False,
    ) -> None:
        super().__init__(water.pieces, domain.location, domain.missing, spacing=spacing)
        self._water, self._own_domain, self._heights = water, domain, heights
        self._may_count_bed = may_count_bed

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

    @lazy
    def sea(self) -> Mask:
        """A boolean raster of the sea: where water comes from, and what never counts as flooded."""
        return self._water.sea_mask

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
        return self._at_each(t, lambda levels: self._amounts(levels)[0])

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
        return self._heights.cubic_metres(self._at_each(t, lambda levels: self._amounts(levels)[1]))

    def _amounts(self, levels: Array) -> tuple[Array, Array]:
        if self._may_count_bed:
            return amounts_with_doubt(self._water, levels, self._spacing.areas)
        return self._water.amounts(levels, self._spacing.areas)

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
        level, cells = self.clock.as_time(t), self._domain.cells(mainland)
        self._check_mainland(cells, level)
        return self._water.cut_off_at(level, cells)

    def _check_mainland(self, cells: Any, level: Any) -> None:
        if not self._water.holds_land(level, cells):
            seen = f"the mainland is itself under water at level {level}, so all land is cut off. "
            warn(seen, "Choose higher ground for ", Parameter("mainland"), ".")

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
        self,
        places: PlaceLike,
        *,
        mainland: PlaceLike | None = None,
        at: ArrayLike | None = None,
        floor: ArrayLike | str | None = None,
    ) -> Array:
        """When each of some places floods, and when it is cut off from the mainland.

        Parameters
        ----------
        places : Places or GeoDataFrame
            Any other place makes one row.
        mainland : place, optional
            The land that counts as safe.
        at : float or sequence of float, optional
            A level at which to give each place's state. Of several, each has its own columns, whose
            names end in it: ``depth_1``, ``depth_2.5``.
        floor : float, array_like or str, optional
            The height of every place's floor, a value for each, or the name of a column.

        Returns
        -------
        numpy.ndarray
            A row for each place, with its own columns first. ``ground`` is its lowest height, and
            ``flood_level`` when the first of its cells floods. With a sea come ``spill_row,
            spill_col``, and with a mainland ``cut_off_level, neck_row, neck_col``; on a map also
            their ``x, y``. With `floor` comes ``floor_level``, from which water stands on it. With
            `at` come the greatest ``depth``, ``wet_share``, ``state``, a floor's ``floor_depth``
            and a line's ``wet_length``.
            A level is ``inf`` if it never comes, and ``note`` says why a row has gaps.
        """
        listed = listed_on(self._domain, places)
        cells = None if mainland is None else self._domain.cells(mainland)
        if cells is not None and not self._domain.has_data(cells):
            raise InputError(Parameter("mainland"), " has no cell with data")
        levels = by_suffix(self.clock, at)
        if cells is not None and levels:
            self._check_mainland(cells, max(levels.values()))
        own: Places = listed if isinstance(listed, Places) else listed.listed
        floors = None if floor is None else numbers_for(own, floor, "floor", gaps=True)
        stretches = stretches_of(own, self._domain, self._spacing) if levels else None
        rows = exposure(self._water, listed, cells, levels, self.georef, floors, stretches)
        heights = ["ground", "flood_level", "floor_level", "cut_off_level"]
        heights += [name + suffix for name in ("depth", "floor_depth") for suffix in levels]
        return own.beside(with_digits_of(self._water.pieces.scale.dtype, rows, *heights))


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
    culverts: ArrayLike | Places | None = None,
    tide: GridLike | None = None,
    min_depth: Number = 0,
    sea_extent: PlaceLike | None = None,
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
    culverts : sequence of pairs of cells, Places or GeoDataFrame, optional
        The sea also passes between the two cells of each, or the two ends of each line, from the
        height of the higher. The ground above stays as it is. They need a sea, and memory.
    tide : array_like, optional
        A raster that is added to the level: at time t, the water over a cell stands at t + tide.
        It is in the unit of the heights, unless it declares another.
    min_depth : float, default 0
        A cell counts as wet from this depth on. Shallower water still spreads.
    sea_extent : place, optional
        For an edited surface, the `Flooding.sea` from before the edits. Water then starts only
        within it, and none of it counts as flooded: a breach adds no sea, and a dam no ground.

    Returns
    -------
    Flooding
        The pieces at every level, and the water. Its times keep the surface's type, but are reals
        with a `tide` or a `min_depth`.

    Warns
    -----
    InputWarning
        If nodata that is taken for sea runs round behind a dyke. With a `sea` and no `sea_level`,
        areas and volumes warn if they count ground that is wet at level 0 already.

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
    is_land = as_choice(track, "track", ("land", "water")) == "land"
    min_size = as_min_size(min_size)
    (values, nodata, _), location, heights = locate_heights(
        surface, "surface", nodata, height_unit, spacing, volume=True
    )
    if is_dask(values) and values.size == 0:
        values = np.empty(values.shape, values.dtype)
    if not 0 <= (min_depth := as_number(min_depth, "min_depth")) < math.inf:
        raise InputError(Parameter("min_depth"), f" must be 0 or more, and finite, not {min_depth}")
    for name, part in (("culverts", culverts), ("sea_extent", sea_extent)):
        if part is not None and sea is None and sea_level is None:
            raise InputError(Parameter(name), " needs a ", Parameter("sea"))
    domain: Domain | TiledDomain
    water: WaterSolver
    if is_dask(values):
        from gridfate.tiled.water import TiledWater

        for name, given in (("min_size", min_size > 1), ("culverts", culverts is not None)):
            if given:
                raise needs_memory(Parameter(name))
        domain = TiledDomain(values, "surface", nodata, location, connectivity, wrap)
        sizes = Spacing.on(location, spacing, domain.shape, lengths=False)
        cells, extent = _sea(domain, Plain(values, nodata), sea, sea_level, sea_extent)
        tiles = domain.surface
        ground = None if tide is None else tiles.grid
        if tide is not None or min_depth:
            tiles.lower(*_tide(domain, tide, values.dtype, heights))
        water = TiledWater(tiles, cells, is_land, domain.connectivity, min_depth, ground, extent)
    else:
        grid = as_grid(values, "surface", nodata, volume=True)
        domain = Domain.of_grid(grid, location, connectivity, wrap)
        location.warn_of_seam(domain.shape, domain.wrap)
        sizes = Spacing.on(location, spacing, domain.shape, lengths=False)
        cells, extent = _sea(domain, Plain(values, nodata), sea, sea_level, sea_extent)
        if grid.missing is None and grid.values.size:
            heights.warn_of_markers(_extremes(grid.values))
        waters = cells if extent is None else extent
        ends = None if culverts is None else culvert_ends(domain, culverts, grid, waters)
        rules = Rules(
            min_depth,
            None if ends is None else domain.frame.framed(ends),
            None if tide is None else grid.values.copy(),
            extent,
        )
        if tide is not None or min_depth:
            grid = less_tide(grid, *_tide(domain, tide, grid.values.dtype, heights))
        water = Water.on(grid, domain.frame, cells, is_land, domain.connectivity, min_size, rules)
    if water.is_landlocked():
        warn("the sea reaches no ground: all of it is nodata, and so is all that adjoins it")
    warn_of_margin(water)
    may_count_bed = sea is not None and sea_level is None and sea_extent is None
    return Flooding(water, domain, sizes, heights, may_count_bed and len(domain.shape) == 2)


def _tide(
    domain: Domain | TiledDomain, tide: Any, own: np.dtype[Any], heights: Heights
) -> tuple[Any, np.dtype[Any]]:
    """The tide as a number or a raster, and the type of the levels with it."""
    cells = domain.location.companion(0 if tide is None else tide, "tide", domain.shape)
    if isinstance(cells, list | tuple):
        cells = np.ma.asarray(as_grid(cells, "tide", volume=True).values)
    is_raster = getattr(cells, "ndim", 0) and cells.dtype.kind in "biuf"
    if is_raster and (factor := heights.factor_from(tide, "tide")) != 1:
        cells = cells * factor
    return cells, level_type(own, *([cells.dtype] if is_raster else []))


def _extremes(values: Array) -> Array:
    """The lowest and the highest value of each strip, found while it is in cache."""

    def within(rows: slice) -> tuple[Any, Any]:
        return values[rows].min(), values[rows].max()

    strips, light = runtime.row_slices(values.shape), values.size < 4 * runtime.SLICE
    return np.array(runtime.in_parallel("reading levels", within, strips, light=light))


def _sea(
    domain: Domain | TiledDomain,
    surface: Plain,
    sea: PlaceLike | None,
    level: Number | None,
    extent: PlaceLike | None,
) -> tuple[Any, Any]:
    """The cells from which water starts and, if they are given apart, those that count as sea."""
    place = sea if level is None else sea_cells(domain, surface, level, sea)
    if place is None:
        return None, None
    counted = None
    if extent is not None:
        counted = domain.places(extent, shore=False)
        place = domain.places(place, shore=False).mask() & counted.mask()
    if not domain.is_empty(cells := domain.cells(place, shore=False)):
        return cells, None if counted is None else domain.cells(counted)
    if sea is None:
        cause = "no cell at the border is nodata, or lies at or below "
        raise InputError(cause, Parameter("sea_level"), ". Name the sea with ", Parameter("sea"))
    raise InputError(Parameter("sea"), " selects no cell of the map")
