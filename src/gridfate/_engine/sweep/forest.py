"""A minimum spanning forest in parallel: within each strip of rows first, then between them."""

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._engine.sorting import gather, stable_order
from gridfate._kernels.sweep import boruvka
from gridfate._kernels.sweep.merges import Saddles
from gridfate.grid import Array, Mask, index_type


class Undecided(NamedTuple):
    """The links between sets that other strips may join: their places, keys and roots."""

    places: Array
    key: Array
    first: Array
    second: Array


def spanning_parts(
    links_of: Callable[[int], Saddles], firsts: list[int], shared: Mask, index: Any
) -> list[Saddles]:
    """The links of each strip that merge, in their given order.

    `firsts` has each strip's first node, and then the number of nodes. A set with no node that is
    `shared` with another strip has all its links in one, so that strip can choose for it.
    """
    parent, strips = runtime.empty(len(shared), index), range(len(firsts) - 1)
    fixed = np.flatnonzero(shared)
    parent[fixed] = fixed
    forest: dict[int, Saddles] = {}

    def choose(strip: int) -> Undecided:
        links, own = links_of(strip), slice(*firsts[strip : strip + 2])
        parent[own] = np.arange(own.start, own.stop, dtype=index)
        roots = parent[own][~shared[own]]
        wanted, left = _contract(links.key, links.first, links.second, roots, parent)
        wanted[left.which] = True
        forest[strip], places = _kept(links, wanted)
        taken = places.take(left.which), links.key.take(left.which)
        return Undecided(*taken, left.first.copy(), left.second.copy())

    undecided = runtime.in_parallel("merging", choose, strips)
    cuts = list(itertools.accumulate((len(some.key) for some in undecided), initial=0))
    if not cuts[-1]:
        return [forest[strip] for strip in strips]
    places, key, *ends = map(np.concatenate, zip(*undecided, strict=True))
    undecided.clear()
    roots = np.arange(len(fixed), dtype=index)
    parent[fixed] = roots  # Numbered afresh, the few that are left fit the cache.
    first, second = (gather(parent, end) for end in ends)
    needed, _ = _contract(key, first, second, roots.copy(), roots)

    def settle(strip: int) -> Saddles:
        links, own = forest.pop(strip), slice(*cuts[strip : strip + 2])
        wanted = np.ones(len(links.key), np.bool_)
        wanted[places[own]] = needed[own]
        return _kept(links, wanted)[0]

    return runtime.in_parallel("merging", settle, strips, light=len(shared) < runtime.SLICE // 8)


def _kept(links: Saddles, wanted: Mask) -> tuple[Saddles, Array]:
    """The links that are wanted, and the new place of each."""
    count, places = np.count_nonzero(wanted), np.empty(len(wanted), index_type(len(wanted)))
    kept = Saddles(*(np.empty(count + 1, column.dtype) for column in links))
    boruvka.keep_links(links, wanted, kept, places)
    return Saddles(*(column[:count] for column in kept)), places


def _contract(
    key: Array, first: Array, second: Array, roots: Array, parent: Array
) -> tuple[Mask, boruvka.Open]:
    """Let some ascending `roots` take links while they can. Return those, and the open ones."""
    bits = len(key).bit_length()
    if 8 * key.itemsize + bits < 64:
        which = np.arange(len(key), dtype=index_type(len(key)))
        links = boruvka.Open(which, first.copy(), second.copy())
    else:  # A key and a place do not fit one word. Once links are sorted, the place is enough.
        which, key = stable_order(key), np.zeros(len(key), np.int32)
        links = boruvka.Open(which, gather(first, which), gather(second, which))
    needed = np.zeros(len(key), np.bool_)
    if len(key) and len(roots):
        lowest = min(first.min(), second.min(), roots[0])
        earliest = np.empty(max(first.max(), second.max(), roots[-1]) + 1 - lowest, np.int64)
        left = boruvka.contract(key, bits, links, roots, lowest, earliest, parent, needed)
        links = boruvka.Open(*(column[:left] for column in links))
    return needed, links
