"""Follow the walks from and to single cells, on the tiles that they concern."""

import math
from collections.abc import Callable
from typing import Any

import dask.array as da
import numpy as np

from gridfate._engine.flow.walks import check_start
from gridfate.grid import Array, Cell, index_type
from gridfate.tiled import tile
from gridfate.tiled.seams import Seams
from gridfate.tiled.surveys import Surveys
from gridfate.tiled.tiling import Each, Step, Tiling, Window


class Follower:
    """`tiles` is the step of each `Tile`, and `missing` of its nodata. Cells are flat."""

    def __init__(self, tiling: Tiling, tiles: Step, missing: Step, surveys: Surveys) -> None:
        self._tiling, self._tiles, self._missing, self._surveys = tiling, tiles, missing, surveys
        self._index = index_type(math.prod(tiling.shape))

    def _by_tile(self, cells: Array) -> list[Array]:
        """For each tile, which of some cells are its own, in their order."""
        homes = self._tiling.tile_of(cells)
        order = np.argsort(homes, kind="stable")
        return np.split(order, homes[order].searchsorted(np.arange(1, len(self._tiling))))

    def _for_each(self, step: Callable[[Each], Step], cells: Array) -> Array:
        """An answer for each cell, from a step that answers for those of one tile."""
        shares = self._by_tile(cells)
        tiles = [at for at, share in enumerate(shares) if len(share)]
        answers = self._tiling.ask(step(Each(cells[share] for share in shares)), tiles)
        return np.concatenate(answers)[np.argsort(np.concatenate(shares))] if tiles else cells

    def values(self, raster: Step, cells: Array) -> Array:
        windows = self._tiling.windows
        return self._for_each(lambda own: Step(_at, raster, windows, own), cells)

    def successors(self, cells: Array) -> Array:
        ahead = self._for_each(lambda own: Step(tile.successors, self._tiles, own), cells)
        return np.where(self.values(self._missing, ahead), cells, ahead).astype(cells.dtype)

    def _start(self, cell: Cell) -> tuple[Array, int]:
        start = np.array([cell[0] * self._tiling.shape[1] + cell[1]])
        check_start(cell, not self.values(self._missing, start)[0])
        return start, int(self._tiling.tile_of(start)[0])

    def _walks(self, starts: Array) -> Array:
        return self._for_each(lambda own: Step(tile.walks, self._tiles, own), starts)

    def path(self, cell: Cell) -> Array:
        start, home = self._start(cell)
        [first] = self._walks(start)
        tries = (seams.entries_after(home, first[-1]) for seams, _ in self._surveys.around(home))
        entries = next(found for found in tries if found is not None)
        cells = np.concatenate([first, *self._walks(entries)])
        cells = cells[np.sort(np.unique(cells, return_index=True)[1])]  # A loop goes round once.
        return np.column_stack(np.divmod(cells, self._tiling.shape[1])).astype(self._index)

    def _stopped(self, cells: Array, numbers: Array) -> Step:
        shares = self._by_tile(cells)
        own = (Each(column[share] for share in shares) for column in (cells, numbers))
        return Step(tile.stopped, self._tiles, *own)

    def _with_exits(self, seams: Seams, cells: Array, numbers: Array) -> tuple[Array, Array]:
        """Numbered cells, after each exit that leads to one with the number of the first."""
        targets = seams.found.target[seams.entries]
        near = np.isin(self._tiling.tile_of(targets), self._tiling.tile_of(cells))
        by_entry = np.zeros(len(targets), np.int64)
        by_entry[near] = self.values(self._stopped(cells, numbers), targets[near])
        ahead = seams.first_ahead(by_entry).astype(numbers.dtype)
        exits = np.flatnonzero(ahead)
        return np.append(seams.found.sink[exits], cells), np.append(ahead[exits], numbers)

    def first_of(self, cells: Array) -> Any:
        places, firsts = np.unique(cells, return_index=True)
        stops = self._with_exits(self._surveys.whole(), places, (firsts + 1).astype(self._index))
        return self._tiling.raster(self._stopped(*stops), self._index)

    def catchment(self, cell: Cell) -> Any:
        start, home = self._start(cell)
        for seams, fringe in self._surveys.around(home):
            stops = self._with_exits(seams, start, np.ones(1, np.uint8))
            tiles = np.unique(self._tiling.tile_of(stops[0]))
            if not fringe[tiles].any():
                break
        raster = self._tiling.raster(Step(np.not_equal, self._stopped(*stops), 0), np.bool_)
        spans = zip(self._tiling.edges, np.divmod(tiles, self._tiling.layout[1]), strict=True)
        box = tuple(slice(edges[at.min()], edges[at.max() + 1]) for edges, at in spans)
        catchment = da.zeros(raster.shape, chunks=raster.chunks, dtype=np.bool_)
        catchment[box] = raster[box]  # The tiles outside are then never read.
        return catchment


def _at(raster: Array, window: Window, cells: Array) -> Array:
    return np.asarray(raster[window.to_own(cells)])
