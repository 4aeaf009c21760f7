"""Many moments of one sweep, measured together."""

import numpy as np

from gridfate import runtime
from gridfate._compile import jit
from gridfate._engine.sorting import gather, sort
from gridfate._engine.sweep.sweep import Sweep, joined
from gridfate._kernels.sweep import tallies
from gridfate.grid import Array, index_type


class Ladder:
    """Some ascending keys. A cell's step is the first of them at which it is present."""

    def __init__(self, limits: Array, cells: int) -> None:
        self._limits = np.insert(limits, len(limits), np.iinfo(limits.dtype).max)
        self.index = np.uint8 if len(limits) < 255 else index_type(len(limits))
        lowest, highest = int(limits[0]), int(limits[-1]) + 1
        bits = min(max(2 * len(limits), 1 << 14), max(cells, 2)).bit_length()
        self._shift = max((highest - lowest).bit_length() - bits, 0)
        first, last = lowest >> self._shift, highest >> self._shift
        starts = first + np.arange(1, last - first + 1) << self._shift
        self._guide = np.r_[0, limits.searchsorted(starts), len(limits)].astype(
            index_type(len(limits))
        )

    def __len__(self) -> int:
        return len(self._limits) - 1

    def steps(self, keys: Array) -> Array:
        steps = runtime.empty(len(keys), self.index)

        def find(part: slice) -> None:
            tallies.find_steps(keys[part], self._limits, self._shift, self._guide, steps[part])

        runtime.in_parallel("measuring", find, runtime.slices(0, len(keys)))
        return steps


def largest_pieces(sweep: Sweep, ladder: Ladder) -> Array:
    """The cells of the largest piece at each step."""
    jit.expect(2 * sweep.frame.size)
    links, largest = joined(sweep.forest), np.zeros(len(ladder), sweep.frame.index)
    link_steps, order = sort(ladder.steps(links.key))  # Any order will do within a step.
    ends = gather(links.first, order), gather(links.second, order)
    del links, order
    steps, basins = sort(ladder.steps(sweep.key), below=len(ladder), items=sweep.basin)
    parent, link = sweep.singletons(), 0
    state = (link_steps, *ends, parent, np.zeros_like(parent), largest)
    for part in runtime.in_turn("measuring", runtime.slices(0, len(steps))):
        link = tallies.note_largest(steps[part], basins[part], link, *state)
    return np.maximum.accumulate(largest)
