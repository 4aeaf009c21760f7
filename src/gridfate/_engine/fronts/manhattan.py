"""A minimum spanning tree under Manhattan distance, in O(K log K) and with no kernel to load."""

import numpy as np

from gridfate import runtime
from gridfate._engine.sorting import stable_order
from gridfate.grid import Array


def spanning_tree(x: Array, y: Array) -> tuple[Array, Array, Array]:
    """The two ends and the length of each link, shortest first. Repeated points get length 0."""
    by_place = _order_by(x, y)
    repeated = np.flatnonzero((np.diff(x[by_place]) == 0) & (np.diff(y[by_place]) == 0)) + 1
    distinct = np.delete(by_place, repeated)
    pairs = [(by_place[repeated - 1], by_place[repeated])]
    pairs += [(distinct[a], distinct[b]) for a, b in _candidates(x[distinct], y[distinct])]

    first, second = (np.concatenate(ends) for ends in zip(*pairs, strict=True))
    length = np.abs(x[first] - x[second]) + np.abs(y[first] - y[second])
    order = stable_order(length)
    chosen = order[_lightest_forest(first[order], second[order], len(x))]
    return first[chosen], second[chosen], length[chosen]


def _order_by(major: Array, minor: Array) -> Array:
    order = stable_order(minor)
    return order.take(stable_order(major[order]))


def _candidates(x: Array, y: Array) -> list[tuple[Array, Array]]:
    """Link each point to its nearest in each of four wedges of 45 degrees.

    Two points in one half-open wedge are closer to each other than the farther is to its tip, so
    the tree never needs a link to the farther.
    """
    wedges = [(y, x - y, x + y), (y - x, x, x + y), (-x, x + y, y - x), (-x - y, y, y - x)]
    return runtime.in_parallel("linking", lambda wedge: _nearest_in_wedge(*wedge), wedges)


def _nearest_in_wedge(closed: Array, strict: Array, depth: Array) -> tuple[Array, Array]:
    """For each point, the least `depth` among those with `closed` no less and `strict` greater.

    Points are ranked by `closed` and lined up by `strict`, so the wedge holds those that rank
    lower and stand earlier. Ranks are then compared a bit at a time: in each group that agrees on
    the higher bits, points with a 0 offer themselves to the later points with a 1.
    """
    by_rank, by_depth = _order_by(-closed, -strict), stable_order(-depth)
    count = len(by_rank)
    scores = np.empty(count, np.int32)  # The shallowest point scores highest, and 0 is no point.
    scores[by_depth] = np.arange(1, count + 1)

    # These four hold an item for each point, in the order of the line.
    rank = (count - 1 - stable_order(-strict[by_rank[::-1]])).astype(np.int32)
    score, best = scores[by_rank[rank]], np.zeros(count, np.int32)
    # Each group stands on a floor above all that earlier groups offer, so that one running
    # maximum over the whole line starts afresh in every group.
    floor = np.zeros(count, np.int64)

    for level, bit in enumerate(reversed(range(count.bit_length()))):
        offers = (rank & 1 << bit) == 0
        offering, asking = np.flatnonzero(offers), np.flatnonzero(~offers)
        highest = np.maximum.accumulate(floor + score * offers)[asking]
        # Those who asked move to the end of the line, which splits every group in two.
        order, moved = np.concatenate([offering, asking]), slice(len(offering), None)
        rank, score, best, floor = rank[order], score[order], best[order], floor[order]
        np.maximum(best[moved], highest - floor[moved], out=best[moved])
        floor[moved] += (count + 1) << level
    found = np.flatnonzero(best)
    return by_rank[rank[found]], by_depth[best[found] - 1]


def _lightest_forest(first: Array, second: Array, nodes: int) -> Array:
    """Boruvka's method on links sorted by length: each round, every set takes its lightest link."""
    chosen = np.zeros(len(first), np.bool_)
    link = np.arange(len(first))
    while len(link):
        node = np.arange(nodes)
        lightest = np.full(nodes, len(link))
        for ends in (first, second):
            np.minimum.at(lightest, ends, np.arange(len(link)))
        chosen[link[lightest]] = True  # The candidates are connected, so every set has a link.
        parent = first[lightest] + second[lightest] - node
        is_root = (parent[parent] == node) & (node < parent)
        parent[is_root] = node[is_root]
        while not is_root[parent].all():
            parent = parent[parent]
        renumbered = (np.cumsum(is_root) - 1)[parent]
        first, second, nodes = renumbered[first], renumbered[second], int(is_root.sum())
        between = np.flatnonzero(first != second)
        first, second, link = first[between], second[between], link[between]
    return np.flatnonzero(chosen)
