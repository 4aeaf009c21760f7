"""Drainage: walkers follow the arrows."""

from collections.abc import Sequence, Sized
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from gridfate._base.result import lazy
from gridfate._basins import Basins
from gridfate._domain import Domain, PlaceLike, TiledDomain, needs_memory
from gridfate._engine.flow.directions import Notation, facing_cells, seal
from gridfate._engine.flow.misreading import warn_of_compass, warn_of_encoding
from gridfate._engine.flow.protocols import DrainageSolver
from gridfate._engine.flow.walks import Known, WalkSolver
from gridfate._gauging import NO_RADIUS, GaugePlacer
from gridfate._geo.georef import Georef
from gridfate._geo.grid_result import check_picture
from gridfate._geo.location import Location, locate
from gridfate._geo.places import Places
from gridfate._geo.placing import is_geo_frame
from gridfate._geo.spacing import Spacing, SpacingLike
from gridfate._reporting import listed_on
from gridfate.encodings import Encoding
from gridfate.encodings._choosing import choose_encoding
from gridfate.errors import InputError, Parameter, blaming
from gridfate.gauges import Gauges, areas_at
from gridfate.grid import (
    PLACE_NAMES,
    Array,
    Mask,
    Nodata,
    Number,
    Wrap,
    as_cell,
    as_companion,
    as_flag,
    as_number,
    as_wrap,
    is_dask,
)
from gridfate.grid._labelled import GridLike, Placed
from gridfate.streams import Streams

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from gridfate._base.files import PathName
    from gridfate._scenes.changed_rivers import RiverChanges
    from gridfate._scenes.reels.catchments import Watershed
    from gridfate._scenes.rivers import Backdrop, Gauged
    from gridfate._scenes.windows import Window


