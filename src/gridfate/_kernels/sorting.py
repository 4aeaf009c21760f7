"""A stable argsort for integer keys, several times as fast as NumPy's."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridfate import runtime


def stable_order(keys: NDArray[Any], index: type[np.signedinteger] = np.intp) -> NDArray[Any]:
    """The indices that sort `keys`, equal keys in their given order.

    Each key is packed with its index in one word, because NumPy sorts plain words with vector
    instructions.
    """
    if len(keys) == 0:
        return np.zeros(0, index)
    lowest, index_bits = int(keys.min()), len(keys).bit_length()
    dropped = max(0, (int(keys.max()) - lowest).bit_length() + index_bits - 62)
    words = np.empty(len(keys), np.int64)
    order = np.empty(len(keys), index)

    def pack(part: slice) -> None:
        word = words[part]
        np.right_shift(keys[part], dropped, out=word, dtype=np.int64)
        word -= lowest >> dropped
        word <<= index_bits
        word |= np.arange(part.start, part.stop)

    def unpack(part: slice) -> None:
        np.bitwise_and(words[part], (1 << index_bits) - 1, out=order[part], casting="unsafe")

    parts = runtime.slices(0, len(keys))
    runtime.in_parallel("sorting", pack, parts)
    sort_in_place(words)
    runtime.in_parallel("sorting", unpack, parts)
    if dropped:  # Only keys that agree in their high bits are out of order, which timsort likes.
        return order[np.argsort(keys[order], kind="stable")]
    return order


def sort_in_place(values: NDArray[Any]) -> None:
    """Sort on all threads, and in pieces short enough for Ctrl-C to be heard between them."""
    pieces = [values]

    def halve(piece: NDArray[Any]) -> list[NDArray[Any]]:
        piece.partition(len(piece) // 2)
        return np.split(piece, [len(piece) // 2])

    def too_long(size: int) -> bool:
        idle_threads = len(pieces) < runtime.get_threads()
        return size > runtime.SLICE * (2 if idle_threads else 32)

    while too_long(len(pieces[0])):
        pieces = [half for pair in runtime.in_parallel("sorting", halve, pieces) for half in pair]
    runtime.in_parallel("sorting", np.ndarray.sort, pieces)


def gather(values: NDArray[Any], order: NDArray[Any]) -> NDArray[Any]:
    """``values[order]`` on all threads, and without a 64-bit copy of the indices."""
    taken = np.empty(len(order), values.dtype)
    runtime.in_parallel(
        "sorting",
        lambda part: values.take(order[part], out=taken[part], mode="clip"),
        runtime.slices(0, len(order)),
    )
    return taken
