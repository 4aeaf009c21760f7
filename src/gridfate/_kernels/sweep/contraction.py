"""Contract a grid of keys to a small graph with the same merges, by path compression.

A cell joins the piece of an earlier neighbour, so following those leads to a local minimum, whose
*basin* it is in. Each saddle is then an edge, or *link*, between basins.
"""

from typing import NamedTuple

from gridfate._compile.hints import lowest_bit, prefetch
from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import CellIds, Codes, Keys, Neighbourhoods, Offsets, Positions


class Ways(NamedTuple):
    """Each cell's path to its minimum: ``descent[way[cell]]`` is the first step of it.

    `onward` has the shortcuts: a place for each of the `nodes` basins, and then one for each cell.
    A place points to itself, or to one further along its path; a minimum's points to its basin.
    Threads may race to note shortcuts, since all are right.
    """

    way: Codes
    descent: Offsets
    nodes: int
    onward: Positions


@kernel
def shorten_ways(start: int, stop: int, ways: Ways) -> None:
    """Pointer jumping on a range of cells: one pass in each direction, with no branch."""
    way, descent, nodes, onward = ways
    for cell in range(start, stop):
        onward[nodes + cell] = onward[nodes + cell + descent[way[cell]]]
    for place in range(nodes + stop - 1, nodes + start - 1, -1):
        onward[place] = onward[onward[place]]


@helper
def _after(place: int, ways: Ways) -> int:
    further: int = ways.onward[place]
    if further == place:
        step = ways.descent[ways.way[place - ways.nodes]]
        further += step
        prefetch(ways.way, further - ways.nodes + 6 * step)  # Long walks tend to run straight.
        prefetch(ways.onward, further + 6 * step)
    return further


@helper
def _basin_of(cell: int, ways: Ways) -> int:
    """Follow a cell's path to its basin, and compress the path."""
    place = ways.nodes + cell
    basin: int = ways.onward[ways.onward[place]]
    if basin >= ways.nodes:
        while basin >= ways.nodes:
            basin = _after(basin, ways)
        while place >= ways.nodes:
            further = _after(place, ways)
            ways.onward[place], place = basin, further
    return basin


@kernel
def link_basins(
    saddles: CellIds,
    leads: Neighbourhoods,
    offsets: Offsets,
    ways: Ways,
    cells: CellIds,
    first: Positions,
    second: Positions,
) -> int:
    """List each saddle with each pair of basins that it joins, and return the number of links.

    A saddle's `leads` have a bit for one neighbour in each group of its earlier neighbours.
    """
    links = 0
    for at in range(len(saddles)):
        cell, rest = saddles[at], leads[at] & leads[at] - 1
        own = _basin_of(cell, ways)
        while rest:
            other = _basin_of(cell + offsets[lowest_bit(rest)], ways)
            cells[links], first[links], second[links] = cell, own, other
            links += other != own
            rest &= rest - 1
    return links


@kernel
def trace_basins(start: int, stop: int, cells: CellIds, key: Keys, absent: int, ways: Ways) -> None:
    """Lead ``cells[start:stop]`` straight to their basins, or to 0 if they are absent.

    An empty `cells` stands for all cells of the grid.
    """
    for at in range(start, stop):
        cell = cells[at] if len(cells) else at
        ways.onward[ways.nodes + cell] = 0 if key[cell] == absent else _basin_of(cell, ways)
