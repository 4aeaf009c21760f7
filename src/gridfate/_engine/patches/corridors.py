"""One raster for the corridors of many links, with no raster for each link."""

import math
from itertools import product

import numpy as np

from gridfate import runtime
from gridfate._compile import jit
from gridfate._engine.patches.links import OVERSHOOT, Links
from gridfate._engine.patches.patch_runs import PatchRuns
from gridfate._kernels.bucket_queue import NOW, is_empty, new_queue, with_room
from gridfate._kernels.patches import detours, dijkstra
from gridfate._kernels.patches.boxes import DEEPEST
from gridfate._kernels.patches.dijkstra import ROOM, CostGrid, Search
from gridfate._kernels.patches.gaps import Gaps, Outlines
from gridfate.grid import Array

LEVELS = 8  # A task is a block of so many halvings.
NOISE = 1e-12  # Sums along one way differ by their rounding.


def straight_corridors(centres: Outlines, links: Gaps, shape: tuple[int, ...]) -> Array:
    """The least detour through each cell, in the unit of the outlines' weights."""
    least, count, patches = np.empty(shape), len(links.a), len(centres.root)
    jit.expect(100 * least.size)

    def fill(corner: tuple[int, ...]) -> None:
        space = detours.Workspace(
            blocks=np.empty(detours.FIELDS * (3 * LEVELS + 1), np.int64),
            listed=np.empty((LEVELS + 1) * count + 1, np.int32),
            detours=np.empty(count),
            nodes=np.empty(DEEPEST, np.int64),
            distance=np.empty(patches),
            visit=np.zeros(patches, np.int32),
        )
        space.listed[:count] = np.arange(count)
        top, left = corner
        detours.least_detours(
            top, left, 1 << LEVELS, shape[1], centres, links, space, least.ravel()
        )

    corners = product(*(range(0, length, 1 << LEVELS) for length in shape))
    runtime.in_parallel("finding corridors", fill, list(corners))
    least[least <= NOISE * math.sqrt(links.squared.max())] = 0
    return least


def cheapest_corridors(runs: PatchRuns, links: Links, surface: CostGrid, spare: Array) -> Array:
    """The least detour through each framed cell, by two short searches for each patch.

    One starts from the patch. The other starts from all that it links, each later by as much as its
    link is shorter than the longest. Neither goes more than that longest link beyond `spare`.
    """
    least, searcher = np.full(len(spare), np.inf), _Searcher(surface, spare, runs.frame.index)
    # A large patch may have thousands of links, and must be a source only once.
    is_a = runs.sizes[links.a - 1] >= runs.sizes[links.b - 1]
    hubs, others = np.where(is_a, [links.a, links.b], [links.b, links.a])
    order = np.argsort(hubs, kind="stable")
    stars = np.split(order, np.flatnonzero(np.diff(hubs[order])) + 1)
    for star in runtime.in_turn("finding corridors", stars):
        longest = float(links.distance[star].max())
        near = searcher.run(runs.cells_of(hubs[star[:1]])[1], np.zeros(1), longest)
        through = searcher.total[near] - longest
        searcher.total[near] = np.inf
        which, cells = runs.cells_of(others[star])
        seen = searcher.run(cells, longest - links.distance[star][which], longest)
        through += searcher.total[near]
        searcher.total[seen] = np.inf
        least[near] = np.minimum(least[near], np.where(through > NOISE * longest, through, 0))
    return least


class _Searcher:
    """Searches that take time for the cells that they reach. The caller clears their totals."""

    def __init__(self, surface: CostGrid, spare: Array, index: type[np.signedinteger]) -> None:
        self.total = np.full(len(spare), np.inf)
        self._surface, self._rest = surface, -spare
        self._margin = (OVERSHOOT - 1) * float(spare.max(initial=0, where=spare < np.inf))
        self._queue, self._seen = new_queue(index, np.int64), np.empty(runtime.SLICE, index)

    def run(self, cells: Array, totals: Array, limit: float) -> Array:
        """Search from some cells, and return all that now have a total."""
        surface, seen, done = self._surface, [cells], 0
        search = Search(
            self.total, 0, len(self.total), limit * OVERSHOOT + self._margin, self._rest
        )
        self.total[cells], self._queue.state[NOW] = totals, 0
        while done < len(cells):
            self._queue = with_room(self._queue, 64 * ROOM)
            done += dijkstra.offer_from(cells[done:], surface, search, self._queue)
        while not is_empty(self._queue):
            self._queue = with_room(self._queue, ROOM)
            count = dijkstra.continue_search(surface, search, self._queue, self._seen)
            jit.expect(15 * count)
            seen.append(self._seen[:count].copy())
        return np.concatenate(seen)
