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

NOW, FREE, SPARE, CAPACITY = range(4)
BLOCK = 32  # Entries that lie together. With a link for each, reading them would wait at every one.


class Wheel(NamedTuple):
    """A bucket is a linked list of blocks, which fill from the end. Entry 0 ends a list."""

    state: Counts  # The present year, the first unused block, and the room left and in all.
    head: Positions  # The newest entry of each bucket.
    following: Positions  # The entry that comes after each block, or the next unused block.
    cell: CellIds
    year: Years


def new_wheel(index: type[np.signedinteger], years: type[np.signedinteger] = np.int32) -> Wheel:
    year, cell = np.zeros(BLOCK, years), np.zeros(BLOCK, index)
    # The state changes constantly, so it must not share a cache line with another thread's.
    state, head = np.zeros(64, np.int64)[32:36], np.zeros(256 * year.itemsize, index)
    return Wheel(state, head, np.zeros(1, index), cell, year)


def with_room(wheel: Wheel, entries: int) -> Wheel:
    """The same queue, able to take this many more entries."""
    if wheel.state[SPARE] >= entries:
        return wheel
    wheel.state[[SPARE, CAPACITY]] += max(entries, wheel.state[CAPACITY] // 2)
    # Each bucket has a block that is partly used, and so has one that is being dealt out.
    capacity, old = int(wheel.state[CAPACITY]), len(wheel.following)
    new = max(capacity // BLOCK + min(capacity, len(wheel.head)) + 3, old + 1)
    chain = np.arange(old + 1, new + 1, dtype=wheel.following.dtype)
    chain[-1] = wheel.state[FREE]
    wheel.state[FREE] = old
    return wheel._replace(
        following=np.concatenate([wheel.following, chain]),
        cell=np.pad(wheel.cell, (0, BLOCK * len(chain))),
        year=np.pad(wheel.year, (0, BLOCK * len(chain))),
    )


@helper
def is_empty(wheel: Wheel) -> bool:
    empty: bool = wheel.state[SPARE] == wheel.state[CAPACITY]
    return empty


@helper
def _file(wheel: Wheel, cell: int, year: int) -> None:
    difference = year ^ wheel.state[NOW]
    bucket = year & 255
    if difference >= 1 << 8:
        byte = 1 + (difference >= 1 << 16)
        while difference >> 8 * byte >= 1 << 8:
            byte += 1
        bucket = 256 * byte + (year >> 8 * byte & 255)
    entry = wheel.head[bucket]
    if entry % BLOCK == 0:
        block = wheel.state[FREE]
        wheel.state[FREE], wheel.following[block] = wheel.following[block], entry
        entry = BLOCK * (block + 1)
    wheel.head[bucket] = entry - 1
    wheel.cell[entry - 1], wheel.year[entry - 1] = cell, year


@helper
def _leave(wheel: Wheel, entry: int) -> int:
    """The next entry of a bucket. A block is freed as its last is left."""
    if (entry + 1) % BLOCK:
        return entry + 1
    block = entry // BLOCK
    following: int = wheel.following[block]
    wheel.following[block], wheel.state[FREE] = wheel.state[FREE], block
    return following


@helper
def push(wheel: Wheel, cell: int, year: int) -> None:
    wheel.state[SPARE] -= 1
    _file(wheel, cell, year)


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
            _file(wheel, wheel.cell[entry], wheel.year[entry])
            entry = _leave(wheel, entry)
        bucket = 0
    return False


@helper
def pop_due(wheel: Wheel, cells: CellIds) -> int:
    """Take as many cells of the present year as fit, and return their number."""
    bucket, count = wheel.state[NOW] & 255, 0
    entry = wheel.head[bucket]
    while entry != 0 and count < len(cells):
        cells[count] = wheel.cell[entry]
        count += 1
        entry = _leave(wheel, entry)
    wheel.head[bucket] = entry
    wheel.state[SPARE] += count
    return count
