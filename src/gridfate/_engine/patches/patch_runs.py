"""Patches as runs of cells along rows, which take room for their outlines and not their areas."""

import numpy as np

from gridfate import runtime
from gridfate._base.result import lazy
from gridfate._base.runs import Runs
from gridfate._compile import jit
from gridfate._engine.frame import Frame
from gridfate._engine.masks import label_runs
from gridfate._engine.sorting import stable_order
from gridfate.grid import Array, Mask


class PatchRuns(Runs):
    """Flat runs of framed cells, in row-major order, each owned by its patch."""

    frame: Frame
    sizes: Array  # The cells of each patch.

    @classmethod
    def of_mask(cls, mask: Mask, frame: Frame, connectivity: int, min_size: int) -> "PatchRuns":
        """The pieces that have `min_size` cells, numbered from 1 by their first cells."""
        start, stop = _find_runs(mask, frame)
        jit.expect(3 * len(start))
        pieces = label_runs(start, stop, frame.width, connectivity)
        sizes = pieces.cell_counts().astype(frame.index)
        counted = sizes >= min(min_size, frame.size)
        kept = counted[pieces.owner]
        patch = np.cumsum(counted, dtype=frame.index)[pieces.owner[kept]]
        runs = cls.flat(patch, start[kept], stop[kept])
        runs.frame, runs.sizes = frame, sizes[counted]
        return runs

    @property
    def count(self) -> int:  # type: ignore[override]
        """The number of patches, in place of a tuple's `count`."""
        return len(self.sizes)

    @lazy
    def order(self) -> Array:
        """The runs, patch by patch."""
        return stable_order(self.owner).astype(self.frame.index, copy=False)

    @lazy
    def bounds(self) -> Array:
        """Where each patch begins in `order`, and then where the last ends."""
        return np.cumsum(np.bincount(self.owner, minlength=1), dtype=self.frame.index)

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
        stretches[1::2] = values[self.owner]
        return np.repeat(stretches, lengths).reshape(-1 if framed else (rows, cols))

    def labels(self, *, framed: bool = False) -> Array:
        return self.paint(np.arange(self.count + 1, dtype=self.frame.index), framed=framed)


def _find_runs(mask: Mask, frame: Frame) -> tuple[Array, Array]:
    """Where runs start and stop. Packing a mask for `packed_runs` costs more than it saves."""

    def edges_of(rows: slice) -> Array:
        framed = np.zeros((rows.stop - rows.start, frame.width), np.bool_)
        framed[:, 1:-1] = mask[rows]
        cells = framed.ravel()
        edges = np.flatnonzero(cells[1:] != cells[:-1]) + (rows.start + 1) * frame.width + 1
        return np.asarray(edges, frame.index)

    strips = runtime.in_parallel("finding patches", edges_of, runtime.row_slices(frame.shape))
    edges = np.concatenate(strips)
    return edges[::2].copy(), edges[1::2].copy()
