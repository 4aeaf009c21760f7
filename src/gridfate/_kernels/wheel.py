"""A priority queue of cells by year, for years that never go back.

It is a radix heap in base 256. An entry waits in the bucket of the highest byte in which its year
differs from the present, and moves down at most three times, however far off the year is.
"""

from typing import NamedTuple

import numpy as np

from gridfate._kernels.jit import Buffer, helper

BUCKETS = 4 * 256
NOW, FREE, SPARE = range(3)


class Wheel(NamedTuple):
    """Buckets are linked lists of entries. Entry 0 ends a list."""

    state: Buffer  # The present year, the first unused entry, and how many are unused.
    head: Buffer
    following: Buffer
    cell: Buffer
    year: Buffer


def new_wheel(index: type[np.signedinteger]) -> Wheel:
    following, cell = np.zeros((2, 1), index)
    # The state changes constantly, so it must not share a cache line with another thread's.
    state, head = np.zeros(64, np.int64)[32:35], np.zeros(BUCKETS, index)
    return Wheel(state, head, following, cell, np.zeros(1, np.int32))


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
        cell=np.resize(wheel.cell, size + extra),
        year=np.resize(wheel.year, size + extra),
    )


@helper
def _file(wheel: Wheel, entry: int, year: int) -> None:
    difference = year ^ wheel.state[NOW]
    byte = (difference >= 1 << 8) + (difference >= 1 << 16) + (difference >= 1 << 24)
    bucket = 256 * byte + (year >> 8 * byte & 255)
    wheel.following[entry] = wheel.head[bucket]
    wheel.head[bucket] = entry


@helper
def push(wheel: Wheel, cell: int, year: int) -> None:
    entry = wheel.state[FREE]
    wheel.state[FREE] = wheel.following[entry]
    wheel.state[SPARE] -= 1
    wheel.cell[entry] = cell
    wheel.year[entry] = year
    _file(wheel, entry, year)


@helper
def advance(wheel: Wheel) -> bool:
    """Move the present to the earliest year queued. False if the queue is empty."""
    bucket = wheel.state[NOW] & 255
    while bucket < BUCKETS:
        entry = wheel.head[bucket]
        if entry == 0:
            bucket += 1
            continue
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
def is_due(wheel: Wheel) -> bool:
    """Whether a cell is queued for the present year."""
    return bool(wheel.head[wheel.state[NOW] & 255] != 0)


@helper
def pop(wheel: Wheel) -> int:
    """Take a cell of the present year."""
    bucket = wheel.state[NOW] & 255
    entry = wheel.head[bucket]
    wheel.head[bucket] = wheel.following[entry]
    wheel.following[entry] = wheel.state[FREE]
    wheel.state[FREE] = entry
    wheel.state[SPARE] += 1
    cell: int = wheel.cell[entry]
    return cell
