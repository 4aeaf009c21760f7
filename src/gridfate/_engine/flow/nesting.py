"""The depression hierarchy (Barnes, Callaghan and Wickert, 2020), and the water that it holds.

A *pond* is a pit's own hollow up to its lowest pass, or two ponds that are full to the same pass.
Volumes are areas times heights, in the units that those came in.
"""

from typing import NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._compile import jit
from gridfate._engine.flow.passes import Pits
from gridfate._engine.flow.terrain import Terrain, as_reals
from gridfate._engine.sorting import gather, sort
from gridfate._kernels import union_find
from gridfate._kernels.flow import ponds
from gridfate._kernels.flow.ponds import Bed, Merges, Water
from gridfate.grid import Array

HIGHEST = 1e100  # Of a height's size, so that volumes stay finite.


class Reached(NamedTuple):
    """For some levels: the pond that stands at each, and its volume then. `capacity` is by pond."""

    ponds: Array
    volumes: Array
    capacity: Array


class Nesting:
    """The tree of `count` ponds, with a value for each in these arrays. Pond 0 is off the map.

    `above`, `sibling` and `beyond` are as in the kernels' `Tree`. A pond stands from the level of
    its `floor` to that of its `rim`, where it spills from its `inner` framed cell to the `outer`.
    The higher of those two is its `spill`.

    `cells` has the row-major index of each cell of the `bed`.
    """

    def __init__(self, terrain: Terrain, pits: Pits, areas: Array) -> None:
        """`areas` broadcast to the grid."""
        self.terrain, self.pits, self.index = terrain, pits, terrain.frame.index
        self.catchment = terrain.frame.inside(pits.catchment)
        passes, self.leaves = pits.tree, pits.count + 1
        jit.expect(3 * self.leaves)
        heights = as_reals(terrain.scale, passes.high_key)
        one, other, merged = np.empty((3, len(heights)), self.index)
        self.merges = Merges(one, other, merged, np.append(heights, np.inf))
        parent = np.arange(2 * self.leaves, dtype=self.index)
        self.count = ponds.nest(self.leaves, passes.first, passes.second, parent, self.merges)
        self.above, self.sibling = self._by_pond(merged, merged), self._by_pond(other, one)
        self.beyond = self._by_pond(passes.second, passes.first)
        self.rim = self._by_pond(heights, heights, -np.inf)
        self.floor = np.concatenate([np.full(self.leaves, -np.inf), heights[merged > 0]])
        self.cells, self.bed = self._bed(areas)

    def _by_pond(self, for_one: Array, for_other: Array, outside: float = 0) -> Array:
        """Each pond lies on one side of one pass, so it takes that side's value."""
        values = np.empty(self.count, for_one.dtype)
        values[self.merges.one], values[self.merges.other], values[0] = for_one, for_other, outside
        return values

    @property
    def inner(self) -> Array:
        return self._by_pond(self.pits.tree.high, self.pits.tree.low)

    @property
    def outer(self) -> Array:
        return self._by_pond(self.pits.tree.low, self.pits.tree.high)

    @property
    def spill(self) -> Array:
        return self._by_pond(self.pits.tree.high, self.pits.tree.high)

    def greatest_above(self, values: Array) -> Array:
        """For each pond, the greatest of some integers on its way up. Pond 0 has the least."""
        jit.expect(self.count / 2)
        negated = -values
        union_find.pass_down(self.above, negated)
        return np.asarray(-negated)

    def _bed(self, areas: Array) -> tuple[Array, Bed]:
        """Only the cells below the highest rim over them are ever wet, so only those are sorted."""
        frame, scale, rims = self.terrain.frame, self.terrain.scale, self.pits.tree.high_key
        top = self.greatest_above(self._by_pond(rims, rims, scale.always))
        keys, width = frame.inside(self.terrain.key), frame.shape[1]

        def within(rows: slice) -> tuple[Array, Array, Array]:
            own, catchment = keys[rows].ravel(), self.catchment[rows].ravel()
            low = np.flatnonzero(own < top.take(catchment))
            return (low + rows.start * width).astype(self.index), own.take(low), catchment.take(low)

        found = runtime.in_parallel("finding ponds", within, runtime.row_slices(frame.shape))
        cells, key, catchment = map(np.concatenate, zip(*found, strict=True))
        del found
        key, order = sort(key)
        cells, catchment = gather(cells, order), gather(catchment, order)
        if areas.size > 1:
            areas = np.broadcast_to(areas, frame.shape)[np.divmod(cells, width)]
        return cells, Bed(as_reals(scale, key), catchment, areas.astype(np.float64).ravel())

    def reach(self, levels: Array, catchments: Array, extra: float = 0) -> Reached:
        """Raise the water over some catchments to ascending levels, each plus an `extra`."""
        jit.expect(4 * (len(self.cells) + len(levels) + self.count))
        water, parent = Water(*np.zeros((3, self.count))), np.arange(self.count, dtype=self.index)
        found = runtime.empty(len(levels), self.index), runtime.empty(len(levels), np.float64)
        state, link, cell = (self.merges, self.bed, parent, water), 0, 0
        for part in runtime.in_turn("filling ponds", runtime.slices(0, len(levels))):
            asked = np.minimum(levels[part] + extra, HIGHEST), catchments[part]
            link, cell = ponds.rise(link, cell, *state, *asked, found[0][part], found[1][part])
        spare = np.zeros(1, self.index), np.zeros(1)
        ponds.rise(link, cell, *state, np.array([HIGHEST]), np.zeros(1, self.index), *spare)
        water.volume[0] = 0
        return Reached(*found, water.volume.copy())

    def levels(self, pond_of: Array, volumes: Array) -> Array:
        """The level of each pond under a volume, given the pond over each catchment."""
        jit.expect(1.5 * len(self.cells))
        water, (height, catchment, area) = Water(*np.zeros((3, self.count))), self.bed
        for part in runtime.in_turn("filling ponds", runtime.slices(0, len(height))):
            bed = Bed(height[part], catchment[part], area if len(area) == 1 else area[part])
            ponds.pour(bed, pond_of, volumes, water)
        rest = volumes - water.volume
        np.divide(rest, water.area, out=rest, where=water.area > 0)
        return np.asarray(np.clip(water.level + rest, self.floor, self.rim))
