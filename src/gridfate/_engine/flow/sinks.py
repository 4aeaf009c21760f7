"""The sinks of a drainage, in a third of the memory that their table takes."""

from typing import NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._base.result import table
from gridfate.encodings import PIT
from gridfate.grid import Array

KINDS = ("pit", "edge", "nodata", "loop")  # The first three in the order of their codes.


class Sinks(NamedTuple):
    """For each basin in order: its sink's cell and code, the length of its loop, and its size."""

    cells: Array  # Flat indices, ascending.
    codes: Array
    lengths: Array
    sizes: Array
    width: int

    def _kinds(self, which: Array | slice) -> Array:
        codes = self.codes[which]
        return np.where(codes < PIT, KINDS.index("loop"), codes - PIT)

    def table(self, basins: Array | None = None) -> Array:
        """The rows of some basins, or of all."""
        if basins is None:
            basins = np.arange(1, len(self.cells) + 1, dtype=self.cells.dtype)
        which = basins - 1
        rows, cols = np.divmod(self.cells[which], max(self.width, 1))
        return table(
            basin=basins.astype(self.cells.dtype),
            row=rows,
            col=cols,
            kind=np.array(KINDS)[self._kinds(which)],
            loop_length=np.where(self.codes[which] < PIT, self.lengths[which], 0),
            size=self.sizes[which],
        )

    def counts(self) -> dict[str, int]:
        parts = runtime.slices(0, len(self.cells))
        counts = sum(np.bincount(self._kinds(part), minlength=len(KINDS)) for part in parts)
        return dict(zip(KINDS, np.asarray(counts).tolist(), strict=True))

    def largest(self, count: int, kind: str | None) -> Array:
        """The numbers of the largest basins, with one kind of sink or any. Ties stay in order."""

        def best(which: Array) -> Array:
            return which.take(np.argsort(-self.sizes[which], kind="stable")[:count])

        found = []
        for part in runtime.slices(0, len(self.cells)):
            which = np.arange(part.start, part.stop, dtype=self.cells.dtype)
            found.append(best(which[self._kinds(part) == KINDS.index(kind)] if kind else which))
        return best(np.concatenate(found)) + 1
