"""Patches as runs of cells along rows, which take room for their outlines and not their areas."""

import numpy as np

from gridfate import runtime
from gridfate._base.result import lazy
from gridfate._compile import jit
from gridfate._engine.frame import Frame
from gridfate._engine.masks import number_runs
from gridfate._engine.sorting import stable_order
from gridfate.grid import Array, Mask


class PatchRuns:
    """The pieces of a mask that have `min_size` cells, numbered from 1 by their first cells.

    Each run has a framed `start` and `stop`, and a `patch`. They are in row-major order.
    """

    def __init__(self, mask: Mask, frame: Frame, connectivity: int, min_size: int) -> None:
        self.frame = frame
        start, stop = _find_runs(mask, frame)
        jit.expect(3 * len(start))
        piece, _ = number_runs(start, stop, frame.width, connectivity)
        sizes = np.bincount(piece, stop - start, minlength=1).astype(frame.index)
        counted = sizes >= min(min_size, frame.size)
        kept = counted[piece]
        self.start, self.stop, self.sizes = start[kept], stop[kept], sizes[counted]
        self.patch = np.cumsum(counted, dtype=frame.index)[piece[kept]]
        self.count = len(self.sizes)

    @lazy
    def order(self) -> Array:
        """The runs, patch by patch."""
        return stable_order(self.patch).astype(self.frame.index, copy=False)

    @lazy
    def bounds(self) -> Array:
        """Where each patch begins in `order`, and then where the last ends."""
        return np.cumsum(np.bincount(self.patch, minlength=1), dtype=self.frame.index)

    def first_cells(self) -> Array:
        return np.asarray(self.start[self.order[self.bounds[:-1]]])

    def last_cells(self) -> Array:
        return np.asarray(self.stop[self.order[self.bounds[1:] - 1]] - 1)

    def paint(self, values: Array, *, framed: bool = False) -> Array:
        """A raster of `values[patch]`, so with `values[0]` outside the patches."""
        rows, cols = self.frame.shape
        edges = np.column_stack([self.start, self.stop])
        if not framed:
            edges -= 2 * (self.start[:, None] // self.frame.width) + cols + 1
        lengths = np.diff(
            edges.ravel(), prepend=0, append=self.frame.size if framed else rows * cols
        )
        stretches = np.full(len(lengths), values[0])
        stretches[1::2] = values[self.patch]
        return np.repeat(stretches, lengths).reshape(-1 if framed else (rows, cols))

    def labels(self, *, framed: bool = False) -> Array:
        return self.paint(np.arange(self.count + 1, dtype=self.frame.index), framed=framed)


def _find_runs(mask: Mask, frame: Frame) -> tuple[Array, Array]:
    def edges_of(rows: slice) -> Array:
        framed = np.zeros((rows.stop - rows.start, frame.width), np.bool_)
        framed[:, 1:-1] = mask[rows]
        cells = framed.ravel()
        edges = np.flatnonzero(cells[1:] != cells[:-1]) + (rows.start + 1) * frame.width + 1
        return np.asarray(edges, frame.index)

    strips = runtime.in_parallel("finding patches", edges_of, runtime.row_slices(frame.shape))
    edges = np.concatenate(strips)
    return edges[::2].copy(), edges[1::2].copy()
