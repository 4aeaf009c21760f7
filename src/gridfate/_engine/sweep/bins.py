"""Measure a sweep at many thresholds in one pass, by binning its keys."""

import numpy as np

from gridfate import runtime
from gridfate._compile import jit
from gridfate._engine.sorting import gather, sort
from gridfate._engine.sweep.sweep import Sweep, joined
from gridfate._kernels.sweep import tallies
from gridfate.grid import Array, index_type


class Bins:
    """Ascending limits. A key's bin is the index of the first limit that is not below it.

    It equals ``np.searchsorted``, but a look-up table on the high bits leaves little to bisect.
    """

    def __init__(self, limits: Array, cells: int) -> None:
        self._limits = np.insert(limits, len(limits), np.iinfo(limits.dtype).max)
        self.index = np.uint8 if len(limits) < 255 else index_type(len(limits))
        lowest, highest = int(limits[0]), int(limits[-1]) + 1
        bits = min(max(2 * len(limits), 1 << 14), max(cells, 2)).bit_length()
        self._shift = max((highest - lowest).bit_length() - bits, 0)
        first, last = lowest >> self._shift, highest >> self._shift
        starts = first + np.arange(1, last - first + 1) << self._shift
        guide = np.r_[0, limits.searchsorted(starts), len(limits)]
        self._guide = guide.astype(index_type(len(limits)))

    def __len__(self) -> int:
        return len(self._limits) - 1

    def of(self, keys: Array) -> Array:
        bins = runtime.empty(len(keys), self.index)

        def find(part: slice) -> None:
            tallies.find_bins(keys[part], self._limits, self._shift, self._guide, bins[part])

        runtime.in_parallel("measuring", find, runtime.slices(0, len(keys)))
        return bins


def largest_pieces(sweep: Sweep, bins: Bins) -> Array:
    """The number of cells in the largest piece at each limit."""
    jit.expect(2 * sweep.frame.size)
    links, largest = joined(sweep.forest), np.zeros(len(bins), sweep.frame.index)
    link_bins, order = sort(bins.of(links.key))  # Any order will do within a bin.
    ends = gather(links.first, order), gather(links.second, order)
    del links, order
    cell_bins, basins = sort(bins.of(sweep.key), below=len(bins), items=sweep.basin)
    parent, link = sweep.singletons(), 0
    state = (link_bins, *ends, parent, np.zeros_like(parent), largest)
    for part in runtime.in_turn("measuring", runtime.slices(0, len(cell_bins))):
        link = tallies.note_largest(cell_bins[part], basins[part], link, *state)
    return np.maximum.accumulate(largest)
