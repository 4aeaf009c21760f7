"""Gauges: places on the rivers of a drainage, and what drains to each."""

import math
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gridfate._base.result import lazy, table
from gridfate._engine.flow.protocols import DrainageSolver
from gridfate._engine.flow.snapping import Snaps
from gridfate._geo.grid_result import Blanks, GridResult
from gridfate._geo.location import Location
from gridfate._geo.places import Places
from gridfate._geo.spacing import Spacing
from gridfate.errors import InputError, blaming
from gridfate.grid import Array, Number, as_cell, as_number, index_type, is_dask


class Gauges(GridResult):
    """Gauges and their catchments, as `Drainage.gauges` returns them. They are numbered from 1."""

    def __init__(
        self, walks: DrainageSolver, area: Array, cells: Array, moved: Array, location: Location
    ) -> None:
        self._walks, self._area, self._cells, self._moved = walks, area, cells, moved
        self._location = location

    @property
    def shape(self) -> tuple[int, int]:
        """The grid's rows and columns."""
        return self._walks.shape

    @property
    def count(self) -> int:
        """The number of gauges."""
        return len(self._cells)

    @lazy
    def labels(self) -> Array:
        """A raster of the first gauge on each cell's walk, or 0. Of two on a cell, the earlier."""
        return self._walks.first_of(self._cells)

    @lazy
    def table(self) -> Array:
        """A row for each gauge: ``gauge, row, col, moved, size, area, downstream, complete``.

        `size` and `area` are of the whole catchment, with those of the gauges above. `downstream`
        is the next gauge on the walk, or 0. A catchment is `complete` if it stays clear of the
        border and of nodata, beyond which more land might drain to it.
        """
        walks, cells = self._walks, self._cells
        rows, cols = np.divmod(
            [cells, walks.successors(cells)], cells.dtype.type(max(walks.shape[1], 1))
        )
        (row, _), (col, _), (own, below) = rows, cols, values_at(self.labels, rows, cols)
        return table(
            gauge=np.arange(1, len(cells) + 1, dtype=cells.dtype),
            row=row,
            col=col,
            moved=self._moved,
            size=values_at(walks.cell_counts(), row, col),
            area=values_at(self._area, row, col),
            # A sink, or a loop with no other gauge, leads back to the same one.
            downstream=np.where(below == own, 0, below),
            complete=~walks.reaches_rim(cells),
        )

    def _blanks(self, raster: Any) -> Blanks:
        return Blanks(self._walks.missing())

    def _facts(self) -> dict[str, object]:
        return {"count": self.count}


def values_at(raster: Any, rows: Array, cols: Array) -> Array:
    """``raster[rows, cols]``. Of a Dask array, only the tiles of those cells are made."""
    if not is_dask(raster):
        return np.asarray(raster[rows, cols])
    rows, cols = np.broadcast_arrays(rows, cols)
    found = raster.vindex[rows.ravel(), cols.ravel()].compute() if rows.size else []
    return np.asarray(found, raster.dtype).reshape(rows.shape)


def place_gauges(
    walks: DrainageSolver,
    area: Array,
    spacing: Spacing,
    location: Location,
    cells: ArrayLike | Places,
    radius: Number,
    areas: ArrayLike | None,
) -> Gauges:
    """Check the arguments of `Drainage.gauges`, and snap."""
    given, reach = _as_cells(cells, walks.shape), as_number(radius, "radius")
    if not reach >= 0:
        raise InputError(f"radius must be 0 or more, not {reach}")
    expected = _as_areas(areas, len(given))
    if reach:
        searches = Snaps.around(given, expected, spacing.sides, walks.shape, walks.wrap)
        _, _, moved, rows, cols = walks.snap(searches, area, float(reach))
    else:
        rows, cols = given.T
        moved = np.where(values_at(area, rows, cols) > 0, 0, np.inf)
    for lost in np.flatnonzero(np.isinf(moved))[:1]:
        around = f", and so is all within {reach:g}" if reach else ""
        raise InputError(
            f"gauge {lost + 1}: row {given[lost, 0]}, column {given[lost, 1]} is nodata{around}"
        )
    flat = (rows * walks.shape[1] + cols).astype(index_type(math.prod(walks.shape)))
    return Gauges(walks, area, flat, moved, location)


def _as_array(data: Any) -> Array:
    try:
        return np.asarray(data)
    except ValueError:
        return np.array(None)


def _as_cells(cells: Any, shape: tuple[int, int]) -> Array:
    if isinstance(cells, Places):
        for faulty in np.flatnonzero(cells.sizes != 1)[:1]:
            raise InputError(f"gauge {faulty + 1}: {cells.notes[faulty] or 'it is not a point'}")
        return cells.cells
    given = _as_array(cells)
    if {"row", "col"} <= set(given.dtype.names or ()):
        given = np.column_stack([given["row"], given["col"]])
    if given.shape in ((0,), (0, 2)):
        return np.zeros((0, 2), np.int64)
    if given.dtype.kind not in "iu" or given.ndim not in (1, 2) or given.shape[-1] != 2:
        raise InputError("cells must be pairs of whole numbers, (row, col) for each gauge")
    given = given.reshape(-1, 2)
    for outside in np.flatnonzero(((given < 0) | (given >= shape)).any(axis=1))[:1]:
        with blaming(f"gauge {outside + 1}"):
            as_cell(given[outside], shape)
    return given.astype(np.int64)


def _as_areas(areas: Any, count: int) -> Array:
    if areas is None:
        return np.full(count, np.nan)
    given = np.atleast_1d(_as_array(areas))
    if given.dtype == object:  # A column with gaps: None becomes NaN.
        with suppress(TypeError, ValueError):
            given = given.astype(np.float64)
    if given.dtype.kind not in "iuf" or given.shape != (count,):
        raise InputError(f"areas must be one number for each gauge, so {count:,} in all")
    expected = np.where(np.ma.getmaskarray(areas), np.nan, given.astype(np.float64))
    for faulty in np.flatnonzero((expected <= 0) | np.isinf(expected))[:1]:
        raise InputError(
            f"gauge {faulty + 1}: an area must be positive, or NaN if it is not known, "
            f"not {given[faulty]}"
        )
    return expected
