"""The drainage of one tile, which needs no neighbouring tile."""

from typing import Any, NamedTuple

import numpy as np

from gridfate._base.result import lazy
from gridfate._engine.flow.directions import seal
from gridfate._engine.flow.network import Network, offsets_for
from gridfate._engine.flow.walks import absolute_total, as_weights
from gridfate._kernels.flow.successors import count_labels
from gridfate.encodings import EDGE, NODATA, PIT, STEPS
from gridfate.grid import Array, as_grid, index_type
from gridfate.tiled.tiling import Window

NONE = np.zeros(0, np.int64)
# Columns of nodata added to a tile. At a width that is a power of two, as tiles have, the cells
# of a column all compete for one place in the cache, which more than doubles the time.
MARGIN = 24


class TileSurvey(NamedTuple):
    """All that the other tiles need to know of one. Cells are flat indices of the whole raster."""

    sink: Array  # Where walks end within the tile: at a real sink, or at an exit.
    code: Array
    length: Array
    size: Array
    target: Array  # The cell in another tile that an exit leads to; -1 for a real sink.
    rim: Array  # The tile's outermost cells, where walks can enter,
    rim_sink: Array  # with the number from 1 of the sink that each reaches (0 on nodata).


def _widened(values: Array, fill: int) -> Array:
    return np.pad(values, ((0, 0), (0, MARGIN)), constant_values=fill).ravel()


