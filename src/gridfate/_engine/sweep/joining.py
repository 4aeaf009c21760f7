"""Bottleneck (minimax) paths: the key at which a place first shares a piece with other cells."""

from typing import Any

import numpy as np

from gridfate import runtime
from gridfate._compile import jit
from gridfate._engine.sorting import gather
from gridfate._engine.sweep.sweep import Sweep, joined
from gridfate._geo.places import Places
from gridfate._kernels import union_find
from gridfate._kernels.sweep import necks
from gridfate._kernels.sweep.merges import Saddles
from gridfate.grid import Array, Mask


def joining_key(sweep: Sweep, one: Array, other: Array) -> Any:
    """The first key at which a piece holds a cell of each of two places.

    This is a binary search, so the links need no sort. Each round settles about half of them.
    """
    ends = [cells[sweep.key[cells] < sweep.absent] for cells in (one, other)]
    # One place hangs from node 0, which is no basin, and the other from a new last node.
    tied = [
        Saddles(sweep.key[cells], cells, sweep.basins_of(cells), np.full_like(cells, node))
        for cells, node in zip(ends, (0, sweep.nodes), strict=True)
    ]
    key, _, first, second = joined([*sweep.forest, *tied])
    jit.expect(2 * len(key))
    found, parent = sweep.absent, np.arange(sweep.nodes + 1, dtype=sweep.frame.index)
    while len(key):
        sample = np.sort(key[:: 1 + len(key) // 101])
        middle, trial = sample[len(sample) // 2], parent.copy()
        for part in runtime.in_turn("merging", runtime.slices(0, len(key))):
            root = union_find.join_up_to(middle, key[part], first[part], second[part], trial)
        if root == 0:
            found, left = middle, np.flatnonzero(key < middle)
        else:
            parent, left = trial, np.flatnonzero(key > middle)
        key, first, second = (gather(column, left) for column in (key, first, second))
    return found


def joining_keys(sweep: Sweep, sources: Array) -> Array:
    """For each framed cell, the first key at which it shares a piece with a source cell."""
    # A cell is joined to its basin's minimum from the moment it appears, so what counts is
    # when a source first appears in the tree below each node, and when that node forms.
    formed = np.concatenate([[sweep.absent], sweep.births, sweep.links.key])
    earliest = np.full(len(formed), sweep.absent)
    np.minimum.at(earliest, sweep.basins_of(sources), sweep.key[sources])
    union_find.pass_up(sweep.tree, np.zeros_like(sweep.tree), earliest)
    met = np.maximum(earliest, formed)
    union_find.pass_down(sweep.tree, met)
    keys = gather(met, sweep.basin)
    np.maximum(keys, sweep.key, out=keys)
    return keys


class Necks:
    """The framed cell whose appearance first joins each place to some sources; 0 for none.

    `KeyedCells` does the same on tiles. Here keys are looked up, which takes half the memory.
    """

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
        """The neck of each place. `missing` cells take no part, even if they are open water."""
        frame = self._sweep.frame
        found = np.zeros(len(places), frame.index)
        for owners, where in places.in_slices():
            cells = frame.flat(*where).astype(frame.index)
            if missing is not None:
                cells[missing[where]] = 0
            self._keep_earliest(owners.astype(frame.index), cells, found)
        return found

    def _keep_earliest(self, owners: Array, cells: Array, found: Array) -> None:
        jit.expect(len(cells))
        joining = self._later(self._joined[self._sweep.basins_of(cells)], cells)
        necks.keep_earliest(owners, joining, self._sweep.key, found)
