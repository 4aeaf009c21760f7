"""The solver of a `History` for a Dask array."""

from typing import Any

import numpy as np

from gridfate._engine.frame import Frame
from gridfate._engine.scale import Scale
from gridfate._engine.sweep.keyed_cells import KeyedCells
from gridfate._engine.sweep.pieces import PieceSolver
from gridfate._engine.sweep.water import JoiningCells
from gridfate.grid import Array, Cell, Mask
from gridfate.tiled.counting import TiledCounts
from gridfate.tiled.joining import Joins
from gridfate.tiled.labels import labels_up_to
from gridfate.tiled.regions import Region
from gridfate.tiled.sweep import TiledSweep
from gridfate.tiled.tiling import Step, Tiling


class TiledPieces:
    """The pieces of a tiled raster, from a step that makes each tile's framed keys.

    Rasters are lazy Dask arrays. The first question sweeps every tile for its `Outline`. One about
    places then sweeps only their tiles.
    """

    def __init__(self, tiling: Tiling, keys: Step, scale: Scale, connectivity: int) -> None:
        self.shape: tuple[int, ...] = tiling.shape
        self.frame, self.scale, self.clock = Frame(tiling.shape), scale, scale.clock
        self.tiling, self.keys, self.connectivity, self.min_size = tiling, keys, connectivity, 1
        self.sweep = TiledSweep(tiling, keys, scale.key_type, connectivity)
        self.steps = TiledCounts(self.sweep, scale, self.frame.index)
        self._joined: tuple[Region, Joins] | None = None
        self._met: tuple[tuple[Region, Region], KeyedCells] | None = None

    def count_at(self, time: Any) -> int:
        limits = np.array([self.scale.last_present(time)], self.scale.key_type)
        return int(self.steps.up_to(limits)[0])

    def labels_at(self, time: Any) -> Any:
        return labels_up_to(self.sweep, self.scale.last_present(time), self.frame.index)

    def joins(self, sources: Region) -> Joins:
        """Questions about one place tend to come together, so the last answer is kept."""
        last = self._joined
        if last is None or last[0] is not sources:
            self._joined = last = sources, Joins(self.sweep, sources.inside, sources.tiles)
        return last[1]

    def _meeting(self, a: Region, b: Region) -> KeyedCells:
        last = self._met
        if last is None or last[0] != (a, b):
            self._met = last = (a, b), self.joins(a).necks(b).earliest()
        return last[1]

    def critical_time(self, a: Region, b: Region) -> Any:
        return self.scale.time_of(self._meeting(a, b).key[0])

    def neck(self, a: Region, b: Region) -> Cell | None:
        return self.changing_cell(self._meeting(a, b))

    def changing_cell(self, one: KeyedCells) -> Cell | None:
        cell = divmod(one.cell.item(), self.shape[1])
        return None if self.scale.is_timeless(one.key[0]) else cell

    def located(self, cells: KeyedCells) -> JoiningCells:
        return JoiningCells(self.scale, cells.key, np.divmod(cells.cell, self.shape[1]))

    def critical_times(self, a: Region) -> Any:
        return self.times_of(self.joins(a).keys)

    def times_of(self, keys: Step) -> Any:
        return self.tiling.raster(Step(_times, self.within(keys)), self.scale.dtype, masked=True)

    def parted_at(self, time: Any, a: Region) -> Any:
        """The cells that are present at a time, in a piece that has no cell of a place."""
        parted = Step(_parted, self.keys, self.joins(a).keys, self.scale.last_present(time))
        return self.tiling.raster(Step(Frame.inside, self.tiling.frames, parted), np.bool_)

    def within(self, keys: Step) -> Step:
        """Each tile's own solver, which knows nothing of the others."""
        return Step(PieceSolver, keys, self.tiling.frames, self.scale, self.connectivity)


def _times(tile: PieceSolver) -> Any:
    times = tile.times_of(tile.keys)
    times.fill_value = 0  # A cluster cannot send NumPy's default with narrow integers.
    return times


def _parted(keys: Array, joining: Array, limit: int) -> Mask:
    return np.asarray((keys <= limit) & (joining > limit))
