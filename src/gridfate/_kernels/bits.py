"""Masks with 64 cells to a word, the first in the lowest bit."""

from gridfate._compile.hints import as_word, lowest_bit
from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import CellIds, Words

BELOW_TOP = 2**63 - 1  # Python's integers do not drop the top bit in a shift.


@kernel
def spread(
    years: int, block: int, width: int, corners: bool, ground: Words, words: Words, spare: Words
) -> None:
    """Dilate a mask within `ground`, a step a year: into `spare`, and the next year back.

    Rows have `width` words, and two empty ones lie at each end. A block goes through all the years
    while it is in cache. Each year it lies a row and a word further back, so that what it reads is
    ready and what it overwrites is not needed.
    """
    first, last, lag = 2 * width, len(words) - 2 * width, width + 1
    for front in range(first, last + years * lag, block):
        old, new = words, spare
        for year in range(years):
            start = max(front - year * lag, first)
            stop = max(min(front + block - year * lag, last), start)
            above, beside, below = old[start - lag :], old[start - 1 :], old[start + width - 1 :]
            _add_copies(1, corners, ground[start:], above, beside, below, new[start:stop])
            old, new = new, old


@kernel
def leap(reach: int, width: int, corners: bool, ground: Words, words: Words, later: Words) -> None:
    """As a year of `spread`, but from `reach` cells away. Rows must have as many spare bits."""
    start, last, lag = 2 * width, len(words) - 2 * width, reach * width
    while start < last:
        # Near the ends, rows go one at a time, and an empty row stands for those beyond.
        stop = max(last - lag, start + width) if start > lag else start + width
        above, below = words[max(start - lag, width) - 1 :], words[min(start + lag, last) - 1 :]
        beside = words[start - 1 :]
        _add_copies(reach, corners, ground[start:], above, beside, below, later[start:stop])
        start = stop


@helper
def _add_copies(
    reach: int, corners: bool, free: Words, above: Words, beside: Words, below: Words, union: Words
) -> None:
    """Unite a row with two others, and with itself shifted each way. Each starts a word early."""
    near, far = as_word(reach), as_word(64 - reach)
    for at in range(len(union)):
        left, own, right = beside[at], beside[at + 1], beside[at + 2]
        column = own | above[at + 1] | below[at + 1]
        if corners:
            left |= above[at] | below[at]
            right |= above[at + 2] | below[at + 2]
            own = column
        across = own << near | left >> far | own >> near | right << far
        union[at] = (across | column) & free[at]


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
