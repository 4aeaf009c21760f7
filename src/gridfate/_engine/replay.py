"""The sizes of the pieces in each merge, from a replay of all cells in order."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._engine.bands import Band, Bands
from gridfate._engine.sweep import Curve, Sweep
from gridfate._kernels import jit, merges
from gridfate._kernels.merges import Pieces, Ranks, Sides, Terrain
from gridfate.grid import Array

Weigh = Callable[[Array], Array]  # From framed cells to their weights, as float64.


class Merges(NamedTuple):
    """For each merge: its framed cell, the whole piece, and the number and sizes of its parts."""

    neck: Array
    size: Array
    parts: Array
    largest: Array
    second: Array


class Summed(NamedTuple):
    """The sides of a band's links, in cells and as reported; and the keys of its births.

    Each cell has the `total` of its piece just then. Its last link has taken its basin's place.
    """

    band: Band
    sides: Sides
    sums: Array
    total: Array
    births: Array


def replay(sweep: Sweep, min_size: int, weigh: Weigh | None = None) -> tuple[Curve | None, Merges]:
    """List the merges between pieces of `min_size` cells or more. Past 1, count those too.

    With `weigh`, a merge's size, largest and second are sums of the cells' weights.
    """
    jit.expect(3 * sweep.frame.size)
    bands, sums, player = Bands(sweep), _Sums(sweep, min_size, weigh), _Player(sweep, min_size)
    light = sweep.frame.size < runtime.SLICE // 4
    for some in bands.rounds:
        ready: list[Band] = []
        summed: list[Summed] = []
        # Summing is serial and so is playing, but each can go on while more bands are sorted.
        for batch in runtime.in_turn("measuring pieces", [*bands.deal(some), [], []]):
            tasks: list[Callable[[], Any]] = [
                partial(player.play, summed),
                partial(sums.add_all, ready),
                *batch,
            ]
            _, summed, *ready = runtime.in_parallel(None, operator.call, tasks, light=light)
        del tasks  # It holds the last bands.
    found = Merges(*map(np.concatenate, zip(*player.merges, strict=True)))
    if min_size == 1:
        return None, found
    return sweep.count(np.concatenate(player.births), np.concatenate(player.deaths)), found


class _Sums:
    """The size of each piece, and its weight if that is wanted, as bands are added in order."""

    def __init__(self, sweep: Sweep, min_size: int, weigh: Weigh | None) -> None:
        self._index, self._min_size, self._weigh = sweep.frame.index, min_size, weigh

        def apart(dtype: Any) -> Pieces:
            latest = np.full(sweep.nodes, -1, self._index)
            return Pieces(sweep.singletons(), np.zeros(sweep.nodes, dtype), latest)

        self._sized = apart(self._index)
        self._weighed = None if weigh is None else apart(float)

    def add_all(self, bands: list[Band]) -> list[Summed]:
        return [self._add(band) for band in bands]

    def _add(self, band: Band) -> Summed:
        """One band may be most of the grid, so each column is written over one that is used up."""
        keys, cells, basins, links, done = band
        sides = Sides(*np.zeros((3, 2 * len(links.key) + 1), self._index))
        total, none = np.empty(len(keys), self._index), np.zeros(0, self._index)
        last_link = basins if self._weigh is None else total
        merges.add_up(keys, basins, none, links, done, self._sized, sides, total, last_link)
        births = keys[total == self._min_size] if self._min_size > 1 else keys[:0]
        if self._weigh is None or self._weighed is None:
            return Summed(band, sides, sides.size, total, births)
        del total, last_link
        weights, weighed = self._weigh(cells), sides._replace(size=np.zeros(len(sides.size)))
        merges.add_up(keys, basins, weights, links, done, self._weighed, weighed, weights, basins)
        return Summed(band, sides, weighed.size, weights, births)


class _Player:
    """A birth is a piece reaching `min_size`, and a death is two such becoming one."""

    def __init__(self, sweep: Sweep, min_size: int) -> None:
        self._min_size, self._index = min_size, sweep.frame.index
        around = sweep.frame.neighbours(sweep.connectivity), sweep.frame.seams
        self._terrain, self._parent = Terrain(sweep.key, sweep.basin, *around), sweep.singletons()
        self.merges: list[Merges] = []
        self.births: list[Array] = []
        self.deaths: list[Array] = []

    def play(self, bands: list[Summed]) -> None:
        for band, sides, sums, total, births in bands:
            if self._min_size > 1:
                self._count(band, sides, births)
            ranks = Ranks(*np.zeros((4, len(band.links.key)), self._index))
            merges.rank_parts(band.links.key, band.links.cell, sides, self._min_size, ranks)
            last_cell = self._settle(band, sides, ranks)
            chosen = np.flatnonzero(last_cell >= 0)
            parts, largest, second, neck = (column[chosen] for column in ranks)
            sizes = sums[largest], sums[second]
            self.merges.append(Merges(neck, total[last_cell[chosen]], parts, *sizes))

    def _settle(self, band: Band, sides: Sides, ranks: Ranks) -> Array:
        """Choose the necks. Return the last cell to appear with each merge, or -1 for no merge.

        This uses up the band's cells and last links.
        """
        links, merge = band.links, band.basins
        last_cell = np.full(len(links.key), -1, self._index)
        if len(links.key):
            found = merges.keep_rivals(band.keys, band.cells, merge, links.key, ranks, last_cell)
            search = np.full(len(links.key), merges.UNTESTED, np.uint8)
            state = ranks, self._terrain, self._parent, search
            merges.improve_necks(band.cells[:found], merge[:found], links, sides.root, *state)
        return last_cell

    def _count(self, band: Band, sides: Sides, births: Array) -> None:
        least, one, other = self._min_size, sides.size[0:-1:2], sides.size[1::2]
        united = band.links.key[(np.maximum(one, other) < least) & (one + other >= least)]
        self.births.append(np.sort(np.concatenate([births, united])))
        self.deaths.append(band.links.key[np.minimum(one, other) >= least])
