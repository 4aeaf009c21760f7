"""Masks with 64 cells to a word, the first in the lowest bit."""

from gridfate._compile.hints import as_word, lowest_bit
from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import CellIds, Words

BELOW_TOP = 2**63 - 1  # Python's integers do not drop the top bit in a shift.


@kernel
def spread(
    years: int, block: int, width: int, corners: Words, ground: Words, words: Words, spare: Words
) -> None:
    """Dilate a mask within `ground`, a step a year: into `spare`, and the next year back.

    Rows have `width` words, and two empty ones lie at each end. `corners` has every bit set, or
    none. A block goes through all the years while it is in cache. Each year it lies a row and a
    word further back, so that what it reads is ready and what it overwrites is not needed.
    """
    first, last, lag = 2 * width, len(words) - 2 * width, width + 1
    for front in range(first, last + years * lag, block):
        old, new = words, spare
        for year in range(years):
            start = max(front - year * lag, first)
            stop = max(min(front + block - year * lag, last), start)
            _spread_a_year(width, corners, ground[start:], old[start - lag :], new[start:stop])
            old, new = new, old


@helper
def _spread_a_year(width: int, corners: Words, free: Words, above: Words, settled: Words) -> None:
    beside, below = above[width:], above[2 * width :]
    for at in range(len(settled)):
        left = beside[at] | (above[at] | below[at]) & corners
        own = beside[at + 1] | (above[at + 1] | below[at + 1]) & corners
        right = beside[at + 2] | (above[at + 2] | below[at + 2]) & corners
        across = own << 1 | left >> 63 | own >> 1 | right << 63
        settled[at] = (across | own | above[at + 1] | below[at + 1]) & free[at]


@kernel
def list_edges(words: Words, places: CellIds) -> int:
    """Count the bits that differ from the bit before, and list as many as there is room for."""
    found, before = 0, as_word(0)
    for at in range(len(words)):
        word = words[at]
        rest = word ^ ((word & as_word(BELOW_TOP)) << 1 | before)
        before = word >> 63
        while rest:
            if found < len(places):
                places[as_word(found)] = 64 * at + lowest_bit(rest)
            found += 1
            rest &= rest - as_word(1)
    return found


@kernel
def list_set(start: int, words: Words, places: CellIds) -> int:
    """List the bits that are set, counted from `start`, and return their number."""
    found = 0
    for at in range(len(words)):
        rest = words[at]
        while rest:
            places[found] = start + 64 * at + lowest_bit(rest)
            found += 1
            rest &= rest - as_word(1)
    return found
