"""The depression hierarchy (Barnes, Callaghan and Wickert, 2020), and the water that it holds.

A *pond* is a pit's own hollow up to its lowest pass, or two ponds that are full to the same pass.
Volumes are areas times heights, in the units that those came in.
"""

from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._compile import jit
from gridfate._engine.flow.passes import Pits
from gridfate._engine.flow.terrain import Terrain, as_reals
from gridfate._engine.sorting import gather, sort, stable_order
from gridfate._kernels import union_find
from gridfate._kernels.flow import ponds
from gridfate._kernels.flow.ponds import Bed, Merges, Water
from gridfate.grid import Array

HIGHEST = 1e100  # Of a height's size, so that volumes stay finite.


class Reached(NamedTuple):
    """For some levels: the pond that stands at each, and its volume then. `capacity` is by pond."""

    ponds: Array
    volumes: Array
    parts: list[slice]  # Of those two, for each group.
    capacity: Array


class Nesting:
    """The tree of `count` ponds, with a value for each in these arrays. Pond 0 is off the map.

    `above`, `sibling` and `beyond` are as in the kernels' `Tree`. A pond stands from the level of
    its `floor` to that of its `rim`, where it spills from its `inner` framed cell to the `outer`.
    The higher of those two is its `spill`.

    `cells` has the row-major index of each cell of the `bed`. Depressions do not share cells, so
    they are worked on in *groups*, which stay in cache. The bed ascends within each of its `parts`.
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
        self._group, self._merges = self._grouped()
        self.cells, self.bed, self.parts = self._bed(areas)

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

    def _grouped(self) -> tuple[Array, list[Merges]]:
        """Each pond's group, and each group's passes: by the strip where its depression spills."""
        frame, (one, other, merged, height) = self.terrain.frame, self.merges
        outermost = self.greatest_above(np.arange(self.count, dtype=self.index))
        group = (self.inner // runtime.SLICE)[outermost]
        order, parts = _by_group(group[np.maximum(one, other)], frame.size // runtime.SLICE + 1)
        return group, [
            Merges(one[own], other[own], merged[own], np.append(height[own], np.inf))
            for own in map(order.__getitem__, parts)
        ]

    def _bed(self, areas: Array) -> tuple[Array, Bed, list[slice]]:
        """Only the cells below the highest rim over them are ever wet, so only those are sorted."""
        frame, scale, rims = self.terrain.frame, self.terrain.scale, self.pits.tree.high_key
        top = self.greatest_above(self._by_pond(rims, rims, scale.always))
        keys, width = frame.inside(self.terrain.key), frame.shape[1]

        def within(rows: slice) -> tuple[Array, Array, Array]:
            own, catchment = keys[rows].ravel(), self.catchment[rows].ravel()
            low = np.flatnonzero(own < top.take(catchment))
            return (low + rows.start * width).astype(self.index), own.take(low), catchment.take(low)

        found = runtime.in_parallel("finding ponds", within, runtime.row_slices(frame.shape))
        listed, key, owner = map(np.concatenate, zip(*found, strict=True))
        del found
        order, parts = _by_group(gather(self._group, owner), len(self._merges))
        cells, catchment = (runtime.empty(len(key), self.index) for _ in range(2))
        height = runtime.empty(len(key), np.float64)

        def arrange(part: slice) -> None:
            own = gather(order[part], stable_order(gather(key, order[part])))
            cells[part], catchment[part] = gather(listed, own), gather(owner, own)
            height[part] = as_reals(scale, gather(key, own))

        runtime.in_parallel("sorting", arrange, parts)
        if areas.size > 1:
            areas = np.broadcast_to(areas, frame.shape)[np.divmod(cells, width)]
        return cells, Bed(height, catchment, areas.astype(np.float64).ravel()), parts

    def _bed_of(self, part: slice) -> Bed:
        height, catchment, area = self.bed
        return Bed(height[part], catchment[part], area if len(area) == 1 else area[part])

    def arranged(self, levels: Array, catchments: Array) -> tuple[Array, list[slice]]:
        """The order in which `reach` takes some levels, and the part of that for each group."""
        rising = np.argsort(levels)
        order, parts = _by_group(self._group[catchments[rising]], len(self._merges))
        return rising[order], parts

    def reach(
        self, levels: Array, catchments: Array, parts: list[slice], extra: float = 0
    ) -> Reached:
        """Raise the water over some catchments to levels that ascend in each group's part."""
        jit.expect(4 * (len(self.cells) + len(levels) + self.count))
        water, parent = Water(*np.zeros((3, self.count))), np.arange(self.count, dtype=self.index)
        found = runtime.empty(len(levels), self.index), runtime.empty(len(levels), np.float64)

        def sweep(group: int) -> None:
            state = self._merges[group], self._bed_of(self.parts[group]), parent, water
            link = cell = 0
            for part in runtime.slices(parts[group].start, parts[group].stop):
                asked = np.minimum(levels[part] + extra, HIGHEST), catchments[part]
                link, cell = ponds.rise(link, cell, *state, *asked, found[0][part], found[1][part])
            outside, spare = np.zeros(1, self.index), np.zeros(1)
            ponds.rise(link, cell, *state, np.array([HIGHEST]), outside, outside, spare)

        runtime.in_parallel("filling ponds", sweep, range(len(parts)))
        return Reached(*found, parts, water.volume.copy())

    def levels(self, pond_of: Array, volumes: Array) -> Array:
        """The level of each pond under a volume, given the pond over each catchment."""
        jit.expect(1.5 * len(self.cells))
        water = Water(*np.zeros((3, self.count)))

        def pour(group: slice) -> None:
            for part in runtime.slices(group.start, group.stop):
                ponds.pour(self._bed_of(part), pond_of, volumes, water)

        runtime.in_parallel("filling ponds", pour, self.parts)
        rest = volumes - water.volume
        np.divide(rest, water.area, out=rest, where=water.area > 0)
        return np.asarray(np.clip(water.level + rest, self.floor, self.rim))


def _by_group(groups: Array, count: int) -> tuple[Array, list[slice]]:
    """The indices that sort some numbers below `count`, and the part of those for each."""
    ordered, order = sort(groups)
    cuts = ordered.searchsorted(np.arange(count + 1, dtype=groups.dtype)).tolist()
    return order, list(starmap(slice, pairwise(cuts)))
