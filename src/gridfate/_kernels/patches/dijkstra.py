"""Dijkstra's search over the eight neighbours of framed cells, and the way back from a cell.

Each bucket of the queue is as wide as the cheapest step. No cell can then improve another in its
own bucket, so they need no order among themselves.
"""

import math
from typing import Any, NamedTuple

from gridfate._compile.hints import prefetch
from gridfate._compile.jit import helper, kernel
from gridfate._kernels.bucket_queue import NOW, SPARE, BucketQueue, advance, pop_due, push
from gridfate._kernels.buffers import Amounts, CellIds, Counts, Offsets

BATCH = 32  # Cells whose cache misses overlap.
ROOM = 8 * BATCH  # The entries that a batch may add to the queue.


class CostGrid(NamedTuple):
    cost: Amounts  # Infinite on walls and on the frame.
    neighbours: Offsets
    halves: Amounts  # Half the length of the step to each neighbour.
    width: int
    buckets: float  # Of the queue, in one unit of cost.
    watertight: bool  # Whether no step may slip between two walls.


class Search(NamedTuple):
    """The totals so far, and which a search may lower: those in a range, to at most a limit."""

    total: Amounts
    start: int
    stop: int
    limit: float
    rest: Amounts  # A lower bound on the cost from each cell to a goal, for pruning. Or empty.


@helper
def step_cost(surface: CostGrid, cell: int, side: int) -> float:
    there = surface.cost[cell + surface.neighbours[side]]
    cost: float = (surface.cost[cell] + there) * surface.halves[side]
    return cost


@helper
def slips(surface: CostGrid, cell: Any, neighbour: Any) -> Any:
    """Whether a step, or each of some, passes between two walls that touch at a corner."""
    across = (neighbour - cell + 1) % surface.width - 1
    return (surface.cost[cell + across] == math.inf) & (
        surface.cost[neighbour - across] == math.inf
    )


@helper
def is_barred(surface: CostGrid, cell: int, neighbour: int) -> bool:
    return surface.watertight and slips(surface, cell, neighbour)


@helper
def offer(surface: CostGrid, search: Search, queue: BucketQueue, cell: int) -> None:
    """Relax a cell's edges: lower the totals of its neighbours, and queue those that fell."""
    total = search.total[cell]
    for side in range(8):
        neighbour, offered = cell + surface.neighbours[side], total + step_cost(surface, cell, side)
        if offered < search.total[neighbour] and search.start <= neighbour < search.stop:
            if len(search.rest) and offered + search.rest[neighbour] > search.limit:
                continue
            if is_barred(surface, cell, neighbour):
                continue
            search.total[neighbour] = offered
            push(queue, neighbour, int(offered * surface.buckets))


@helper
def settle(surface: CostGrid, search: Search, queue: BucketQueue, seen: CellIds) -> int:
    """Go on while the queue and `seen` have room, and count the cells that were taken."""
    count = 0
    while queue.state[SPARE] >= ROOM and count < len(seen) and advance(queue):
        due = seen[count : count + pop_due(queue, seen[count : count + BATCH])]
        count += len(due)
        for cell in due:
            for rows in range(-1, 2):
                prefetch(search.total, cell + rows * surface.width)
                prefetch(surface.cost, cell + rows * surface.width)
        for cell in due:
            # Otherwise it was queued again, in an earlier bucket.
            if int(search.total[cell] * surface.buckets) == queue.state[NOW]:
                offer(surface, search, queue, cell)
    return count


@kernel
def start_search(
    start: int, stop: int, most: float, surface: CostGrid, search: Search, queue: BucketQueue
) -> int:
    """Offer from each cell of a range whose total is at most `most`. Returns where room ran out."""
    for cell in range(start, stop):
        if search.total[cell] <= most:
            if queue.state[SPARE] < ROOM:
                return cell
            offer(surface, search, queue, cell)
    return stop


@kernel
def offer_from(cells: CellIds, surface: CostGrid, search: Search, queue: BucketQueue) -> int:
    """Offer from some cells while there is room, and count those that are done."""
    for at in range(len(cells)):
        if queue.state[SPARE] < ROOM:
            return at
        offer(surface, search, queue, cells[at])
    return len(cells)


continue_search = kernel(settle)


@helper
def way_back(surface: CostGrid, total: Amounts, cell: int) -> int:
    """The side from which the search came to a cell: the first, of those that are as cheap."""
    least, best = math.inf, 0
    for side in range(8):
        neighbour = cell + surface.neighbours[side]
        if is_barred(surface, cell, neighbour):
            continue
        offered = total[neighbour] + step_cost(surface, cell, side)
        best = side if offered < least else best
        least = offered if offered < least else least
    return best


@kernel
def trace(cells: CellIds, surface: CostGrid, total: Amounts, sizes: Counts, trail: CellIds) -> None:
    """Replace each cell by its source, count the cells of its way, and note all that fit."""
    at = 0
    for way in range(len(cells)):
        cell, start = cells[way], at
        while True:
            if at < len(trail):
                trail[at] = cell
            at += 1
            if total[cell] == 0:
                break
            cell += surface.neighbours[way_back(surface, total, cell)]
        cells[way], sizes[way] = cell, at - start
