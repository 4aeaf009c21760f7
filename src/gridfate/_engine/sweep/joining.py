"""The key at which a place first shares a piece with another, or with each cell."""

from typing import Any

import numpy as np

from gridfate import runtime
from gridfate._compile import jit
from gridfate._engine.sorting import gather
from gridfate._engine.sweep.sweep import Sweep, joined
from gridfate._kernels import union_find
from gridfate._kernels.sweep.merges import Saddles
from gridfate.grid import Array


def joining_key(sweep: Sweep, one: Array, other: Array) -> Any:
    """The first key at which a piece holds a cell of each of two places.

    This bisects, and so needs no order among the links. Each round settles about half of them.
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
        found, parent = (middle, parent) if root == 0 else (found, trial)
        left = np.flatnonzero(key < middle if root == 0 else key > middle)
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
