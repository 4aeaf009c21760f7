"""Patches as runs of cells along rows, which take room for their outlines and not their areas."""

import numpy as np

from gridfate import runtime
from gridfate._base.result import lazy
from gridfate._base.runs import Runs, ranges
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
        return cls._counted(label_runs(start, stop, frame.width, connectivity), frame, min_size)[0]

    @classmethod
    def of_ids(
        cls, ids: Array, ground: Mask | None, frame: Frame, min_size: int
    ) -> tuple["PatchRuns", Array]:
        """The values off the `ground` that have `min_size` cells, numbered from 1; and those."""

        def runs_of(rows: slice) -> Runs:
            strip = ids[rows] if ground is None else np.where(ground[rows], False, ids[rows])
            return _value_runs(strip, (rows.start + 1) * frame.width + 1, frame.index)

        strips = runtime.row_slices(frame.shape)
        found = Runs.joined(runtime.in_parallel("finding patches", runs_of, strips))
        values, patch = _numbered(found.owner)
        pieces = found._replace(owner=patch)
        runs, counted = cls._counted(pieces, frame, min_size)
        return runs, values[counted[1:]]

    @classmethod
    def _counted(cls, pieces: Runs, frame: Frame, min_size: int) -> tuple["PatchRuns", Mask]:
        sizes = pieces.cell_counts().astype(frame.index)
        counted = sizes >= min(min_size, frame.size)
        kept = counted[pieces.owner]
        patch = np.cumsum(counted, dtype=frame.index)[pieces.owner[kept]]
        runs = cls.flat(patch, pieces.start[kept], pieces.stop[kept])
        runs.frame, runs.sizes = frame, sizes[counted]
        return runs, counted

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

    def cells_of(self, patches: Array) -> tuple[Array, Array]:
        """For each cell of some patches: which of them it is in, and the framed cell."""
        which, at = ranges(self.bounds[patches - 1], self.bounds[patches])
        run, cells = ranges(self.start[self.order[at]], self.stop[self.order[at]])
        return which[run], cells.astype(self.frame.index)

    @lazy
    def middles(self) -> Array:
        """The row and the column of each patch's cell that is nearest its centroid."""
        row, start = self.frame.unflat(self.start[self.order])
        patch, length = self.owner[self.order] - 1, (self.stop - self.start)[self.order]
        down, across = (
            (np.bincount(patch, length * np.float64(at), self.count) / self.sizes)[patch]
            for at in (row, start + (length - 1) / 2)
        )
        col = np.ceil(across - 0.5).astype(row.dtype).clip(start, start + length - 1)
        nearest = np.lexsort([(row - down) ** 2 + (col - across) ** 2, patch])[self.bounds[:-1]]
        return np.column_stack([row[nearest], col[nearest]])

    def totals(self, values: Array) -> Array:
        """The sum of a raster over each patch."""
        sums = np.zeros(self.count + 1)
        for patch, _, cells in self.cells():
            sums += np.bincount(patch, values[self.frame.unflat(cells)], len(sums))
        return sums[1:]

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


def _value_runs(strip: Array, first: int, index: type[np.signedinteger]) -> Runs:
    """As `Runs.of_raster`, but flat and framed from `first` on, which takes half the time."""
    cells, width = strip.ravel(), max(strip.shape[1], 1)
    changes = np.empty(len(cells) + 1, np.bool_)
    np.not_equal(cells[1:], cells[:-1], out=changes[1:-1])
    changes[::width] = True
    edges = np.flatnonzero(changes).astype(index)
    values = cells[edges[:-1]]
    kept = np.flatnonzero(values)
    start, stop = edges[kept], edges[kept + 1]
    shift = first + 2 * (start // width)
    return Runs.flat(values[kept], start + shift, stop + shift)


def _numbered(ids: Array) -> tuple[Array, Array]:
    """The distinct ids, and the rank of each from 1. Small ones are counted, and not sorted."""
    if ids.dtype.kind in "iu" and len(ids) and 0 < ids.min() <= ids.max() <= 4 * len(ids):
        is_used = np.bincount(ids.astype(np.int64)) > 0
        return np.flatnonzero(is_used), np.cumsum(is_used)[ids]
    values, which = np.unique(ids, return_inverse=True)
    return values, which + 1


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
