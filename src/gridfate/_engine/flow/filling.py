"""The rain at which each pond fills and each cell gets wet (Arge, Revsbæk and Zeh, 2010).

A pond that fills hands its rate of inflow on, so every volume is piecewise linear in the rain.
"""

import numpy as np

from gridfate import runtime
from gridfate._base.result import lazy
from gridfate._compile import jit
from gridfate._engine.flow.nesting import Nesting, Reached
from gridfate._kernels.flow import ponds
from gridfate._kernels.flow.ponds import Inflow, Spills, Tree
from gridfate._kernels.heap import Heap
from gridfate.grid import Array


def times_rain(rates: Array, rain: Array | float) -> Array:
    """A product in which no rate gives nothing, even in endless rain."""
    return np.asarray(np.multiply(rates, rain, where=rates > 0, out=np.zeros(rates.shape)))


def _catchment_runoff(nesting: Nesting, areas: Array, runoff: Array) -> Array:
    """For each pond, its own catchment's sum of `areas` times `runoff`, which both broadcast."""
    terrain, totals = nesting.terrain, np.zeros(nesting.count)
    shape, keys = terrain.frame.shape, terrain.frame.inside(terrain.key)
    jit.expect(keys.size / 4)
    is_even = areas.size == runoff.size == 1 and terrain.marker is None
    for rows in runtime.in_turn("gathering rain", runtime.row_slices(shape)):
        if is_even:
            shed = np.multiply(areas, runoff, dtype=np.float64)
        else:
            area, share = (np.broadcast_to(factor, shape)[rows] for factor in (areas, runoff))
            has_data = keys[rows] != terrain.scale.absent
            shed = np.multiply(
                area, share, where=has_data, out=np.zeros(has_data.shape), dtype=float
            )
        ponds.add_runoff(nesting.catchment[rows].flatten(), shed.ravel(), totals)
    return totals


class Filling:
    """By pond: its `capacity`, the rain at which it is `full`, and what its catchment has `shed`.

    `onsets` has the rain from which each cell of the bed is under more than `min_depth`. A rain
    that never comes is infinite, and from the rain at the `end` on, nothing changes.
    """

    def __init__(
        self, nesting: Nesting, areas: Array, runoff: Array, unit: float, min_depth: float
    ) -> None:
        """`areas` and `runoff` broadcast to the grid. `unit` is the height of a rain of 1."""
        self.nesting, self.min_depth = nesting, min_depth
        self.shed = _catchment_runoff(nesting, areas, runoff) * unit
        reached = nesting.reach(nesting.bed.height, nesting.bed.catchment, nesting.parts, min_depth)
        self.capacity = capacity = reached.capacity
        one, other, merged, _ = nesting.merges
        parts = one[merged > 0], other[merged > 0]
        self._base = np.append(np.zeros(nesting.leaves), capacity[parts[0]] + capacity[parts[1]])
        self._spills, self._rates = self._fill()
        self.full = self._spills.full
        self.start = np.append(np.zeros(nesting.leaves), np.maximum(*map(self.full.take, parts)))
        self.end = float(self.full.max(initial=0, where=self.full < np.inf))
        self.onsets = self._rains(reached)

    def _first_inflow(self) -> Inflow:
        return Inflow(np.zeros(self.nesting.count), self._base.copy(), self.shed.copy())

    def _fill(self) -> tuple[Spills, Array]:
        """Also each pond's rate of inflow when it filled."""
        nesting, inflow = self.nesting, self._first_inflow()
        count, index = nesting.count, nesting.index
        jit.expect(20 * count)
        tree = Tree(nesting.above, nesting.sibling, nesting.beyond, self.capacity)
        # Each entry that is added takes the place of one that was just taken.
        heap = Heap(np.empty(nesting.leaves), np.empty(nesting.leaves, index))
        spills = Spills(np.full(count, np.inf), *np.zeros((3, count), index))
        state = np.arange(count, dtype=index), np.zeros(count, index)
        size = ponds.schedule_pits(nesting.leaves, heap, tree, inflow)
        while size:
            size = ponds.fill(size, runtime.SLICE, heap, tree, inflow, *state, spills)
            runtime.report("filling ponds", 1 - size / nesting.leaves)
        return spills, inflow.rate

    def _rains(self, reached: Reached) -> Array:
        """In place of its volumes, the rain from which the water stands above each level."""
        jit.expect(2 * len(reached.ponds))
        inflow, spills = (
            self._first_inflow(),
            self._spills._replace(first=self._spills.first.copy()),
        )
        inflow.rate[0] = spills.first[0] = 0  # Off the map, water never rises.

        def replay(group: slice) -> None:
            for part in runtime.slices(group.start, group.stop):
                asked = reached.ponds[part], reached.volumes[part]
                ponds.time_volumes(*asked, spills, self._rates, inflow)

        runtime.in_parallel("filling ponds", replay, reached.parts)
        return reached.volumes

    def rain_to_reach(self, levels: Array, catchments: Array) -> Array:
        """The rain from which the water in each of some catchments stands above a level."""
        (order, parts), rains = self.nesting.arranged(levels, catchments), np.empty(len(levels))
        rains[order] = self._rains(self.nesting.reach(levels[order], catchments[order], parts))
        return rains

    def spread(self, values: Array, elsewhere: float) -> Array:
        """A raster, from a value for each cell of the bed."""
        shape, cells = self.nesting.terrain.frame.shape, self.nesting.cells
        flat = runtime.empty(shape[0] * shape[1], values.dtype)

        def clear(part: slice) -> None:
            flat[part] = elsewhere

        def place(part: slice) -> None:
            flat[cells[part].astype(np.intp)] = values[part]

        runtime.in_parallel("clearing", clear, runtime.slices(0, len(flat)))
        runtime.in_parallel("placing", place, runtime.slices(0, len(cells)))
        return flat.reshape(shape)

    @lazy
    def onset(self) -> Array:
        return self.spread(self.onsets, np.inf)

    def volumes(self, rain: float) -> Array:
        """What each pond that has started holds at a finite rain."""
        handed = self._rates * np.maximum(rain - self.full, 0)
        gained = np.bincount(self._spills.heir, handed, len(handed))
        held = np.minimum(self._base + self.shed * rain + gained, self.capacity)
        return np.asarray(np.where(self.full <= rain, self.capacity, held))

    def areas(self, rains: Array) -> Array:
        """The wet area at each of some ascending rains."""
        first, area = np.minimum(rains, self.end).searchsorted(self.onsets), self.nesting.bed.area
        sums = np.bincount(first, None if len(area) == 1 else area, len(rains) + 1)[:-1].cumsum()
        return np.asarray(sums * (area[0] if len(area) == 1 else 1.0))

    @lazy
    def leaving(self) -> tuple[Array, Array]:
        """In order, the rains at which further water starts to leave the map, and its rates."""
        which = np.flatnonzero((self._spills.heir == 0) & (self.full < np.inf))
        which = which[np.argsort(self.full[which], kind="stable")]
        return np.append(0, self.full[which]), np.append(self.shed[0], self._rates[which])

    def budget(self, rains: Array) -> tuple[Array, Array]:
        """At each of some rains, all the standing water, and all that has left the map."""
        starts, rates = self.leaving
        last = starts.searchsorted(rains, "right") - 1
        kept = np.cumsum(starts * rates)[last]
        staying = np.append(np.cumsum(rates[:0:-1])[::-1], 0)[last]
        gone = times_rain(np.cumsum(rates)[last], rains) - kept
        return kept + times_rain(staying, rains), np.maximum(gone, 0)