class Tile:
    """A tile's own drainage, in which a walk ends at its *exit*: the cell that leaves the tile.

    An *entry* is a cell that another tile's exit leads to.
    """

    def __init__(
        self, code: Array, window: Window, whole: tuple[int, int], wrap: tuple[int, ...]
    ) -> None:
        self.window, self.whole, self.wrap = window, whole, wrap
        self.shape, self.index = code.shape, index_type(whole[0] * whole[1])
        self.stride = code.shape[1] + MARGIN
        rows, cols = np.concatenate(window.rim(), axis=1)
        self.rim = np.unique(rows * self.stride + cols)
        self.rim_code = code[np.divmod(self.rim, self.stride)]
        self.code = _widened(seal(code), NODATA)

    @lazy
    def network(self) -> Network:
        return Network.of_grid(self.code.reshape(-1, self.stride))

    def grid(self, values: Array) -> Array:
        """Flat values as the tile's raster."""
        return values.reshape(-1, self.stride)[:, : self.shape[1]]

    def to_whole(self, cells: Array) -> Array:
        return self.window.to_whole(*np.divmod(cells, self.stride))

    def to_own(self, cells: Array) -> Array:
        rows, cols = self.window.to_own(cells)
        return np.asarray(rows * self.stride + cols)

    def ones(self, dtype: Any) -> Array:
        return np.asarray(self.code != NODATA, dtype)

    def exit_targets(self, heads: Array) -> Array:
        """The cell of the raster to which each of some own cells leaves the tile, or -1."""
        height, width = self.whole
        leaving = np.flatnonzero(self.code[heads] == EDGE)
        code = self.rim_code[self.rim.searchsorted(heads[leaving]).clip(max=len(self.rim) - 1)]
        # A cell can also be an edge sink by its own code, and then it leads nowhere.
        stepping = (code < len(STEPS)) & np.isin(heads[leaving], self.rim)
        leaving, steps = leaving[stepping], np.array(STEPS)[code[stepping]]
        rows, cols = np.divmod(self.to_whole(heads[leaving]), width) + steps.T
        rows = rows % height if 0 in self.wrap else rows
        cols = cols % width if 1 in self.wrap else cols
        on_map = (rows >= 0) & (rows < height) & (cols >= 0) & (cols < width)
        targets = np.full(len(heads), -1, np.int64)
        targets[leaving[on_map]] = (rows * width + cols)[on_map]
        return targets

    def stretches(self, entries: Array) -> tuple[Array, Array]:
        """The cells of walks from some entries to their exits, and the length of each walk."""
        if not len(entries):
            return NONE, NONE
        starts = self.to_own(entries)
        lengths = self.network.distances(self.ones(self.network.index))[starts] + 1
        return self.network.walk(starts, lengths), lengths

    def spread(self, by_sink: Array, values: Array) -> Array:
        """Give each sink its value, and add to each cell the values along its walk."""
        self.network.set_loops(values, by_sink)
        return self.grid(self.network.inherit(values))

    def weights(self, block: Any) -> Array:
        weights = as_grid(block, "weights")
        return _widened(as_weights(weights, self.grid(self.code), self.window.origin), 0)

    def survey(self) -> TileSurvey:
        network, labels = self.network, self.network.labels()
        sizes = np.zeros(len(network.heads) + 1, network.index)
        count_labels(labels, sizes)
        return TileSurvey(
            sink=self.to_whole(network.heads),
            code=self.code[network.heads],
            length=network.lengths,
            size=sizes[1:],
            target=self.exit_targets(network.heads),
            rim=self.to_whole(self.rim),
            rim_sink=labels[self.rim],
        )

    def measure_loops(self, loop_entries: Array) -> tuple[Array, Array]:
        """For each stretch of a loop through other tiles: its length, and its first cell."""
        cells, lengths = self.stretches(loop_entries)
        return lengths, self.to_whole(np.minimum.reduceat(cells, np.cumsum(lengths) - lengths))

    def measure_steps(self, loop_entries: Array) -> tuple[Array, Array]:
        """The steps within the tile: from each cell of its rim, and the most to each sink."""
        longest = np.zeros(len(self.network.heads) + 1, self.index)
        within = self.network.distances(self._strides(loop_entries))
        np.maximum.at(longest, self.network.labels(), within)
        return within[self.rim], longest[1:]

    def weigh(self, block: Any) -> tuple[Array, float]:
        """The weight that reaches each sink from within the tile, and a bound for overflow."""
        weights = self.weights(block)
        bound = absolute_total(weights)
        return self.network.accumulate(weights)[self.network.heads], bound

    def labels(self, basins: Array) -> Array:
        return self.spread(basins, np.zeros(len(self.code), self.index))

    def steps(self, beyond: Array, loop_entries: Array) -> Array:
        return self.spread(beyond, self._strides(loop_entries))

    def _strides(self, loop_entries: Array) -> Array:
        """1 for each cell, but 0 on nodata and along the loops through other tiles."""
        strides = self.ones(self.index)
        strides[self.stretches(loop_entries)[0]] = 0
        return strides

    def accumulation(
        self, entries: Array, inflows: Array, on_loop: Array, block: Any = None
    ) -> Array:
        """Where an entry is on a loop, its inflow is the total of its whole basin."""
        values = self.ones(self.index) if block is None else self.weights(block)
        np.add.at(values, self.to_own(entries[~on_loop]), inflows[~on_loop])
        self.network.accumulate(values)
        cells, lengths = self.stretches(entries[on_loop])
        values[cells] = np.repeat(inflows[on_loop], lengths)
        return self.grid(values)

    def sum_from_rim(self, *rasters: Array) -> list[Array]:
        """The rim, the entry that each of its walks reaches or -1, and the sums on the way."""
        targets = np.append(-1, self.exit_targets(self.network.heads))
        sums = (self.network.inherit(_widened(values, 0))[self.rim] for values in rasters)
        return [self.to_whole(self.rim), targets[self.network.labels()[self.rim]], *sums]

    def summed(self, raster: Array, beyond: Array) -> Array:
        """The sum of a raster along each walk, given what lies `beyond` the tile for its rim."""
        values, exits = _widened(raster, 0), self.code[self.rim] == EDGE
        values[self.rim[exits]] += beyond[exits]
        return self.grid(self.network.inherit(values))

    def stopped(self, cells: Array, numbers: Array) -> Array:
        """The number of the first of some cells on each walk, or 0. A repeat takes its last."""
        values = np.zeros(len(self.code), numbers.dtype)
        if len(cells):
            code, stops = self.code.copy(), self.to_own(cells)
            code[stops], values[stops] = PIT, numbers
            Network.of_grid(code.reshape(-1, self.stride)).inherit(values)
        return self.grid(values)

    def walks(self, starts: Array) -> Array:
        """Each start's walk: to its exit or its sink, or once round a loop within the tile."""
        network, own = self.network, self.to_own(starts)
        lengths = network.distances(self.ones(network.index))[own]
        lengths += network.lengths[network.labels()[own] - 1]
        cells = self.to_whole(network.walk(own, lengths))
        return np.fromiter(np.split(cells, np.cumsum(lengths)[:-1]), object, len(starts))

    def successors(self, cells: Array) -> Array:
        """Within the tile or beyond it. A cell that leads nowhere is its own."""
        own = self.to_own(cells)
        within = self.to_whole(own + offsets_for(self.stride)[self.code[own]])
        beyond = self.exit_targets(own)
        return np.where(beyond < 0, within, beyond)
