"""One pass of a radix sort, in two steps so that several threads can share it."""

from gridfate._kernels.buffers import (
    Counts,
    Keys,
    Positions,
)
from gridfate._kernels.jit import kernel


@kernel
def count_digits(keys: Keys, lowest: int, highest: int, shift: int, counts: Counts) -> None:
    """Count each value of one digit, among the keys up to `highest`."""
    mask = len(counts) - 1
    for key in keys:
        counts[(key - lowest) >> shift & mask] += key <= highest


@kernel
def deal(
    keys: Keys,
    items: Positions,
    start: int,
    lowest: int,
    highest: int,
    shift: int,
    places: Positions,
    dealt_keys: Keys,
    dealt_items: Positions,
) -> None:
    """Move each key and its item to the next place for its digit.

    With no `items`, they are the keys' positions, counted from `start`. With no `dealt_items`,
    only keys move.
    """
    mask = len(places) - 1
    for at in range(len(keys)):
        if keys[at] <= highest:
            digit = (keys[at] - lowest) >> shift & mask
            place = places[digit]
            places[digit] = place + 1
            dealt_keys[place] = keys[at]
            if len(dealt_items):
                dealt_items[place] = items[at] if len(items) else start + at
