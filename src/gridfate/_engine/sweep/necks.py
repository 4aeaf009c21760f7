"""The cell at which one place joins each of many others."""

import numpy as np

from gridfate._compile import jit
from gridfate._engine.sweep.sweep import Sweep
from gridfate._geo.places import Places
from gridfate._kernels.sweep import necks
from gridfate.grid import Array, Mask


class Necks:
    """`joining_keys`, with framed cells in place of their keys. Cell 0 stands for none."""

    def __init__(self, sweep: Sweep, sources: Array) -> None:
        jit.expect(3 * len(sweep.tree) + len(sources))
        self._sweep, above = sweep, sweep.tree
        earliest = np.zeros(len(above), sweep.frame.index)
        necks.keep_earliest(sweep.basins_of(sources), sources, sweep.key, earliest)
        necks.keep_earliest(above, earliest, sweep.key, earliest)  # Children come before parents.
        merges = slice(len(above) - len(sweep.links.cell), None)
        earliest[merges] = self._later(earliest[merges], sweep.links.cell)
        necks.inherit_earliest(above, sweep.key, earliest)
        self._joined = earliest

    def _later(self, one: Array, other: Array) -> Array:
        keys = self._sweep.key[one], self._sweep.key[other]
        return np.where(np.where(keys[0] == keys[1], one > other, keys[0] > keys[1]), one, other)

    def of_cells(self, cells: Array) -> int:
        found = np.zeros(1, cells.dtype)
        self._keep_earliest(np.zeros_like(cells), cells, found)
        return int(found[0])

    def of_places(self, places: Places, missing: Mask | None) -> Array:
        """Their nodata takes no part, though it be open water."""
        frame = self._sweep.frame
        found = np.zeros(len(places), frame.index)
        for owners, where in places.in_slices():
            cells = frame.flat(*where).astype(frame.index)
            cells = cells if missing is None else cells * ~missing[where]
            self._keep_earliest(owners.astype(frame.index), cells, found)
        return found

    def _keep_earliest(self, owners: Array, cells: Array, found: Array) -> None:
        jit.expect(len(cells))
        joining = self._later(self._joined[self._sweep.basins_of(cells)], cells)
        necks.keep_earliest(owners, joining, self._sweep.key, found)
