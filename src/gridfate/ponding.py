"""Rain: water runs into hollows, whose ponds rise, spill and merge."""

import math
import re
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from gridfate._base.digits import with_digits_of
from gridfate._base.result import frozen, lazy
from gridfate._culverts import culvert_ends
from gridfate._domain import Domain, PlaceLike, needs_memory
from gridfate._engine.flow.nesting import HIGHEST
from gridfate._engine.flow.pond_places import PondPlaces
from gridfate._engine.flow.ponds import Ponds
from gridfate._engine.flow.rainfall import SCALE, Rainfall
from gridfate._engine.flow.router import Router
from gridfate._engine.flow.terrain import Terrain
from gridfate._engine.sweep.pieces import PieceSolver
from gridfate._geo.georef import Georef
from gridfate._geo.grid_result import check_picture
from gridfate._geo.heights import Heights
from gridfate._geo.place_values import numbers_for
from gridfate._geo.places import Places
from gridfate._geo.spacing import SpacingLike
from gridfate._reporting import by_suffix, listed_on, stretches_of
from gridfate._terrain import Ground, read_ground
from gridfate.errors import InputError, Parameter, quote, warn
from gridfate.grid import (
    Array,
    Grid,
    Masked,
    Nodata,
    Number,
    as_companion,
    as_min_size,
    as_number,
    brief,
    cast,
    is_dask,
    refuse_any,
    without,
    without_wrap,
)
from gridfate.grid._labelled import GridLike
from gridfate.grid._vertical import metres_of
from gridfate.history import History

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from gridfate._scenes.focus import Focus
    from gridfate._scenes.ponds import PondMap
    from gridfate._scenes.reels.histories import Film

REAL = np.dtype(np.float64)
LIKELY_RUNOFF = 10  # More than this is likely a percentage, or a curve number.
_LENGTH = re.compile(r"\s*(\d*\.?\d+)\s*(\D+?)\s*")


