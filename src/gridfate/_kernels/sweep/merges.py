"""The size of every piece and merge, from the cells that belong to each node of the merge tree.

All links with one key act at once: the *parts* of a merge are the pieces as they stood before that
key, and the whole includes the cells that appear with it. The last link of a merge stands for it.
A merge's *neck* is the cell at which its two largest parts meet, and its other new cells are that
neck's *rivals*. `paths` says what nodes, places and slots are.
"""

from typing import NamedTuple

from gridfate._compile.hints import prefetch
from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import Amounts, CellIds, Counts, Keys, NodeIds, Offsets, Positions
from gridfate._kernels.sweep.paths import Tree, path_at, path_of
from gridfate._kernels.wrapping import across_seams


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


class Sizes(NamedTuple):
    """By node: the amount of its piece at the `last`, and at its link's own key: its `whole`.

    Only the last link of a merge has a whole.
    """

    last: Amounts
    whole: Amounts


class Ranks(NamedTuple):
    """By link: its parts so far, the nodes that are the two largest, and where those met."""

    parts: Counts
    largest: NodeIds
    second: NodeIds
    neck: CellIds


@helper
def _larger(size: Counts, lowest: NodeIds, one: int, other: int) -> bool:
    if size[one] == size[other]:
        return bool(lowest[one] < lowest[other])
    return bool(size[one] > size[other])


@kernel
def rank_parts(
    start: int,
    stop: int,
    key: Keys,
    cell: CellIds,
    children: NodeIds,
    min_size: int,
    sizes: Sizes,
    lowest: NodeIds,
    ranks: Ranks,
) -> None:
    """Sum `sizes` up the tree, and fill in `ranks`, for a range of links.

    `sizes` begin as the cells of each node's own two slots. A child of the same key passes on its
    parts. Of equal parts, that with the `lowest` basin is the larger. Node 0 stands for no part.
    """
    size, whole = sizes
    parts, largest, second, neck = ranks
    basins = len(size) - len(parts)
    for link in range(start, stop):
        for child in children[2 * link + 24 : 2 * link + 26]:
            prefetch(size, child)
            prefetch(lowest, child)
            prefetch(key, child - basins)
        node, one, other = basins + link, children[2 * link], children[2 * link + 1]
        lowest[node] = min(lowest[one], lowest[other])
        total = size[one] + size[other] + whole[node]
        size[node] += total
        whole[node] = total if whole[node] else 0
        count = first = runner_up = where = 0
        for child in (one, other):
            inner = child - basins
            if inner >= 0 and key[inner] == key[link]:
                count += parts[inner]
                best, next_best, met = largest[inner], second[inner], neck[inner]
            else:
                count += size[child] >= min_size
                best, next_best, met = child, 0, 0
            if _larger(size, lowest, best, first):
                best, first, runner_up, where = first, best, next_best, met
            if _larger(size, lowest, best, runner_up):
                runner_up, where = best, cell[link]
        parts[link], largest[link], second[link], neck[link] = count, first, runner_up, where


@helper
def _touches_both(cell: int, link: int, ranks: Ranks, tree: Tree, grid: KeyGrid) -> bool:
    largest = second = False
    for offset in grid.neighbours:
        neighbour = across_seams(cell + offset, grid.seams)
        if grid.key[neighbour] < grid.key[cell]:
            path = path_at(tree, grid.basin[neighbour], grid.key[cell] - 1)
            largest |= path == path_of(tree, ranks.largest[link])
            second |= path == path_of(tree, ranks.second[link])
    return largest & second


@kernel
def keep_better_necks(
    cells: CellIds, slots: Positions, nodes: NodeIds, ranks: Ranks, tree: Tree, grid: KeyGrid
) -> int:
    """Keep rivals that touch both largest parts where the neck does not, and count them.

    The first of each merge is among them. `cells` are those that appear with links, and their
    `slots` are overwritten by those links.
    """
    merge, rivals, found = slots, 0, 0
    for at in range(len(cells)):
        merge[at] = nodes[slots[at] >> 1] - len(tree.last_key)
        prefetch(ranks.neck, merge[at])
    for at in range(len(cells)):
        cell, link = cells[at], merge[at]
        cells[rivals], merge[rivals] = cell, link
        rivals += cell != ranks.neck[link]
    link, is_settled = -1, False
    for at in range(rivals):
        if merge[at] != link:  # On a plateau, many rivals in a row have one neck.
            link, ahead = merge[at], ranks.neck[merge[min(at + 4, rivals - 1)]]
            for offset in grid.neighbours:
                prefetch(grid.key, ahead + offset)
                prefetch(grid.basin, ahead + offset)
            neck = ranks.neck[link]
            is_settled = ranks.parts[link] < 2 or _touches_both(neck, link, ranks, tree, grid)
        if not is_settled and _touches_both(cells[at], link, ranks, tree, grid):
            cells[found], merge[found], is_settled = cells[at], link, True
            found += 1
    return found


@kernel
def count_down(slots: Positions, wanted: Counts, found: Positions) -> int:
    """Take each cell from the number that its place still wants. List those that leave none."""
    count = 0
    for at in range(len(slots)):
        place = slots[at] >> 1
        wanted[place] -= 1
        found[count] = at
        count += wanted[place] == 0
    return count


@kernel
def add_weights(
    slots: Positions, weights: Amounts, nodes: NodeIds, children: NodeIds, done: int, sums: Sizes
) -> int:
    """Sum the weights of cells that come in order of key.

    The nodes below `done` have been given their children's sums. Return that for the next call.
    """
    last, whole = sums
    basins = len(last) - len(children) // 2
    for at in range(len(slots)):
        node = nodes[slots[at] >> 1]
        while done <= node:
            link = done - basins
            last[done] = last[children[2 * link]] + last[children[2 * link + 1]]
            done += 1
        last[node] += weights[at]
        if slots[at] & 1:
            whole[node] = last[node]
    return done
