"""Edit a Dask array, tile by tile."""

from typing import Any

import numpy as np

from gridfate._base.runs import Runs
from gridfate._engine.edits import Change
from gridfate.grid import Array
from gridfate.tiled.regions import dealt, numbered
from gridfate.tiled.surface import Surface
from gridfate.tiled.tiling import Each, Step, is_masked


class TiledChange:
    """A `Change` of the `stored` cells of a surface, in which each tile gets only its own part."""

    def __init__(self, change: Change, surface: Surface, stored: Any) -> None:
        def own(runs: Runs) -> Change:
            owners, runs = numbered(runs)
            return Change(change.rule, runs, change.values[owners])

        self._tiling, self._stored = surface.tiling, stored
        self._parts = Each(map(own, dealt(self._tiling, change.runs)))
        self._inputs = self._parts, self._tiling.cut(stored), surface.missing

    def extremes(self) -> Array:
        tiles = [at for at, part in enumerate(self._parts.values) if len(part.values)]
        return np.concatenate(self._tiling.ask(Step(Change.extremes, *self._inputs), tiles))

    def applied(self, dtype: np.dtype[Any]) -> Any:
        step = Step(Change.applied, *self._inputs, dtype)
        return self._tiling.raster(step, dtype, masked=is_masked(self._stored))
