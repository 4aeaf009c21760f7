"""The tiled form of `Slopes`. A survey keeps only the tiles' rims, and no stream cell."""

from typing import Any

import numpy as np

from gridfate._engine.flow import slopes
from gridfate._engine.flow.network import Network
from gridfate._engine.flow.walks import strides
from gridfate.grid import Array, as_grid
from gridfate.tiled.tile import Tile
from gridfate.tiled.tiling import Each, Step, Tiling


class TiledSlopes:
    """`codes` makes each tile's, and `stream` is a Dask mask. An answer takes a pass at once."""

    def __init__(self, tiling: Tiling, codes: Step, stream: Any, wrap: tuple[int, ...]) -> None:
        self._tiling, self._stream = tiling, tiling.cut(stream)
        self._codes = Step(slopes.ending_on, codes, self._stream)
        # A tile seals its codes, after which a step across a seam would have no length.
        self._tile = Step(Tile, Step(np.copy, self._codes), tiling.windows, tiling.shape, wrap)
        self._ends = Step(np.asarray, self._stream, np.uint8)

    def _summed(self, *rasters: Step) -> list[Step]:
        """For each of some rasters, its sum along every walk."""
        surveys = self._tiling.ask(Step(Tile.sum_from_rim, self._tile, *rasters))
        rim, target, *within = map(np.concatenate, zip(*surveys, strict=True))
        order, leaves = np.argsort(rim), target >= 0
        successor = np.arange(len(rim))
        successor[leaves] = order[rim[order].searchsorted(target[leaves])]
        network, cuts = Network.of_graph(successor), np.cumsum([len(own[0]) for own in surveys])
        beyond = (np.where(leaves, network.inherit(sums)[successor], 0) for sums in within)
        return [
            Step(Tile.summed, self._tile, raster, Each(np.split(sums, cuts[:-1])))
            for raster, sums in zip(rasters, beyond, strict=True)
        ]

    def distance(self, sides: tuple[Array, Array]) -> Any:
        own = Each([side[window.rows] for side in sides] for window in self._tiling.windows.values)
        parts = (Step(strides, self._codes, own, part) for part in slopes.exact_parts(sides))
        step = Step(slopes.distances, *self._summed(self._ends, *parts))
        return self._tiling.raster(step, np.float64, masked=True)

    def height_above(self, heights: Any) -> Any:
        tiles = self._tiling.companion(heights, "heights")
        levels = Step(slopes.as_levels, Step(as_grid, tiles, "heights"))
        reached, beds = self._summed(self._ends, Step(slopes.on_streams, levels, self._stream))
        step = Step(slopes.drops, reached, levels, beds)
        return self._tiling.raster(step, np.float64, masked=True)
