"""Which neighbours of each cell come earlier, and so whether it is a minimum or a saddle.

Cells appear in order of (key, index). One with no earlier neighbour starts a piece: a *minimum*.
Only a *saddle*, whose earlier neighbours form several groups, can join pieces. A *lead* is one
neighbour that stands for its group.
"""

from gridfate._compile.hints import lowest_bit
from gridfate._compile.jit import kernel
from gridfate._kernels.buffers import CellIds, Codes, Counts, Keys, Neighbourhoods, Offsets

SURROUNDED = 255  # Neither a minimum nor a saddle, so it serves for absent cells too.
TABLED = 18  # A table over a cube's faces and edges is 1 MB. With its corners it would be 256.
NO_LEAD = 26  # In a volume, the way of a minimum: one past the last neighbour's.
BLOCK = 2048  # Cells whose bits stay in the first cache while each neighbour is compared.


@kernel
def mark_ring(
    start: int, stop: int, width: int, key: Keys, absent: int, earlier: Neighbourhoods
) -> None:
    """In a plane: set a bit for each neighbour, in row-major order, that comes earlier."""
    above = key[start - width - 1 : stop - width + 1]
    beside = key[start - 1 : stop + 1]
    below = key[start + width - 1 : stop + width + 1]
    bits = earlier[start:stop]
    for at in range(len(bits)):
        own = beside[at + 1]
        bits[at] = (
            (above[at] <= own)
            | (above[at + 1] <= own) << 1
            | (above[at + 2] <= own) << 2
            | (beside[at] <= own) << 3
            | (beside[at + 2] < own) << 4
            | (below[at] < own) << 5
            | (below[at + 1] < own) << 6
            | (below[at + 2] < own) << 7
            | (own == absent) * SURROUNDED
        )


@kernel
def list_in_plane(start: int, earlier: Neighbourhoods, groups: Counts, cells: CellIds) -> int:
    """List the minima and saddles of a slice that begins at `start`, and return their number."""
    found = 0
    for at in range(len(earlier)):
        cells[found] = start + at  # Always storing beats a branch that noise defeats.
        found += groups[earlier[at]] != 1
    return found


@kernel
def mark_cube(
    start: int, key: Keys, offsets: Offsets, adjacent: Neighbourhoods, earlier: Neighbourhoods
) -> None:
    """In a volume: set the bit of each neighbour that comes earlier.

    A corner gets none if one of its `adjacent` neighbours has one, since it is then in that group.
    """
    for first in range(0, len(earlier), BLOCK):
        bits, own = earlier[first : first + BLOCK], key[start + first :]
        for bit in range(len(offsets)):
            other, beside = key[start + first + offsets[bit] :], adjacent[bit]
            wins_ties = offsets[bit] < 0
            for at in range(len(bits)):
                is_earlier = other[at] <= own[at] if wins_ties else other[at] < own[at]
                bits[at] |= 1 << bit if is_earlier & (bits[at] & beside == 0) else 0


@kernel
def list_in_volume(
    start: int,
    key: Keys,
    absent: int,
    table: Neighbourhoods,
    way: Codes,
    bits: Neighbourhoods,
    cells: CellIds,
) -> int:
    """As `list_in_plane`. Each cell's first lead goes to `way`, and listed leads to `bits`."""
    for at in range(len(bits)):
        leads = table[bits[at] & (1 << TABLED) - 1] | bits[at] >> TABLED << TABLED
        bits[at] = 1 if key[at] == absent else leads
    for at in range(len(bits)):
        way[at] = lowest_bit(bits[at] | 1 << NO_LEAD)
    found = 0
    for at in range(len(bits)):  # On its own, so that no store waits for the table.
        leads = bits[at]
        cells[found], bits[found] = start + at, leads
        found += (leads == 0) | (leads & leads - 1 != 0)
    return found


@kernel
def set_minima_apart(cells: CellIds, leads: Neighbourhoods, minima: CellIds) -> int:
    """Move the cells with no leads to `minima`. Close up the saddles, and return their number."""
    saddles = 0
    for at in range(len(cells)):
        cell, own = cells[at], leads[at]
        minima[at - saddles] = cells[saddles] = cell
        leads[saddles] = own
        saddles += own != 0
    return saddles
