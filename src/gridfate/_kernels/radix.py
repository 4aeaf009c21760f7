"""A radix sort: whole, for keys that fit the cache, and else in steps that threads can share."""

from gridfate._compile.jit import kernel
from gridfate._kernels.buffers import Counts, Keys, Positions, Scratch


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
    """A counting sort's scatter: move each key and its item to the next place for its digit.

    With no `items`, they are the keys' positions, counted from `start`.
    """
    mask = len(places) - 1
    for at in range(len(keys)):
        key = keys[at]
        if key <= highest:
            digit, item = (key - lowest) >> shift & mask, items[at] if len(items) else start + at
            place = places[digit]
            places[digit], dealt_keys[place], dealt_items[place] = place + 1, key, item


@kernel
def order_in_cache(
    keys: Keys, lowest: int, shifts: Counts, places: Scratch, order: Positions, spare: Scratch
) -> None:
    """Reorder positions by each digit of their keys in turn, into `spare` and back."""
    mask = len(places) - 1
    for shift in shifts:
        for digit in range(len(places)):
            places[digit] = 0
        for key in keys:
            places[(key - lowest) >> shift & mask] += 1
        total = 0
        for digit in range(len(places)):
            places[digit], total = total, total + places[digit]
        for at in order:
            digit = (keys[at] - lowest) >> shift & mask
            place = places[digit]
            places[digit], spare[place] = place + 1, at
        order, spare = spare, order


@kernel
def deal_keys(keys: Keys, lowest: int, shift: int, places: Positions, dealt: Keys) -> None:
    """As `deal`, for all keys and no items."""
    mask = len(places) - 1
    for key in keys:
        digit = (key - lowest) >> shift & mask
        place = places[digit]
        places[digit], dealt[place] = place + 1, key


@kernel
def take(values: Keys, order: Positions, taken: Keys) -> None:
    """``taken[:] = values[order]``, which NumPy would do through 64-bit indices."""
    for at in range(len(order)):
        taken[at] = values[order[at]]
