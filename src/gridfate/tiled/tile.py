"""The work on one tile. Each function here is a Dask task, and needs no neighbouring tile."""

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
    """A tile's own drainage, in which a walk ends where it leaves the tile."""

    def __init__(
        self, code: Array, window: Window, whole: tuple[int, int], wrap: tuple[int, ...]
    ) -> None:
        self.window, self.whole, self.wrap = window, whole, wrap
        self.shape, self.index = code.shape, index_type(whole[0] * whole[1])
        height, width = code.shape
        self.stride = width + MARGIN
        sides = np.add.outer(np.arange(height) * self.stride, [0, width - 1])
        self.rim = np.union1d(
            sides, np.add.outer([0, (height - 1) * self.stride], np.arange(width))
        )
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
        origin = self.window.rows.start, self.window.cols.start
        return _widened(as_weights(as_grid(block, "weights"), self.grid(self.code), origin), 0)


def survey(tile: Tile) -> TileSurvey:
    network, labels = tile.network, tile.network.labels()
    sizes = np.zeros(len(network.heads) + 1, network.index)
    count_labels(labels, sizes)
    return TileSurvey(
        sink=tile.to_whole(network.heads),
        code=tile.code[network.heads],
        length=network.lengths,
        size=sizes[1:],
        target=tile.exit_targets(network.heads),
        rim=tile.to_whole(tile.rim),
        rim_sink=labels[tile.rim],
    )


def measure_loops(tile: Tile, loop_entries: Array) -> tuple[Array, Array]:
    """For each stretch of a loop through other tiles: its length, and its first cell."""
    cells, lengths = tile.stretches(loop_entries)
    return lengths, tile.to_whole(np.minimum.reduceat(cells, np.cumsum(lengths) - lengths))


def measure_steps(tile: Tile, loop_entries: Array) -> tuple[Array, Array]:
    """The steps within the tile: from each cell of its rim, and the most to each sink."""
    longest = np.zeros(len(tile.network.heads) + 1, tile.index)
    within = tile.network.distances(_strides(tile, loop_entries))
    np.maximum.at(longest, tile.network.labels(), within)
    return within[tile.rim], longest[1:]


def weigh(tile: Tile, block: Any) -> tuple[Array, float]:
    """The weight that reaches each sink from within the tile, and a bound for overflow."""
    weights = tile.weights(block)
    bound = absolute_total(weights)
    return tile.network.accumulate(weights)[tile.network.heads], bound


def labels(tile: Tile, basins: Array) -> Array:
    return tile.spread(basins, np.zeros(len(tile.code), tile.index))


def steps(tile: Tile, beyond: Array, loop_entries: Array) -> Array:
    return tile.spread(beyond, _strides(tile, loop_entries))


def _strides(tile: Tile, loop_entries: Array) -> Array:
    """1 for each cell, but 0 on nodata and along the loops through other tiles."""
    strides = tile.ones(tile.index)
    strides[tile.stretches(loop_entries)[0]] = 0
    return strides


def accumulation(
    tile: Tile, entries: Array, inflows: Array, on_loop: Array, block: Any = None
) -> Array:
    """Where an entry is on a loop, its inflow is the total of its whole basin."""
    values = tile.ones(tile.index) if block is None else tile.weights(block)
    np.add.at(values, tile.to_own(entries[~on_loop]), inflows[~on_loop])
    tile.network.accumulate(values)
    cells, lengths = tile.stretches(entries[on_loop])
    values[cells] = np.repeat(inflows[on_loop], lengths)
    return tile.grid(values)


def stopped(tile: Tile, cells: Array, numbers: Array) -> Array:
    """The number of the first of some cells on each walk, or 0. Of two for a cell, the later."""
    values = np.zeros(len(tile.code), numbers.dtype)
    if len(cells):
        code, stops = tile.code.copy(), tile.to_own(cells)
        code[stops], values[stops] = PIT, numbers
        Network.of_grid(code.reshape(-1, tile.stride)).inherit(values)
    return tile.grid(values)


def walks(tile: Tile, starts: Array) -> Array:
    """Each start's walk: to its exit or its sink, or once round a loop within the tile."""
    network, own = tile.network, tile.to_own(starts)
    lengths = network.distances(tile.ones(network.index))[own]
    lengths += network.lengths[network.labels()[own] - 1]
    cells = tile.to_whole(network.walk(own, lengths))
    return np.fromiter(np.split(cells, np.cumsum(lengths)[:-1]), object, len(starts))


def successors(tile: Tile, cells: Array) -> Array:
    """Within the tile or beyond it. A cell that leads nowhere is its own."""
    own = tile.to_own(cells)
    within = tile.to_whole(own + offsets_for(tile.stride)[tile.code[own]])
    beyond = tile.exit_targets(own)
    return np.where(beyond < 0, within, beyond)
