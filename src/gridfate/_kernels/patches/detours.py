"""The least straight detour through each cell, over many links, by a quadtree.

A detour changes by at most twice the distance that its cell moves. So a link that is far worse than
the best at a block's centre is the best nowhere in the block, and its quarters need not try it.
"""

import math
from typing import NamedTuple

from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import Amounts, Counts, NodeIds, Scratch
from gridfate._kernels.patches.gaps import Gaps, Outlines

FIELDS = 5  # Of a block on the stack: its top, left and side, and the range of its links.


class Workspace(NamedTuple):
    blocks: Scratch
    listed: NodeIds  # All links, and then those that each open block has kept.
    detours: Amounts  # Of a block's links, at its centre.
    nodes: Scratch
    distance: Amounts  # From that centre to each patch,
    visit: Counts  # and the block that it was measured for.


@kernel
def least_detours(
    top: int,
    left: int,
    side: int,
    width: int,
    centres: Outlines,
    links: Gaps,
    space: Workspace,
    least: Amounts,
) -> None:
    """Fill a block of `least`, whose `side` is a power of two. `centres` has boxes of centres."""
    diagonal = math.sqrt(centres.weights.down + centres.weights.across)
    size, visit = _push(space.blocks, 0, top, left, side, 0, len(links.a)), 0
    while size:
        size, visit = size - FIELDS, visit + 1
        top, left, side = space.blocks[size], space.blocks[size + 1], space.blocks[size + 2]
        start, stop, half = space.blocks[size + 3], space.blocks[size + 4], side // 2
        if top * width >= len(least) or left >= width:
            continue
        best, row, col = math.inf, top + half + 1, left + half + 1  # Boxes are framed.
        for at in range(start, stop):
            link = space.listed[at]
            way = _distance(links.a[link], row, col, visit, centres, space)
            way += _distance(links.b[link], row, col, visit, centres, space)
            space.detours[at - start] = way - math.sqrt(links.squared[link])
            best = min(best, space.detours[at - start])
        if side == 1:
            least[top * width + left] = best
            continue
        end = stop
        for at in range(start, stop):
            space.listed[end] = space.listed[at]
            end += space.detours[at - start] <= best + 4 * half * diagonal
        for quarter in range(4):
            row, col = top + quarter // 2 * half, left + quarter % 2 * half
            size = _push(space.blocks, size, row, col, half, stop, end)


@helper
def _push(blocks: Scratch, size: int, top: int, left: int, side: int, start: int, stop: int) -> int:
    blocks[size], blocks[size + 1], blocks[size + 2] = top, left, side
    blocks[size + 3], blocks[size + 4] = start, stop
    return size + FIELDS


@helper
def _distance(
    patch: int, row: int, col: int, visit: int, centres: Outlines, space: Workspace
) -> float:
    """From a cell to the nearest of a patch."""
    if space.visit[patch] != visit:
        least, nodes, size = math.inf, space.nodes, 1
        nodes[0] = centres.root[patch]
        while size:
            size -= 1
            node = nodes[size]
            squared = _squared(centres, node, row, col)
            if squared >= least:
                continue
            near, far = node + 1, centres.trees.second[node]
            if far < 0:
                least = squared
                continue
            if _squared(centres, far, row, col) < _squared(centres, near, row, col):
                near, far = far, near
            nodes[size], nodes[size + 1] = far, near
            size += 2
        space.distance[patch], space.visit[patch] = math.sqrt(least), visit
    distance: float = space.distance[patch]
    return distance


@helper
def _squared(centres: Outlines, node: int, row: int, col: int) -> float:
    trees = centres.trees
    rows = float(max(trees.top[node] - row, row - trees.bottom[node], 0))
    cols = float(max(trees.left[node] - col, col - trees.right[node], 0))
    return rows * rows * centres.weights.down + cols * cols * centres.weights.across
