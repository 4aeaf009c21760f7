"""Melt low ice a year at a time, visiting only its *front*: the cells that touch the sea.

Each cell has a *tally* of 16 bits. The low bits count its open sides. The others hold minus its
height while it stands, and then the year in which it melted. A cell joins the front as its count
leaves 0, so every cell but unexposed ice counts one or more.
"""

from gridfate._compile.hints import prefetch
from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import CellIds, Counts, Flags, Heights, Years
from gridfate._kernels.fronts.melt import WALL

SIDE_BITS = 3
SIDES = (1 << SIDE_BITS) - 1
SHUT = -SIDES  # The tally of a cell that never opens.
LAST_YEAR = (2**15 - 1) >> SIDE_BITS
AHEAD = 24  # Cells. A list has this many spare, of any value, so that prefetching needs no test.


@kernel
def start_tallies(start: int, width: int, height: Heights, tally: Counts, exposed: Flags) -> None:
    """From `start` on, give cells their tallies of year 0, and mark those of the front."""
    above, beside, below = height[start - width :], height[start - 1 :], height[start + width :]
    for at in range(len(exposed)):
        own = beside[at + 1]
        north, south = above[at] == 0, below[at] == 0
        west, east = beside[at] == 0, beside[at + 2] == 0
        sides = north + south + west + east + (own == 0)
        tally[start + at] = SHUT if own == WALL else sides - (own << SIDE_BITS)
        exposed[at] = (own > 0) & (north | south | west | east)


@kernel
def read_years(never: int, tally: Counts, year: Years) -> None:
    """The years that some tallies hold. A cell that still stands gets `never`."""
    for at in range(len(year)):
        year[at] = never if tally[at] < 0 else tally[at] >> SIDE_BITS


@kernel
def melt_front(
    now: int, count: int, visits: int, width: int, front: CellIds, gone: CellIds, tally: Counts
) -> tuple[int, int]:
    """Go on for about so many visits, and return the year and the length of the front.

    No branch depends on a cell: each is written to a list, which grows only if it belongs there.
    """
    while count and visits > 0 and now < LAST_YEAR:
        now, visits = now + 1, visits - count
        kept = melted = 0
        for at in range(count):
            prefetch(tally, front[at + AHEAD])
            cell = front[at]
            left = tally[cell] + ((tally[cell] & SIDES) << SIDE_BITS)
            tally[cell] = left
            front[kept] = gone[melted] = cell
            kept += left < 0
            melted += left >= 0
        count = _expose(now, melted, kept, width, front, gone, tally)
    return now, count


@helper
def _expose(
    year: int, melted: int, count: int, width: int, front: CellIds, gone: CellIds, tally: Counts
) -> int:
    """Open the cells that have gone, and add to the front the neighbours that this exposes."""
    for at in range(melted):
        cell, soon = gone[at], gone[at + AHEAD]
        prefetch(tally, soon - width)
        prefetch(tally, soon + width)
        tally[cell] = (year << SIDE_BITS) + 1
        for neighbour in (cell - width, cell - 1, cell + 1, cell + width):
            before = tally[neighbour]
            tally[neighbour], front[count] = before + 1, neighbour
            count += before & SIDES == 0
    return count
