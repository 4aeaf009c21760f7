"""Which neighbours of each cell come earlier, and so whether it is a minimum or a saddle.

Cells appear in order of (key, index). One with no earlier neighbour starts a piece: a *minimum*.
Only a *saddle*, whose earlier neighbours form several groups, can join pieces. A *lead* is one
neighbour that stands for its group. A cell's *role* says whether it is a saddle, and whether it is
the lowest or the last of its run, as `contraction` defines those.
"""

from gridfate._compile.hints import as_word, count_bits, lowest_bit
from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import CellIds, Codes, Keys, Neighbourhoods, Offsets, Scratch, Words

TABLED = 18  # A table over a cube's faces and edges is 1 MB. With its corners it would be 256.
NO_LEAD = 26  # In a volume, the way of a minimum: one past the last neighbour's.
ONES = 0x0101010101010101  # The lowest bit of each of a word's bytes.
SADDLE, LOWEST, LAST = range(3)  # The bits of a role.
BLOCK = 2048  # Cells whose bits stay in the first cache while each neighbour is compared.


@kernel
def mark_ring(start: int, width: int, key: Keys, wide: Scratch, earlier: Neighbourhoods) -> None:
    """In a plane: set a bit for each neighbour, in row-major order, that comes earlier.

    A block's bits are put together in `wide`, since narrowing each comparison takes twice as long.
    """
    absent = key[0]  # As a number from the caller, it would widen every key to 64 bits.
    for first in range(0, len(earlier), len(wide)):
        bits, left = earlier[first : first + len(wide)], start + first - 1
        above, beside, below = key[left - width :], key[left:], key[left + width :]
        for at in range(len(bits)):
            own = beside[at + 1]
            wide[at] = (
                (above[at] <= own)
                | (above[at + 1] <= own) << 1
                | (above[at + 2] <= own) << 2
                | (beside[at] <= own) << 3
                | (beside[at + 2] < own) << 4
                | (below[at] < own) << 5
                | (below[at + 1] < own) << 6
                | (below[at + 2] < own) << 7
                | (own == absent) * 0b11100000  # So that it is no saddle.
            )
        for at in range(len(bits)):
            bits[at] = wide[at]


@helper
def _role(is_saddle: int, left: int, right: int, ones: int) -> int:
    """From the bits of `ones` alone: whether it is a saddle, and its left and right are earlier."""
    lowest, last = ~(left | right), left & right
    return (is_saddle & ones) << SADDLE | (lowest & ones) << LOWEST | (last & ones) << LAST


@kernel
def find_roles(earlier: Words, flip: int, roles: Words) -> None:
    """In a plane: the roles of cells, eight to a word, since a table would not vectorise.

    Clockwise round a cell, a group begins after a side that is not earlier, if the next corner or
    side is (Yokoi's connectivity number). That is for 8 neighbours; for 4, `flip` inverts all bits.
    """
    for at in range(len(earlier)):
        ring = earlier[at] ^ flip
        north, west, east, south = ring >> 1, ring >> 3, ring >> 4, ring >> 6
        first, second = ~north & (ring >> 2 | east), ~east & (ring >> 7 | south)
        third, fourth = ~south & (ring >> 5 | west), ~west & (ring | north)
        several = first & second | third & fourth | (first | second) & (third | fourth)
        roles[at] = _role(several, earlier[at] >> 3, earlier[at] >> 4, ONES)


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
def find_leads(
    key: Keys, absent: int, table: Neighbourhoods, bits: Neighbourhoods, way: Codes, roles: Codes
) -> None:
    """In a volume: find the roles, keep only the bits of leads, and put the first in `way`."""
    for at in range(len(bits)):
        own = bits[at]
        leads = table[own & (1 << TABLED) - 1] | own >> TABLED << TABLED
        is_saddle = (leads & leads - 1 != 0) & (key[at] != absent)
        bits[at], way[at] = leads, lowest_bit(leads | 1 << NO_LEAD)
        roles[at] = _role(is_saddle, own, own >> 1, 1)


@kernel
def pack_roles(roles: Words, saddles: Codes, lowest: Codes, last: Codes) -> None:
    """Give each role a mask, with eight cells to a byte."""
    for at in range(len(last)):
        eight = roles[at]
        saddles[at] = _packed(eight >> SADDLE)
        lowest[at] = _packed(eight >> LOWEST)
        last[at] = _packed(eight >> LAST)


@helper
def _packed(octets: int) -> int:
    """The lowest bit of each byte: a product shifts them all into the top one."""
    return (octets & ONES) * 0x0102040810204080 >> 56 & 255


@kernel
def count_set(words: Words) -> int:
    count = 0
    for word in words:
        count += count_bits(word)
    return count


@kernel
def list_saddles(
    start: int,
    words: Words,
    way: Codes,
    table: Neighbourhoods,
    cells: CellIds,
    leads: Neighbourhoods,
) -> None:
    """List the cells of a mask that begins at `start`, and look up their leads."""
    found = 0
    for word in range(len(words)):
        rest = words[word]
        while rest:
            at = 64 * word + lowest_bit(rest)
            cells[found], leads[found] = start + at, table[way[at]]
            found += 1
            rest &= rest - as_word(1)


@kernel
def list_exits(
    start: int, words: Words, way: Codes, descent: Offsets, key: Keys, exits: CellIds, births: Keys
) -> int:
    """List an earlier neighbour of each cell of a mask, or else itself: a minimum. Count those."""
    found = minima = 0
    for word in range(len(words)):
        rest = words[word]
        while rest:
            at = 64 * word + lowest_bit(rest)
            step = descent[way[at]]
            exits[found], births[minima] = start + at + step, key[start + at]
            found += 1
            minima += step == 0  # Always storing beats a branch that noise defeats.
            rest &= rest - as_word(1)
    return minima
