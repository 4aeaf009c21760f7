"""Place each cell of a sweep in its merge tree, with no sort. `paths` has the terms."""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from gridfate import runtime
from gridfate._engine.sweep.sweep import Sweep
from gridfate._kernels.sweep import paths
from gridfate._kernels.sweep.merges import Sizes
from gridfate._kernels.sweep.paths import Index, Ramp, Sets, Tree
from gridfate.grid import Array, index_type

BLOCK = 512  # Cells whose look-ups stay in cache from one step to the next.
RAMP_BITS = 12  # A float's sign and exponent, and for `float32` three bits more.


class Placing(NamedTuple):
    """A merge tree, the node at each place, and the slot of each framed cell."""

    tree: Tree
    nodes: Array
    slots: Array


def place_cells(sweep: Sweep) -> Placing:
    tree, index = _indexed_tree(sweep)
    key, basin = sweep.key, sweep.basin
    slots = runtime.empty(len(key), index.starts.dtype)

    def place(part: slice) -> None:
        scratch = np.empty(2 * BLOCK, slots.dtype)
        paths.find_slots(key[part], basin[part], tree, index, slots[part], scratch)

    runtime.in_parallel("measuring pieces", place, _quarters(len(key)))
    return Placing(tree, index.nodes, slots)


def count_cells(placing: Placing, dtype: DTypeLike) -> Sizes:
    """For each node, the number of present cells in each of its two slots."""
    tree, nodes, slots = placing
    # Each task has counts of its own, and enough cells that those take little memory.
    parts, tasks = runtime.slices(0, len(slots)), len(slots) // max(4 * len(nodes), runtime.SLICE)
    by_place = together(dtype, *[2 * len(nodes)] * max(tasks, 1))
    sizes = Sizes(*runtime.zeros(2 * (len(tree.last_key) + len(tree.path)), dtype).reshape(2, -1))

    def count(task: int) -> None:
        by_place[task].fill(0)
        for part in runtime.in_turn(None, parts[task :: len(by_place)]):
            paths.add_counts(slots[part], by_place[task])

    def collect(part: slice) -> None:
        for counts in by_place:
            paths.add_by_node(nodes[part], counts[2 * part.start :], *sizes)

    runtime.in_parallel("measuring pieces", count, range(len(by_place)))
    runtime.in_parallel("measuring pieces", collect, _quarters(len(nodes)))
    sizes.last[0] = 0
    return sizes


def _quarters(length: int) -> list[slice]:
    """Short slices, so that a grid of one or two whole ones keeps all threads busy."""
    return runtime.slices(0, length, runtime.SLICE // 4)


def together(dtype: DTypeLike, *lengths: int) -> list[Array]:
    """Empty arrays in one allocation, which can then have huge pages."""
    ends = np.cumsum(lengths)
    return np.split(runtime.empty(int(ends[-1]), dtype), ends[:-1])


def _tree(sweep: Sweep) -> tuple[Tree, Array, Array]:
    """The tree, the number of places on each path, and how far along its path each link is."""
    key, _, first, second = sweep.links
    basins, links, index = sweep.nodes, len(key), sweep.frame.index
    path, children, onto = together(index, links, 2 * links, 2 * basins)
    tree = Tree(path, children, np.full(basins, sweep.absent), onto)
    sets, along = Sets(*together(index, *[basins] * 4)), np.empty(links, index)
    onto[::2] = onto[1::2] = sets.parent[:] = sets.top[:] = sweep.singletons()
    sets.basins[:] = sets.places[:] = 1
    for part in runtime.in_turn("merging", runtime.slices(0, links)):
        paths.grow_paths(part.start, part.stop, key, first, second, tree, sets, along)
    return tree, sets.places, along


def _indexed_tree(sweep: Sweep) -> tuple[Tree, Index]:
    tree, places, along = _tree(sweep)
    key, basins, count = sweep.links.key, sweep.nodes, int(places.sum())
    buckets = paths.BUCKETS * (count - basins) + basins + 1  # Even the last has a next to read.
    wide = index_type(max(buckets, 2 * count, sweep.frame.size))
    starts = np.zeros(basins + 1, wide)
    np.cumsum(places, dtype=wide, out=starts[1:])
    del places  # It holds all of the union-find.
    last_key, guide = together(np.result_type(wide, key), count, 2 * buckets)
    last_key.fill(sweep.absent)
    lowest, scale = together(float, basins, basins)
    index = Index(starts, np.empty(count, wide), last_key, _ramp(key), lowest, scale, guide)
    for part in runtime.in_turn("merging", runtime.slices(0, len(key))):
        some = key[part], tree.path[part], along[part]
        paths.lay_out_links(basins + part.start, *some, index)
    births = sweep.births
    runtime.in_parallel(
        "merging",
        lambda part: paths.fill_guide(part.start, part.stop, births, tree, index),
        _quarters(basins),
    )
    return tree, index


def _ramp(key: Array) -> Ramp:
    shift, half = 8 * key.itemsize - RAMP_BITS, 1 << RAMP_BITS - 1
    below = key.searchsorted(np.arange(-half, half, dtype=key.dtype) << shift).astype(float)
    return Ramp(shift, below, np.diff(below, append=len(key)) / 2**shift)
