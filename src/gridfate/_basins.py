"""Basins: where the walks of a drainage end, and what they carry there."""

import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gridfate._base.result import frozen, lazy
from gridfate._engine.flow.protocols import DrainageSolver
from gridfate._engine.flow.sinks import KINDS
from gridfate._engine.flow.walks import repeated
from gridfate._geo.grid_result import Blanks, GridResult
from gridfate.errors import InputError
from gridfate.grid import Array, as_cell, brief, is_dask
from gridfate.grid._labelled import GridLike


class Basins(GridResult):
    """The members of a `Drainage` that count cells, and so need no distances."""

    _solver: DrainageSolver

    @property
    def shape(self) -> tuple[int, int]:
        """The grid's rows and columns."""
        return self._solver.shape

    @lazy
    def count(self) -> int:
        """The number of basins, which is the fewest safe cells that catch every walker."""
        return self._solver.count

    @lazy
    def sinks(self) -> Array:
        """A table with one row a basin: ``basin, row, col, kind, loop_length, size``.

        `kind` is ``"loop"``, ``"pit"``, ``"edge"`` or ``"nodata"``. A loop's cell is its first in
        row-major order, and other kinds have a `loop_length` of 0.
        """
        return self._solver.sinks.table()

    @property
    def sink_counts(self) -> dict[str, int]:
        """How many sinks there are of each kind."""
        return self._solver.sinks.counts()

    @property
    def cell_count(self) -> int:
        """The cells of all basins, which are those that are not nodata."""
        return int(self._solver.sinks.sizes.sum(dtype=np.int64))

    def largest_basins(self, count: int, kind: str | None = None) -> Array:
        """The basins with the most cells.

        Parameters
        ----------
        count : int
            How many to give at most.
        kind : {"loop", "pit", "edge", "nodata"}, optional
            Take only those with this kind of sink.

        Returns
        -------
        numpy.ndarray
            The numbers of at most `count` basins, the largest first.
        """
        if not (kind is None or (isinstance(kind, str) and kind in KINDS)):
            raise InputError(f"kind must be one of {', '.join(KINDS)}, not {brief(kind)}")
        if not isinstance(count, numbers.Integral) or count < 0:
            raise InputError(f"count must be a whole number from 0, not {brief(count)}")
        return self._solver.sinks.largest(count, kind)

    def sinks_of(self, basins: ArrayLike) -> Array:
        """Some rows of `sinks`, without making the others.

        Parameters
        ----------
        basins : array_like of int
            The basins' numbers, from 1.

        Returns
        -------
        numpy.ndarray
            A row for each of the basins' numbers, in their order.
        """
        wanted = np.ravel(basins)
        if len(wanted) and not (
            wanted.dtype.kind in "iu" and 1 <= wanted.min() <= wanted.max() <= self.count
        ):
            raise InputError(f"basins must be whole numbers from 1 to {self.count:,}")
        return self._solver.sinks.table(wanted.astype(np.int64))

    @lazy
    def labels(self) -> Array:
        """A raster of each cell's basin, from 1 in row-major order of the sinks; 0 on nodata."""
        return self._solver.labels

    @lazy
    def steps(self) -> Array:
        """A raster of the moves from each cell to its sink, or to its loop; 0 on nodata."""
        return self._solver.steps

    @lazy
    def longest_path(self) -> int:
        """The most `steps` of any cell."""
        return self._solver.longest_path

    def accumulation(self, weights: GridLike | None = None) -> Array:
        """The cells, or the weight, whose walk includes each cell.

        A cell counts itself, and a cell on a loop gets its whole basin.

        Parameters
        ----------
        weights : array_like, optional
            A raster, a number, or a column with one for each row, as `Georef.cell_areas` gives.

        Returns
        -------
        numpy.ndarray
            A raster with 0 on nodata. Whole weights are summed exactly in ``int64``, and real ones
            in ``float64``.
        """
        if weights is None:
            return frozen(self._solver.cell_counts())
        return self._solver.accumulation(self._weights(weights))

    def totals(self, weights: GridLike) -> Array:
        """Sum a raster, such as cell areas or rainfall, over each basin.

        Parameters
        ----------
        weights : array_like
            As for `accumulation`.

        Returns
        -------
        numpy.ndarray
            A sum for each row of `sinks`.
        """
        return self._solver.totals(self._weights(weights))

    def path(self, cell: Sequence[int]) -> Array:
        """The walk from a cell: to its sink, or once round its loop.

        Parameters
        ----------
        cell : (row, col)
            Where the walk starts.

        Returns
        -------
        numpy.ndarray
            A ``(row, col)`` for each cell of the walk, the given one first.
        """
        return self._solver.path(as_cell(cell, self.shape))

    def _weights(self, weights: GridLike) -> Any:
        return repeated(self._companion(weights, "weights"), self.shape)

    def _blanks(self, raster: Any) -> Blanks:
        # A lazy raster cannot be searched for a value to spare, but these two have 0.
        if is_dask(raster) and (raster is self.labels or raster is self._solver.cell_counts()):
            return Blanks(None, own_marker=0)
        missing = self._solver.missing()
        return Blanks(missing if is_dask(raster) else np.asarray(missing))

    def _facts(self) -> dict[str, object]:
        return {"shape": self.shape, **self._solver.facts()}
