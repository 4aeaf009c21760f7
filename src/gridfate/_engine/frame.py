"""A grid as one flat array with a border around it, so that kernels never test for an edge."""

from typing import Any

import numpy as np

from gridfate import runtime
from gridfate._kernels.basins import RING
from gridfate.grid import Array, index_type


class Frame:
    """The layout of framed arrays for one shape of grid."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.shape = (shape[0], shape[1])
        self.width = shape[1] + 2
        self.size = (shape[0] + 2) * self.width
        self.index = index_type(self.size)

    def new(self, dtype: Any, border: int) -> Array:
        """A framed array with only its border set."""
        framed = np.empty((self.shape[0] + 2, self.width), dtype)

        def mark(rows: slice) -> None:  # First use makes the system clear a page: share that out.
            framed[rows, 0] = framed[rows, -1] = border

        strips = runtime.slices(0, len(framed), max(1, 4 * runtime.SLICE // self.width))
        runtime.in_parallel("clearing", mark, strips)
        framed[0] = framed[-1] = border
        return framed.ravel()

    def inside(self, framed: Array, rows: int = 0, cols: int = 0) -> Array:
        """The grid within a framed array, or its neighbours one step away, as a view."""
        height, width = self.shape
        return framed.reshape(-1, self.width)[1 + rows :, 1 + cols :][:height, :width]

    def span(self, rows: slice | None = None) -> tuple[int, int]:
        """The flat range from the first cell of some rows to the last."""
        first, stop = (0, self.shape[0]) if rows is None else (rows.start, rows.stop)
        start = (first + 1) * self.width + 1
        return start, max(start, (stop + 1) * self.width - 1)

    def neighbours(self, connectivity: int) -> Array:
        steps = [step for step in RING if connectivity == 8 or 0 in step]
        return np.array([rows * self.width + cols for rows, cols in steps], np.int64)

    def flat(self, rows: Array, cols: Array) -> Array:
        return np.asarray((rows + 1) * self.width + cols + 1)

    def framed(self, cells: Array) -> Array:
        """The framed indices of cells that are counted in row-major order."""
        cells = cells.astype(self.index, copy=False)
        return np.asarray(cells + 2 * (cells // max(self.shape[1], 1)) + self.width + 1)

    def unflat(self, cells: Array) -> tuple[Array, Array]:
        rows, cols = np.divmod(cells, self.width)
        return rows - 1, cols - 1
