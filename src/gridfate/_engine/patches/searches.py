"""Least-cost links up to a limit, by one bounded Dijkstra search from each patch."""

from collections.abc import Iterator
from queue import LifoQueue

import numpy as np

from gridfate import runtime
from gridfate._base.runs import ranges
from gridfate._compile import jit
from gridfate._engine.patches.links import SHORTEN, Links, Polylines, batches
from gridfate._engine.patches.patch_runs import PatchRuns
from gridfate._kernels.bucket_queue import SPARE, BucketQueue, is_empty, new_queue, with_room
from gridfate._kernels.patches.arrivals import Notes, Origins, list_ways
from gridfate._kernels.patches.dijkstra import ROOM, CostGrid, Search
from gridfate.errors import InputError
from gridfate.grid import Array

MOST_CELLS = 50_000_000  # On all the ways that are traced at once.


class Workspace:
    """The working arrays of one search. They grow until the largest search fits."""

    def __init__(self, cells: int, patches: int, index: type[np.signedinteger]) -> None:
        self._index = index
        self._entries = ROOM + runtime.SLICE // 16
        self.total = np.full(cells, np.inf)
        self.queue = self._new_queue()
        most = patches + 1 + runtime.SLICE // 4
        self.notes = Notes(
            found=Links.empty(most, index),
            sizes=np.empty(most, index),
            trail=np.empty(0, index),
            place=np.zeros(patches + 1, index),
            seen=np.empty(cells // 4 + 1, index),
        )

    def _new_queue(self) -> BucketQueue:
        return with_room(new_queue(self._index, np.int64), self._entries)

    def enlarge(self) -> None:
        """Double what a search ran out of, and clear what it left half done."""
        if self.queue.state[SPARE] < ROOM:
            self._entries *= 2
        else:
            self.notes = self.notes._replace(seen=np.empty(2 * len(self.notes.seen), self._index))
        self.total.fill(np.inf)
        self.queue = self._new_queue()


class Searches:
    """The ways of at most `limit` from some patches, counted from 0, to any later ones.

    A batch works in a band of rows. There are as many spaces as hold the grid twice, so memory
    does not grow with the threads.
    """

    def __init__(
        self,
        runs: PatchRuns,
        patches: Array,
        surface: CostGrid,
        reach: Array,
        owner: Array,
        limit: float,
    ) -> None:
        self._runs, self._patches, self._limit = runs, patches, limit
        self._surface, self._reach, self._owner = surface, reach, owner
        frame = runs.frame
        self._margin = margin = int(min(limit * surface.buckets, max(frame.shape))) + 2
        self._tops = np.maximum(runs.first_cells()[patches] // frame.width - margin, 0)
        bottoms = runs.last_cells()[patches] // frame.width + 1 + margin
        self._bottoms = np.minimum(bottoms, frame.shape[0] + 2)
        bands = map(self._band, batches(len(patches)))
        self._widest = max(band.stop - band.start for band in bands)
        self._spaces: LifoQueue[Workspace | None] = LifoQueue()
        for _ in range(min(2 * frame.size // self._widest, runtime.get_threads())):
            self._spaces.put(None)

    def _band(self, part: slice) -> slice:
        width = self._surface.width
        return slice(int(self._tops[part].min()) * width, int(self._bottoms[part].max()) * width)

    def links(self, part: slice) -> Links:
        return Links.joined(links for links, _ in self._run(part, tracing=False))

    def ways(self, wanted: Links) -> Polylines:
        """The framed cells of some links that these searches find, from `a` to `b`."""
        order = np.argsort(wanted.a, kind="stable")
        traced = []
        cuts = np.append(wanted.a[order].searchsorted(self._patches + 1), len(order))

        def trace(part: slice) -> Polylines:
            links, ways = zip(*self._run(part, tracing=True), strict=True)
            which = wanted.take(order[cuts[part.start] : cuts[part.stop]])
            places = which.places_in(Links.joined(links))
            if (places < 0).any():
                a, b = which.a[places.argmin()], which.b[places.argmin()]
                raise InputError(f"patches {a} and {b} have no link as short as the table says")
            found = Polylines.joined(ways).take(places, backwards=True)
            traced.append(len(found.points))
            _check_cells(sum(traced))
            return found

        parts = runtime.in_parallel("tracing links", trace, batches(len(self._patches)))
        return Polylines.joined(parts).take(np.argsort(order))

    def _run(self, part: slice, *, tracing: bool) -> list[tuple[Links, Polylines]]:
        space = self._spaces.get()
        try:
            space = space or Workspace(self._widest, self._runs.count, self._runs.frame.index)
            return list(self._search(part, space, tracing))
        except BaseException:
            space = None  # Its search is half done.
            raise
        finally:
            self._spaces.put(space)

    def _search(
        self, part: slice, space: Workspace, tracing: bool
    ) -> Iterator[tuple[Links, Polylines]]:
        band, width = self._band(part), self._surface.width
        size = band.stop - band.start
        sources = self._sources(part, band.start)
        surface = self._surface._replace(cost=self._surface.cost[band])
        search = Search(space.total[:size], width, size - width, self._limit, self._reach[band])
        first = 0
        while first < len(sources.patch):
            jit.expect(5 * min(size, 4 * self._margin**2) * (len(sources.patch) - first))
            tables = (surface, search, self._owner[band], space.queue, space.notes)
            done, count = list_ways(first, sources, *tables)
            sizes, trail = space.notes.sizes[:count].copy(), space.notes.trail
            links = Links(*space.notes.found).take(np.arange(count))
            if not is_empty(space.queue):
                space.enlarge()
            if tracing and sizes.sum() > len(trail):
                _check_cells(sizes.sum())
                space.notes = space.notes._replace(trail=np.empty(2 * sizes.sum(), trail.dtype))
                continue
            ends = {"cell_a": links.cell_a + band.start, "cell_b": links.cell_b + band.start}
            yield links._replace(**ends), Polylines(trail[: sizes.sum()] + band.start, sizes)
            first = done

    def _sources(self, part: slice, origin: int) -> Origins:
        runs, patches = self._runs, self._patches[part]
        starts, stops = runs.bounds[patches], runs.bounds[patches + 1]
        bounds = np.append(0, np.cumsum(stops - starts))
        chosen = runs.order[ranges(starts, stops)[1]]
        return Origins(patches + 1, bounds, runs.start[chosen] - origin, runs.stop[chosen] - origin)


def _check_cells(cells: int) -> None:
    if cells > MOST_CELLS:
        fault = f"the ways of these links have more than {MOST_CELLS:,} cells. "
        raise InputError(fault, *SHORTEN, ".")
