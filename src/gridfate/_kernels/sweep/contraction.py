"""Contract a grid of keys to a small graph with the same merges, by path compression.

A cell joins the piece of an earlier neighbour, so following those leads to a local minimum, whose
*basin* it is in. Each saddle is then an edge, or *link*, between basins.

Cells follow their left neighbour if it is earlier, and else their right. That cuts a row into
*runs*, each of which falls to one cell and rises again, so only runs need to be followed further.
"""

from typing import NamedTuple

from gridfate._compile.hints import count_bits, lowest_bit, prefetch
from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import (
    CellIds,
    Flags,
    Keys,
    Neighbourhoods,
    NodeIds,
    Offsets,
    Positions,
    Words,
)
from gridfate._kernels.sweep.merges import Saddles


class Ways(NamedTuple):
    """Each run's path to its basin.

    `onward` has a *place* for each basin, which points to itself, and then one for each run, which
    points further along its path. Threads may race to shorten those, since all are right. `ends`
    has a bit for each cell that ends a run, and `before` the place of each word's first cell.
    """

    ends: Words
    before: Positions
    onward: Positions


@helper
def _place_of(cell: int, ways: Ways) -> int:
    place: int = ways.before[cell >> 6]
    return place + count_bits(ways.ends[cell >> 6] & (1 << (cell & 63)) - 1)


@kernel
def point_onward(exits: CellIds, place: int, basin: int, ways: Ways) -> None:
    """Point consecutive places to the runs of their `exits`, or else to consecutive basins."""
    for at in range(len(exits)):
        further = _place_of(exits[at], ways)
        is_minimum = further == place + at
        ways.onward[place + at] = basin if is_minimum else further
        basin += is_minimum


@kernel
def shorten_ways(start: int, stop: int, nodes: int, onward: Positions) -> None:
    """Point a range of places to their basins. Pointer jumping, with no branch, settles most."""
    for place in range(start, stop):
        onward[place] = onward[onward[place]]
    for place in range(stop - 1, start - 1, -1):
        onward[place] = onward[onward[place]]
    for place in range(start, stop):
        basin = onward[place]
        if basin >= nodes:
            while basin >= nodes:
                basin = onward[basin]
            passed = place
            while passed >= nodes:
                further = onward[passed]
                onward[passed], passed = basin, further


@kernel
def link_basins(
    saddles: CellIds,
    leads: Neighbourhoods,
    offsets: Offsets,
    key: Keys,
    ways: Ways,
    count: int,
    links: Saddles,
) -> int:
    """List each saddle with each pair of basins that it joins, after `count` links. Count on.

    A saddle's `leads` have a bit for one neighbour in each group of its earlier neighbours.
    """
    for at in range(len(saddles)):
        prefetch(key, saddles[min(at + 32, len(saddles) - 1)])
        cell, rest = saddles[at], leads[at] & leads[at] - 1
        own = ways.onward[_place_of(cell + offsets[lowest_bit(leads[at])], ways)]
        while rest:
            other = ways.onward[_place_of(cell + offsets[lowest_bit(rest)], ways)]
            links.key[count], links.cell[count] = key[cell], cell
            links.first[count], links.second[count] = own, other
            count += other != own
            rest &= rest - 1
    return count


@kernel
def mark_basins(first: int, last: int, ways: Ways, marked: Flags) -> None:
    """Mark the basins of the runs from one cell to another."""
    for place in range(_place_of(first, ways), _place_of(last, ways) + 1):
        marked[ways.onward[place]] = True


@kernel
def look_up_basins(cells: CellIds, key: Keys, ways: Ways, basins: NodeIds) -> None:
    """The basins of some cells, or 0 if they are absent."""
    for at in range(len(cells)):
        cell = cells[at]
        basins[at] = 0 if key[cell] == key[0] else ways.onward[_place_of(cell, ways)]


@kernel
def spread_basins(start: int, stop: int, key: Keys, ways: Ways, basin: NodeIds) -> None:
    """As `look_up_basins`, for all the cells of a range of words."""
    absent = key[0]
    for word in range(start, stop):
        ends, place = ways.ends[word], ways.before[word]
        keys, basins = key[64 * word :], basin[64 * word : 64 * word + 64]
        for at in range(len(basins)):
            basins[at] = ways.onward[place]
            place += ends >> at & 1
        for at in range(len(basins)):
            basins[at] &= -(keys[at] != absent)