class Ponding(History):
    """The history of ponds under rain, as `rain` returns it. Time is a rainfall, in millimetres.

    Its pieces are the wet ground, over eight neighbours. Areas are in m² and volumes in m³ on a map
    with a coordinate system, or else by `spacing`. Members are made on first use.
    """

    def __init__(self, rainfall: Rainfall, ground: Ground) -> None:
        pieces = PieceSolver(rainfall.keys, rainfall.terrain.frame, SCALE, 8, rainfall.min_size)
        domain = ground.domain
        super().__init__(pieces, domain.location, domain.missing, spacing=ground.spacing)
        self._rainfall, self._heights, self._sea = rainfall, ground.heights, ground.known.sea

    @property
    def height_unit(self) -> str:
        """The unit of levels and depths: as given, as the grid declares, or else ``"m"``."""
        return self._heights.unit or "m"

    @property
    def min_depth(self) -> float:
        """A cell is wet under more water than this, in `height_unit`."""
        return self._rainfall.min_depth

    @lazy
    def onset(self) -> Masked:
        """A raster of the rainfall from which each cell is wet, masked where it never is."""
        onset = self._rainfall.filling.onset
        return np.ma.MaskedArray(onset, frozen(onset == np.inf))

    @lazy
    def spill_times(self) -> Array:
        """The rainfalls at which more water starts to leave the map. Volumes are linear between."""
        return np.unique(self._rainfall.filling.leaving[0])

    def _ponds(self, t: Number) -> Ponds:
        return self._rainfall.ponds(float(cast(self.clock.as_time(t), REAL)))

    def depth_at(self, t: Number) -> Array:
        """The depth of the standing water, however shallow.

        Parameters
        ----------
        t : float
            The rainfall. With ``inf``, every hollow that any water reaches is full.

        Returns
        -------
        numpy.ndarray
            A raster of depths in `height_unit`, with 0 where there is no water.
        """
        return self._ponds(t).depth()

    def area_at(self, t: ArrayLike) -> Any:
        """The area of the wet ground.

        Parameters
        ----------
        t : float or array_like
            A rainfall, or several.

        Returns
        -------
        float or numpy.ndarray
            For each, the area of the cells whose `onset` has come.
        """
        return self._at_each(t, lambda rains: self._rainfall.filling.areas(cast(rains, REAL)))

    def volume_at(self, t: ArrayLike) -> Any:
        """The volume of all the standing water, however shallow.

        Parameters
        ----------
        t : float or array_like
            A rainfall, or several.

        Returns
        -------
        float or numpy.ndarray
            A volume for each.
        """
        return self._at_each(t, lambda rains: self._budget(rains)[0])

    def outflow_at(self, t: ArrayLike) -> Any:
        """The volume that has left the map. With `volume_at`, it sums to all that cells have shed.

        Parameters
        ----------
        t : float or array_like
            A rainfall, or several.

        Returns
        -------
        float or numpy.ndarray
            A volume for each.
        """
        return self._at_each(t, lambda rains: self._budget(rains)[1])

    def _budget(self, rains: Array) -> Array:
        return np.multiply(self._rainfall.filling.budget(cast(rains, REAL)), self._rainfall.metres)

    def ponds_at(self, t: Number) -> Array:
        """List the ponds that have `min_size` wet cells or more.

        Parameters
        ----------
        t : float
            The rainfall.

        Returns
        -------
        numpy.ndarray
            A row for each ``pond``, numbered from 1 in row-major order of the deepest cell, at
            ``row, col``. Then come its ``level`` and greatest ``depth``, the ``size`` and ``area``
            of its wet cells, and its ``volume``. ``capacity`` is its volume at its lowest pass,
            ``spill_row, spill_col``. ``inflow`` and ``overflow`` are volumes so far, and
            ``downstream`` is the first of these ponds that the overflow has reached, or 0.
        """
        rows = self._ponds(t).table()
        for name in ("volume", "capacity", "inflow", "overflow"):
            rows[name] *= self._rainfall.metres
        return rows

    def pond_labels_at(self, t: Number) -> Array:
        """Mark the ponds of `ponds_at`. One pond may be several pieces, with shallows between.

        Parameters
        ----------
        t : float
            The rainfall.

        Returns
        -------
        numpy.ndarray
            A raster of each pond's number on its wet cells, and 0 elsewhere.
        """
        return self._ponds(t).labels()

    def catchments_at(self, t: Number) -> Array:
        """Where each cell's water goes.

        Parameters
        ----------
        t : float
            The rainfall.

        Returns
        -------
        numpy.ndarray
            A raster of the first pond of `ponds_at` that it reaches, or 0 if it leaves the map, or
            stays in a hollow that is not listed.
        """
        return self._ponds(t).catchments()

    def report(
        self,
        places: PlaceLike,
        *,
        at: ArrayLike | None = None,
        floor: ArrayLike | str | None = None,
    ) -> Array:
        """At what rainfall each of some places gets wet, and how deep the water is.

        Parameters
        ----------
        places : Places or GeoDataFrame
            Any other place makes one row. For buildings that stand as obstacles, pass the cells
            round their walls: ``houses.around(1).without(houses.mask())``.
        at : float or sequence of float, optional
            A rainfall at which to give each place's state. Of several, each has its own columns,
            whose names end in it: ``depth_20``, ``depth_50``.
        floor : float, array_like or str, optional
            The height of every place's floor, a value for each, or the name of a column.

        Returns
        -------
        numpy.ndarray
            A row for each place, with its own columns first. ``ground`` is its lowest height, and
            ``onset`` that of its first wet cell. With `floor` comes ``floor_onset``, from which the
            water on a wet cell is above it. With `at` come the greatest ``depth`` on a wet cell,
            ``wet_share``, ``state``, a floor's ``floor_depth`` and a line's ``wet_length``.
            An onset is ``inf`` if it never comes, and ``note`` says why a row has gaps.
        """
        listed: Places = listed_on(self._domain, places)
        floors = None if floor is None else numbers_for(listed, floor, "floor", gaps=True)
        ponds = {suffix: self._ponds(t) for suffix, t in by_suffix(self.clock, at).items()}
        stretches = stretches_of(listed, self._domain, self._spacing) if ponds else None
        rows = PondPlaces(self._rainfall.filling, listed, self._sea).report(
            ponds, floors, stretches
        )
        return listed.beside(with_digits_of(self._rainfall.terrain.scale.dtype, rows, "ground"))

    def plot(
        self,
        ax: Any = None,
        *,
        at: Number | None = None,
        georef: Georef | None = None,
        title: str | None = None,
        between: tuple[PlaceLike, PlaceLike] | None = None,
        origin: PlaceLike | None = None,
        zoom: PlaceLike | None = None,
        places: PlaceLike | None = None,
        before: "Ponding | None" = None,
    ) -> "Figure":
        """Draw the ponds by depth and the ways between them, beside the volume against the rain.

        Parameters
        ----------
        ax, at, georef, title, between, origin, zoom : optional
            As for `History.plot`. By default it shows the rainfall at which the map holds about
            half of all that it can.
        places : Places or GeoDataFrame, optional
            Colour these by their onset.
        before : Ponding, optional
            Show what has changed since this run on the same map: the wet ground, which places are
            wet, and the ground itself.

        Returns
        -------
        matplotlib.figure.Figure
            A new figure, or that of `ax`.
        """
        from gridfate._scenes.changes import check_before, check_same_grid
        from gridfate.plot.figures import draw

        check_picture(georef, title)
        at = None if at is None else float(cast(self.clock.as_time(at), REAL))
        if before is not None:
            check_before(before, (Ponding,), "a Ponding")
            check_same_grid(before, self)
        board = self._storyboard(georef, self._focus(between, origin, zoom), places, before)
        return draw(board.still(at, title), ax)

    def _film(self, focus: "Focus", before: Any, **shown: Any) -> "Film":
        from gridfate._scenes.reels.waters import RainFilm

        board = self._storyboard(None, focus, self._listed(shown["places"]))
        return RainFilm(board, self._spacing, self.height_unit)

    def _storyboard(
        self,
        georef: Georef | None,
        focus: "Focus",
        places: PlaceLike | None = None,
        before: "Ponding | None" = None,
    ) -> "PondMap":
        from gridfate._scenes.ponds import PondMap

        listed = None if places is None else self._domain.places(places)
        earlier = None if before is None else before._rainfall  # noqa: SLF001 - of this same class
        shown = self._in_memory("a picture"), georef or self.georef, focus
        return PondMap(self._rainfall, *shown, listed, earlier, self._heights.unit, self._sea)

    def _facts(self) -> dict[str, object]:
        return {
            "shape": self.shape,
            "min_depth": self.min_depth,
            "capacity": self.volume_at(np.inf),
        }


