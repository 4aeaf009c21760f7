"""The catchments of a terrain's pits, and the passes over which they spill into each other.

On the heights as they are, each cell flows to its steepest lower neighbour, and a flat to its
exits. A *pit* is a cell or a flat with nowhere to go. Pits number their catchments from 1, and
catchment 0 is all the water that leaves the map.

A *pass* is two neighbouring cells of different catchments, at the height of the higher. A way out
is one too: a *lone* cell of the rim, or an outlet, which is paired with framed cell 0.
"""

from typing import NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._base.result import lazy
from gridfate._compile import jit
from gridfate._engine.flow.descent import Descent, Flats
from gridfate._engine.flow.network import Network
from gridfate._engine.flow.terrain import Terrain
from gridfate._engine.patches.patch_runs import PatchRuns
from gridfate._engine.sorting import gather, stable_order
from gridfate._kernels import union_find
from gridfate._kernels.flow.flats import FLAT
from gridfate.encodings import PIT
from gridfate.grid import Array


class Passes(NamedTuple):
    """The two framed cells of each pass."""

    high: Array
    low: Array

    def take(self, which: Array) -> "Passes":
        return Passes(gather(self.high, which), gather(self.low, which))


class Pits:
    """Framed rasters: each cell's `code`, which is `PIT` all over a pit, and its `catchment`.

    `level` is as `Descent.slopes` gave it, and `count` is the number of pits.
    """

    def __init__(self, terrain: Terrain, descent: Descent, sides: tuple[Array, Array]) -> None:
        self._terrain, self._descent, frame = terrain, descent, terrain.frame
        code, self.level = descent.slopes(terrain.scale, terrain.key, sides)
        self.code = code
        # An outlet on a slope is a lone pass, as a cell of the rim is.
        lowest = terrain.outlets[code[terrain.outlets] == FLAT]
        descent.end_walks(code, terrain.rim, lowest, (0, 0), (frame.shape[0], frame.shape[1]))
        self.catchment = self._drain_flats()
        self.count = int(self.catchment.max())
        np.copyto(code, PIT, where=self.catchment > 0)
        Network.of_grid(code.reshape(-1, frame.width)).inherit(self.catchment)

    def _drain_flats(self) -> Array:
        """Lead flats to their exits. Return a framed array that numbers those that have none."""
        frame, flats = self._terrain.frame, Flats(self._descent, self.code, self.level.copy())
        runs = PatchRuns.of_mask(frame.inside(self.code) == FLAT, frame, 8, 1)
        beside_exits = np.flatnonzero(flats.distances[0] == 0).astype(frame.index)
        is_pit = np.arange(runs.count + 1) > 0
        is_pit[runs.owner[runs.start.searchsorted(beside_exits, "right") - 1]] = False
        flats.measure()
        flats.cross()
        return runs.paint(np.cumsum(is_pit, dtype=frame.index) * is_pit, framed=True)

    @lazy
    def tree(self) -> Passes:
        """The minimum spanning tree of the catchments, in the order in which its passes flood."""
        passes = self._in_order(self._candidates())
        first, second = (gather(self.catchment, cells) for cells in passes)
        jit.expect(3 * len(first))
        order = np.arange(len(first), dtype=first.dtype)
        parent, needed = (
            np.arange(self.count + 1, dtype=first.dtype),
            np.empty(len(first), np.bool_),
        )
        for part in runtime.in_turn("finding passes", runtime.slices(0, len(order))):
            union_find.choose_links(order[part], first, second, parent, needed)
        return passes.take(order[needed])

    def _in_order(self, passes: Passes) -> Passes:
        """By height, and then by that of the lower cell, a lone cell first."""
        key = self._terrain.key
        lower = gather(key, passes.low)
        lower[passes.low == 0] = lower.min(initial=0) - 1
        passes = passes.take(stable_order(lower))
        return passes.take(stable_order(gather(key, passes.high)))

    def _candidates(self) -> Passes:
        """All the passes that the tree may need, in the order that settles equal heights."""
        terrain, (east, north) = self._terrain, self._descent.offsets[:2].tolist()
        ways_out = np.concatenate([terrain.rim, terrain.outlets], dtype=terrain.frame.index)
        lone = self._descent.in_map_order(ways_out[self.catchment[ways_out] > 0])
        found = [
            Passes(lone, np.zeros_like(lone)),
            self._across(east, (north, -north, east + north, east - north)),
            self._across(north, (east, -east, north + east, north - east)),
            self._across(north + east, (north, east)),
            self._across(north - east, (north, -east)),
        ]
        return Passes(*map(np.concatenate, zip(*found, strict=True)))

    def _across(self, step: int, flanks: tuple[int, ...]) -> Passes:
        """The passes between cells that are a flat offset apart, both of which touch the `flanks`.

        One with a flank that is lower than both is left out: two earlier passes lead round it.
        """
        terrain, catchment, key = self._terrain, self.catchment, self._terrain.key

        def within(part: slice) -> Array:
            def shifted(cells: Array, by: int) -> Array:
                return cells[part.start + by : part.stop + by]

            lower = np.minimum(key[part], shifted(key, step))
            wanted = catchment[part] != shifted(catchment, step)
            for flank in flanks:
                wanted &= lower <= shifted(key, flank)
            return np.asarray(np.flatnonzero(wanted) + part.start, terrain.frame.index)

        parts = runtime.slices(*terrain.frame.span(), runtime.SLICE // 2)
        here = np.concatenate(runtime.in_parallel("finding passes", within, parts))
        here = self._descent.in_map_order(here)
        there = here + step
        heights = gather(key, here), gather(key, there)
        is_higher, has_data = heights[0] > heights[1], np.maximum(*heights) != terrain.scale.absent
        high, low = np.where(is_higher, here, there), np.where(is_higher, there, here)
        return Passes(high[has_data], low[has_data])
