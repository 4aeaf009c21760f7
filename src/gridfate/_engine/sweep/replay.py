"""The sizes of the pieces in each merge, from a replay of all cells in order."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._compile import jit
from gridfate._engine.sweep.bands import Band, Bands
from gridfate._engine.sweep.sweep import CountCurve, Sweep
from gridfate._kernels.sweep import merges
from gridfate._kernels.sweep.merges import KeyGrid, Pieces, Ranks, Sides
from gridfate.grid import Array


class Merges(NamedTuple):
    """For each merge: its framed cell, the whole piece, and the number and sizes of its parts."""

    neck: Array
    size: Array
    parts: Array
    largest: Array
    second: Array


class Summed(NamedTuple):
    """A band with the sizes of its pieces. `merges.add_up` says what the arrays hold."""

    band: Band
    sides: Sides
    sums: Array  # For each side: its cells, or its weight.
    total: Array
    last_link: Array


def replay(
    sweep: Sweep, min_size: int, weights: Array | None = None
) -> tuple[CountCurve | None, Merges]:
    """List the merges between pieces of `min_size` cells or more. Past 1, count those too.

    With a raster of `weights`, a merge's size, largest and second are sums of those, and nothing is
    counted.
    """
    jit.expect(3 * sweep.frame.size)
    counting = min_size > 1 and weights is None
    bands, sums, finder = (
        Bands(sweep),
        _Sums(sweep, weights),
        _MergeFinder(sweep, min_size, counting),
    )
    light = sweep.frame.size < runtime.SLICE // 4
    for some in bands.rounds:
        ready: list[Band] = []
        summed: list[Summed] = []
        # A pipeline: finding merges and summing are serial, but go on while more bands are sorted.
        for batch in runtime.in_turn("measuring pieces", [*bands.deal(some), [], []]):
            serial = partial(finder.add_all, summed), partial(sums.add_all, ready)
            tasks: list[Callable[[], Any]] = [*serial, *batch]
            _, summed, *ready = runtime.in_parallel(None, operator.call, tasks, light=light)
        del serial, tasks  # They hold the last bands.
    found = Merges(*map(np.concatenate, zip(*finder.merges, strict=True)))
    if not counting:
        return None, found
    return sweep.count(np.concatenate(finder.births), np.concatenate(finder.deaths)), found


class _Sums:
    """A union-find that keeps each piece's size, and its weight if wanted, as bands are added."""

    def __init__(self, sweep: Sweep, weights: Array | None) -> None:
        self._frame, self._index = sweep.frame, sweep.frame.index

        def apart(dtype: Any) -> Pieces:
            latest = np.full(sweep.nodes, -1, self._index)
            return Pieces(sweep.singletons(), np.zeros(sweep.nodes, dtype), latest)

        self._sized = apart(self._index)
        self._weighing = None
        if weights is not None:  # A mask's sums are counts, which take half the memory of reals.
            self._weighing = weights, apart(self._index if weights.dtype == bool else float)

    def add_all(self, bands: list[Band]) -> list[Summed]:
        return [self._add(band) for band in bands]

    def _add(self, band: Band) -> Summed:
        """One band may be most of the grid, so results overwrite its basins and its weights."""
        keys, cells, basins, links, done = band
        sides = Sides(*np.zeros((3, 2 * len(links.key) + 1), self._index))
        total, none = np.empty(len(keys), self._index), np.zeros(0, self._index)
        if self._weighing is None:
            merges.add_up(keys, basins, none, links, done, self._sized, sides, total, basins)
            return Summed(band, sides, sides.size, total, basins)
        merges.add_up(keys, basins, none, links, done, self._sized, sides, total, total)
        del total  # Only the sides' cells were wanted, which rank the parts.
        raster, pieces = self._weighing
        weights = np.empty(len(cells), pieces.size.dtype)
        for part in runtime.slices(0, len(cells)):  # A column of areas is never spread out.
            weights[part] = raster[self._frame.unflat(cells[part])]
        weighed = sides._replace(size=np.zeros(len(sides.size), weights.dtype))
        merges.add_up(keys, basins, weights, links, done, pieces, weighed, weights, basins)
        return Summed(band, sides, weighed.size, weights, basins)


class _MergeFinder:
    """Collects the merges of each band, with their necks and their two largest parts.

    If `counting`, it also lists the keys at which a piece reaches `min_size` (births), and at which
    two such become one (deaths).
    """

    def __init__(self, sweep: Sweep, min_size: int, counting: bool) -> None:
        self._min_size, self._counting = min_size, counting
        self._index, self._parent = sweep.frame.index, sweep.singletons()
        around = sweep.frame.neighbours(sweep.connectivity), sweep.frame.seams
        self._grid = KeyGrid(sweep.key, sweep.basin, *around)
        self.merges: list[Merges] = []
        self.births: list[Array] = []
        self.deaths: list[Array] = []

    def add_all(self, bands: list[Summed]) -> None:
        for band, sides, sums, total, last_link in bands:
            if self._counting:
                self._count(band, sides, total)
            ranks = Ranks(*np.zeros((4, len(band.links.key)), self._index))
            merges.rank_parts(band.links.key, band.links.cell, sides, self._min_size, ranks)
            last_cell = self._settle(band, sides, ranks, last_link)
            chosen = np.flatnonzero(last_cell >= 0)
            parts, largest, second, neck = (column[chosen] for column in ranks)
            sizes = sums[largest], sums[second]
            self.merges.append(Merges(neck, total[last_cell[chosen]], parts, *sizes))

    def _settle(self, band: Band, sides: Sides, ranks: Ranks, merge: Array) -> Array:
        """Choose the necks. Return the last cell to appear with each merge, or -1 for no merge.

        This overwrites the band's cells, and `merge`, which has each cell's last link.
        """
        links, last_cell = band.links, np.full(len(band.links.key), -1, self._index)
        if len(links.key):
            found = merges.keep_rivals(band.keys, band.cells, merge, links.key, ranks, last_cell)
            search = np.full(len(links.key), merges.UNTESTED, np.uint8)
            state = ranks, self._grid, self._parent, search
            merges.improve_necks(band.cells[:found], merge[:found], links, sides.root, *state)
        return last_cell

    def _count(self, band: Band, sides: Sides, total: Array) -> None:
        least, one, other = self._min_size, sides.size[0:-1:2], sides.size[1::2]
        united = band.links.key[(np.maximum(one, other) < least) & (one + other >= least)]
        self.births.append(np.sort(np.concatenate([band.keys[total == least], united])))
        self.deaths.append(band.links.key[np.minimum(one, other) >= least])
