"""Replay cells and links in order of key, to learn the size of every piece and every merge.

All links with one key act at once: the *parts* of a merge are the pieces as they stood before
that key, and the whole includes the cells that appear with it.
"""

from typing import NamedTuple

from gridfate._kernels.buffers import (
    Amounts,
    CellIds,
    Codes,
    Counts,
    Keys,
    NodeIds,
    Offsets,
)
from gridfate._kernels.forest import find
from gridfate._kernels.hints import prefetch
from gridfate._kernels.jit import helper, kernel
from gridfate._kernels.seams import across_seams

MERGES, BIRTHS, DEATHS = range(3)
UNTESTED, LOOKING, SETTLED = range(3)  # The search for a neck that touches both parts.


class Cells(NamedTuple):
    """Present cells, sorted by key."""

    key: Keys
    cell: CellIds
    basin: NodeIds
    weight: Amounts  # Empty unless pieces are weighed too.


class Links(NamedTuple):
    """Saddle cells, each with two basins that it joins."""

    key: Keys
    cell: CellIds
    first: NodeIds
    second: NodeIds


class Terrain(NamedTuple):
    """The grid, for looking around a cell."""

    key: Keys
    basin: NodeIds
    neighbours: Offsets
    seams: Offsets


class Pieces(NamedTuple):
    """State by basin. Basin 0 stands for no part, and has size 0."""

    parent: NodeIds
    before: NodeIds  # As `parent`, without the links of the current key.
    size: Counts
    parts: Counts
    largest: NodeIds
    second: NodeIds
    neck: CellIds
    search: Codes
    weight: Amounts


class Record(NamedTuple):
    """What the replay finds. A birth is a piece reaching `min_size`; a death, two such joining."""

    totals: Counts
    births: Keys
    deaths: Keys
    neck: CellIds
    size: Counts
    parts: Counts
    largest: Counts
    second: Counts
    weights: Amounts  # Three a merge: of the whole, the largest part and the second.


@helper
def _larger(size: Counts, one: int, other: int) -> bool:
    return bool(size[one] > size[other] or (size[one] == size[other] and one < other))


@helper
def _combine(pieces: Pieces, root: int, other: int, cell: int) -> None:
    """Keep the two largest parts of two sets, and the cell at which those two first met."""
    lead, trail = root, other
    if _larger(pieces.size, pieces.largest[other], pieces.largest[root]):
        lead, trail = other, root
    second, neck = pieces.second[lead], pieces.neck[lead]
    if _larger(pieces.size, pieces.largest[trail], second):
        second, neck = pieces.largest[trail], cell
    pieces.largest[root], pieces.second[root], pieces.neck[root] = (
        pieces.largest[lead],
        second,
        neck,
    )
    pieces.parts[root] += pieces.parts[other]
    pieces.parent[other] = root


@helper
def _tally_parts(links: Links, start: int, stop: int, pieces: Pieces, min_size: int) -> None:
    for link in range(start, stop):
        for end in (links.first[link], links.second[link]):
            root = find(pieces.parent, end)
            pieces.parts[root] = pieces.size[root] >= min_size
            pieces.largest[root], pieces.second[root] = root, 0
            pieces.search[root] = UNTESTED
    for link in range(start, stop):
        one, other = find(pieces.parent, links.first[link]), find(pieces.parent, links.second[link])
        _combine(pieces, min(one, other), max(one, other), links.cell[link])


@helper
def _touches_both(cell: int, root: int, terrain: Terrain, pieces: Pieces) -> bool:
    touches_largest = touches_second = False
    for offset in terrain.neighbours:
        neighbour = across_seams(cell + offset, terrain.seams)
        if terrain.key[neighbour] < terrain.key[cell]:
            part = find(pieces.before, terrain.basin[neighbour])
            touches_largest |= part == pieces.largest[root]
            touches_second |= part == pieces.second[root]
    return touches_largest and touches_second


@helper
def _improve_necks(cells: Cells, start: int, terrain: Terrain, pieces: Pieces) -> None:
    """Among the cells of one key, prefer as a neck one that touches both of the largest parts."""
    stop = start + 1
    while stop < len(cells.key) and cells.key[stop] == cells.key[start]:
        stop += 1
    for at in range(start, stop if stop > start + 1 else start):  # A lone cell has no rival.
        root = find(pieces.parent, cells.basin[at])
        if pieces.parts[root] >= 2 and pieces.search[root] != SETTLED:
            cell = pieces.neck[root]
            if pieces.search[root] == UNTESTED and _touches_both(cell, root, terrain, pieces):
                pieces.search[root] = SETTLED
            elif _touches_both(cells.cell[at], root, terrain, pieces):
                pieces.neck[root], pieces.search[root] = cells.cell[at], SETTLED
            else:
                pieces.search[root] = LOOKING