@without_wrap
def rain(
    heights: GridLike,
    *,
    runoff: GridLike = 1,
    min_depth: Number | str = 0,
    culverts: ArrayLike | Places | None = None,
    outlets: PlaceLike | None = None,
    sea_level: Number | None = None,
    spacing: SpacingLike = None,
    height_unit: str | None = None,
    nodata: Nodata = None,
    min_size: int = 1,
) -> Ponding:
    """Let rain run into the hollows of a surface, and find the rainfall at which each cell is wet.

    Water runs down the steepest of eight slopes to a pit, whose pond rises level until it reaches
    its lowest pass. What comes after flows into the catchment beyond. Two ponds that are full to
    the same pass are one from then on [1]_. Water leaves at the border and beside nodata. One run
    answers every rainfall [2]_. This is screening: it knows no time, no friction and no sewers.

    Parameters
    ----------
    heights : array_like, Raster or DataArray
        A 2-D grid in memory. Masked cells, NaN and `nodata` are missing. A `Raster` or a DataArray
        brings its nodata and its place on the map.
    runoff : float or array_like, default 1
        The share of the rain that a cell sheds, from 0 up: for all cells, or as a raster.
    min_depth : float or str, default 0
        A cell is wet under more water than this. It is in the unit of the heights, unless it is
        text with a unit of its own, such as ``"5 cm"``. Shallower water still stands, and flows.
    culverts : sequence of pairs of cells, Places or GeoDataFrame, optional
        A pond also spills between the two cells of each, or the two ends of each line, once it is
        as high as the higher. The ground above stays as it is.
    outlets : place, optional
        A place whose cells swallow all the water that reaches them, such as a drain or a canal.
    sea_level : float, optional
        Take for nodata the cells at or below this level that are joined to the border, or to the
        nodata there.
    spacing : float or tuple of float, optional
        A cell's side, or its height and its width. By default the map's in metres, or else 1.
    height_unit : {"m", "cm", "ft", "us-ft"}, optional
        The unit of the heights: by default what the grid declares, or else metres. Levels and
        depths stay in it, and volumes are in m³. Declared depths become heights, with a warning.
    nodata : float or sequence of float, optional
        The values of missing cells, in place of any that the grid declares.
    min_size : int, default 1
        Leave ponds and pieces of fewer wet cells out of tables, counts, labels and pictures.

    Returns
    -------
    Ponding
        The wet ground, the ponds and their water, at every rainfall.

    Warns
    -----
    InputWarning
        As `route` does, of voids and of a sea that is stored as ground. If the runoff seems to be
        in percent.

    Notes
    -----
    O(n log n) for n cells at worst. Each further rainfall takes O(n).

    References
    ----------
    .. [1] R. Barnes, K. Callaghan and A. Wickert, "Computing water flow through complex landscapes,
       Part 3: Fill-Spill-Merge", 2021. doi:10.5194/esurf-9-105-2021
    .. [2] L. Arge, M. Revsbæk and N. Zeh, "I/O-efficient computation of water flow across a
       terrain", 2010. doi:10.1145/1810959.1811026

    Examples
    --------
    >>> yard = rain([[9, 9, 9, 9, 9], [9, 1, 2, 0, 9], [9, 9, 9, 9, 9]], height_unit="cm")
    >>> yard.onset[1].round(6).tolist()
    [None, 0.0, 2.0, 0.0, None]
    >>> yard.depth_at(4)[1].round(6).tolist(), round(yard.volume_at(4), 6)
    ([0.0, 2.0, 1.0, 3.0, 0.0], 0.06)
    """
    min_size = as_min_size(min_size)
    ground = read_ground(
        heights,
        sea_level=sea_level,
        outlets=outlets,
        spacing=spacing,
        nodata=nodata,
        height_unit=height_unit,
        in_memory="rain",
    )
    router, domain = ground.router, ground.domain
    assert isinstance(router, Router)
    assert isinstance(domain, Domain)
    for extreme in cast(router.census.extremes(router.scale), REAL).tolist():
        if abs(extreme) >= HIGHEST:
            seen = f"no volume can be worked out with a height of {extreme:g}. "
            raise InputError(seen, "If it marks missing cells, name it with ", Parameter("nodata"))
    rainfall = Rainfall(
        router.terrain,
        ground.spacing,
        domain.location.compass,
        _as_runoff(runoff, domain),
        None if culverts is None else _culvert_cells(culverts, domain, router.terrain),
        ground.heights.cubic_metres(1.0),
        _as_depth(min_depth, ground.heights),
        min_size,
    )
    return Ponding(rainfall, ground)


