"""The year in which each cell opens to the sea, by Dijkstra's method.

A cell of height h whose neighbours open in years t1..t4 opens in the first year T in which the sum
of max(0, T - t) reaches h. Every stored year is an upper bound that only falls, so any order of
updates ends at the same answer, and taking the earliest first updates each cell a few times only.
"""

from gridfate._kernels.jit import Buffer, helper, kernel
from gridfate._kernels.wheel import NOW, SPARE, Wheel, advance, pop, push

WALL = -1  # As a height: never opens. A height of 0 opens with its first neighbour.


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
def _update(cell: int, width: int, height: Buffer, year: Buffer, wheel: Wheel) -> None:
    opening = _opening_year(
        height[cell], year[cell - width], year[cell + width], year[cell - 1], year[cell + 1]
    )
    # Only a neighbour beyond the range can suggest a past year, and its seam is settled later.
    opening = max(opening, wheel.state[NOW])
    if opening < year[cell] and height[cell] != WALL:
        year[cell] = opening
        push(wheel, cell, opening)


@kernel
def queue_shore(
    start: int, stop: int, by_year: int, width: int, height: Buffer, year: Buffer, wheel: Wheel
) -> None:
    """Queue the cells of a range that have a neighbour open by `by_year`."""
    above, below = year[start - width : stop - width], year[start + width : stop + width]
    beside = year[start - 1 : stop + 1]
    for at in range(stop - start):
        first = min(min(above[at], below[at]), min(beside[at], beside[at + 2]))
        if first <= by_year and first < beside[at + 1]:
            _update(start + at, width, height, year, wheel)


@kernel
def melt_queued(
    start: int, stop: int, steps: int, width: int, height: Buffer, year: Buffer, wheel: Wheel
) -> bool:
    """Settle queued cells, writing only within a range. False once the queue is empty."""
    for _ in range(steps):
        if wheel.state[SPARE] < 4:
            break
        if not advance(wheel):
            return False
        now = wheel.state[NOW]
        cell = pop(wheel)
        if year[cell] != now:  # It was queued again, for an earlier year.
            continue
        for neighbour in (cell - width, cell - 1, cell + 1, cell + width):
            if year[neighbour] > now and start <= neighbour < stop:
                _update(neighbour, width, height, year, wheel)
    return True
