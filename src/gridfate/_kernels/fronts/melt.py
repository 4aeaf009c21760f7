"""The year in which each cell opens to the sea, by Dijkstra's method.

A cell of height h whose neighbours open in years t1..t4 opens in the first year T in which the sum
of max(0, T - t) reaches h. Every stored year is an upper bound that only falls, so any order of
updates ends at the same answer, and taking the earliest first updates each cell a few times only.
"""

from gridfate._compile.hints import prefetch
from gridfate._compile.jit import helper, kernel
from gridfate._kernels.bucket_queue import NOW, SPARE, BucketQueue, advance, pop_due, push
from gridfate._kernels.buffers import CellIds, Flags, Heights, Scratch, Years

WALL = -1  # As a height: never opens. A height of 0 opens with its first neighbour.
ROUNDS = 10_000  # Batches between chances for Ctrl-C.


@helper
def _opening_year(height: int, north: int, south: int, west: int, east: int) -> int:
    """The year of melting: the least, over k, of (height + the k earliest years) / k."""
    early, late = min(north, south), max(north, south)
    other_early, other_late = min(west, east), max(west, east)
    second, third = max(early, other_early), min(late, other_late)
    second, third = min(second, third), max(second, third)
    one = height + min(early, other_early)
    two = one + second
    opening = min(one, (two + 1) >> 1)
    if opening <= third:  # As usual, it is gone before a third side opens.
        return opening
    three = two + third
    return min((three + 2) // 3, (three + max(late, other_late) + 3) >> 2)


@helper
def _update(
    cells: CellIds, openings: Years, width: int, height: Heights, year: Years, queue: BucketQueue
) -> None:
    """Lower the years of some cells to what their neighbours allow, and queue those that fell.

    This overwrites `cells` and `openings`.
    """
    falling = 0
    for cell in cells:
        north, south = year[cell - width], year[cell + width]
        west, east = year[cell - 1], year[cell + 1]
        opening = _opening_year(height[cell], north, south, west, east)
        cells[falling], openings[falling] = cell, opening
        falling += (opening < year[cell]) & (height[cell] != WALL)
    for at in range(falling):
        # Only a neighbour beyond the range can suggest a past year, and its seam is settled later.
        cell, opening = cells[at], max(openings[at], queue.state[NOW])
        if opening < year[cell]:
            year[cell] = opening
            push(queue, cell, opening)


@kernel
def mark_shore(start: int, by_year: int, width: int, year: Years, shore: Flags) -> None:
    """From `start` on, mark the cells with a neighbour that opens before them and by `by_year`."""
    above, beside, below = year[start - width :], year[start - 1 :], year[start + width :]
    for at in range(len(shore)):
        first = min(min(above[at], below[at]), min(beside[at], beside[at + 2]))
        shore[at] = (first <= by_year) & (first < beside[at + 1])


@kernel
def queue_shore(cells: CellIds, queue: BucketQueue) -> None:
    """Queue cells for year 0, which is before their own, so that theirs is worked out afresh."""
    for cell in cells:
        push(queue, cell, 0)


@kernel
def melt_queued(
    start: int,
    stop: int,
    delay: int,
    batch: Scratch,
    width: int,
    height: Heights,
    year: Years,
    queue: BucketQueue,
) -> bool:
    """Settle queued cells for a while, writing only within a range. False once none is left.

    Cells go through in batches, with few branches, so that their cache misses overlap. No cell
    opens sooner than `delay` years after a neighbour that it needs: 1, or 0 if a height may be 0.
    """
    cells, spare = batch[: len(batch) // 2], batch[len(batch) // 2 :]
    for _ in range(ROUNDS):
        if queue.state[SPARE] < len(cells):
            break
        if not advance(queue):
            return False
        now, count = queue.state[NOW], 0
        due = spare[: pop_due(queue, spare[: len(spare) // 4])]
        for cell in due:
            for rows in range(-2, 3):
                prefetch(year, cell + rows * width)
            for rows in range(-1, 2):
                prefetch(height, cell + rows * width)
        for cell in due:
            if year[cell] != now:  # It is from the shore, or was queued again for an earlier year.
                cells[count] = cell
                count += year[cell] > now
                continue
            north = cell - width if cell - width >= start else cell
            south = cell + width if cell + width < stop else cell
            for neighbour in (north, cell - 1, cell + 1, south):
                cells[count] = neighbour
                count += year[neighbour] > now + delay
        _update(cells[:count], spare, width, height, year, queue)
    return True