@helper
def _look_ahead(links: Links, link: int, terrain: Terrain, pieces: Pieces) -> None:
    """Links come in order of key, so on a large grid each would miss the cache many times."""
    far, near = min(link + 8, len(links.key) - 1), min(link + 4, len(links.key) - 1)
    for ends in (links.first, links.second):
        prefetch(pieces.parent, ends[far])
        prefetch(pieces.parent, pieces.parent[ends[near]])
    for offset in terrain.neighbours:
        prefetch(terrain.key, links.cell[near] + offset)
        prefetch(terrain.basin, links.cell[near] + offset)


@helper
def _note(record: Record, which: int, keys: Keys, key: int) -> None:
    keys[record.totals[which]] = key
    record.totals[which] += 1


@helper
def _record_merges(links: Links, start: int, stop: int, pieces: Pieces, record: Record) -> None:
    for link in range(start, stop):
        root = find(pieces.parent, links.first[link])
        if pieces.parts[root] >= 2:
            merge = record.totals[MERGES]
            record.totals[MERGES] += 1
            record.neck[merge], record.parts[merge] = pieces.neck[root], pieces.parts[root]
            record.largest[merge] = pieces.size[pieces.largest[root]]
            record.second[merge] = pieces.size[pieces.second[root]]
            if len(pieces.weight):
                record.weights[3 * merge + 1] = pieces.weight[pieces.largest[root]]
                record.weights[3 * merge + 2] = pieces.weight[pieces.second[root]]
        pieces.parts[root] = 0


@helper
def _add_sizes(links: Links, link: int, pieces: Pieces, record: Record, min_size: int) -> None:
    one, other = find(pieces.before, links.first[link]), find(pieces.before, links.second[link])
    root, other = min(one, other), max(one, other)
    smaller, total = (
        min(pieces.size[root], pieces.size[other]),
        pieces.size[root] + pieces.size[other],
    )
    if smaller >= min_size:
        _note(record, DEATHS, record.deaths, links.key[link])
    elif total - smaller < min_size <= total:
        _note(record, BIRTHS, record.births, links.key[link])
    pieces.before[other], pieces.size[root] = root, total
    pieces.parts[other] = 0
    if len(pieces.weight):
        pieces.weight[root] += pieces.weight[other]


@helper
def _add_cells(
    cells: Cells, at: int, before: int, pieces: Pieces, record: Record, min_size: int
) -> int:
    while at < len(cells.key) and cells.key[at] < before:
        prefetch(pieces.parent, cells.basin[min(at + 32, len(cells.key) - 1)])
        prefetch(pieces.parent, pieces.parent[cells.basin[min(at + 16, len(cells.key) - 1)]])
        root = find(pieces.parent, cells.basin[at])
        pieces.size[root] += 1
        if len(pieces.weight):
            pieces.weight[root] += cells.weight[at]
        if pieces.size[root] == min_size:
            _note(record, BIRTHS, record.births, cells.key[at])
        at += 1
    return at


@kernel
def replay(
    cells: Cells, links: Links, terrain: Terrain, pieces: Pieces, record: Record, min_size: int
) -> None:
    """Replay a run of whole keys, carrying on from the state in `pieces` and `record`."""
    at = start = 0
    while start < len(links.key):
        key = links.key[start] + 0  # As int64, so that `_add_cells` compiles once.
        stop = start + 1
        while stop < len(links.key) and links.key[stop] == key:
            stop += 1
        for link in range(start, stop):
            _look_ahead(links, link, terrain, pieces)
        at = _add_cells(cells, at, key, pieces, record, min_size)
        _tally_parts(links, start, stop, pieces, min_size)
        _improve_necks(cells, at, terrain, pieces)
        first_merge = record.totals[MERGES]
        _record_merges(links, start, stop, pieces, record)
        for link in range(start, stop):
            _add_sizes(links, link, pieces, record, min_size)
        at = _add_cells(cells, at, key + 1, pieces, record, min_size)
        for merge in range(first_merge, record.totals[MERGES]):
            root = find(pieces.parent, terrain.basin[record.neck[merge]])
            record.size[merge] = pieces.size[root]
            if len(pieces.weight):
                record.weights[3 * merge] = pieces.weight[root]
        start = stop
    _add_cells(cells, at, cells.key[len(cells.key) - 1] + 1, pieces, record, min_size)
