"""The sizes of the pieces in each merge, from a replay of all cells in order."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._engine.ladder import Ladder
from gridfate._engine.sorting import first_places, gather, sort
from gridfate._engine.sweep import Curve, Sweep, part_of
from gridfate._kernels import jit, merges
from gridfate._kernels.merges import Links, Pieces, Ranks, Sides, Terrain
from gridfate.grid import Array

Weigh = Callable[[Array], Array]  # From framed cells to their weights, as float64.

MOST_BANDS = 250  # So that a cell's band fits a byte.
BATCH = 8


class Merges(NamedTuple):
    """For each merge: its framed cell, the whole piece, and the number and sizes of its parts."""

    neck: Array
    size: Array
    parts: Array
    largest: Array
    second: Array


class Band(NamedTuple):
    """The cells and the links of some whole keys, in order. `done` links come before them."""

    keys: Array
    cells: Array
    basins: Array
    links: Links
    done: int


class Summed(NamedTuple):
    """The sides of a band's links; and for each cell, its piece's sum and last link just then."""

    band: Band
    sides: Sides
    total: Array
    last_link: Array


def replay(sweep: Sweep, min_size: int, weigh: Weigh | None = None) -> tuple[Curve | None, Merges]:
    """List the merges between pieces of `min_size` cells or more. Past 1, count those too.

    With `weigh`, a merge's size, largest and second are sums of the cells' weights.
    """
    jit.expect(3 * sweep.frame.size)
    sizes, player, waiting = _Sums(sweep, None), _Player(sweep, min_size, weigh), _bands(sweep)
    ready: list[Band] = []
    summed: list[Summed] = []
    # Summing is serial and so is playing, but each can work on other bands while more are sorted.
    for some in runtime.in_turn(
        "measuring pieces", runtime.slices(0, len(waiting) + 2 * BATCH, BATCH)
    ):
        serial: list[Callable[[], Any]] = [
            partial(player.play, summed),
            partial(sizes.add_all, ready),
        ]
        tasks = serial + waiting[some]
        _, summed, *ready = runtime.in_parallel(None, operator.call, tasks, light=len(waiting) == 1)
    found = Merges(*map(np.concatenate, zip(*player.merges, strict=True)))
    if min_size == 1:
        return None, found
    return sweep.count(np.concatenate(player.births), np.concatenate(player.deaths)), found


def _bands(sweep: Sweep) -> list[Callable[[], Band]]:
    """Deal the cells into bands of about equal size, each small enough to be sorted in cache."""
    key, basin, links = sweep.key, sweep.basin, sweep.links
    sample = np.sort(key[:: len(key) // 4096 | 1])
    step = max(len(sample) * runtime.SLICE // (4 * len(key)), len(sample) // MOST_BANDS + 1)
    limits = np.unique(np.minimum(np.append(sample[step::step], sweep.absent), sweep.absent - 1))
    ladder = Ladder(limits, len(key))
    bands, parts = ladder.steps(key), runtime.slices(0, len(key))
    places, cell_cuts = first_places(bands, parts, (0, len(ladder) - 1, 0), 8)
    dealt = [np.empty(cell_cuts[-1], column.dtype) for column in (key, basin, basin)]
    link_cuts = np.append(0, links.key.searchsorted(limits, "right")).tolist()

    def deal(at: int) -> None:  # Keys and basins go along, since fetching them later is slow.
        part = parts[at]
        columns = bands[part], len(ladder), key[part], basin[part], part.start
        merges.deal_cells(*columns, places[at], dealt[0], dealt[1], dealt[2])

    def band(at: int) -> Band:
        keys, cells, basins = (column[cell_cuts[at] : cell_cuts[at + 1]] for column in dealt)
        keys, order = sort(keys)
        joining = part_of(links, slice(link_cuts[at], link_cuts[at + 1]))
        return Band(keys, gather(cells, order), gather(basins, order), joining, link_cuts[at])

    runtime.in_parallel("sorting", deal, range(len(parts)))
    return [partial(band, at) for at in range(len(ladder))]


class _Sums:
    """The size, or else the weight, of each piece as bands are added in order."""

    def __init__(self, sweep: Sweep, weigh: Weigh | None) -> None:
        self._index, self._weigh = sweep.frame.index, weigh
        size = np.zeros(sweep.nodes, self._index if weigh is None else float)
        self._pieces = Pieces(sweep.singletons(), size, np.full(sweep.nodes, -1, self._index))

    def add_all(self, bands: list[Band]) -> list[Summed]:
        return [self.add(band) for band in bands]

    def add(self, band: Band) -> Summed:
        dtype, count = self._pieces.size.dtype, 2 * len(band.links.key) + 1
        root, link = np.zeros((2, count), self._index)
        sides = Sides(root, np.zeros(count, dtype), link)
        found = np.empty(len(band.keys), dtype), np.empty(len(band.keys), self._index)
        weights = np.zeros(0, dtype) if self._weigh is None else self._weigh(band.cells)
        merges.add_up(
            band.keys, band.basins, weights, band.links, band.done, self._pieces, sides, *found
        )
        return Summed(band, sides, *found)


class _Player:
    """A birth is a piece reaching `min_size`, and a death is two such becoming one."""

    def __init__(self, sweep: Sweep, min_size: int, weigh: Weigh | None) -> None:
        self._min_size, self._index = min_size, sweep.frame.index
        self._weights = None if weigh is None else _Sums(sweep, weigh)
        around = sweep.frame.neighbours(sweep.connectivity), sweep.frame.seams
        self._terrain, self._parent = Terrain(sweep.key, sweep.basin, *around), sweep.singletons()
        self.merges: list[Merges] = []
        self.births: list[Array] = []
        self.deaths: list[Array] = []

    def play(self, bands: list[Summed]) -> None:
        for band, sides, total, last_link in bands:
            if self._min_size > 1:
                self._count(band, sides, total)
            ranks = Ranks(*np.zeros((4, len(band.links.key)), self._index))
            merges.rank_parts(band.links.key, band.links.cell, sides, self._min_size, ranks)
            last_cell = self._settle(band, sides, ranks, last_link)
            chosen = np.flatnonzero(last_cell >= 0)
            if self._weights is not None:
                _, sides, total, _ = self._weights.add(band)
            parts, largest, second, neck = (column[chosen] for column in ranks)
            sizes = sides.size[largest], sides.size[second]
            self.merges.append(Merges(neck, total[last_cell[chosen]], parts, *sizes))

    def _settle(self, band: Band, sides: Sides, ranks: Ranks, last_link: Array) -> Array:
        """Choose the necks. Return the last cell to appear with each merge, or -1 for no merge."""
        links, arrivals = band.links, np.empty(len(band.keys), self._index)
        found = (
            merges.list_arrivals(band.keys, last_link, links.key, arrivals) if len(links.key) else 0
        )
        arrivals = arrivals[:found]
        arrivals = arrivals[ranks.parts.take(last_link.take(arrivals)) > 1]
        merge, cells = last_link.take(arrivals), band.cells.take(arrivals)
        last_cell = np.full(len(links.key), -1, self._index)
        np.maximum.at(last_cell, merge, arrivals)
        rival = cells != ranks.neck.take(merge)
        state = self._terrain, self._parent, np.full(len(links.key), merges.UNTESTED, np.uint8)
        merges.improve_necks(cells[rival], merge[rival], links, sides.root, ranks, *state)
        return last_cell

    def _count(self, band: Band, sides: Sides, total: Array) -> None:
        least, one, other = self._min_size, sides.size[0:-1:2], sides.size[1::2]
        united = band.links.key[(np.maximum(one, other) < least) & (one + other >= least)]
        self.births.append(np.sort(np.concatenate([band.keys[total == least], united])))
        self.deaths.append(band.links.key[np.minimum(one, other) >= least])
