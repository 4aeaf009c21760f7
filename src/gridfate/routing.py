"""Routing: water finds its way down a grid of heights."""

from typing import Any

import numpy as np

from gridfate._base.result import lazy
from gridfate._domain import Domain, PlaceLike, TiledDomain
from gridfate._engine.flow.protocols import DrainageSolver, RoutingSolver
from gridfate._engine.flow.router import Router
from gridfate._engine.flow.terrain import Terrain
from gridfate._geo.georef import Georef
from gridfate._geo.grid_result import Blanks
from gridfate._geo.heights import Heights, locate_heights
from gridfate._geo.location import Location
from gridfate._geo.spacing import Spacing, SpacingLike
from gridfate.drainage import Drainage
from gridfate.encodings import Encoding
from gridfate.encodings.known import as_encoding
from gridfate.errors import InputError, Parameter, blaming, warn
from gridfate.grid import Array, Nodata, as_grid, is_dask, without_wrap
from gridfate.grid._labelled import GridLike, Placed
from gridfate.grid._packing import Masked
from gridfate.grid._vertical import Vertical

FINEST_METRES = 0.1  # A finer cell is more likely in degrees.


class Routing(Drainage):
    """A filled surface and its walks, as `route` returns them. Members are made on first use.

    For a Dask array, `filled` and `directions` are lazy too. `depressions` needs it in memory.
    """

    def __init__(
        self,
        router: RoutingSolver,
        location: Location,
        spacing: Spacing,
        has_outlets: bool,
        heights: Heights,
    ) -> None:
        self._router, self._location, self._spacing = router, location, spacing
        self._has_outlets, self._heights = has_outlets, heights

    @property
    def _solver(self) -> DrainageSolver:  # type: ignore[override]
        return self._router.walks

    @property
    def shape(self) -> tuple[int, int]:
        """The grid's rows and columns."""
        return self._router.shape

    @property
    def height_unit(self) -> str:
        """The unit of levels and depths: as given, as the grid declares, or else ``"m"``."""
        return self._heights.unit or "m"

    @lazy
    def filled(self) -> Masked:
        """The lowest surface at or above the heights from which every cell drains.

        It has the heights' type, and is masked on nodata. A filled depression is exactly level.
        """
        return self._router.filled()

    def directions(self, encoding: str | Encoding = "esri") -> Masked:
        """The flow directions, from which `drain` finds the same walks.

        A sink at the edge or beside nodata points that way.

        Parameters
        ----------
        encoding : str or Encoding, default "esri"
            The codes to write, by a name from `ENCODINGS`.

        Returns
        -------
        numpy.ma.MaskedArray
            A raster of codes, whose ``fill_value`` is the encoding's nodata. It is masked on
            nodata, and on pits if the encoding has no code for one.
        """
        codes = as_encoding(encoding)
        if self._has_outlets and not codes.pits and self.sink_counts["pit"]:
            name = encoding if isinstance(encoding, str) else "this encoding"
            warn(f"{name} has no code for a pit, so the outlets become nodata")
        return self._router.directions(codes)

    @lazy
    def depressions(self) -> Array:
        """A row for each connected set of raised cells, in row-major order of their deepest.

        The columns are that cell's ``row, col``, then ``level, depth, size, area, volume``, and
        ``spill_row, spill_col``: the cell of its shore over which most of its water leaves.
        """
        rows = self._router.depressions(self.cell_areas)
        rows["volume"] = self._heights.cubic_metres(rows["volume"])
        return rows

    def _vertical(self, raster: Any) -> Vertical:
        return self._heights.vertical if raster is vars(self).get("filled") else Vertical()

    def _terrain(self) -> Terrain | None:
        return self._router.terrain

    def _facts(self) -> dict[str, object]:
        return {"shape": self.shape, **self._router.facts()}

    def _blanks(self, raster: Any) -> Blanks:
        missing = self._router.missing()
        if not is_dask(raster):
            return Blanks(np.asarray(missing))
        return Blanks(missing) if raster is vars(self).get("filled") else super()._blanks(raster)


