"""The sizes of the pieces in each merge, summed up the merge tree."""

from typing import NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._compile import jit
from gridfate._engine.masks import list_cells
from gridfate._engine.sorting import gather
from gridfate._engine.sweep.bands import in_order_of_key
from gridfate._engine.sweep.placing import Placing, count_cells, place_cells, together
from gridfate._engine.sweep.sweep import CountCurve, Sweep
from gridfate._kernels.sweep import merges
from gridfate._kernels.sweep.merges import KeyGrid, Ranks, Sizes
from gridfate._kernels.sweep.paths import Tree
from gridfate.grid import Array


class Merges(NamedTuple):
    """The links that stand for merges, in order of key, and what is known of all links."""

    links: Array
    ranks: Ranks
    sizes: Sizes


def measure_merges(
    sweep: Sweep, min_size: int, weights: Array | None = None
) -> tuple[CountCurve | None, Merges]:
    """List the merges between pieces of `min_size` cells or more. Past 1, count those too.

    With a raster of `weights`, sizes are sums of those, and nothing is counted.
    """
    jit.expect(3 * sweep.frame.size)
    placing = place_cells(sweep)
    sizes = count_cells(placing, sweep.frame.index)
    ranks = _rank_parts(sweep, placing.tree, sizes, min_size)
    _improve_necks(sweep, placing, ranks)
    chosen = np.flatnonzero((sizes.whole[sweep.nodes :] > 0) & (ranks.parts > 1))
    if weights is not None:
        del sizes
        return None, Merges(chosen, ranks, _weigh(sweep, placing, weights))
    curve = _count(sweep, placing, sizes.last, min_size) if min_size > 1 else None
    return curve, Merges(chosen, ranks, sizes)


def _rank_parts(sweep: Sweep, tree: Tree, sizes: Sizes, min_size: int) -> Ranks:
    key, cell, _, _ = sweep.links
    ranks = Ranks(*together(sweep.frame.index, *[len(key)] * 4))
    state = min_size, sizes, np.arange(len(sizes.last), dtype=sweep.frame.index), ranks
    for part in runtime.in_turn("merging", runtime.slices(0, len(key))):
        merges.rank_parts(part.start, part.stop, key, cell, tree.children, *state)
    return ranks


def _improve_necks(sweep: Sweep, placing: Placing, ranks: Ranks) -> None:
    """Unless a merge's neck touches both its largest parts, take the first rival that does."""
    frame, (tree, nodes, slots) = sweep.frame, placing
    grid = KeyGrid(sweep.key, sweep.basin, frame.neighbours(sweep.connectivity), frame.seams)

    def search(part: slice) -> Array:
        is_odd = (slots[part].astype(np.uint8) & 1).view(np.bool_)
        cells = np.empty(np.count_nonzero(is_odd), frame.index)
        list_cells(is_odd, part.start, cells)
        links = gather(slots, cells)
        found = merges.keep_better_necks(cells, links, nodes, ranks, tree, grid)
        return np.array([cells[:found], links[:found]])

    parts = runtime.slices(0, frame.size)
    cells, links = np.hstack(runtime.in_parallel("finding necks", search, parts))
    ranks.neck[links] = frame.size
    np.minimum.at(ranks.neck, links, cells)


def _weigh(sweep: Sweep, placing: Placing, weights: Array) -> Sizes:
    """Sum weights in place of cells. Rounding depends on the order, so cells are sorted."""
    tree, nodes, slots = placing

    def look_up(cells: Array) -> tuple[Array, Array]:  # A column of areas is never spread out.
        return gather(slots, cells), weights[sweep.frame.unflat(cells)].astype(float, copy=False)

    sums, done = Sizes(*np.zeros((2, sweep.nodes + len(tree.path)))), sweep.nodes
    for some, amounts in in_order_of_key(sweep.key, look_up):
        done = merges.add_weights(some, amounts, nodes, tree.children, done, sums)
    return sums


def _count(sweep: Sweep, placing: Placing, size: Array, least: int) -> CountCurve:
    """Count the pieces of `least` cells or more. Only the nodes that reach it sort their cells."""
    tree, nodes, slots = placing
    key, one, other = sweep.links.key, size[tree.children[::2]], size[tree.children[1::2]]
    births = [key[(np.maximum(one, other) < least) & (one + other >= least)]]
    deaths = key[np.minimum(one, other) >= least]
    wanted = np.full(len(size), least, size.dtype)
    wanted[sweep.nodes :] -= one + other
    wanted = wanted[nodes]
    reaches = np.repeat((wanted > 0) & (size >= least)[nodes], 2)  # By slot.
    for cells, some in in_order_of_key(
        sweep.key,
        lambda cells: (cells, gather(slots, cells)),
        lambda part: reaches.take(slots[part]),
    ):
        found = np.empty(len(cells), cells.dtype)
        count = merges.count_down(some, wanted, found)
        births.append(sweep.key[cells[found[:count]]])
    return sweep.count(np.sort(np.concatenate(births)), deaths)
