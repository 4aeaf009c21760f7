"""A priority queue of cells by year, for years that never go back.

It is a radix heap in base 256. An entry waits in the bucket of the highest byte in which its year
differs from the present, and moves down at most once for each byte, however far off the year is.
"""

from typing import NamedTuple

import numpy as np

from gridfate._kernels.buffers import (
    CellIds,
    Counts,
    Positions,
    Years,
)
from gridfate._kernels.jit import helper

NOW, FREE, SPARE = range(3)


class Wheel(NamedTuple):
    """Buckets are linked lists of entries. Entry 0 ends a list."""

    state: Counts  # The present year, the first unused entry, and how many are unused.
    head: Positions
    following: Positions
    cell: CellIds
    year: Years


def new_wheel(index: type[np.signedinteger], years: type[np.signedinteger] = np.int32) -> Wheel:
    year = np.zeros(1, years)
    following, cell = np.zeros((2, 1), index)
    # The state changes constantly, so it must not share a cache line with another thread's.
    state, head = np.zeros(64, np.int64)[32:35], np.zeros(256 * year.itemsize, index)
    return Wheel(state, head, following, cell, year)


def with_room(wheel: Wheel, entries: int) -> Wheel:
    """The same queue, able to take this many more entries."""
    if wheel.state[SPARE] >= entries:
        return wheel
    size = len(wheel.cell)
    extra = max(entries, size // 2)
    chain = np.arange(size + 1, size + extra + 1, dtype=wheel.following.dtype)
    chain[-1] = wheel.state[FREE]
    wheel.state[FREE] = size
    wheel.state[SPARE] += extra
    return wheel._replace(
        following=np.concatenate([wheel.following, chain]),
        cell=np.pad(wheel.cell, (0, extra)),
        year=np.pad(wheel.year, (0, extra)),
    )


@helper
def is_empty(wheel: Wheel) -> bool:
    empty: bool = wheel.state[SPARE] == len(wheel.cell) - 1
    return empty


@helper
def _file(wheel: Wheel, entry: int, year: int) -> None:
    difference = year ^ wheel.state[NOW]
    bucket = year & 255
    if difference >= 1 << 8:
        byte = 1 + (difference >= 1 << 16)
        while difference >> 8 * byte >= 1 << 8:
            byte += 1
        bucket = 256 * byte + (year >> 8 * byte & 255)
    wheel.following[entry] = wheel.head[bucket]
    wheel.head[bucket] = entry


@helper
def push(wheel: Wheel, cell: int, year: int) -> None:
    entry = wheel.state[FREE]
    wheel.state[FREE] = wheel.following[entry]
    wheel.state[SPARE] -= 1
    wheel.cell[entry], wheel.year[entry] = cell, year
    _file(wheel, entry, year)


@helper
def advance(wheel: Wheel) -> bool:
    """Move the present to the earliest year queued. False if the queue is empty."""
    bucket = wheel.state[NOW] & 255
    while not is_empty(wheel):
        while wheel.head[bucket] == 0:
            bucket += 1
        entry = wheel.head[bucket]
        shift = 8 * (bucket >> 8)
        wheel.state[NOW] = (wheel.state[NOW] >> shift & ~255 | bucket & 255) << shift
        if shift == 0:
            return True
        wheel.head[bucket] = 0
        while entry != 0:
            following = wheel.following[entry]
            _file(wheel, entry, wheel.year[entry])
            entry = following
        bucket = 0
    return False


@helper
def pop_due(wheel: Wheel, cells: CellIds) -> int:
    """Take as many cells of the present year as fit, and return their number."""
    bucket, count = wheel.state[NOW] & 255, 0
    entry, free = wheel.head[bucket], wheel.state[FREE]
    while entry != 0 and count < len(cells):
        cells[count] = wheel.cell[entry]
        count += 1
        following = wheel.following[entry]
        wheel.following[entry] = free
        entry, free = following, entry
    wheel.head[bucket], wheel.state[FREE] = entry, free
    wheel.state[SPARE] += count
    return count
