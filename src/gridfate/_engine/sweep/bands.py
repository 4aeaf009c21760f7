"""A bucket sort of a grid's cells by key. A *band* is a bucket: a range of keys."""

import itertools
from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from gridfate import runtime
from gridfate._engine.sorting import gather, sort, stable_order
from gridfate._engine.sweep.bins import Bins
from gridfate.grid import Array, Mask

Output = TypeVar("Output")

MOST_BANDS = 250  # So that a cell's band fits a byte.
BATCH = 8  # Bands that are sorted side by side.


def in_order_of_key(
    key: Array, look_up: Callable[[Array], Output], is_wanted: Callable[[slice], Mask] | None = None
) -> Iterator[Output]:
    """Yield `look_up` of the present cells, some at a time, in order of key and then of index.

    It runs on all threads. `is_wanted` says which of a slice of the cells to take.
    """
    limits = _limits(key)
    cells, cuts = _deal(key, limits, is_wanted)

    def in_order(part: slice) -> Output:
        keys = gather(key, cells[part])
        is_level = keys.min() == keys.max()
        return look_up(cells[part] if is_level else gather(cells[part], stable_order(keys)))

    parts: list[slice] = []
    for at, (start, stop) in enumerate(itertools.pairwise(cuts)):
        if start < stop:
            is_one_key = at > 0 and limits[at - 1] == limits[at] - 1
            parts += runtime.slices(start, stop, runtime.SLICE // 4 if is_one_key else stop - start)
    light = len(cells) < runtime.SLICE // 4
    for batch in runtime.in_turn("measuring pieces", runtime.slices(0, len(parts), BATCH)):
        yield from runtime.in_parallel(None, in_order, parts[batch], light=light)


def _limits(key: Array) -> Array:
    """The last key of each band, chosen from a sample so that each can be sorted in cache."""
    absent = key.dtype.type(np.iinfo(key.dtype).max)
    sample = np.sort(key[:: len(key) // 4096 | 1])
    step = max(len(sample) * runtime.SLICE // (4 * len(key)), len(sample) // MOST_BANDS + 1)
    limits = np.minimum(np.append(sample[step::step], absent), absent - 1)
    # A limit that repeats is a common key, which gets a band to itself.
    return np.union1d(limits, limits[1:][limits[1:] == limits[:-1]] - 1)


def _deal(
    key: Array, limits: Array, is_wanted: Callable[[slice], Mask] | None
) -> tuple[Array, list[int]]:
    """The cells in order of band, and where each band begins."""
    band = Bins(limits, len(key)).of(key)
    if is_wanted:
        runtime.in_parallel(
            "sorting",
            lambda part: np.copyto(band[part], len(limits), where=~is_wanted(part)),
            runtime.slices(0, len(key)),
        )
    bands, cells = sort(band, below=len(limits))
    return cells, bands.searchsorted(np.arange(len(limits) + 1, dtype=bands.dtype)).tolist()
