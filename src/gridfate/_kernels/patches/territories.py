"""Voronoi regions by cost: each cell's nearest patch, and where the regions of two meet.

The cheapest ways across those borders contain the minimum spanning tree (Mehlhorn, 1988).
"""

import math
from typing import NamedTuple

from gridfate._compile.jit import kernel
from gridfate._kernels.buffers import Amounts, CellIds, Codes, Labels, Offsets, Scratch
from gridfate._kernels.patches.dijkstra import CostGrid, is_barred, step_cost, way_back

NOWHERE = 8
CROSSES, SLIPS = 1, 2  # A way may cross a third patch, or slip between two walls at a corner.


class LinkColumns(NamedTuple):
    """Pairs of patches with ``a < b``, how far apart they are, and a framed cell on each side."""

    a: Labels
    b: Labels
    distance: Amounts
    cell_a: CellIds
    cell_b: CellIds
    flaws: Codes


@kernel
def mark_ways_back(start: int, stop: int, surface: CostGrid, reach: Amounts, back: Codes) -> None:
    for cell in range(start, stop):
        arrived = 0 < reach[cell] < math.inf
        back[cell] = way_back(surface, reach, cell) if arrived else NOWHERE


@kernel
def follow_ways_back(
    start: int, stop: int, neighbours: Offsets, back: Codes, owner: Labels
) -> None:
    """Give some cells, and those on their ways back, the label at the end of the way.

    Two threads may write to one cell, but they write the same.
    """
    for cell in range(start, stop):
        end = cell
        while owner[end] == 0 and back[end] != NOWHERE:
            end += neighbours[back[end]]
        on_way = cell
        while on_way != end:
            owner[on_way] = owner[end]
            on_way += neighbours[back[on_way]]


@kernel
def list_meetings(
    start: int,
    stop: int,
    surface: CostGrid,
    reach: Amounts,
    owner: Labels,
    recent: Scratch,
    found: LinkColumns,
) -> int:
    """List the steps from a range of cells to earlier ones of another owner, and count them.

    `recent` is a hash table of the pairs listed, which drops most steps but a pair's cheapest.
    """
    count = 0
    for cell in range(start, stop):
        own = owner[cell]
        for side in range(4):
            neighbour = cell + surface.neighbours[side]
            other = owner[neighbour]
            if other == own or other == 0 or own == 0 or is_barred(surface, cell, neighbour):
                continue
            total = reach[cell] + reach[neighbour] + step_cost(surface, cell, side)
            a, b = min(own, other), max(own, other)
            slot = (a * 97 + b) & (len(recent) - 1)
            at = recent[slot]
            if at >= count or found.a[at] != a or found.b[at] != b:
                at = recent[slot] = count
                count += 1
            elif total >= found.distance[at]:
                continue
            found.a[at], found.b[at], found.distance[at] = a, b, total
            found.cell_a[at] = cell if own == a else neighbour
            found.cell_b[at] = neighbour if own == a else cell
    return count
