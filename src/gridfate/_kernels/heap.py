"""A binary heap, for real keys of any spread. It has its least entry first."""

from typing import NamedTuple

from gridfate._compile.hints import prefetch
from gridfate._compile.jit import helper
from gridfate._kernels.buffers import Amounts, NodeIds


class Heap(NamedTuple):
    key: Amounts
    item: NodeIds


@helper
def _sift_up(heap: Heap, at: int, key: float, item: int) -> None:
    while at > 0 and key < heap.key[(at - 1) >> 1]:
        above = (at - 1) >> 1
        heap.key[at], heap.item[at] = heap.key[above], heap.item[above]
        at = above
    heap.key[at], heap.item[at] = key, item


@helper
def push(heap: Heap, size: int, key: float, item: int) -> int:
    """Add an entry, and return the new size."""
    _sift_up(heap, size, key, item)
    return size + 1


@helper
def pop(heap: Heap, size: int) -> int:
    """Drop the first entry, and return the new size.

    The gap sinks to the bottom with no branch to mispredict, and the last entry rises from there.
    """
    size -= 1
    at, below = 0, 1
    while below < size:
        for ahead in (0, 8):  # The entries three levels further down.
            prefetch(heap.key, 8 * below + 7 + ahead)
        prefetch(heap.item, 8 * below + 7)
        below += (below + 1 < size) & (heap.key[below + 1] < heap.key[below])
        heap.key[at], heap.item[at] = heap.key[below], heap.item[below]
        at, below = below, 2 * below + 1
    _sift_up(heap, at, heap.key[size], heap.item[size])
    return size