def _as_runoff(runoff: Any, domain: Domain) -> Array:
    """A number, or a copy of a raster. Under nodata it may hold anything."""
    cells = domain.location.companion(runoff, "runoff", domain.shape)
    if is_dask(cells):
        raise needs_memory(Parameter("runoff"))
    values, gaps = as_companion(cells, "runoff", domain.shape)
    if np.ndim(cells) == 0:
        values = np.asarray(cast(as_number(cells, "runoff"), REAL))
        if not 0 <= values < math.inf:
            raise InputError(Parameter("runoff"), f" must be 0 or more, and finite, not {values:g}")
        most = values
    else:
        if gaps is not None:
            advice = "Give it a share, such as 1 if all the rain runs off."
            refuse_any(
                without(gaps, domain.missing), values, "runoff {} is missing", (0, 0), advice
            )
        faulty = without((values < 0) | np.isinf(values), domain.missing)
        refuse_any(faulty, values, "runoff {} must be 0 or more, and finite")
        most = values.max(initial=0, where=True if domain.missing is None else ~domain.missing)
    if most > LIKELY_RUNOFF:
        seen = f" is as much as {most:g} times the rain. "
        warn(Parameter("runoff"), seen, "If it is in percent, divide it by 100.")
    return values.copy()


def _as_depth(depth: Number | str, heights: Heights) -> float:
    if isinstance(depth, str):
        typed = _LENGTH.fullmatch(depth)
        if not typed or (metres := metres_of(typed[2])) is None:
            wanted = f" must be a number, or a length such as '5 cm', not {quote(depth)}"
            raise InputError(Parameter("min_depth"), wanted)
        depth = float(f"{float(typed[1]) * metres / heights.metres:.15g}")  # 29 cm is not 28.99…
    if not 0 <= (depth := as_number(depth, "min_depth")) < HIGHEST:
        raise InputError(
            Parameter("min_depth"), f" must be 0 or more, and finite, not {brief(depth)}"
        )
    return float(depth)


def _culvert_cells(culverts: Any, domain: Domain, terrain: Terrain) -> Array:
    """Two rows of framed cells. Water leaves through any nodata, so an end may lie on that."""
    grid = Grid(terrain.scale.times(terrain.frame.inside(terrain.key)), domain.missing)
    open_water = np.flatnonzero(False if domain.missing is None else domain.missing)
    return terrain.frame.framed(culvert_ends(domain, culverts, grid, open_water))
