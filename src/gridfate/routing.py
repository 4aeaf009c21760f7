"""Routing: water finds its way down a grid of heights."""

import math
from typing import Any

import numpy as np

from gridfate._base.ground import Ground, locate_grid
from gridfate._base.result import Gaps, lazy
from gridfate._base.spacing import Spacing, SpacingLike
from gridfate._engine.depressions import depression_labels, depression_table
from gridfate._engine.descent import flow_codes
from gridfate._engine.terrain import Terrain
from gridfate._engine.walks import WalkSolver
from gridfate.drainage import Drainage
from gridfate.encodings import Encoding
from gridfate.encodings.known import as_encoding
from gridfate.encodings.writing import encode
from gridfate.errors import InputError, blaming, warn
from gridfate.grid import Array, Number, nodata_advice
from gridfate.grid.compass import Compass
from gridfate.grid.labelled import GridLike, Placed
from gridfate.grid.packing import Masked
from gridfate.landmarks import Land, PlaceLike

MARKERS = (-999_999, -99_999, -32_768, -32_767, -9999, 32_767, 65_535)  # And all beyond 1e38.


class Routing(Drainage):
    """A filled surface and its walks, as `route` returns them. Members are made on first use."""

    _terrain: Terrain

    def __init__(
        self, terrain: Terrain, ground: Ground, spacing: Spacing, compass: Compass
    ) -> None:
        self._terrain, self._ground, self._spacing = terrain, ground, spacing
        self._compass = compass

    @lazy
    def _solver(self) -> WalkSolver:  # type: ignore[override]
        return WalkSolver(flow_codes(self._terrain, self._spacing, self._compass))

    @property
    def shape(self) -> tuple[int, int]:
        """The grid's rows and columns."""
        height, width = self._terrain.frame.shape
        return height, width

    @lazy
    def filled(self) -> Masked:
        """The lowest surface at or above the heights from which every cell drains.

        It has the heights' type, and is masked on nodata. A filled depression is exactly level.
        """
        return self._terrain.filled()

    def directions(self, encoding: str | Encoding = "esri") -> Masked:
        """The flow directions, from which `drain` finds the same walks.

        A sink at the edge or beside nodata points that way.

        Returns
        -------
        numpy.ma.MaskedArray
            A raster of codes, whose ``fill_value`` is the encoding's nodata. It is masked on
            nodata, and on pits if the encoding has no code for one.
        """
        return encode(self._solver.code, as_encoding(encoding), self._compass)

    @lazy
    def depressions(self) -> Array:
        """A row for each connected set of raised cells, in row-major order of their deepest.

        The columns are that cell's ``row, col``, then ``level, depth, size, area, volume``, and
        ``spill_row, spill_col``: the cell of its shore over which most of its water leaves.
        """
        labels = depression_labels(self._terrain)  # Before the walks, so that the peaks do not add.
        return depression_table(self._terrain, labels, self._solver, self.cell_areas)

    def _gaps(self, raster: Any) -> Gaps:
        return Gaps(self._terrain.missing())


def route(
    heights: GridLike,
    *,
    outlets: PlaceLike | None = None,
    spacing: SpacingLike = None,
    nodata: Number | None = None,
    south_up: bool | None = None,
) -> Routing:
    """Fill the depressions of a surface, and send each cell down its steepest slope.

    Water moves between eight neighbours, and leaves at the border, beside nodata and at `outlets`.
    Of equal slopes it takes the first, anticlockwise from east. A flat drains toward lower ground
    and away from higher [1]_. There is never a loop, and no pit but the outlets.

    Parameters
    ----------
    heights
        A 2-D grid. Masked cells, NaN and `nodata` are missing. A `Raster` or a DataArray brings
        its nodata and its place on the map.
    outlets
        A place, whose cells become pits: a sinkhole, or the lake of a closed basin.
    spacing
        A cell's side, or its height and its width. By default it is the georeference's in metres,
        row by row on a geographic grid, or else 1.
    south_up
        True if north is the next row, and false if the previous one, whatever the coordinates say.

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
    grid, ground = locate_grid(heights, "heights", nodata)
    shape = len(grid.values), grid.values.shape[1]
    sizes = Spacing(spacing, ground.georef, shape)
    terrain = Terrain(grid, _outlet_cells(outlets, Land(shape, ground, grid.missing, 8)))
    _doubt_markers(terrain)
    return Routing(terrain, ground, sizes, ground.compass.unless(south_up))


def _outlet_cells(outlets: PlaceLike | None, land: Land) -> tuple[Array, ...]:
    with blaming("outlets"):
        cells = np.zeros(0, np.int64) if outlets is None else land.cells(outlets)
        if land.missing is not None and len(cells):
            cells = cells[~land.missing.flat[cells]]
            if not len(cells):
                raise InputError("all of it is nodata, beside which water leaves already")
    return np.divmod(cells.astype(np.int64), max(land.shape[1], 1))


def _doubt_markers(terrain: Terrain) -> None:
    """Taken for ground, a marker that was never declared is a lake or a wall."""
    for name, value in zip(("lowest", "highest"), terrain.extremes(), strict=False):
        if value.item() in MARKERS or 1e38 < abs(value.item()) < math.inf:
            warn(f"the {name} cell holds {str(value).removesuffix('.0')}. ", *nodata_advice(value))
