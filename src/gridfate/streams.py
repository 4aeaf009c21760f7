"""Streams: the cells of a drainage that carry enough to be channels."""

from typing import Any

import numpy as np

from gridfate import runtime
from gridfate._base.result import frozen, lazy, table
from gridfate._engine.flow.network import Network
from gridfate._engine.flow.reaches import Courses, Reaches, courses, find_reaches, strahler_orders
from gridfate._engine.flow.walks import WalkSolver, step_lengths
from gridfate._geo.grid_result import Blanks, GridResult
from gridfate._geo.heights import locate_heights
from gridfate._geo.location import Location
from gridfate._geo.spacing import Spacing
from gridfate.grid import Array, Mask, as_companion
from gridfate.grid._labelled import GridLike
from gridfate.grid._packing import Masked


class Streams(GridResult):
    """A network of streams, as `Drainage.streams` returns it. Members are computed on first use."""

    def __init__(
        self, walks: WalkSolver, stream: Mask, spacing: Spacing, location: Location
    ) -> None:
        self._walks, self._stream, self._spacing, self._location = walks, stream, spacing, location

    @property
    def shape(self) -> tuple[int, int]:
        """The grid's rows and columns."""
        return self._walks.shape

    @lazy
    def order(self) -> Array:
        """A raster of Strahler's orders, with 0 off the streams.

        A source has order 1, and the order rises by 1 where two of the highest order meet.
        """
        orders = strahler_orders(self._walks.network, self._stream.ravel())
        return orders.astype(np.int32).reshape(self.shape)

    @lazy
    def _reaches(self) -> Reaches:
        return find_reaches(self._walks.network, self._stream.ravel())

    @lazy
    def links(self) -> Array:
        """A row for each reach: ``link, downstream, order, length, row, col``.

        A reach runs from its first cell, a source or a junction, to the next junction or to its
        sink. `downstream` is the link that starts there, or 0.
        """
        starts, downstream, counts, cells = self._reaches
        width, firsts = max(self.shape[1], 1), np.cumsum(counts) - counts
        steps, by_row = np.empty(len(cells)), step_lengths(self._spacing.sides)
        for part in runtime.slices(0, len(cells)):
            steps[part] = by_row[cells[part] // width, self._walks.code.ravel()[cells[part]]]
        steps[firsts + counts - 1] = 0
        row, col = np.divmod(starts, width)
        return table(
            link=np.arange(1, len(starts) + 1, dtype=starts.dtype),
            downstream=downstream,
            order=self.order[row, col],
            length=np.add.reduceat(steps, firsts),
            row=row,
            col=col,
        )

    @lazy
    def cells(self) -> Array:
        """The course of every link, as a table ``link, row, col`` that runs downstream.

        A link's last row is the first cell of the next, so that lines through them meet.
        """
        starts, _, counts, cells = self._reaches
        row, col = np.divmod(cells, max(self.shape[1], 1))
        link = np.repeat(np.arange(1, len(starts) + 1, dtype=starts.dtype), counts)
        return table(link=link, row=row, col=col)

    def _courses(self) -> Courses:
        return courses(self._walks, self._reaches.cells, self._reaches.counts)

    @lazy
    def _slopes(self) -> Network:
        return self._walks.ending_at(self._stream.ravel())

    def _from_stream(self, values: Array) -> Array:
        """Give each cell the value of the first stream cell on its walk, or 0."""
        on_streams = np.where(self._stream, values, values.dtype.type(0))
        return self._slopes.inherit(on_streams.ravel()).reshape(self.shape)

    @lazy
    def _dry(self) -> Mask:
        return ~self._from_stream(self._stream.view(np.uint8)).view(np.bool_)

    @lazy
    def distance(self) -> Masked:
        """A raster of the length of each walk to its first stream cell; masked if it meets none."""
        strides = self._walks.strides(self._spacing.sides)
        return _masked(self._slopes.distances(strides).reshape(self._dry.shape), frozen(self._dry))

    def height_above(self, heights: GridLike) -> Masked:
        """The height above the nearest drainage (HAND).

        Parameters
        ----------
        heights : array_like
            A raster of the grid's shape, such as `Routing.filled`. Declared depths become heights.

        Returns
        -------
        numpy.ma.MaskedArray
            The drop from each cell to the first stream cell on its walk, as ``float64``. It is
            masked where no stream is met, or where either height is missing.
        """
        cells, location, _ = locate_heights(heights, "heights", None, None, None)
        values, missing = as_companion(cells.values, "heights", self.shape)
        self._location.check_lines_up(location, "heights", self.shape)
        drop = values.astype(np.float64, order="C")
        if missing is not None:
            drop[missing] = np.nan
        with np.errstate(invalid="ignore"):  # Heights may be infinite.
            drop -= self._from_stream(drop)
        return _masked(drop, self._dry | np.isnan(drop))

    def _blanks(self, raster: Any) -> Blanks:
        return Blanks(self._walks.missing())

    def _facts(self) -> dict[str, object]:
        return {"cells": int(np.count_nonzero(self._stream))}


def _masked(values: Array, missing: Mask) -> Masked:
    values[missing] = np.nan
    return np.ma.MaskedArray(values, missing, fill_value=np.nan)
