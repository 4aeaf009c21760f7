"""The graph of flow between tiles: itself a drainage problem, with a node for each tile's sinks."""

from typing import NamedTuple

import numpy as np

from gridfate._engine.flow.network import Network
from gridfate._engine.flow.sinks import Sinks
from gridfate.encodings import INTO_NODATA
from gridfate.grid import Array, index_type
from gridfate.tiled.tile import NONE, TileSurvey


class TileBasins(NamedTuple):
    """The basins of the whole raster: their sinks, one node of each, and each node's basin."""

    sinks: Sinks
    heads: Array
    by_node: Array


class Seams:
    """Joins the tiles' surveys into one network, whose nodes are real sinks and exits from tiles.

    A real sink is its own successor, and an exit leads to the node that its target drains to. Nodes
    are numbered tile by tile, and `entries` lists the exits by the tile that they lead into. A tile
    may have an empty survey, and then walks end before it.
    """

    def __init__(self, surveys: list[TileSurvey], whole: tuple[int, int]) -> None:
        self.width, self.index = whole[1], index_type(whole[0] * whole[1])
        self.first_node = np.cumsum([0, *(len(survey.sink) for survey in surveys)])
        first_rim = np.cumsum([0, *(len(survey.rim) for survey in surveys)])
        self.found = found = TileSurvey(*map(np.concatenate, zip(*surveys, strict=True)))

        exits, by_cell = np.flatnonzero(found.target >= 0), np.argsort(found.rim)
        rim = by_cell.take(found.rim[by_cell].searchsorted(found.target[exits]), mode="clip")
        unknown = found.rim[rim] != found.target[exits]
        self._open, blocked = exits[unknown], unknown | (found.rim_sink[rim] == 0)
        found.code[exits[blocked]] = INTO_NODATA
        order = np.flatnonzero(~blocked)[np.argsort(rim[~blocked], kind="stable")]
        self.entries, self.entry_rim = exits[order], rim[order]
        self.first_entry = self.entry_rim.searchsorted(first_rim)

        self.successor = np.arange(len(found.sink))
        tile_of_entry = np.repeat(self.first_node[:-1], np.diff(self.first_entry))
        self.successor[self.entries] = tile_of_entry + found.rim_sink[self.entry_rim] - 1
        self.network = Network.of_graph(self.successor)
        self.on_loop = np.isin(self.entries, self.network.loop_nodes())
        found.code[self.entries] = 0  # An exit that ends a basin is on a loop.

    def loop_entries(self, tile: int) -> Array:
        """The cells at which loops through several tiles enter one."""
        entering = slice(*self.first_entry[tile : tile + 2])
        return self.found.target.take(self.entries[entering][self.on_loop[entering]])

    def two_cell_loops(self) -> Array:
        """The first of each two cells that point at each other, within a tile or across a seam."""
        sink, target = self.found.sink, self.found.target
        across = (target == sink[self.successor]) & (target[self.successor] == sink)
        return np.asarray(sink[(self.found.length == 2) | (across & (sink < target))])

    def entries_after(self, tile: int, last_cell: int) -> Array | None:
        """The cells at which a walk enters further tiles, once it leaves one by its last cell.

        It is ``None`` if the walk goes on to a tile that has no survey.
        """
        own = slice(*self.first_node[tile : tile + 2])
        if last_cell not in self.found.sink[own]:  # It is on a loop within the tile.
            return NONE
        node = int(own.start + self.found.sink[own].searchsorted(last_cell))
        is_exit = self.at_entries(np.ones(len(self.entries), np.bool_))
        exits: dict[int, None] = {}  # In order, and quick to search: a loop comes back to one.
        while is_exit[node] and node not in exits:
            exits[node] = None
            node = int(self.successor[node])
        return None if node in self._open else self.found.target[np.array(list(exits), np.intp)]

    def first_ahead(self, by_entry: Array) -> Array:
        """For each node, the first number but 0 that its walk meets among those of the entries."""
        numbers = self.at_entries(by_entry)
        successor = np.where(numbers > 0, np.arange(len(numbers)), self.successor)
        return Network.of_graph(successor).inherit(numbers)

    def basins(self, stretches: list[tuple[Array, Array]]) -> TileBasins:
        """`stretches` holds `measure_loops` of each tile that has `loop_entries`."""
        network, looping = self.network, self.entries[self.on_loop]
        lengths, cells = self.found.length.astype(np.int64), self.found.sink.copy()
        if stretches:
            lengths[looping], cells[looping] = map(np.concatenate, zip(*stretches, strict=True))
        cells = network.around_loops(np.minimum, cells)
        order = np.argsort(cells)
        heads = network.heads[order]
        number = np.empty(len(order), self.index)
        number[order] = np.arange(1, len(order) + 1)
        sizes = network.accumulate(self.found.size.astype(np.int64))[heads].astype(self.index)
        lengths = network.around_loops(np.add, lengths)[order].astype(self.index)
        cells = cells[order].astype(self.index)
        sinks = Sinks(cells, self.found.code[heads], lengths, sizes, self.width)
        return TileBasins(sinks, heads, number[network.labels() - 1])

    def at_entries(self, values: Array) -> Array:
        """A value for every node: the given ones for the entries, and 0 for the rest."""
        by_node = np.zeros(len(self.successor), np.int64)
        by_node[self.entries] = values
        return by_node

    def steps(self, rim_steps: Array) -> Array:
        """The steps from each node onward, given those within tiles from every rim."""
        return self.network.distances(self.at_entries(rim_steps[self.entry_rim] + 1))
