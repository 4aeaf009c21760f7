"""Drain flats that cross tiles, by a distributed breadth-first search.

A *gate* is a flat cell on a tile's rim. Each tile first measures distances from its own *shores*:
the flat cells beside lower or higher ground. It is measured again only if a gate next door offers a
shorter way. After r rounds, every gate is right whose shortest way crosses at most r seams.
"""

import numpy as np

from gridfate._compile import jit
from gridfate._engine.flow.descent import Descent, Flats
from gridfate._engine.flow.network import offsets_for
from gridfate._kernels.flow.flats import FLAT, OFF_FLAT
from gridfate._kernels.flow.gates import GATE, measure_from
from gridfate._kernels.flow.waves import CYCLE, UNREACHED
from gridfate.grid import Array
from gridfate.tiled.tiling import Each, Step, Tiling, Window

FAR = 2**62


def crossed(tiling: Tiling, descents: Step, slopes: Step) -> Step:
    """The step of each tile's final codes, from the two arrays of its `Descent.slopes`."""
    tile = Step(_Tile, slopes, tiling.windows, descents)
    gates = _Gates(tiling, tiling.ask(Step(_Tile.gates, tile)))
    own, beside = gates.own(gates.cells), gates.beside(gates.cells)
    distances = np.full((2, len(gates.cells)), FAR)
    step, due = Step(_Tile.from_shores, tile, own, beside), gates.here
    while len(due):
        tiles = np.unique(gates.tile[due]).tolist()
        for at, found in zip(tiles, tiling.ask(step, tiles), strict=True):
            known = distances[:, gates.of_tile(at)]
            np.minimum(known, found, out=known)
        offers = gates.offers(distances)
        step = Step(_Tile.from_gates, tile, own, gates.own(offers))
        due = np.flatnonzero((offers < FAR).any(axis=0))
    return Step(_Tile.codes, tile, own, beside, gates.own(distances), gates.beside(distances))


class _Gates:
    """The gates of all tiles, one tile after another. Each `here` touches `there` across a seam.

    Flat cells that touch are level, and none is at the map's border.
    """

    def __init__(self, tiling: Tiling, by_tile: list[Array]) -> None:
        self.cells = cells = np.concatenate(by_tile)
        self.tile = np.repeat(np.arange(len(by_tile)), list(map(len, by_tile)))
        self._starts = self.tile.searchsorted(np.arange(len(by_tile) + 1))
        order, pairs = np.argsort(cells), []
        rising = cells[order]
        for offset in offsets_for(tiling.shape[1])[:8]:
            found = order.take(rising.searchsorted(rising + offset), mode="clip")
            across = (cells[found] == rising + offset) & (self.tile[found] != self.tile[order])
            pairs.append([order[across], found[across]])
        here, there = np.concatenate(pairs, axis=1)
        order = np.argsort(here)
        self.here, self.there = here[order], there[order]

    def of_tile(self, tile: int) -> slice:
        return slice(self._starts[tile], self._starts[tile + 1])

    def own(self, values: Array) -> Each:
        return Each(np.split(values, self._starts[1:-1], axis=-1))

    def beside(self, values: Array) -> Each:
        """For each tile, the values of the gates that touch it."""
        around = np.split(self.there, self.here.searchsorted(self._starts[1:-1]))
        return Each(values[..., np.unique(gates)] for gates in around)

    def offers(self, distances: Array) -> Array:
        """Each gate's distances through its neighbours where those are less, and else `FAR`."""
        offers = np.full_like(distances, FAR)
        for known, offered in zip(distances, offers, strict=True):
            through = known[self.there] + 1
            shorter = through < known[self.here]
            np.minimum.at(offered, self.here[shorter], through[shorter])
        return offers


class _Tile:
    """The work on one tile. It is given its `own` gates, and those `beside` it."""

    def __init__(self, slopes: Array, window: Window, descent: Descent) -> None:
        self.window, self.descent, self.frame = window, descent, descent.frame
        self.code, self.level = slopes

    def _framed(self, cells: Array) -> Array:
        return self.frame.flat(*self.window.to_own(cells)).astype(self.frame.index)

    def gates(self) -> Array:
        rows, cols = np.concatenate(self.window.rim(), axis=1)
        is_flat = self.frame.inside(self.code)[rows, cols] == FLAT
        return np.unique(self.window.to_whole(rows, cols)[is_flat])

    def _flats(self, beside: Array) -> Flats:
        """A flat cell of another tile is no exit, and is not searched."""
        ring = self._framed(beside)
        self.code[ring] = FLAT
        flats = Flats(self.descent, self.code, self.level)
        flats.distances[:, ring] = OFF_FLAT
        return flats

    def _measure(self, distance: Array, own: Array, starts: Array) -> Array:
        """Search from the shores and the gates that have `starts`, and return all gates' steps."""
        gates, queue = self._framed(own), np.empty(self.frame.size, self.frame.index)
        shores = np.flatnonzero(distance == 0)
        queue[: len(shores)] = shores
        order = np.argsort(starts)[: np.count_nonzero(starts < FAR)]
        reached, steps = np.empty_like(gates), np.empty(len(gates), np.int64)
        jit.expect(self.frame.size)
        distance[gates] += GATE
        seeds, offsets = (gates[order], starts[order]), self.descent.offsets
        count = measure_from(*seeds, offsets, distance, queue, len(shores), reached, steps)
        distance[gates] -= GATE
        found = np.full(len(gates), FAR)
        found[gates.searchsorted(reached[:count])] = steps[:count]
        return found

    def from_shores(self, own: Array, beside: Array) -> list[Array]:
        none = np.full(len(own), FAR)
        return [self._measure(distance, own, none) for distance in self._flats(beside).distances]

    def from_gates(self, own: Array, offers: Array) -> list[Array]:
        """With no shores, this visits only the flats that have an offer."""
        blank = np.where(self.code == FLAT, np.uint8(UNREACHED), np.uint8(OFF_FLAT))
        return [
            self._measure(blank.copy(), own, starts) if (starts < FAR).any() else starts
            for starts in offers
        ]

    def codes(self, own: Array, beside: Array, own_steps: Array, steps_beside: Array) -> Array:
        flats = self._flats(beside)
        for distance, starts in zip(flats.distances, own_steps, strict=True):
            self._measure(distance, own, starts)
        flats.distances[:, self._framed(beside)] = steps_beside % CYCLE  # `FAR` counts as 0.
        return flats.crossed()
