"""A grid as one flat array with a border around it, so that kernels never test for an edge."""

import itertools
import math
from typing import Any

import numpy as np

from gridfate import runtime
from gridfate.grid import Array, Cell, index_type

# Along how many axes at once a step may go.
REACH = {4: 1, 8: 2, 6: 1, 18: 2, 26: 3}


class Frame:
    """The layout of *framed* arrays: a grid padded by one cell on every side, then flattened.

    A framed cell is an index into such an array. The axes in `wrap` are periodic.
    """

    def __init__(self, shape: tuple[int, ...], wrap: tuple[int, ...] = ()) -> None:
        self.shape, self.wrap = tuple(shape), wrap
        self._outer = tuple(length + 2 for length in shape)
        self.strides = tuple(math.prod(self._outer[axis + 1 :]) for axis in range(len(shape)))
        self.width, self.size = self._outer[-1], math.prod(self._outer)
        self.index = index_type(self.size)

    def new(self, dtype: Any, border: int) -> Array:
        """A framed array with only its border set."""
        framed = runtime.empty(self.size, dtype).reshape(self._outer)

        def mark(rows: slice) -> None:  # First use makes the system clear a page: share that out.
            for axis in range(1, framed.ndim):
                ends = framed[rows].swapaxes(0, axis)
                ends[0] = ends[-1] = border

        strips = runtime.slices(0, len(framed), max(1, 4 * runtime.SLICE // self.strides[0]))
        runtime.in_parallel("clearing", mark, strips)
        framed[0] = framed[-1] = border
        return framed.ravel()

    def inside(self, framed: Array, *step: int) -> Array:
        """The grid within a framed array, or its neighbours one step away, as a view."""
        shifts = itertools.zip_longest(step, self.shape, fillvalue=0)
        return framed.reshape(self._outer)[tuple(slice(1 + by, 1 + by + n) for by, n in shifts)]

    def span(self, rows: slice | None = None) -> tuple[int, int]:
        """The flat range from the first cell of some rows, or planes, to the last."""
        first, stop = (0, self.shape[0]) if rows is None else (rows.start, rows.stop)
        margin = sum(self.strides[1:])
        start = (first + 1) * self.strides[0] + margin
        return start, max(start, (stop + 1) * self.strides[0] - margin)

    def steps(self, connectivity: int) -> list[Cell]:
        """The step along each axis to each neighbour, in row-major order."""
        around = itertools.product((-1, 0, 1), repeat=len(self.shape))
        return [step for step in around if 0 < sum(map(abs, step)) <= REACH[connectivity]]

    def neighbours(self, connectivity: int) -> Array:
        return np.array(self.steps(connectivity), np.int64) @ np.array(self.strides, np.int64)

    @property
    def seams(self) -> Array:
        """For `across_seams`: the stride and the length of each wrapped axis."""
        return np.array([(self.strides[a], self.shape[a]) for a in self.wrap], np.int64).ravel()

    def flat(self, *cell: Array) -> Array:
        """The framed indices of cells that are given as an array for each axis."""
        return np.asarray(sum((at + 1) * by for at, by in zip(cell, self.strides, strict=True)))

    def framed(self, cells: Array) -> Array:
        """The framed indices of cells that are counted in row-major order."""
        cells = cells.astype(self.index, copy=False)
        framed = cells + sum(self.strides)
        for axis in range(1, len(self.shape)):
            framed += 2 * self.strides[axis] * (cells // max(math.prod(self.shape[axis:]), 1))
        return np.asarray(framed)

    def unflat(self, cells: Array) -> tuple[Array, ...]:
        """The reverse of `flat`."""
        found = []
        for stride in self.strides[:-1]:
            at, cells = np.divmod(cells, stride)
            found.append(at - 1)
        return *found, cells - 1
