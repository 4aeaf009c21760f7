"""A priority queue of cells by year, for years that never go back.

It is a radix heap in base 256. An entry waits in the bucket of the highest byte in which its year
differs from the present, and moves down at most once for each byte, however far off the year is.
"""

from typing import NamedTuple

import numpy as np

from gridfate._compile.jit import helper
from gridfate._kernels.buffers import CellIds, Counts, Positions, Scratch, Years

NOW, FREE, SPARE, CAPACITY = range(4)
BLOCK = 32  # Entries that lie together. With a link for each, reading them would wait at every one.


class BucketQueue(NamedTuple):
    """A bucket is a linked list of blocks, which fill from the end. Entry 0 ends a list."""

    state: Counts  # The present year, the first unused block, and the room left and in all.
    head: Positions  # The newest entry of each bucket.
    following: Positions  # The entry that comes after each block, or the next unused block.
    cell: CellIds
    year: Years


def new_queue(
    index: type[np.signedinteger], years: type[np.signedinteger] = np.int32
) -> BucketQueue:
    year, cell = np.zeros(BLOCK, years), np.zeros(BLOCK, index)
    # The state changes constantly, so it must not share a cache line with another thread's.
    state, head = np.zeros(64, np.int64)[32:36], np.zeros(256 * year.itemsize, index)
    return BucketQueue(state, head, np.zeros(1, index), cell, year)


def with_room(queue: BucketQueue, entries: int) -> BucketQueue:
    """The same queue, able to take this many more entries."""
    if queue.state[SPARE] >= entries:
        return queue
    queue.state[[SPARE, CAPACITY]] += max(entries, queue.state[CAPACITY] // 2)
    # Each bucket has a block that is partly used, and so has one that is being dealt out.
    capacity, old = int(queue.state[CAPACITY]), len(queue.following)
    new = max(capacity // BLOCK + min(capacity, len(queue.head)) + 3, old + 1)
    chain = np.arange(old + 1, new + 1, dtype=queue.following.dtype)
    chain[-1] = queue.state[FREE]
    queue.state[FREE] = old
    return queue._replace(
        following=np.concatenate([queue.following, chain]),
        cell=_lengthened(queue.cell, BLOCK * new),
        year=_lengthened(queue.year, BLOCK * new),
    )


def _lengthened(entries: Scratch, length: int) -> Scratch:
    """The new part is not cleared, so blocks that stay unused take no memory."""
    longer = np.empty(length, entries.dtype)
    longer[: len(entries)] = entries
    return longer


@helper
def is_empty(queue: BucketQueue) -> bool:
    empty: bool = queue.state[SPARE] == queue.state[CAPACITY]
    return empty


@helper
def _file(queue: BucketQueue, cell: int, year: int) -> None:
    difference = year ^ queue.state[NOW]
    bucket = year & 255
    if difference >= 1 << 8:
        byte = 1 + (difference >= 1 << 16)
        while difference >> 8 * byte >= 1 << 8:
            byte += 1
        bucket = 256 * byte + (year >> 8 * byte & 255)
    entry = queue.head[bucket]
    if entry % BLOCK == 0:
        block = queue.state[FREE]
        queue.state[FREE], queue.following[block] = queue.following[block], entry
        entry = BLOCK * (block + 1)
    queue.head[bucket] = entry - 1
    queue.cell[entry - 1], queue.year[entry - 1] = cell, year


@helper
def _leave(queue: BucketQueue, entry: int) -> int:
    """The next entry of a bucket. A block is freed as its last is left."""
    if (entry + 1) % BLOCK:
        return entry + 1
    block = entry // BLOCK
    following: int = queue.following[block]
    queue.following[block], queue.state[FREE] = queue.state[FREE], block
    return following


@helper
def push(queue: BucketQueue, cell: int, year: int) -> None:
    queue.state[SPARE] -= 1
    _file(queue, cell, year)


@helper
def advance(queue: BucketQueue) -> bool:
    """Move the present to the earliest year queued. False if the queue is empty."""
    bucket = queue.state[NOW] & 255
    while not is_empty(queue):
        while queue.head[bucket] == 0:
            bucket += 1
        entry = queue.head[bucket]
        shift = 8 * (bucket >> 8)
        queue.state[NOW] = (queue.state[NOW] >> shift & ~255 | bucket & 255) << shift
        if shift == 0:
            return True
        queue.head[bucket] = 0
        while entry != 0:
            _file(queue, queue.cell[entry], queue.year[entry])
            entry = _leave(queue, entry)
        bucket = 0
    return False


@helper
def pop_due(queue: BucketQueue, cells: CellIds) -> int:
    """Take as many cells of the present year as fit, and return their number."""
    bucket, count = queue.state[NOW] & 255, 0
    entry = queue.head[bucket]
    while entry != 0 and count < len(cells):
        cells[count] = queue.cell[entry]
        count += 1
        entry = _leave(queue, entry)
    queue.head[bucket] = entry
    queue.state[SPARE] += count
    return count
