"""Gauges: places on the rivers of a drainage, and what drains to each."""

from typing import Any

import numpy as np

from gridfate._base.result import lazy, table
from gridfate._engine.flow.protocols import DrainageSolver
from gridfate._engine.flow.walks import Known
from gridfate._geo.grid_result import Blanks, GridResult
from gridfate._geo.location import Location
from gridfate.grid import Array, is_dask


class Gauges(GridResult):
    """Gauges and their catchments, as `Drainage.gauges` returns them. They are numbered from 1."""

    def __init__(
        self,
        walks: DrainageSolver,
        area: Array,
        cells: Array,
        moved: Array,
        location: Location,
        kept: Array,
        notes: Array,
        known: Known,
    ) -> None:
        self._walks, self._area, self._cells, self._moved = walks, area, cells, moved
        self._location, self._kept, self._notes = location, kept, notes
        self._known = known

    @property
    def shape(self) -> tuple[int, int]:
        """The grid's rows and columns."""
        return self._walks.shape

    @property
    def count(self) -> int:
        """The number of gauges."""
        return len(self._cells)

    @lazy
    def kept(self) -> Array:
        """Each gauge's index among those that were given, of which `skip` may leave some out."""
        return self._kept

    @lazy
    def notes(self) -> Array:
        """For each gauge that was given: why it was left out, what seems wrong with it, or ``""``.

        Those that are kept may have ``"beside a larger river"``, ``"area differs"`` or
        ``"shares its cell"``.
        """
        return self._notes

    @lazy
    def labels(self) -> Array:
        """A raster of the first gauge on each cell's walk, or 0. Of two on a cell, the earlier."""
        return self._walks.first_of(self._cells)

    @lazy
    def table(self) -> Array:
        """A row for each gauge: ``gauge, row, col, moved, size, area, downstream, complete``.

        `size` and `area` are of the whole catchment, with those of the gauges above. `downstream`
        is the next gauge on the walk, or 0. A catchment is `complete` if it stays clear of the
        border, of nodata but the sea, and of any void's basin: more land might drain from those.
        """
        walks, cells = self._walks, self._cells
        width = cells.dtype.type(max(walks.shape[1], 1))
        rows, cols = np.divmod([cells, walks.successors(cells)], width)
        own, below = values_at(self.labels, rows, cols)  # Together, as each call is a pass on Dask.
        row, col = rows[0], cols[0]
        return table(
            gauge=np.arange(1, len(cells) + 1, dtype=cells.dtype),
            row=row,
            col=col,
            moved=self._moved,
            size=values_at(walks.cell_counts(), row, col),
            area=areas_at(walks, self._area, row, col),
            # A sink, or a loop with no other gauge, leads back to the same one.
            downstream=np.where(below == own, 0, below),
            complete=~walks.reaches_unknown(cells, self._known),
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


def areas_at(walks: DrainageSolver, area: Array, rows: Array, cols: Array) -> Array:
    """The upstream areas of some cells. `area` is a raster of those, or the area of every cell."""
    if area.ndim:
        return values_at(area, rows, cols)
    return np.asarray(values_at(walks.cell_counts(), rows, cols) * area[()])
