"""Shrink a grid of keys to a small graph with the same merges.

A cell joins the piece of an earlier neighbour, so following those leads to a minimum, whose
*basin* it is in. Each saddle is then a link between basins.
"""

from gridfate._kernels.buffers import CellIds, Codes, Keys, Neighbourhoods, NodeIds, Offsets
from gridfate._kernels.hints import lowest_bit, prefetch
from gridfate._kernels.jit import helper, kernel


@helper
def _basin_of(cell: int, way: Codes, descent: Offsets, basin: NodeIds) -> int:
    """Walk down to a cell whose basin is known, and note it all along the way.

    Threads may race here, but only ever to write the same value.
    """
    known = cell
    while basin[known] == 0:
        step = descent[way[known]]
        known += step
        prefetch(way, known + 6 * step)  # Long walks tend to run straight.
        prefetch(basin, known + 6 * step)
    found: int = basin[known]
    while cell != known:
        basin[cell] = found
        cell += descent[way[cell]]
    return found


@kernel
def link_basins(
    saddles: CellIds,
    leads: Neighbourhoods,
    offsets: Offsets,
    way: Codes,
    descent: Offsets,
    basin: NodeIds,
    cells: CellIds,
    first: NodeIds,
    second: NodeIds,
) -> int:
    """List each saddle with each pair of basins that it joins, and return the number of links."""
    links = 0
    for at in range(len(saddles)):
        cell, rest = saddles[at], leads[at] & leads[at] - 1
        own = _basin_of(cell + descent[way[cell]], way, descent, basin)
        while rest:
            other = _basin_of(cell + offsets[lowest_bit(rest)], way, descent, basin)
            cells[links], first[links], second[links] = cell, own, other
            links += other != own
            rest &= rest - 1
    return links


@kernel
def fill_basins(
    start: int, stop: int, key: Keys, absent: int, way: Codes, descent: Offsets, basin: NodeIds
) -> None:
    """Find the basin of every present cell in a range."""
    for cell in range(start, stop):
        if key[cell] != absent:
            _basin_of(cell, way, descent, basin)


@kernel
def trace_basins(
    cells: CellIds, key: Keys, absent: int, way: Codes, descent: Offsets, basin: NodeIds
) -> None:
    """Find the basins of only some cells."""
    for cell in cells:
        if key[cell] != absent:
            _basin_of(cell, way, descent, basin)
