"""Snap gauges (pour points) to rivers: on a whole grid, or one tile of it at a time."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._compile import jit
from gridfate._kernels.flow import snap
from gridfate.grid import Array, Cell

SLACK = 1 + 1e-12  # A cell at 3 x 0.1 is within 0.3.


class Finds(NamedTuple):
    """The best cell that each search found. `moved` is its distance, and infinite for none."""

    gauge: Array
    fit: Array
    moved: Array
    row: Array
    col: Array

    def best(self) -> "Finds":
        """The best find of each gauge: by fit, then distance, then row-major order."""
        order = np.lexsort((self.col, self.row, self.moved, -self.fit, self.gauge))
        firsts = order[np.unique(self.gauge[order], return_index=True)[1]]
        return Finds(*(column[firsts] for column in self))


class Snaps(NamedTuple):
    """Where to search for gauges' rivers. A gauge is repeated beyond each wrapped axis's ends."""

    gauge: Array
    row: Array
    col: Array
    height: Array  # Of the gauge's cell.
    width: Array
    expected: Array

    @classmethod
    def around(
        cls,
        cells: Array,
        expected: Array,
        sides: tuple[Array, Array],
        shape: tuple[int, int],
        wrap: tuple[int, ...],
    ) -> "Snaps":
        turns = ((0, -n, n) if axis in wrap else (0,) for axis, n in enumerate(shape))
        images = np.concatenate([cells + shift for shift in itertools.product(*turns)])
        gauge = np.resize(np.arange(len(cells)), len(images))
        rows, cols = np.ascontiguousarray(images.T, np.int64)
        heights, widths = (side[cells[gauge, 0]] for side in sides)
        return cls(gauge, rows, cols, heights, widths, expected[gauge])

    def near(self, rows: slice, cols: slice, radius: float) -> "Snaps":
        """The searches that may reach into a window."""
        down = np.maximum(rows.start - self.row, self.row - (rows.stop - 1)) * self.height
        across = np.maximum(cols.start - self.col, self.col - (cols.stop - 1)) * self.width
        reaching = np.maximum(down, across) <= radius * SLACK
        return Snaps(*(column[reaching] for column in self))

    def run(self, area: Array, radius: float, origin: Cell = (0, 0)) -> Finds:
        """Search a raster of upstream areas, or the tile of one that begins at `origin`."""
        radius, count, width = radius * SLACK, len(self.gauge), max(area.shape[1], 1)
        window = math.prod(
            min(2 * radius / float(side.min()) + 1, length) if count else 1
            for side, length in zip((self.height, self.width), area.shape, strict=True)
        )
        jit.expect(0.3 * window * count)
        found = np.empty(count), np.empty(count), np.zeros(count, np.int64)
        columns = self.row - origin[0], self.col - origin[1], *self[3:], *found
        flat = area.ravel()
        runtime.in_parallel(
            "snapping",
            lambda part: snap.snap(flat, width, radius, *(column[part] for column in columns)),
            runtime.slices(0, count, max(1, int(16 * runtime.SLICE / window))),
        )
        rows, cols = np.divmod(found[2], width)
        return Finds(self.gauge, *found[:2], rows + origin[0], cols + origin[1])
