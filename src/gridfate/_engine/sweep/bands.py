"""A bucket sort of a sweep's cells by key. A *band* is a bucket: a range of keys."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._engine.sorting import first_places, gather, stable_order
from gridfate._engine.sweep.bins import Bins
from gridfate._engine.sweep.sweep import Sweep, part_of
from gridfate._kernels.sweep import merges
from gridfate._kernels.sweep.merges import Saddles
from gridfate.grid import Array

MOST_BANDS = 250  # So that a cell's band fits a byte.
ROUND = 0.55  # The share of the cells that is dealt at once, where most keys repeat.
BATCH = 8  # Bands of the usual size that are worked on together.


class Band(NamedTuple):
    """The cells and the links of one range of keys, sorted. `done` links have lower keys."""

    keys: Array
    cells: Array
    basins: Array
    links: Saddles
    done: int


class Bands:
    """Ranges of keys, chosen from a sample so that each can be sorted in cache.

    A key with more cells than that is a band of its own. `rounds` has the bands that are scattered
    together. Each further round is another pass over the grid, and saves memory. That pays where
    most keys repeat, as years do: little else takes any.
    """

    def __init__(self, sweep: Sweep) -> None:
        self._key, self._basin, self._links = sweep.key, sweep.basin, sweep.links
        key, links = self._key, self._links
        sample = np.sort(key[:: len(key) // 4096 | 1])
        step = max(len(sample) * runtime.SLICE // (4 * len(key)), len(sample) // MOST_BANDS + 1)
        limits = np.minimum(np.append(sample[step::step], sweep.absent), sweep.absent - 1)
        # A limit that repeats is a common key, which gets a band to itself.
        limits = np.union1d(limits, limits[1:][limits[1:] == limits[:-1]] - 1)
        self._band, self._parts = Bins(limits, len(key)).of(key), runtime.slices(0, len(key))
        self._places, self._cuts = first_places(self._band, self._parts, (0, len(limits) - 1, 0), 8)
        self._link_cuts = np.append(0, links.key.searchsorted(limits, "right")).tolist()
        self._batch = self._cuts[1:] // (BATCH * step * len(key) // len(sample) + 1)
        keys_repeat = 2 * len(np.unique(sample)) < len(sample)
        self.rounds = _rounds(self._cuts[: len(limits) + 1], ROUND if keys_repeat else 1)

    def deal(self, some: range) -> list[list[Callable[[], Band]]]:
        """Scatter some bands' cells to their buckets, and return batches of tasks to sort them."""
        cuts = self._cuts - self._cuts[some.start]
        types = self._key.dtype, self._basin.dtype, self._basin.dtype
        dealt = [runtime.empty(cuts[some.stop], dtype) for dtype in types]

        def deal(at: int) -> None:  # Keys and basins go along, since fetching them later is slow.
            part, places = self._parts[at], self._places[at] - self._cuts[some.start]
            columns = self._band[part], self._key[part], self._basin[part], part.start
            merges.deal_cells(some.start, some.stop, *columns, places, dealt[0], dealt[1], dealt[2])

        def band(at: int) -> Band:
            keys, cells, basins = (column[cuts[at] : cuts[at + 1]] for column in dealt)
            if len(keys) and keys.min() < keys.max():
                order = stable_order(keys)
                for column in (keys, cells, basins):
                    column[:] = gather(column, order)
            done, stop = self._link_cuts[at : at + 2]
            return Band(keys, cells, basins, part_of(self._links, slice(done, stop)), done)

        runtime.in_parallel("sorting", deal, range(len(self._parts)))
        batches = itertools.groupby(some, self._batch.__getitem__)
        return [[partial(band, at) for at in batch] for _, batch in batches]


def _rounds(cuts: Array, share: float) -> list[range]:
    """Group consecutive bands, up to a share of all cells. A larger band stands alone."""
    ends = [0]
    while ends[-1] < len(cuts) - 1:
        done = cuts[ends[-1]]
        least = cuts[cuts > done].min(initial=cuts[-1])
        ends.append(int(cuts.searchsorted(max(done + share * cuts[-1], least), "right")) - 1)
    return list(itertools.starmap(range, itertools.pairwise(ends)))
