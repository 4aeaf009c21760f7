"""Union-find over cells and links in order of key, for the size of every piece and merge.

All links with one key act at once: the *parts* of a merge are the pieces as they stood before that
key, and the whole includes the cells that appear with it. The last link of a merge stands for it.
Each kernel takes a *band*, which is a range of keys, and counts links from its first.

Link n has two *sides*, 2n and 2n + 1: the two sets that it unites. A merge's *neck* is the cell at
which its two largest parts meet, and its other new cells are that neck's *rivals*.
"""

from typing import NamedTuple

from gridfate._compile.hints import prefetch
from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import (
    Amounts,
    CellIds,
    Codes,
    Counts,
    Keys,
    NodeIds,
    Offsets,
    Positions,
)
from gridfate._kernels.union_find import find
from gridfate._kernels.wrapping import across_seams

UNTESTED, LOOKING, SETTLED = range(3)  # The search for a neck that touches both parts.


class Saddles(NamedTuple):
    """The links of the graph of basins: saddle cells, each with two basins that it joins."""

    key: Keys
    cell: CellIds
    first: NodeIds
    second: NodeIds


class KeyGrid(NamedTuple):
    """The grid, for looking around a cell."""

    key: Keys
    basin: NodeIds
    neighbours: Offsets
    seams: Offsets


class Pieces(NamedTuple):
    """A union-find over basins. A root has its set's size, and the last link in it of any band."""

    parent: NodeIds
    size: Amounts
    latest: Positions


class Sides(NamedTuple):
    """Each side's root, its size and the last link in it. A spare side, of no cell, comes last."""

    root: NodeIds
    size: Amounts
    link: Positions


class Ranks(NamedTuple):
    """By link: its parts so far, the sides that are the two largest, and where those met."""

    parts: Counts
    largest: Positions
    second: Positions
    neck: CellIds


@kernel
def deal_cells(
    first: int,
    stop: int,
    bands: Codes,
    key: Keys,
    basin: NodeIds,
    start: int,
    places: Positions,
    keys: Keys,
    cells: CellIds,
    basins: NodeIds,
) -> None:
    """A bucket sort's scatter: move each cell of the bands from `first` to `stop` to its band."""
    for at in range(len(bands)):
        if first <= bands[at] < stop:
            place = places[bands[at]]
            places[bands[at]] += 1
            keys[place], cells[place], basins[place] = key[at], start + at, basin[at]


@kernel
def add_up(
    keys: Keys,
    basins: NodeIds,
    weights: Amounts,
    links: Saddles,
    done: int,
    pieces: Pieces,
    sides: Sides,
    total: Amounts,
    last_link: Positions,
) -> None:
    """Fill in `sides`, and for each cell the size of its piece with it and the last link in that.

    `done` links came before this band. With no `weights`, each cell counts 1. The two results by
    cell may be written over `basins` and `weights`.
    """
    parent, size, latest = pieces
    link = 0
    for at in range(len(keys)):
        while link < len(links.key) and links.key[link] <= keys[at]:
            ahead = min(link + 8, len(links.key) - 1)
            for side in range(2 * link, 2 * link + 2):
                ends = links.second if side & 1 else links.first
                prefetch(size, parent[ends[ahead]])
                prefetch(latest, parent[ends[ahead]])
                root = sides.root[side] = find(parent, ends[link])
                sides.size[side], sides.link[side] = size[root], latest[root] - done
            one, other = sides.root[2 * link], sides.root[2 * link + 1]
            root = parent[max(one, other)] = min(one, other)
            size[root], latest[root] = size[one] + size[other], done + link
            link += 1
        prefetch(parent, basins[min(at + 16, len(keys) - 1)])
        root = find(parent, basins[at])
        size[root] += weights[at] if len(weights) else 1
        total[at], last_link[at] = size[root], latest[root] - done


@helper
def _larger(size: Counts, root: NodeIds, one: int, other: int) -> bool:
    return bool(size[one] > size[other] or (size[one] == size[other] and root[one] < root[other]))


@kernel
def rank_parts(key: Keys, cell: CellIds, sides: Sides, min_size: int, ranks: Ranks) -> None:
    """Fill in `ranks`. A side that links of the same key have formed passes on its own parts."""
    parts, largest, second, neck = ranks
    for link in range(len(key)):
        parts[link], largest[link] = 0, len(sides.root) - 1
        second[link] = largest[link]
        for side in range(2 * link, 2 * link + 2):
            inner = sides.link[side]
            if inner >= 0 and key[inner] == key[link]:
                count, best = parts[inner], largest[inner]
                next_best, met = second[inner], neck[inner]
            else:
                count, best = int(sides.size[side] >= min_size), side
                next_best, met = len(sides.root) - 1, 0
            parts[link] += count
            if _larger(sides.size, sides.root, best, largest[link]):
                best, largest[link], second[link], neck[link] = largest[link], best, next_best, met
            if _larger(sides.size, sides.root, best, second[link]):
                second[link], neck[link] = best, cell[link]


@kernel
def keep_rivals(
    keys: Keys, cells: CellIds, merge: Positions, link_key: Keys, ranks: Ranks, last_cell: Positions
) -> int:
    """Note the last cell to appear with each merge, and count those that are not its neck.

    `merge` has each cell's last link. Rivals move to the front of that and of `cells`, since on a
    plateau they are most of the grid.
    """
    found = 0
    for at in range(len(keys)):
        link = merge[at]
        own = max(link, 0)
        if (link >= 0) & (link_key[own] == keys[at]) & (ranks.parts[own] > 1):
            last_cell[own] = at
            cells[found], merge[found] = cells[at], link
            found += cells[at] != ranks.neck[own]
    return found


@kernel
def improve_necks(
    rivals: CellIds,
    merge: Positions,
    links: Saddles,
    roots: NodeIds,
    ranks: Ranks,
    grid: KeyGrid,
    parent: NodeIds,
    search: Codes,
) -> None:
    """Unless a merge's neck touches both its largest parts, take the first of its rivals that does.

    `parent` is kept without the links of the current key, and ends with all of the band's.
    """
    link = at = 0
    while link < len(links.key):
        if at == len(rivals) or links.key[link] < links.key[merge[at]]:
            one, other = find(parent, links.first[link]), find(parent, links.second[link])
            parent[max(one, other)] = min(one, other)
            link += 1
            continue
        own = merge[at]
        if search[own] != SETTLED:
            cell = ranks.neck[own] if search[own] == UNTESTED else rivals[at]
            largest = second = False
            for offset in grid.neighbours:
                neighbour = across_seams(cell + offset, grid.seams)
                if grid.key[neighbour] < links.key[own]:
                    part = find(parent, grid.basin[neighbour])
                    largest |= part == roots[ranks.largest[own]]
                    second |= part == roots[ranks.second[own]]
            at -= search[own] == UNTESTED  # The rival has yet to have its turn.
            search[own] = SETTLED if largest and second else LOOKING
            ranks.neck[own] = cell if largest and second else ranks.neck[own]
        at += 1
