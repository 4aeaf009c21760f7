"""The solver of a `History` for a Dask array."""

from typing import Any

import numpy as np

from gridfate._engine.frame import Frame
from gridfate._engine.scale import Scale
from gridfate._engine.sweep.moments import Moments
from gridfate._engine.sweep.pieces import PieceSolver
from gridfate._engine.sweep.water import KeyedCells
from gridfate.grid import Array, Cell, Mask
from gridfate.tiled.counting import Census
from gridfate.tiled.joining import Joins, unframed
from gridfate.tiled.labels import labels_up_to
from gridfate.tiled.regions import Region
from gridfate.tiled.sweep import TiledSweep
from gridfate.tiled.tiling import Step, Tiling, Window


class TiledPieces:
    """The pieces of a step that makes each tile's framed keys. Rasters are lazy Dask arrays.

    The first question outlines every tile. One about places then sweeps only their tiles.
    """

    def __init__(self, tiling: Tiling, keys: Step, scale: Scale, connectivity: int) -> None:
        self.shape: tuple[int, ...] = tiling.shape
        self.frame, self.scale, self.clock = Frame(tiling.shape), scale, scale.clock
        self.tiling, self.keys, self.connectivity, self.min_size = tiling, keys, connectivity, 1
        self.sweep = TiledSweep(tiling, keys, scale.key_type, connectivity)
        self.steps = Census(self.sweep, scale, self.frame.index)
        self._joined: tuple[Region, Joins] | None = None
        self._met: tuple[tuple[Region, Region], Moments] | None = None

    def count_at(self, time: Any) -> int:
        return int(
            self.steps.up_to(np.array([self.scale.last_present(time)], self.scale.key_type))[0]
        )

    def labels_at(self, time: Any) -> Any:
        return labels_up_to(self.sweep, self.scale.last_present(time), self.frame.index)

    def joins(self, sources: Region) -> Joins:
        """Questions about one place tend to come together, so the last answer is kept."""
        last = self._joined
        if last is None or last[0] is not sources:
            self._joined = last = sources, Joins(self.sweep, sources.inside, sources.tiles)
        return last[1]

    def _meeting(self, a: Region, b: Region) -> Moments:
        last = self._met
        if last is None or last[0] != (a, b):
            self._met = last = (a, b), self.joins(a).necks(b).earliest()
        return last[1]

    def critical_time(self, a: Region, b: Region) -> Any:
        keys = self._meeting(a, b).key
        if self.clock.shrinking and keys[0] == self.scale.absent:
            return self.clock.start
        return None if self.scale.is_timeless(keys[0]) else self.scale.times(keys).item()

    def neck(self, a: Region, b: Region) -> Cell | None:
        return self.changing_cell(self._meeting(a, b))

    def changing_cell(self, one: Moments) -> Cell | None:
        return (
            None if self.scale.is_timeless(one.key[0]) else divmod(one.cell.item(), self.shape[1])
        )

    def crossings(self, cells: Moments) -> KeyedCells:
        return KeyedCells(self.scale, cells.key, np.divmod(cells.cell, self.shape[1]))

    def critical_times(self, a: Region) -> Any:
        return self.times_of(self.joins(a).keys)

    def times_of(self, keys: Step) -> Any:
        return self.tiling.raster(Step(_times, self.within(keys)), self.scale.dtype, masked=True)

    def parted_at(self, time: Any, a: Region) -> Any:
        """The cells that are present at a time, in a piece that has no cell of a place."""
        limit, windows = self.scale.last_present(time), self.tiling.windows
        parted = Step(_parted, self.keys, self.joins(a).keys, limit)
        return self.tiling.raster(Step(unframed, parted, windows), np.bool_)

    def within(self, keys: Step) -> Step:
        """Each tile's own solver, which knows nothing of the others."""
        return Step(_solver, keys, self.tiling.windows, self.scale, self.connectivity)


def _solver(keys: Array, window: Window, scale: Scale, connectivity: int) -> PieceSolver:
    return PieceSolver(keys, Frame(window.shape), scale, connectivity)


def _times(tile: PieceSolver) -> Any:
    times = tile.times_of(tile.keys)
    times.fill_value = 0  # A cluster cannot send NumPy's default with narrow integers.
    return times


def _parted(keys: Array, joining: Array, limit: int) -> Mask:
    return np.asarray((keys <= limit) & (joining > limit))