class Drainage(Basins):
    """Where every walk ends, as `drain` returns it. Members are computed on first use.

    For a Dask array the rasters are lazy Dask arrays, and the first member that is asked for
    surveys the tiles. `length` and `upstream_length` need the grid in memory.
    """

    _known = Known()

    def __init__(self, solver: DrainageSolver, location: Location, spacing: Spacing) -> None:
        self._solver, self._location, self._spacing = solver, location, spacing

    @lazy
    def cell_areas(self) -> Array:
        """The cells' areas by `spacing`, as an array that broadcasts to the grid."""
        return self._spacing.areas

    @lazy
    def upstream_area(self) -> Array:
        """A raster of the area that drains through each cell, its own included; 0 on nodata."""
        areas = self.cell_areas
        return self.accumulation(areas) if areas.ndim else self.accumulation() * areas[()]

    @lazy
    def length(self) -> Array:
        """A raster of the distance along each walk to its sink, or to its loop; 0 on nodata."""
        return self._in_memory("length").lengths(self._spacing.sides)

    @lazy
    def upstream_length(self) -> Array:
        """A raster of the length of the longest walk that ends in each cell; 0 on nodata."""
        return self._in_memory("upstream_length").upstream_lengths(self._spacing.sides)

    def gauges(
        self,
        cells: ArrayLike | Places,
        *,
        radius: Number = NO_RADIUS,
        areas: ArrayLike | None = None,
        onto: Streams | None = None,
        skip: bool = False,
    ) -> Gauges:
        """Put gauges on the rivers, and find the catchments of all in one pass.

        Parameters
        ----------
        cells : array_like, Places or GeoDataFrame
            A ``(row, col)`` for each gauge, a table with those columns such as `sinks`, or points.
        radius : float, optional
            How far each may move, from centre to centre, to the greatest `upstream_area`. Of
            equals it takes the nearest. By default none moves. Pass 0 to say that none needs to.
        areas : array_like, optional
            The area that each is known to drain. It then moves to the closest to that in ratio,
            which keeps it on its tributary beside a larger river. NaN is for one that is not known.
        onto : Streams, optional
            Move each to the nearest of these streams' cells within `radius` instead, or to the one
            that is closest to its area.
        skip : bool, default False
            Leave out a gauge that is off the map, on nodata or has no stream in reach, with a
            warning. One must remain.

        Returns
        -------
        Gauges
            Where they lie, and what drains to each.

        Warns
        -----
        InputWarning
            If a gauge misses its area by a factor of 2 or, having none, lies within 3 cells of a
            river ten times and 100 cells larger. A `radius` of 0 settles that, as does a table.

        Examples
        --------
        >>> gauges = drain(["DDD", "RRR"]).gauges([(0, 1), (1, 2)], radius=1)
        >>> gauges.table[["row", "col", "moved", "size"]].tolist()
        [(1, 1, 1.0, 4), (1, 2, 0.0, 6)]
        """
        if isinstance(cells, Places) or is_geo_frame(cells):
            cells = Domain(self.shape, self._location, None, 8).places(cells)
        self._check_part("onto", onto, Streams)
        if onto is not None and radius is NO_RADIUS:
            raise InputError(Parameter("onto"), " needs ", Parameter("radius"), ", how far to look")
        placer = GaugePlacer(self._solver, cells, areas, as_flag(skip, "skip"))
        needs_raster = self.cell_areas.ndim or as_number(radius, "radius") or onto
        area = self.upstream_area if needs_raster else self.cell_areas
        stream = onto.mask if onto else None
        if onto and is_dask(stream) != is_dask(area):
            raise InputError("onto must be what this drainage's streams() returned")
        return placer.place(area, radius, stream, self._spacing, self._location, self._known)

    def streams(
        self,
        min_cells: Number | None = None,
        *,
        min_area: Number | None = None,
        through: PlaceLike | None = None,
    ) -> Streams:
        """Find the streams: the cells through which enough drains, or those below some place.

        Parameters
        ----------
        min_cells, min_area : float, optional
            The least accumulation, or the least `upstream_area`.
        through : place, optional
            One's own network, such as mapped rivers or springs: its cells are streams, and so is
            all that is downstream of them. Give one of the three.

        Returns
        -------
        Streams
            Their orders and reaches, and how far each cell lies from them.

        Examples
        --------
        >>> drain(["DDD", "RRR"]).streams(1).order.tolist()
        [[1, 1, 1], [1, 2, 2]]
        """
        if sum(rule is not None for rule in (min_cells, min_area, through)) != 1:
            raise InputError("streams need either min_cells or min_area, or else through")
        stream = self._carrying(min_cells, min_area) if through is None else self._below(through)
        return Streams(self._solver, stream, self._spacing, self._location, self._areas_at)

    def _carrying(self, min_cells: Number | None, min_area: Number | None) -> Mask:
        name, given = ("min_cells", min_cells) if min_area is None else ("min_area", min_area)
        least = as_number(given, name)
        if not least > 0:
            raise InputError(f"{name} must be more than 0, not {least}")
        # Nine cells of 0.1 x 0.1 make 0.09, however that rounds.
        stream: Mask = (
            self.accumulation() >= least
            if min_area is None
            else self.upstream_area >= least * (1 - 1e-12)
        )
        return stream

    def _domain(self) -> Domain | TiledDomain:
        missing = self._solver.missing()
        if is_dask(missing):
            return TiledDomain(missing, "directions", 1, self._location, 8, ())
        return Domain(self.shape, self._location, missing, 8, self._solver.wrap)

    def _below(self, place: PlaceLike) -> Mask:
        domain = self._domain()
        with blaming("through"):
            sources = domain.places(place)
            if not domain.has_data(sources):
                raise InputError("it has no cell with data")
        return self.accumulation(sources.mask()) > 0

    def _areas_at(self, rows: Array, cols: Array) -> Array:
        area = self.upstream_area if self.cell_areas.ndim else self.cell_areas
        return areas_at(self._solver, area, rows, cols)

    def catchment(self, cell: Sequence[int] | PlaceLike) -> Mask:
        """The cells that drain through a cell, or through a place such as a reservoir.

        Parameters
        ----------
        cell : (row, col) or place
            A mask, `Places`, or a name such as ``"left"`` needs the grid in memory.

        Returns
        -------
        numpy.ndarray
            A boolean raster.
        """
        if not _is_wide(cell):
            return self._solver.catchment(as_cell(cell, self.shape))
        walks = self._in_memory("the catchment of several cells")
        domain = Domain(self.shape, self._location, walks.missing(), 8, walks.wrap)
        return walks.catchment_of_all(domain.cells(cell))

    def plot(
        self,
        ax: Any = None,
        *,
        georef: Georef | None = None,
        title: str | None = None,
        streams: Streams | None = None,
        gauges: Gauges | None = None,
        names: Sequence[str] | None = None,
        catchment: Sequence[int] | PlaceLike | None = None,
        depth: GridLike | None = None,
        zoom: PlaceLike | None = None,
        before: "Drainage | Streams | None" = None,
    ) -> "Figure":
        """Draw the basins, the main rivers and the sinks.

        With `streams` or `gauges`, and for a `Routing`, it draws rivers by order over the ground.
        Tile by tile, the ground is always that of the basins.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw.
        georef : Georef, optional
            The map, in place of the result's own.
        title : str, optional
            In place of the sentence on what is shown.
        streams : Streams, optional
            The rivers to draw.
        gauges : Gauges, optional
            Mark these, with their catchments.
        names : sequence of str, optional
            A name for each gauge.
        catchment : (row, col) or place, optional
            Show what drains through this.
        depth : array_like, optional
            A raster of water to draw, such as a stage less the height above the streams.
        zoom : place, optional
            Show only the part of the map round this.
        before : Drainage or Streams, optional
            Show the courses that are gone since this, and those that are new. If only one of the
            two has its streams given, the other's start at the same number of cells.

        Returns
        -------
        matplotlib.figure.Figure
            A new figure, or that of `ax`.
        """
        from gridfate._scenes.basins import basin_scene, with_catchment
        from gridfate._scenes.rivers import river_scene, with_gauges
        from gridfate._scenes.windows import zoomed
        from gridfate.plot.figures import draw

        check_picture(georef, title)
        self._check_part("streams", streams, Streams)
        if streams or depth is not None:
            self._in_memory("a picture of streams or of depths")
        georef = georef or self.georef
        walks, terrain = self._solver, self._backdrop()
        gauged = self._gauged(gauges, names)
        window = zoomed(zoom, self._gathered, self.shape)
        changes = None if before is None else self._changes(before, streams, window)
        has_rivers = terrain or streams or gauged or changes or depth is not None
        if isinstance(walks, WalkSolver) and has_rivers:
            order = changes.order() if changes else streams.order if streams else None
            water = None
            if depth is not None:
                water = as_companion(self._companion(depth, "depth"), "depth", self.shape)
            scene = river_scene(walks, georef, title, terrain, order, gauged, water, window)
            scene = changes.added_to(scene, title) if changes else scene
        else:
            scene = basin_scene(walks, georef, title, window)
            scene = with_gauges(scene, gauged, walks.wrap) if gauged else scene
        if catchment is not None:
            outlet = None if _is_wide(catchment) else as_cell(catchment, self.shape)
            scene = with_catchment(scene, self.catchment(catchment), outlet, self._solver.wrap)
        return draw(scene, ax)

    def save_page(
        self,
        path: "PathName",
        *,
        places: PlaceLike | None = None,
        title: str | None = None,
        overwrite: bool = False,
        streams: Streams | None = None,
        gauges: Gauges | None = None,
        names: Sequence[str] | None = None,
        before: "Drainage | None" = None,
        notes: Sequence[str] = (),
    ) -> None:
        """Write a web page on which a click shows any cell's walk and its catchment.

        Parameters
        ----------
        path : str or path-like
            The file, whose name ends in ``.html``. It needs no server and no network.
        places : Places or GeoDataFrame, optional
            List and mark these, unless there are `gauges`.
        title : str, optional
            In place of the sentence on what was found.
        overwrite : bool, default False
            Replace the file if it exists.
        streams, gauges, names : optional
            As for `plot`. The gauges are listed, and a click on one shows its catchment.
        before : Drainage, optional
            An earlier run on the same grid, to which the reader can switch.
        notes : sequence of str, optional
            Remarks for the foot of the page, such as the sources of the data.
        """
        from gridfate._scenes.changes import check_before, check_same_grid
        from gridfate._scenes.reels.catchments import catchment_reel
        from gridfate.page import write_page

        shed = self._watershed()
        self._check_part("streams", streams, Streams)
        sheds = [
            shed._replace(
                order=streams.order if streams else None, gauged=self._gauged(gauges, names)
            )
        ]
        if before is not None:
            check_before(before, (Drainage,), "a Drainage")
            check_same_grid(before, self)
            sheds.append(before._watershed()._replace(gauged=sheds[0].gauged))  # noqa: SLF001
            if streams and streams.mask.any():  # Its own start at as many cells.
                least = self.accumulation()[streams.mask].min()
                sheds[1] = sheds[1]._replace(order=before.streams(least).order)
        listed = None if places is None else listed_on(self._domain(), places)
        shoot = partial(catchment_reel, sheds, self.georef, self._spacing, listed)
        write_page(path, shoot, title, notes, overwrite)

    def _watershed(self) -> "Watershed":
        from gridfate._scenes.reels.catchments import Watershed

        walks = self._in_memory("a page")
        if not all(self.shape):
            raise InputError("a grid with no cells has no page")
        return Watershed(walks, self.upstream_area, self._backdrop())

    def _gauged(self, gauges: Gauges | None, names: Sequence[str] | None) -> "Gauged | None":
        from gridfate._scenes.rivers import Gauged

        self._check_part("gauges", gauges, Gauges)
        count = gauges.count if gauges else 0
        if names is not None and not (isinstance(names, Sized) and len(names) == count):
            raise InputError("names must be one for each gauge")
        return Gauged(gauges.labels, gauges.table, names) if gauges else None

    def _gathered(self, place: PlaceLike) -> Places:
        found = self._domain().places(place)
        return found if isinstance(found, Places) else found.gathered()

    def _changes(
        self, before: "Drainage | Streams", streams: Streams | None, zoom: "Window | None"
    ) -> "RiverChanges":
        from gridfate._scenes.changed_rivers import Network, RiverChanges
        from gridfate._scenes.changes import check_before, check_same_grid

        check_before(before, (Drainage, Streams), "a Drainage or its Streams")
        check_same_grid(before, self)
        earlier: tuple[DrainageSolver, Mask | None, Backdrop | None]
        if isinstance(before, Streams):
            earlier = before._walks, before.mask, None  # noqa: SLF001 - a part of a drainage
        else:
            earlier = before._solver, None, before._backdrop()  # noqa: SLF001 - of this class
        walks = self._solver
        if not (isinstance(walks, WalkSolver) and isinstance(earlier[0], WalkSolver)):
            raise needs_memory(Parameter("before"))
        was = Network(earlier[0], *earlier[1:])
        now = Network(walks, streams.mask if streams else None, self._backdrop())
        return RiverChanges(was, now, zoom)

    def _backdrop(self) -> "Backdrop | None":
        """The heights, if the directions came from some that are in memory."""
        return None

    def _check_part(self, name: str, part: Any, kind: type[Streams | Gauges]) -> None:
        if part is not None and not (isinstance(part, kind) and part.shape == self.shape):
            member = kind.__name__.lower()
            raise InputError(f"{name} must be what this drainage's {member}() returned")

    def _in_memory(self, member: str) -> WalkSolver:
        if not isinstance(self._solver, WalkSolver):
            raise InputError(
                f"{member} cannot be found tile by tile. If the grid fits in memory, "
                "pass it after .compute()."
            )
        return self._solver


