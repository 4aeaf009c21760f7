"""Straight gaps between patches: all the short ones, or the shortest out of each group.

Each patch has a tree over its runs, and one more tree, the overview, is over the patches. Patches
count from 0 here, and lengths are squared.
"""

import math
from typing import NamedTuple

from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import Amounts, Labels, NodeIds, Positions, Scratch
from gridfate._kernels.patches.boxes import Trees, Weights, gap, least_gap

FIRST_LOOK = 4  # The radius of a patch's first search, in cells.


class Outlines(NamedTuple):
    overview: Trees
    trees: Trees
    root: NodeIds  # Of each patch's tree.
    weights: Weights


class Gaps(NamedTuple):
    """Pairs of patches, the lower first, and the run of each that is nearest the other."""

    a: NodeIds
    b: NodeIds
    squared: Amounts
    run_a: Positions
    run_b: Positions


@helper
def _record(gaps: Gaps, at: int, a: int, b: int, found: tuple[float, int, int]) -> None:
    gaps.a[at], gaps.b[at] = a, b
    gaps.squared[at], gaps.run_a[at], gaps.run_b[at] = found


@kernel
def list_gaps(
    first: int,
    last: int,
    limit: float,
    outlines: Outlines,
    nodes: Scratch,
    pairs: Scratch,
    gaps: Gaps,
) -> tuple[int, int]:
    """List the gaps up to a finite limit, from some patches to later ones, while there is room.

    Returns the first patch that is not done, and the number of gaps.
    """
    overview, trees, root, weights = outlines
    count = 0
    for a in range(first, last):
        if count + len(root) > len(gaps.a):
            return a, count
        nodes[0], size = 0, 1
        while size:
            size -= 1
            node = nodes[size]
            if gap(overview, node, trees, root[a], weights) > limit:
                continue
            if overview.second[node] >= 0:
                nodes[size], nodes[size + 1] = overview.second[node], node + 1
                size += 2
            elif ~overview.second[node] > a:
                b = ~overview.second[node]
                found = least_gap(trees, root[a], root[b], limit, weights, pairs)
                _record(gaps, count, a, b, found)
                count += found[0] <= limit
    return last, count


@kernel
def mark_groups(overview: Trees, group: Labels, sole: Labels) -> None:
    """Give each node of the overview the group of all the patches below it, or 0 if they differ."""
    for node in range(len(sole) - 1, -1, -1):
        second = overview.second[node]
        if second < 0:
            sole[node] = group[~second]
        else:
            sole[node] = sole[second] if sole[second] == sole[node + 1] else 0


@kernel
def find_exits(
    patches: NodeIds,
    outlines: Outlines,
    group: Labels,
    sole: Labels,
    floor: Amounts,
    nodes: Scratch,
    pairs: Scratch,
    exits: Gaps,
) -> None:
    """For Boruvka's method: lower each group's shortest gap to another, from some of its patches.

    A patch's `floor` is a lower bound on its gap. Its search widens by steps from there: the boxes
    of long, slanting patches do not tell which is near, and far pairs are slow to measure. The
    lowest of equal pairs wins.
    """
    overview, trees, root, weights = outlines
    start = FIRST_LOOK**2 * min(weights.down, weights.across)
    for patch in patches:
        own, limit = group[patch], -1.0
        while floor[patch] <= exits.squared[own] and limit < exits.squared[own]:
            limit = min(max(4 * floor[patch], start), exits.squared[own])
            nodes[0], size = 0, 1
            while size:
                size -= 1
                node = nodes[size]
                if sole[node] == own or gap(overview, node, trees, root[patch], weights) > limit:
                    continue
                if overview.second[node] >= 0:
                    nodes[size], nodes[size + 1] = overview.second[node], node + 1
                    size += 2
                    continue
                a, b = min(patch, ~overview.second[node]), max(patch, ~overview.second[node])
                found = least_gap(trees, root[a], root[b], limit, weights, pairs)
                lower = a < exits.a[own] or (a == exits.a[own] and b < exits.b[own])
                if found[0] <= limit and (found[0] < exits.squared[own] or lower):
                    _record(exits, own, a, b, found)
                    limit = found[0]
            floor[patch] = limit


@kernel
def measure_gaps(outlines: Outlines, pairs: Scratch, gaps: Gaps) -> None:
    """Fill in the rest of `gaps`, for the pairs of patches that it lists."""
    _, trees, root, weights = outlines
    for at in range(len(gaps.a)):
        a, b = gaps.a[at], gaps.b[at]
        _record(gaps, at, a, b, least_gap(trees, root[a], root[b], math.inf, weights, pairs))
