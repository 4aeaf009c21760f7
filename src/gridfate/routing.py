"""Routing: water finds its way down a grid of heights."""

from typing import TYPE_CHECKING, Any

import numpy as np

from gridfate._base.result import lazy
from gridfate._domain import PlaceLike
from gridfate._engine.flow.protocols import DrainageSolver
from gridfate._engine.flow.router import Router
from gridfate._geo.grid_result import Blanks
from gridfate._geo.spacing import SpacingLike
from gridfate._terrain import Ground, read_ground
from gridfate.drainage import Drainage
from gridfate.encodings import Encoding
from gridfate.encodings.known import as_encoding
from gridfate.errors import InputError, Parameter, warn
from gridfate.grid import Array, Nodata, Number, is_dask, without_wrap
from gridfate.grid._labelled import GridLike
from gridfate.grid._packing import Masked
from gridfate.grid._vertical import Vertical

if TYPE_CHECKING:
    from gridfate._scenes.rivers import Backdrop

SURFACES = ("heights", "filled", "carved")


class Routing(Drainage):
    """A surface and its walks, as `route` returns them. Members are made on first use.

    For a Dask array, `heights`, `filled` and `directions` are lazy too. `depressions` needs it in
    memory.
    """

    def __init__(self, ground: Ground, has_outlets: bool) -> None:
        self._router, domain, self._spacing, self._heights, self._known = ground
        self._location, self._has_outlets = domain.location, has_outlets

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
    def void_basins(self) -> Array:
        """The numbers of the basins that end beside a void, whose water may belong to another."""
        return self._known.void_basins

    @lazy
    def heights(self) -> Masked:
        """The heights as they were routed: masked on nodata and on the sea, and never depths."""
        return self._router.heights()

    @lazy
    def filled(self) -> Masked:
        """The lowest surface at or above the heights from which every cell drains.

        It has the heights' type, and is masked on nodata. A filled depression is exactly level.
        """
        return self._router.filled()

    @lazy
    def carved(self) -> Masked:
        """The highest surface at or below the heights on which no walk climbs. It needs `carve`.

        It has the heights' type, and is masked on nodata.
        """
        if not self._carves():
            raise InputError("the carved surface needs ", Parameter("carve", True))
        assert isinstance(self._router, Router)
        return self._router.carved()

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
        ``upstream_area`` is all that drains to any of its cells, with the depressions above it.
        """
        rows = self._router.depressions(self.cell_areas, self._areas_at)
        rows["volume"] = self._heights.cubic_metres(rows["volume"])
        return rows

    def _vertical(self, raster: Any) -> Vertical:
        return self._heights.vertical if self._is_surface(raster) else Vertical()

    def _is_surface(self, raster: Any) -> bool:
        return any(raster is vars(self).get(name) for name in SURFACES)

    def _carves(self) -> bool:
        return isinstance(self._router, Router) and self._router.carves

    def _backdrop(self) -> "Backdrop | None":
        from gridfate._scenes.rivers import Backdrop

        terrain = self._router.terrain
        unit = self._heights.unit or ("m" if self._spacing.heights_in_metres else None)
        return Backdrop(terrain, not self._carves(), self._known.sea, unit) if terrain else None

    def _facts(self) -> dict[str, object]:
        return {"shape": self.shape, **self._router.facts()}

    def _blanks(self, raster: Any) -> Blanks:
        missing = self._router.missing()
        if not is_dask(raster):
            return Blanks(np.asarray(missing))
        return Blanks(missing) if self._is_surface(raster) else super()._blanks(raster)


@without_wrap
def route(
    heights: GridLike,
    *,
    carve: bool = False,
    sea_level: Number | None = None,
    outlets: PlaceLike | None = None,
    spacing: SpacingLike = None,
    nodata: Nodata = None,
    south_up: bool | None = None,
    height_unit: str | None = None,
) -> Routing:
    """Fill or carve the depressions of a surface, and send each cell down its steepest slope.

    Water moves between eight neighbours, and leaves at the border, beside nodata and at `outlets`.
    Of equal slopes it takes the first, anticlockwise from east. A flat drains toward lower ground
    and away from higher [1]_. There is never a loop, and no pit but the outlets.

    Parameters
    ----------
    heights : array_like, Raster or DataArray
        A 2-D grid. Masked cells, NaN and `nodata` are missing. A `Raster` or a DataArray brings
        its nodata and its place on the map. Given a Dask array, the result's rasters are Dask
        arrays.
    carve : bool, default False
        Let water follow the real valley through each depression and over its lowest pass [2]_, in
        place of a straight line across its fill. It needs the grid in memory.
    sea_level : float, optional
        Take for nodata the cells at or below this level that are joined to the border, or to the
        nodata there. Walks then end at the shore.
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

    Warns
    -----
    InputWarning
        If voids swallow water, which `fill_voids` mends. Without a `sea_level`, if a large flat at
        the border lies at 0 or at the lowest height.

    Notes
    -----
    O(n log n) for n cells at worst, and O(n) but for merging the pits.

    References
    ----------
    .. [1] R. Barnes, C. Lehman and D. Mulla, "An efficient assignment of drainage direction over
       flat surfaces in raster digital elevation models", 2014. doi:10.1016/j.cageo.2013.01.009
    .. [2] G. Cordonnier, B. Bovy and J. Braun, "A versatile, linear complexity algorithm for flow
       routing in topographies with depressions", 2019. doi:10.5194/esurf-7-549-2019

    Examples
    --------
    >>> rivers = route([[9, 9, 9, 9], [9, 1, 5, 3], [9, 9, 9, 9]])
    >>> rivers.filled[1].tolist(), rivers.accumulation()[1].tolist()
    ([9, 5, 5, 3], [1, 6, 7, 12])
    >>> route([[9, 9, 9, 9], [9, 1, 5, 3], [9, 9, 9, 9]], carve=True).carved[1].tolist()
    [9, 1, 1, 1]
    """
    ground = read_ground(
        heights,
        sea_level=sea_level,
        outlets=outlets,
        spacing=spacing,
        nodata=nodata,
        height_unit=height_unit,
        carve=carve,
        south_up=south_up,
    )
    return Routing(ground, outlets is not None)
