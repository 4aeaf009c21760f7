"""Masks with 32 cells to a word, the first in the lowest bit."""

from gridfate._kernels.buffers import CellIds, Words
from gridfate._kernels.hints import lowest_bit
from gridfate._kernels.jit import kernel


@kernel
def spread_a_year(width: int, corners: int, ground: Words, old: Words, new: Words) -> None:
    """Add the neighbours that are on `ground`. Rows have `width` words.

    Two empty rows lie at each end. `corners` is -1, which has every bit set, or else 0.
    """
    above, beside, below = old[width - 1 :], old[2 * width - 1 :], old[3 * width - 1 :]
    free, settled = ground[2 * width :], new[2 * width : len(new) - 2 * width]
    for at in range(len(settled)):
        left = beside[at] | (above[at] | below[at]) & corners
        own = beside[at + 1] | (above[at + 1] | below[at + 1]) & corners
        right = beside[at + 2] | (above[at + 2] | below[at + 2]) & corners
        across = own << 1 | left >> 31 | own >> 1 | right << 31
        settled[at] = (across | own | above[at + 1] | below[at + 1]) & free[at]


@kernel
def list_bits(words: Words, places: CellIds) -> None:
    """List the places of the bits that are set."""
    found = 0
    for at in range(len(words)):
        rest = words[at] + 0
        while rest:
            places[found] = 32 * at + lowest_bit(rest)
            found += 1
            rest &= rest - 1
