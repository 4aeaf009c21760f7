"""The catchments of a terrain's pits, and the passes over which they spill into each other.

On the heights as they are, each cell flows to its steepest lower neighbour, and a flat to its
exits. A *pit* is a cell or a flat with nowhere to go. Pits number their catchments from 1, and
catchment 0 is all the water that leaves the map.

A *pass* is two neighbouring cells of different catchments, at the height of the higher. A way out
is one too: a *lone* cell of the rim, or an outlet, which is paired with framed cell 0. So are the
two ends of a culvert.
"""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._base.result import lazy
from gridfate._compile import jit
from gridfate._engine.flow.descent import Descent, Flats
from gridfate._engine.flow.network import Network
from gridfate._engine.flow.terrain import Terrain
from gridfate._engine.patches.patch_runs import PatchRuns
from gridfate._engine.sorting import gather, sort, stable_order
from gridfate._kernels import union_find
from gridfate._kernels.flow.flats import FLAT
from gridfate.encodings import PIT, STEPS
from gridfate.grid import Array


class Passes(NamedTuple):
    """The higher and the lower framed cell of each pass, with their keys and their catchments."""

    high: Array
    low: Array
    high_key: Array
    low_key: Array
    first: Array
    second: Array

    @classmethod
    def joined(cls, parts: Iterable["Passes"]) -> "Passes":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, which: Array) -> "Passes":
        return Passes(*(gather(column, which) for column in self))


class Pits:
    """Framed rasters: each cell's `code`, which is `PIT` all over a pit, and its `catchment`.

    `level` is as `Descent.slopes` gave it, and `count` is the number of pits.
    """

    def __init__(
        self,
        terrain: Terrain,
        descent: Descent,
        sides: tuple[Array, Array],
        culverts: Array | None = None,
        swallowing: bool = False,
    ) -> None:
        """`culverts` has two rows of framed cells.

        An outlet on a slope is only a lone pass, as a cell of the rim is, unless it is `swallowing`
        the water that runs over it too.
        """
        self._terrain, self._descent, frame = terrain, descent, terrain.frame
        self._culverts = np.zeros((2, 0), frame.index) if culverts is None else culverts
        code, self.level = descent.slopes(terrain.scale, terrain.key, sides)
        self.code = code
        sinks = terrain.outlets[swallowing | (code[terrain.outlets] == FLAT)]
        descent.end_walks(code, terrain.rim, sinks, (0, 0), (frame.shape[0], frame.shape[1]))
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
        """The minimum spanning tree of the catchments, in the order in which its passes flood.

        That is by height, and then by the height of the lower cell.
        """
        passes = self._candidates()
        order = stable_order(passes.low_key)
        _, order = sort(gather(passes.high_key, order), items=order)
        jit.expect(3 * len(order))
        parent = np.arange(self.count + 1, dtype=passes.first.dtype)
        needed = np.empty(len(order), np.bool_)
        for part in runtime.in_turn("finding passes", runtime.slices(0, len(order))):
            union_find.choose_links(order[part], passes.first, passes.second, parent, needed)
        return passes.take(order[needed[order]])

    def _candidates(self) -> Passes:
        """All the passes that the tree may need, in the order that settles equal heights."""
        terrain, (east, north) = self._terrain, self._descent.offsets[:2].tolist()
        ends = self._culverts
        low, high = np.where(terrain.key[ends[0]] <= terrain.key[ends[1]], ends, ends[::-1])
        into_nodata = terrain.key[high] == terrain.scale.absent
        ways_out = np.concatenate([terrain.rim, terrain.outlets, low[into_nodata]])
        alone = np.unique(ways_out[self.catchment[ways_out] > 0])
        lone = self._between(alone, np.zeros_like(alone))
        found = [
            self._in_map_order([lone]),
            self._across(east, (north, -north, east + north, east - north)),
            self._across(north, (east, -east, north + east, north - east)),
            self._across(north + east, (north, east)),
            self._across(north - east, (north, -east)),
            [self._between(high[~into_nodata], low[~into_nodata])],
        ]
        passes = Passes.joined(itertools.chain(*found))
        passes.low_key[: len(alone)] = passes.low_key.min(initial=0) - 1  # These come first.
        return passes

    def _across(self, step: int, flanks: tuple[int, ...]) -> list[Passes]:
        """The passes between cells that are a flat offset apart, both of which touch the `flanks`.

        One with a flank that is lower than both is left out: two earlier passes lead round it.
        """
        terrain, catchment, key = self._terrain, self.catchment, self._terrain.key

        def within(part: slice) -> Passes:
            def shifted(cells: Array, by: int) -> Array:
                return cells[part.start + by : part.stop + by]

            lower = np.minimum(key[part], shifted(key, step))
            wanted = catchment[part] != shifted(catchment, step)
            for flank in flanks:
                wanted &= lower <= shifted(key, flank)
            cells = np.flatnonzero(wanted) + part.start
            here, there = key.take(cells), key.take(cells + step)
            has_data = np.maximum(here, there) != terrain.scale.absent
            cells, uphill = cells[has_data], step * (there > here)[has_data]
            return self._between(cells + uphill, cells + step - uphill)

        parts = runtime.slices(*terrain.frame.span())
        return self._in_map_order(runtime.in_parallel("finding passes", within, parts))

    def _between(self, high: Array, low: Array) -> Passes:
        index, key, catchment = self._terrain.frame.index, self._terrain.key, self.catchment
        cells = high.astype(index), low.astype(index)
        return Passes(*cells, key.take(high), key.take(low), *map(catchment.take, (high, low)))

    def _in_map_order(self, parts: list[Passes]) -> list[Passes]:
        """Passes of one direction, from north to south and within that from west to east."""
        east, north = np.array(STEPS)[self._descent.directions[:2]]
        if (*east, *north) == (0, 1, -1, 0):
            return parts
        passes = Passes.joined(parts)
        frame = self._terrain.frame
        middles = np.add(frame.unflat(passes.high), frame.unflat(passes.low))
        return [passes.take(np.lexsort((east @ middles, -north @ middles)))]
