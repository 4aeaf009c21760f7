"""Distances between patches along the cheapest ways over a surface of costs."""

import math
import sys
from functools import partial

import numpy as np

from gridfate import runtime
from gridfate._base.result import lazy
from gridfate._compile import jit
from gridfate._engine.fronts.strips import join_strips
from gridfate._engine.patches.corridors import cheapest_corridors
from gridfate._engine.patches.links import (
    OVERSHOOT,
    Links,
    Polylines,
    collect,
    groups_of,
    spanning_forest,
)
from gridfate._engine.patches.patch_runs import PatchRuns
from gridfate._engine.patches.searches import Searches
from gridfate._kernels.bucket_queue import is_empty, new_queue, with_room
from gridfate._kernels.patches import dijkstra, territories
from gridfate._kernels.patches.dijkstra import ROOM, CostGrid, Search
from gridfate.errors import Parameter, warn
from gridfate.grid import Array, Mask

# A thin strip's front stays in cache, but each seam searches its surroundings a second time.
STRIP_ROWS = 256


class LeastCostSolver:
    """Dijkstra's search from all patches gives the tree, and a short one from each the links."""

    def __init__(self, runs: PatchRuns, surface: CostGrid) -> None:
        self.runs, self.frame, self._surface = runs, runs.frame, surface
        self._has_warned = False

    @property
    def cost(self) -> Array:
        """The raster of costs, which is infinite wherever there is no way."""
        return self.frame.inside(self._surface.cost)

    def _spread(self, sources: Array) -> Array:
        """The framed cost of reaching each cell from the patches that `sources` marks."""
        return self._lowered(self.runs.paint(np.where(sources, 0, np.inf), framed=True), 0.0)

    def _lowered(self, total: Array, highest: float) -> Array:
        """Lower framed totals in place, by the ways from those that are at most `highest`."""
        frame, surface = self.frame, self._surface
        jit.expect(15 * frame.size)

        def settle(rows: slice, shore: slice, most: float) -> None:
            search = Search(total, *frame.span(rows), math.inf, np.zeros(0))
            queue = new_queue(frame.index, np.int64)
            start, stop = frame.span(shore)
            while start < stop:
                queue = with_room(queue, 64 * ROOM)
                start = dijkstra.start_search(start, stop, most, surface, search, queue)
            seen = np.empty(runtime.SLICE, frame.index)
            while not is_empty(queue):
                queue = with_room(queue, ROOM)
                dijkstra.continue_search(surface, search, queue, seen)

        # Each strip lowers only its own totals, and joining two lowers them further. They end as
        # the least sums over all ways, which no order of work can change.
        strips = runtime.row_slices(frame.shape, STRIP_ROWS)
        runtime.in_parallel("spreading", lambda rows: settle(rows, rows, highest), strips)
        join_strips("spreading at seams", strips, partial(settle, most=sys.float_info.max))
        return total

    @lazy
    def _reach(self) -> Array:
        return self._spread(np.arange(self.runs.count + 1) > 0)

    @lazy
    def _owner(self) -> Array:
        surface, reach, owner = self._surface, self._reach, self.runs.labels(framed=True)
        back = np.full(self.frame.size, territories.NOWHERE, np.uint8)
        parts = runtime.slices(*self.frame.span())
        runtime.in_parallel(
            "finding owners",
            lambda part: territories.mark_ways_back(part.start, part.stop, surface, reach, back),
            parts,
        )
        tables = (surface.neighbours, back, owner)
        runtime.in_parallel(
            "finding owners",
            lambda part: territories.follow_ways_back(part.start, part.stop, *tables),
            parts,
        )
        return owner

    @lazy
    def nearest(self) -> tuple[Array, Array]:
        """Each cell's cost from the nearest patch, and that patch."""
        return self.frame.inside(self._reach), self.frame.inside(self._owner)

    def reach_of(self, patch: int) -> Array:
        """Each cell's cost from one patch."""
        return self.frame.inside(self._spread(np.arange(self.runs.count + 1) == patch))

    @lazy
    def _meetings(self) -> Links:
        """The tree, with the two cells at which each link passes from one owner to the other."""
        tables = (self._surface, self._reach, self._owner)
        index = self.frame.index

        def meetings(part: slice) -> Links:
            found = Links.empty(4 * (part.stop - part.start), index)
            recent = np.zeros(4096, index)
            count = territories.list_meetings(part.start, part.stop, *tables, recent, found)
            return found.take(np.arange(count))

        parts = runtime.slices(*self.frame.span(), max(runtime.SLICE // 4, 1))
        found = Links.joined(runtime.in_parallel("linking", meetings, parts))
        return spanning_forest(found, self.runs.count)

    @lazy
    def tree(self) -> Links:
        cell_a, cell_b = self._meetings.cell_a.copy(), self._meetings.cell_b.copy()
        for cells in (cell_a, cell_b):
            dijkstra.trace(cells, self._surface, self._reach, np.empty_like(cells), cells[:0])
        if self._may_slip:
            ways = self._tree_ways(np.arange(len(cell_a)))
            self._warn_of_slips(ways)
        return self._meetings._replace(cell_a=cell_a, cell_b=cell_b)

    @lazy
    def _may_slip(self) -> bool:
        return not self._surface.watertight and bool(self.cost.max(initial=0) == math.inf)

    def _warn_of_slips(self, ways: Polylines, tally: tuple[int, int] | None = None) -> None:
        """Warn once, if any of some ways does. Of more ways, `tally` has those that do, and all."""
        cells, way = ways.points, np.repeat(np.arange(len(ways.sizes)), ways.sizes)
        steps = np.flatnonzero(way[1:] == way[:-1])
        steps = steps[dijkstra.slips(self._surface, cells[steps], cells[steps + 1])]
        if not len(steps) or self._has_warned:
            return
        self._has_warned = True
        count, total = tally or (len(np.unique(way[steps])), len(ways.sizes))
        whose = "" if tally else "the spanning tree's "
        among = f". Of {whose}{total:,} links, {count:,} do so" if count > 1 else ""
        row, col = self.frame.unflat(cells[steps[0]])
        warn(
            f"a way slips between two walls that touch only at a corner, at row {row}, column "
            f"{col}{among}. If such walls are one barrier, pass ",
            Parameter("watertight", True),
            ".",
        )

    def links(self, within: float) -> Links:
        """Every link of at most `within`, shortest first.

        The tree's sums were made in another order, and may differ in the last digit. They prevail,
        so that the links always make the tree's groups.
        """
        tree, count = self.tree, self.runs.count
        joined = tree.take(tree.distance <= within)
        if not len(joined.a):
            return joined
        found = collect(self._searches(np.arange(count), within).links, count)
        group = groups_of(joined.a, joined.b, count)
        others = (found.distance <= within) & (group[found.a] == group[found.b])
        found = found.take(others & (found.places_in(tree) < 0))
        slipping = np.flatnonzero(found.flaws & territories.SLIPS)
        if len(slipping) and not self._has_warned:
            tally = len(slipping), len(joined.a) + len(found.a)
            self._warn_of_slips(self._ways(found.take(slipping[:1])), tally)
        return Links.joined([joined, found]).shortest_first()

    def crossing(self, links: Links) -> Mask:
        """Which of `links` cross a third patch. One of the tree is always nearest to its ends."""
        return np.asarray(links.flaws & territories.CROSSES > 0)

    def corridors(self, links: Links) -> Array:
        """The least detour through each cell, over one or more links."""
        # A cell's detour is at most the way to the end of a link and back. One of its two halves
        # is at least the reach of the linked patches, which bounds the other.
        spare = np.full(self.frame.size, np.inf)
        spare[links.cell_a] = spare[links.cell_b] = 0
        spare = 2 * self._lowered(spare, 0.0)
        linked = np.isin(np.arange(self.runs.count + 1), [links.a, links.b])
        known = spare < np.inf
        reach = self._spread(linked)
        np.subtract(spare, reach, out=spare, where=known)
        unbounded = ~known & (reach < np.inf)  # Round a patch's parts that lie behind walls.
        del reach
        # The cells on the way to one that a search needs must not stop it.
        most = float(spare.max(initial=0, where=known))
        np.subtract(most, spare, out=spare, where=known)
        spare = most - self._lowered(spare, sys.float_info.max)
        spare[unbounded] = np.inf
        return self.frame.inside(cheapest_corridors(self.runs, links, self._surface, spare))

    def _searches(self, patches: Array, within: float) -> Searches:
        limit = min(within * OVERSHOOT, sys.float_info.max)
        return Searches(self.runs, patches, self._surface, self._reach, self._owner, limit)

    def link(self, a: int, b: int) -> Links:
        """The link between two patches with ``a < b``, if there is a way."""
        if (in_tree := (self.tree.a == a) & (self.tree.b == b)).any():
            return self.tree.take(in_tree)
        patches = np.arange(self.runs.count + 1)
        total = self._spread(patches == a)
        cells = np.flatnonzero(self.runs.paint(patches == b, framed=True))
        end = cells[[total[cells].argmin()]].astype(self.frame.index)
        end = end[total[end] < math.inf]
        way = self._ways_back(end, total)
        self._warn_of_slips(way)
        ends = np.full_like(end, a), np.full_like(end, b)
        return Links.of(*ends, total[end], way.points[-1:], end)

    def path(self, link: Links) -> Array:
        return self.lines(link).points

    def lines(self, links: Links) -> Polylines:
        """The rows and columns of the cells of each link's way."""
        cells, sizes = self._ways(links)
        return Polylines(np.column_stack(self.frame.unflat(cells)), sizes)

    def _ways(self, links: Links) -> Polylines:
        in_tree = links.places_in(self.tree)
        ways = self._tree_ways(in_tree[in_tree >= 0])
        others = links.take(in_tree < 0)
        if len(others.a):
            searches = self._searches(
                np.unique(others.a).astype(np.int64) - 1, float(others.distance.max())
            )
            ways = Polylines.joined([ways, searches.ways(others)])
        return ways.take(np.argsort(np.argsort(in_tree < 0, kind="stable")))

    def _tree_ways(self, which: Array) -> Polylines:
        """From one patch to where two owners meet, and on to the other patch."""
        meetings = self._meetings.take(which)
        each = np.arange(len(which))
        first = self._ways_back(meetings.cell_a, self._reach).take(each, backwards=True)
        second = self._ways_back(meetings.cell_b, self._reach)
        halves = Polylines.joined([first, second]).take(np.add.outer(each, [0, len(each)]).ravel())
        return Polylines(halves.points, first.sizes + second.sizes)

    def _ways_back(self, cells: Array, total: Array) -> Polylines:
        sizes = np.empty_like(cells)
        dijkstra.trace(cells.copy(), self._surface, total, sizes, cells[:0])
        trail = np.empty(sizes.sum(), cells.dtype)
        dijkstra.trace(cells.copy(), self._surface, total, sizes, trail)
        return Polylines(trail, sizes)
