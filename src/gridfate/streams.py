"""Streams: the cells of a drainage that carry enough to be channels."""

from typing import Any

import numpy as np

from gridfate import runtime
from gridfate._base.result import lazy, table
from gridfate._domain import needs_memory
from gridfate._engine.flow.protocols import DrainageSolver, SlopeSolver
from gridfate._engine.flow.reaches import Courses, Reaches, courses, find_reaches, strahler_orders
from gridfate._engine.flow.slopes import Slopes
from gridfate._engine.flow.walks import AreasAt, WalkSolver, step_lengths
from gridfate._geo.grid_result import Blanks, GridResult
from gridfate._geo.heights import locate_heights
from gridfate._geo.location import Location
from gridfate._geo.spacing import Spacing
from gridfate.grid import Array, Mask, is_dask
from gridfate.grid._labelled import GridLike
from gridfate.grid._packing import Masked


class Streams(GridResult):
    """A network of streams, as `Drainage.streams` returns it. Members are computed on first use.

    For a Dask array, `mask`, `distance` and `height_above` are lazy Dask arrays. The other members
    need the grid in memory.
    """

    def __init__(
        self,
        walks: DrainageSolver,
        stream: Mask,
        spacing: Spacing,
        location: Location,
        areas_at: AreasAt,
    ) -> None:
        self._walks, self._stream, self._spacing, self._location = walks, stream, spacing, location
        self._areas_at = areas_at

    @property
    def shape(self) -> tuple[int, int]:
        """The grid's rows and columns."""
        return self._walks.shape

    @lazy
    def mask(self) -> Mask:
        """A boolean raster of the stream cells."""
        return self._stream

    def _in_memory(self, member: str) -> WalkSolver:
        if not isinstance(self._walks, WalkSolver):
            raise needs_memory(f"Streams.{member}")
        return self._walks

    @lazy
    def order(self) -> Array:
        """A raster of Strahler's orders, with 0 off the streams.

        A source has order 1, and the order rises by 1 where two of the highest order meet.
        """
        orders = strahler_orders(self._in_memory("order").network, self._stream.ravel())
        return orders.astype(np.int32).reshape(self.shape)

    @lazy
    def _reaches(self) -> Reaches:
        return find_reaches(self._in_memory("links").network, self._stream.ravel())

    @lazy
    def links(self) -> Array:
        """A row for each reach: ``link, downstream, order, length, row, col, area``.

        A reach runs from its first cell, a source or a junction, to the next junction or to its
        sink. `downstream` is the link that starts there, or 0. `area` is the upstream area of its
        last own cell, just above that junction.
        """
        code = self._in_memory("links").code.ravel()
        starts, downstream, counts, cells = self._reaches
        width, firsts = max(self.shape[1], 1), np.cumsum(counts) - counts
        steps, by_row = np.empty(len(cells)), step_lengths(self._spacing.sides)
        for part in runtime.slices(0, len(cells)):
            steps[part] = by_row[cells[part] // width, code[cells[part]]]
        steps[firsts + counts - 1] = 0
        row, col = np.divmod(starts, width)
        ends = cells[firsts + counts - 1 - (downstream > 0)]
        return table(
            link=np.arange(1, len(starts) + 1, dtype=starts.dtype),
            downstream=downstream,
            order=self.order[row, col],
            length=np.add.reduceat(steps, firsts),
            row=row,
            col=col,
            area=self._areas_at(*np.divmod(ends, width)),
        )

    @lazy
    def cells(self) -> Array:
        """The course of every link, as a table ``link, row, col`` that runs downstream.

        A link's last row is the first cell of the next, so that lines through them meet.
        """
        self._in_memory("cells")
        starts, _, counts, cells = self._reaches
        row, col = np.divmod(cells, max(self.shape[1], 1))
        link = np.repeat(np.arange(1, len(starts) + 1, dtype=starts.dtype), counts)
        return table(link=link, row=row, col=col)

    @lazy
    def labels(self) -> Array:
        """A raster of the link that each cell's walk meets first, or 0: each reach's own catchment.

        A junction belongs to the link that starts there.
        """
        self._in_memory("labels")
        assert isinstance(self._slopes, Slopes)
        starts, _, counts, cells = self._reaches
        links = np.arange(1, len(starts) + 1, dtype=starts.dtype)
        numbers = np.zeros(self._stream.size, starts.dtype)
        numbers[cells] = np.repeat(links, counts)
        numbers[starts] = links
        return self._slopes.from_stream(numbers.reshape(self.shape))

    def _courses(self) -> Courses:
        return courses(self._in_memory("links"), self._reaches.cells, self._reaches.counts)

    @lazy
    def _slopes(self) -> SlopeSolver:
        walks: Any = self._walks
        if isinstance(walks, WalkSolver):
            return Slopes(walks, self._stream)
        tiled: SlopeSolver = walks.slopes(self._stream)
        return tiled

    @lazy
    def distance(self) -> Masked:
        """A raster of the length of each walk to its first stream cell; masked if it meets none."""
        return self._slopes.distance(self._spacing.sides)

    def height_above(self, heights: GridLike) -> Masked:
        """The height above the nearest drainage (HAND).

        Parameters
        ----------
        heights : array_like
            A raster of the grid's shape, such as `Routing.filled` or `Routing.carved`. Declared
            depths become heights.

        Returns
        -------
        numpy.ma.MaskedArray
            The drop from each cell to the first stream cell on its walk, as ``float64``. It is
            masked where no stream is met, or where either height is missing.
        """
        cells, location, _ = locate_heights(heights, "heights", None, None, None)
        if getattr(cells.values, "shape", None) == self.shape:
            self._location.check_lines_up(location, "heights", self.shape)
        return self._slopes.height_above(cells.values)

    def _blanks(self, raster: Any) -> Blanks:
        return Blanks(self._walks.missing())

    def _facts(self) -> dict[str, object]:
        if is_dask(self._stream):
            return {"shape": self.shape}
        return {"cells": int(np.count_nonzero(self._stream))}
