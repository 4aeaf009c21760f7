"""The sweep of one tile, and the little of it that other tiles need to know."""

from typing import NamedTuple

import numpy as np

from gridfate._base.result import lazy
from gridfate._compile import jit
from gridfate._engine.frame import Frame
from gridfate._engine.sweep.keyed_cells import KeyedCells
from gridfate._engine.sweep.sweep import Sweep
from gridfate._kernels.sweep import trees
from gridfate._kernels.sweep.merges import Saddles
from gridfate.grid import Array
from gridfate.tiled.tiling import Window


class Outline(NamedTuple):
    """What other tiles need of one: its rim, and only those merges that join two of its ports."""

    keys: list[Array]  # Of the cells of each of the four sides,
    ports: list[Array]  # and the port of each.
    port_count: int
    links: Saddles  # Between ports, with cells of the whole raster.
    pieces: int  # With all of its cells present.


class SweptTile:
    """A tile of framed keys. Its *ports* are the basins that reach its rim.

    They are numbered from 1, and 0 is that of absent cells.
    """

    def __init__(self, key: Array, window: Window, connectivity: int) -> None:
        self.key, self.window, self.connectivity = key, window, connectivity
        self.frame, self.absent = Frame(window.shape), np.iinfo(key.dtype).max

    @lazy
    def sweep(self) -> Sweep:
        return Sweep(self.key, self.frame, self.connectivity)

    @lazy
    def rim(self) -> list[Array]:
        """The framed cells of each side."""
        return [self.framed(*side) for side in self.window.rim()]

    @lazy
    def _rim_basins(self) -> list[Array]:
        return [self.sweep.basins_of(side) for side in self.rim]

    @lazy
    def ports(self) -> Array:
        """The basin of each port."""
        return np.unique(np.concatenate([np.zeros(1, self.frame.index), *self._rim_basins]))

    @lazy
    def rim_ports(self) -> list[Array]:
        return [self.ports.searchsorted(side).astype(side.dtype) for side in self._rim_basins]

    def framed(self, rows: Array, cols: Array) -> Array:
        return self.frame.flat(rows, cols).astype(self.frame.index)

    def to_whole(self, cells: Array) -> Array:
        return self.window.to_whole(*self.frame.unflat(cells))

    def keyed(self, cells: Array) -> KeyedCells:
        """Some framed cells as cells of the whole raster, with their keys."""
        return KeyedCells(self.key[cells], self.to_whole(cells))

    def labels(self, limit: int) -> Array:
        return self.sweep.labels(limit)

    def outline(self) -> Outline:
        sweep, above = self.sweep, self.sweep.tree
        jit.expect(len(above))
        port, other = np.zeros((2, len(above)), above.dtype)
        port[self.ports] = np.arange(len(self.ports))
        trees.link_ports(above, port, other)
        kept = np.flatnonzero(other)
        links = Saddles(*self.keyed(sweep.links.cell[kept - sweep.nodes]), port[kept], other[kept])
        pieces = sweep.nodes - 1 - len(sweep.links.key)
        keys = [self.key[side] for side in self.rim]
        return Outline(keys, self.rim_ports, len(self.ports), links, pieces)
