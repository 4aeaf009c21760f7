"""The cheapest ways from each patch to the later patches near it, by one short search a patch."""

import math
from typing import NamedTuple

from gridfate._compile.jit import helper, kernel
from gridfate._kernels.bucket_queue import NOW, SPARE, BucketQueue, is_empty
from gridfate._kernels.buffers import CellIds, Counts, Labels, Positions
from gridfate._kernels.patches.dijkstra import (
    ROOM,
    CostGrid,
    Search,
    offer,
    settle,
    slips,
    way_back,
)
from gridfate._kernels.patches.territories import CROSSES, SLIPS, LinkColumns

PAUSE = 1 << 20  # Cells searched between two chances to hear Ctrl-C.


class Origins(NamedTuple):
    """Some patches, and their runs."""

    patch: Labels
    bounds: Positions  # Where the runs of each begin, and then where the last end.
    start: CellIds
    stop: CellIds


class Notes(NamedTuple):
    """The output arrays of `list_ways`, and its scratch arrays."""

    found: LinkColumns
    sizes: Counts  # The cells of each way,
    trail: CellIds  # and as many of those as fit, one way after another, each from b to a.
    place: Positions  # For each patch, where it was last put in `found`.
    seen: CellIds


@kernel
def list_ways(
    first: int,
    sources: Origins,
    surface: CostGrid,
    search: Search,
    owner: Labels,
    queue: BucketQueue,
    notes: Notes,
) -> tuple[int, int]:
    """Search from some patches in turn, for a while. `search.rest` is the reach of all patches.

    Returns the first patch that is not done, and the number of ways. The queue is empty and the
    totals are infinite, before and after, unless the queue or `seen` was too small for that patch.
    """
    count = noted = work = 0
    for source in range(first, len(sources.patch)):
        if count + len(notes.place) > len(notes.sizes) or work > PAUSE:
            return source, count
        runs = slice(sources.bounds[source], sources.bounds[source + 1])
        starts, stops = sources.start[runs], sources.stop[runs]
        _fill(starts, stops, 0.0, search)
        queue.state[NOW] = 0
        for run in range(len(starts)):
            for cell in range(starts[run], stops[run]):
                if queue.state[SPARE] < ROOM:
                    return source, count
                offer(surface, search, queue, cell)
        size = settle(surface, search, queue, notes.seen)
        if not is_empty(queue):
            return source, count
        seen, earlier = notes.seen[:size], count
        count = _note_arrivals(sources.patch[source], seen, search, owner, notes, count)
        for way in range(earlier, count):
            _note_way(way, surface, search, notes, noted)
            noted += notes.sizes[way]
        _fill(starts, stops, math.inf, search)
        for cell in seen:
            search.total[cell] = math.inf
        work += size
    return len(sources.patch), count


@helper
def _fill(starts: CellIds, stops: CellIds, total: float, search: Search) -> None:
    for run in range(len(starts)):
        for cell in range(starts[run], stops[run]):
            search.total[cell] = total


@helper
def _note_way(way: int, surface: CostGrid, search: Search, notes: Notes, at: int) -> None:
    """Walk back from an arrival, for the way's start, its flaws and, from `at`, its trail."""
    cell, size, flaws = notes.found.cell_b[way], 0, 0
    while True:
        if at + size < len(notes.trail):
            notes.trail[at + size] = cell
        size += 1
        if search.total[cell] == 0:
            break
        earlier = cell + surface.neighbours[way_back(surface, search.total, cell)]
        if size > 1 and search.rest[cell] == 0:
            flaws |= CROSSES
        if slips(surface, cell, earlier):
            flaws |= SLIPS
        cell = earlier
    notes.found.cell_a[way], notes.found.flaws[way], notes.sizes[way] = cell, flaws, size


@helper
def _note_arrivals(
    a: int, seen: CellIds, search: Search, owner: Labels, notes: Notes, count: int
) -> int:
    """List the cheapest cell of each later patch that was seen: the first, among equals."""
    found = notes.found
    for cell in seen:
        b, total = owner[cell], search.total[cell]
        if search.rest[cell] != 0 or b <= a:
            continue
        at = notes.place[b]
        if at >= count or found.a[at] != a or found.b[at] != b:
            at = notes.place[b] = count
            count += 1
        elif total > found.distance[at] or (
            total == found.distance[at] and cell > found.cell_b[at]
        ):
            continue
        found.a[at], found.b[at], found.distance[at], found.cell_b[at] = a, b, total, cell
    return count
