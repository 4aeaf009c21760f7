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
from gridfate._engine.sorting import gather, stable_order
from gridfate._kernels import union_find
from gridfate._kernels.flow.flats import FLAT
from gridfate._kernels.flow.passes import face_downhill, mark_passes
from gridfate.encodings import PIT, STEPS
from gridfate.grid import Array, Mask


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
        order, needed = _spanning(passes)
        return passes.take(order[needed[order]])

    def _candidates(self) -> Passes:
        """All the passes that the tree may need, in the order that settles equal heights."""
        terrain, ends = self._terrain, self._culverts
        low, high = np.where(terrain.key[ends[0]] <= terrain.key[ends[1]], ends, ends[::-1])
        into_nodata = terrain.key[high] == terrain.scale.absent
        ways_out = np.concatenate([terrain.rim, terrain.outlets, low[into_nodata]])
        alone = np.unique(ways_out[self.catchment[ways_out] > 0])
        lone = self._between(alone, np.zeros_like(alone))
        parts = runtime.slices(*terrain.frame.span())
        jit.expect(4 * terrain.frame.size)
        strips = runtime.in_parallel("finding passes", self._needed_within, parts)
        found = [
            self._in_map_order([lone]),
            *(self._in_map_order(list(way)) for way in zip(*strips, strict=True)),
            [self._between(high[~into_nodata], low[~into_nodata])],
        ]
        passes = Passes.joined(itertools.chain(*found))
        passes.low_key[: len(alone)] = passes.low_key.min(initial=0) - 1  # These come first.
        return passes

    def _needed_within(self, part: slice) -> list[Passes]:
        """For each direction, the passes from some cells that their own spanning forest has.

        No other can be in the tree, and a strip is sorted while it is in cache.
        """
        east, north = self._descent.offsets[:2].tolist()
        steps = [
            (east, (north, -north, east + north, east - north)),
            (north, (east, -east, north + east, north - east)),
            (north + east, (north, east)),
            (north - east, (north, -east)),
        ]
        ways = [self._in_map_order([self._across(part, *way)])[0] for way in steps]
        _, needed = _spanning(Passes.joined(ways))
        ends = np.cumsum([len(way.high) for way in ways])
        kept = map(np.flatnonzero, np.split(needed, ends[:-1]))
        return [way.take(own) for way, own in zip(ways, kept, strict=True)]

    def _across(self, part: slice, step: int, flanks: tuple[int, ...]) -> Passes:
        """The passes between cells that are a flat offset apart, and both touch the `flanks`."""
        terrain, marks = self._terrain, np.empty(part.stop - part.start, np.bool_)
        rasters = terrain.scale.absent, terrain.key, self.catchment
        mark_passes(part.start, step, np.resize(np.array(flanks, np.int64), 4), *rasters, marks)
        high = (np.flatnonzero(marks) + part.start).astype(terrain.frame.index)
        face_downhill(step, terrain.key, high, low := np.empty_like(high))
        return self._between(high, low)

    def _between(self, high: Array, low: Array) -> Passes:
        cells = [np.asarray(ends, self._terrain.frame.index) for ends in (high, low)]
        rasters = self._terrain.key, self.catchment
        return Passes(*cells, *(gather(raster, ends) for raster in rasters for ends in cells))

    def _in_map_order(self, parts: list[Passes]) -> list[Passes]:
        """Passes of one direction, from north to south and within that from west to east."""
        east, north = np.array(STEPS)[self._descent.directions[:2]]
        if (*east, *north) == (0, 1, -1, 0):
            return parts
        passes = Passes.joined(parts)
        frame = self._terrain.frame
        middles = np.add(frame.unflat(passes.high), frame.unflat(passes.low))
        return [passes.take(np.lexsort((east @ middles, -north @ middles)))]


def _spanning(passes: Passes) -> tuple[Array, Mask]:
    """Kruskal's method: the order in which some passes flood, and which of them join two sets."""
    order = stable_order(passes.low_key)
    order = gather(order, stable_order(gather(passes.high_key, order)))
    jit.expect(3 * len(order))
    # A strip has a narrow range of catchments, so number those from 1. Catchment 0 stays 0: less 1
    # and unsigned, it is the greatest.
    ends = np.array([passes.first, passes.second])
    below = (ends - 1).view(f"u{ends.itemsize}").min(initial=ends.max(initial=0))
    ends = np.maximum(ends - int(below), 0)
    parent = np.arange(ends.max(initial=0) + 1, dtype=ends.dtype)
    needed = np.empty(len(order), np.bool_)
    for part in runtime.in_turn("finding passes", runtime.slices(0, len(order))):
        union_find.choose_links(order[part], ends[0], ends[1], parent, needed)
    return order, needed