@without_wrap
def route(
    heights: GridLike,
    *,
    outlets: PlaceLike | None = None,
    spacing: SpacingLike = None,
    nodata: Nodata = None,
    south_up: bool | None = None,
    height_unit: str | None = None,
) -> Routing:
    """Fill the depressions of a surface, and send each cell down its steepest slope.

    Water moves between eight neighbours, and leaves at the border, beside nodata and at `outlets`.
    Of equal slopes it takes the first, anticlockwise from east. A flat drains toward lower ground
    and away from higher [1]_. There is never a loop, and no pit but the outlets.

    Parameters
    ----------
    heights : array_like, Raster or DataArray
        A 2-D grid. Masked cells, NaN and `nodata` are missing. A `Raster` or a DataArray brings
        its nodata and its place on the map. Given a Dask array, the result's rasters are Dask
        arrays.
    outlets : place, optional
        A place, whose cells become pits: a sinkhole, or the lake of a closed basin.
    spacing : float or tuple of float, optional
        A cell's side, or its height and its width. By default it is the georeference's in metres,
        row by row on a geographic grid, or else 1.
    nodata : float or sequence of float, optional
        The values of missing cells, in place of any that the grid declares.
    south_up : bool, optional
        True if north is the next row, and false if the previous one, whatever the coordinates say.
    height_unit : {"m", "cm", "ft", "us-ft"}, optional
        The unit of the heights: by default what the grid declares, or else metres. Levels and
        depths stay in it, and volumes are in m³. Declared depths become heights, with a warning.

    Returns
    -------
    Routing
        A `Drainage`, with the filled surface, its depressions and its directions.

    Notes
    -----
    O(n log n) for n cells at worst, and O(n) but for merging the pits.

    References
    ----------
    .. [1] R. Barnes, C. Lehman and D. Mulla, "An efficient assignment of drainage direction over
       flat surfaces in raster digital elevation models", 2014. doi:10.1016/j.cageo.2013.01.009

    Examples
    --------
    >>> rivers = route([[9, 9, 9, 9], [9, 1, 5, 3], [9, 9, 9, 9]])
    >>> rivers.filled[1].tolist(), rivers.accumulation()[1].tolist()
    ([9, 5, 5, 3], [1, 6, 7, 12])
    """
    if isinstance(heights, Placed) and heights.encoding:
        raise InputError(f"these are not heights but {heights.encoding} directions, for drain")
    (values, nodata, _), location, declared = locate_heights(
        heights, "heights", nodata, height_unit, spacing
    )
    if is_dask(values) and values.size == 0:
        values = np.empty(values.shape, values.dtype)
    compass = location.compass.unless(south_up)
    router: RoutingSolver
    if is_dask(values):
        from gridfate.tiled.drainage import check_flat
        from gridfate.tiled.routing import TiledRouter

        check_flat(values, "heights")
        tiles = TiledDomain(values, "heights", nodata, location, 8, ())
        sizes = Spacing(spacing, location.georef, tiles.shape)
        router = TiledRouter(tiles.surface, _outlets(tiles, outlets), sizes.sides, compass)
    else:
        grid = as_grid(values, "heights", nodata)
        domain = Domain(grid.values.shape, location, grid.missing, 8)
        sizes = Spacing(spacing, location.georef, domain.shape)
        router = Router(Terrain(grid, _outlets(domain, outlets)), sizes.sides, compass)
    declared.warn_of_markers(router.extremes())
    if spacing is None and location.georef and not location.georef.unit:
        _warn_of_degrees(location.georef, router.shape)
    return Routing(router, location, sizes, outlets is not None, declared)


def _outlets(domain: Domain | TiledDomain, outlets: PlaceLike | None) -> Any:
    with blaming("outlets"):
        cells = None if outlets is None else domain.cells(outlets)
        if cells is not None and not (domain.has_data(cells) or domain.is_empty(cells)):
            raise InputError("all of it is nodata, beside which water leaves already")
    return cells


def _warn_of_degrees(georef: Georef, shape: tuple[int, int]) -> None:
    """Cells in degrees are not square, so taking them for square sends water another way."""
    x, y = np.abs(georef.xy([0, shape[0] - 1], [0, shape[1] - 1]))
    if x.max() <= 360 and y.max() <= 90 and abs(georef.transform[0]) < FINEST_METRES:
        seen = "its coordinates look like degrees, but it has no coordinate system. "
        warn(seen, "For true slopes and areas, read it with ", Parameter("crs", "EPSG:4326"), ".")
