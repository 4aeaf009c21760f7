"""The year in which each cell opens to the sea, by Dijkstra's method.

A cell of height h whose neighbours open in years t1..t4 opens in the first year T in which the sum
of max(0, T - t) reaches h. Every stored year is an upper bound that only falls, so any order of
updates ends at the same answer, and taking the earliest first updates each cell a few times only.
"""

from gridfate._kernels.jit import Buffer, helper, kernel, unsigned
from gridfate._kernels.wheel import NOW, SPARE, Wheel, advance, is_due, pop, push

WALL = -1  # As a height: never opens. A height of 0 opens with its first neighbour.
ROUNDS = 10_000  # Batches between chances for Ctrl-C.


@helper
def _opening_year(height: int, north: int, south: int, west: int, east: int) -> int:
    """The best over k of sharing the height among the k sides that open first."""
    early, late = min(north, south), max(north, south)
    other_early, other_late = min(west, east), max(west, east)
    second = min(max(early, other_early), min(late, other_late))
    one = height + min(early, other_early)
    two = one + second
    four = height + north + south + west + east
    three = four - max(late, other_late)
    return min(min(one, (two + 1) >> 1), min((three + 2) // 3, (four + 3) >> 2))


@helper
def _update(cells: Buffer, width: int, height: Buffer, year: Buffer, wheel: Wheel) -> None:
    """Lower the years of some cells to what their neighbours allow, and queue those that fell."""
    now, lowered = wheel.state[NOW], 0
    for cell in cells:
        north, south = year[unsigned(cell - width)], year[unsigned(cell + width)]
        west, east = year[unsigned(cell - 1)], year[unsigned(cell + 1)]
        own_height, own_year = height[unsigned(cell)], year[unsigned(cell)]
        # Only a neighbour beyond the range can suggest a past year, and its seam is settled later.
        opening = max(_opening_year(own_height, north, south, west, east), now)
        falls = (opening < own_year) & (own_height != WALL)
        year[unsigned(cell)] = own_year + falls * (opening - own_year)
        cells[unsigned(lowered)] = cell
        lowered += falls
    for cell in cells[:lowered]:
        push(wheel, cell, year[unsigned(cell)])


@kernel
def queue_shore(
    start: int, by_year: int, batch: Buffer, width: int, height: Buffer, year: Buffer, wheel: Wheel
) -> None:
    """Queue the cells with a neighbour open by `by_year`, of as many as fill `batch`."""
    above, beside, below = year[start - width :], year[start - 1 :], year[start + width :]
    count = 0
    for at in range(len(batch)):
        first = min(min(above[at], below[at]), min(beside[at], beside[at + 2]))
        batch[unsigned(count)] = start + at
        count += (first <= by_year) & (first < beside[at + 1])
    _update(batch[:count], width, height, year, wheel)


@kernel
def melt_queued(
    start: int, stop: int, batch: Buffer, width: int, height: Buffer, year: Buffer, wheel: Wheel
) -> bool:
    """Settle queued cells for a while, writing only within a range. False once none is left.

    Cells go through in batches, with few branches, so that their cache misses overlap.
    """
    for _ in range(ROUNDS):
        if wheel.state[SPARE] < len(batch):
            break
        if not advance(wheel):
            return False
        now, count = wheel.state[NOW], 0
        while count + 4 <= len(batch) and is_due(wheel):
            cell = pop(wheel)
            current = year[unsigned(cell)] == now  # Or it was queued again, for an earlier year.
            for neighbour in (cell - width, cell - 1, cell + 1, cell + width):
                batch[unsigned(count)] = neighbour
                in_range = (start <= neighbour) & (neighbour < stop)
                count += current & in_range & (year[unsigned(neighbour)] > now)
        _update(batch[:count], width, height, year, wheel)
    return True
