"""A stable least-significant-digit radix sort for integer keys.

NumPy's own sort of packed (key, index) words is as fast on some processors, but its AVX-512 code
takes 70 ns a word on AMD's Zen 4. This one also runs on all threads, in slices.
"""

import math
from typing import Any

import numpy as np

from gridfate import runtime
from gridfate._compile import jit
from gridfate._kernels import radix
from gridfate.grid import Array, index_type

DIGIT_BITS = 11  # The places being written to, two for each digit, then fit the second cache.


def sort(keys: Array, below: Any = None, items: Array | None = None) -> tuple[Array, Array]:
    """The keys in order, each with its item or else its index. Only those `below` a limit stay."""
    index = index_type(len(keys))
    if not jit.compiling():
        order = _numpy_order(keys).astype(index)
        order = order if below is None else order[: np.count_nonzero(keys < below)]
        return keys[order], order if items is None else items[order]
    return _radix_sort(keys, below, np.zeros(0, index) if items is None else items)


def _radix_sort(keys: Array, below: Any, items: Array) -> tuple[Array, Array]:
    """Empty `items` stand for the keys' indices."""
    limits = np.iinfo(keys.dtype)

    def bounds(part: slice) -> tuple[int, int]:
        some = keys[part]
        low = int(some.min(initial=limits.max))
        if below is not None and 0 < int(below) - low <= 1 << DIGIT_BITS:
            return low, int(below) - 1  # Near enough, and it saves picking the keys out.
        some = some if below is None else some[some < below]
        return low, int(some.max(initial=limits.min))

    parts = runtime.slices(0, len(keys))
    lows, highs = zip(*runtime.in_parallel("sorting", bounds, parts), strict=True)
    lowest, highest = min(lows), max(highs)
    shifts = _shifts(highest - lowest)
    for shift in shifts:
        keys, items = _by_digit(keys, items, (lowest, highest, shift), shifts.step)
    return keys, items


def _shifts(spread: int) -> range:
    """The lowest bit of each digit, for the fewest and shortest digits that cover a spread."""
    bits = max(spread, 1).bit_length()
    passes = math.ceil(bits / DIGIT_BITS)
    return range(0, bits, math.ceil(bits / passes))


def _order_in_cache(keys: Array) -> Array:
    lowest, index = int(keys.min()), index_type(len(keys))
    shifts = _shifts(int(keys.max()) - lowest)
    orders = np.arange(len(keys), dtype=index), np.empty(len(keys), index)
    radix.order_in_cache(keys, lowest, np.array(shifts), np.empty(1 << shifts.step, index), *orders)
    return orders[len(shifts) % 2]


def first_places(
    keys: Array, parts: list[slice], digit: tuple[int, int, int], bits: int
) -> tuple[Array, Array]:
    """The offsets of a parallel counting sort: by part and digit, and by digit with the total last.

    `digit` is the lowest key, the highest that is kept, and the digit's shift.
    """
    counts = np.zeros((len(parts), 1 << bits), np.int64)
    runtime.in_parallel(
        "sorting",
        lambda at: radix.count_digits(keys[parts[at]], *digit, counts[at]),
        range(len(parts)),
    )
    starts = np.append(0, np.cumsum(counts.T))
    return starts[:-1].reshape(-1, len(parts)).T.copy(), starts[:: len(parts)]


def _by_digit(
    keys: Array, items: Array, digit: tuple[int, int, int], bits: int
) -> tuple[Array, Array]:
    """One pass of a stable counting sort, on all threads."""
    parts = runtime.slices(0, len(keys))
    places, cuts = first_places(keys, parts, digit, bits)
    dealt = runtime.empty(cuts[-1], keys.dtype), runtime.empty(cuts[-1], items.dtype)

    def deal(at: int) -> None:
        part = parts[at]
        radix.deal(keys[part], items[part], part.start, *digit, places[at], *dealt)

    runtime.in_parallel("sorting", deal, range(len(parts)))
    return dealt


def _numpy_order(keys: Array) -> Array:
    """Without Numba: NumPy has a radix sort too, for 16 bits at a time."""
    order = np.arange(len(keys))
    if len(keys):
        rest = (keys.astype(np.int64) - keys.min()).view(np.uint64)
        for shift in range(0, int(rest.max()).bit_length(), 16):
            order = order[np.argsort((rest >> shift).astype(np.uint16)[order], kind="stable")]
    return order


def sort_in_place(keys: Array) -> None:
    """``keys.sort()``, on one thread."""
    if not jit.compiling() or len(keys) <= runtime.SLICE // 32:
        keys.sort()
        return
    lowest, highest = int(keys.min()), int(keys.max())
    shifts, parts = _shifts(highest - lowest), runtime.slices(0, len(keys))
    source, dealt = keys, runtime.empty(len(keys), keys.dtype)
    for shift in shifts:
        counts = np.zeros(1 << shifts.step, np.int64)
        for part in parts:
            radix.count_digits(source[part], lowest, highest, shift, counts)
        places = np.cumsum(counts) - counts
        for part in parts:
            radix.deal_keys(source[part], lowest, shift, places, dealt)
        source, dealt = dealt, source
    keys[:] = source


def stable_order(keys: Array) -> Array:
    """The indices that sort `keys`, equal keys in their given order."""
    if jit.compiling() and 0 < len(keys) <= runtime.SLICE:
        return _order_in_cache(keys)
    return sort(keys)[1]


def gather(values: Array, order: Array) -> Array:
    """``values[order]`` on all threads, with no 64-bit copy of the indices and no check of them."""
    taken = runtime.empty(len(order), values.dtype)
    # Other types would each be compiled, for little gain.
    compiled = jit.compiling() and values.dtype == order.dtype == np.int32

    def take(part: slice) -> None:
        if compiled:
            radix.take(values, order[part], taken[part])
        else:
            values.take(order[part], out=taken[part], mode="clip")

    if len(order) <= runtime.SLICE:
        take(slice(None))
    else:
        runtime.in_parallel("sorting", take, runtime.slices(0, len(order)))
    return taken