def _is_wide(place: Any) -> bool:
    """Whether a place is given in any form but one cell."""
    named = isinstance(place, str) and place.lower() in PLACE_NAMES
    nested = isinstance(place, list) and any(isinstance(row, list) for row in place)
    return named or nested or isinstance(place, Places | Placed) or getattr(place, "ndim", 0) == 2


def drain(
    directions: Any,
    *,
    encoding: str | Encoding | None = None,
    nodata: Nodata | str | Sequence[str] = None,
    south_up: bool | None = None,
    tied_sinks: bool = False,
    spacing: SpacingLike = None,
    wrap: Wrap = (),
) -> Drainage:
    """Follow the arrows from every cell, and find where each walk ends.

    A walk ends at a sink: a loop, a pit, or the last cell before it would leave the map or enter
    nodata.

    Parameters
    ----------
    directions : array_like, Raster or DataArray
        Rows of text or a character array (``UDLR``, ``NSWE`` or ``^v<>``), or a numeric grid.
        A `Raster` or a DataArray brings its nodata and its place on the map, and compass codes
        follow its coordinates. Given a Dask array, the result's rasters are Dask arrays.
    encoding : str or Encoding, optional
        For a numeric grid, a name from `ENCODINGS` or an `Encoding`. It is never guessed, though a
        `Raster` may declare one. A named one that looks wrong gets an `InputWarning`.
    nodata : float, str or sequence of those, optional
        The values, or the characters, of missing cells. They win over a code.
    south_up : bool, optional
        True if north is the next row, and false if the previous one, whatever the coordinates say.
        With neither this nor coordinates, it is the previous one.
    tied_sinks : bool, default False
        Read as pits the sums of codes with which ArcGIS marks a sink that has several directions.
    spacing : float or tuple of float, optional
        A cell's side, or its height and its width, for lengths and areas. By default it is the
        georeference's in metres, row by row on a geographic grid, or else 1.
    wrap : int or tuple of int, optional
        An axis, or both, whose two ends are neighbours. A walk that circles it is a loop.

    Returns
    -------
    Drainage
        The basins, their sinks, and what flows through each cell.

    Notes
    -----
    O(n) for n cells. On Dask it follows the plan of [1]_, with loops added.

    References
    ----------
    .. [1] R. Barnes, "Parallel non-divergent flow accumulation for trillion cell digital
       elevation models on desktops or clusters", 2017. doi:10.1016/j.envsoft.2017.02.022

    Examples
    --------
    >>> walks = drain(["RRL", "RRR"])
    >>> walks.count, walks.sinks["kind"].tolist()
    (2, ['loop', 'edge'])
    """
    declared = directions.encoding if isinstance(directions, Placed) else None
    (values, nodata, _), location = locate(directions, "directions", nodata)
    compass = location.compass.unless(south_up)
    encoding = choose_encoding(encoding, declared, values, nodata, compass)
    notation = Notation(encoding, nodata, compass, as_flag(tied_sinks, "tied_sinks"))
    warn_of_compass(notation)
    axes = as_wrap(wrap, 2)
    if is_dask(values):
        if values.size != 0:
            from gridfate.tiled.drainage import tiled_walks

            tiled = tiled_walks(values, notation, axes)
            location.warn_of_seam(tiled.shape, axes)
            return Drainage(tiled, location, Spacing(spacing, location.georef, tiled.shape))
        values = np.empty(values.shape, values.dtype)
    code = notation.decode(values)
    location.warn_of_seam(code.shape, axes)
    if isinstance(encoding, str) and len(loops := facing_cells(code)):
        middle = divmod(int(loops[len(loops) // 2]), code.shape[1])
        warn_of_encoding(np.ma.asarray(values), notation, 2 * len(loops), middle)
    walks = WalkSolver(seal(code, axes), axes)
    return Drainage(walks, location, Spacing(spacing, location.georef, code.shape))
