"""Measure a history at many moments in one pass, by the *step* at which each cell appears."""

from gridfate._compile.hints import prefetch
from gridfate._compile.jit import kernel
from gridfate._kernels.buffers import Amounts, Counts, Keys, NodeIds, Positions
from gridfate._kernels.union_find import find


@kernel
def find_steps(keys: Keys, limits: Keys, shift: int, guide: Positions, steps: Positions) -> None:
    """Count the limits below each key.

    `guide` has that count for each multiple of ``2**shift`` from the first limit to the last, which
    leaves little or nothing to bisect. A spare limit, above all others, comes last.
    """
    lowest, highest = limits[0], limits[len(limits) - 2] + 1
    for at in range(len(keys)):
        key = min(max(keys[at], lowest), highest)
        bucket = (key >> shift) - (lowest >> shift)
        low, high = guide[bucket], guide[bucket + 1]
        while high - low > 1:
            middle = (low + high) >> 1
            if limits[middle] < key:
                low = middle + 1
            else:
                high = middle
        steps[at] = low + (limits[low] < key)  # No branch, since noise defeats one.


@kernel
def add_water(
    steps: Positions, ground: Amounts, areas: Amounts, levels: Amounts, wet: Amounts, held: Amounts
) -> None:
    """Add to each step the area that it floods, and the water that then stands there.

    Each of `areas` is that of an equal run of cells: one, a row, or all.
    """
    run = len(steps) // len(areas)
    for which in range(len(areas)):
        area = areas[which]
        for at in range(which * run, (which + 1) * run):
            step = steps[at]
            if step < len(levels):
                depth = levels[step] - ground[at]
                wet[step] += area
                held[step] += area * depth if depth > 0 else 0.0


@kernel
def note_largest(
    steps: Positions,
    basins: NodeIds,
    link: int,
    link_steps: Positions,
    first: NodeIds,
    second: NodeIds,
    parent: NodeIds,
    size: Counts,
    largest: Counts,
) -> int:
    """Add cells in order of step, and note the largest piece that each step changes.

    A link is itself a cell, so none is left over. Return the next link, for the next call.
    """
    at = 0
    while at < len(steps):
        step = steps[at]
        while link < len(link_steps) and link_steps[link] <= step:
            one, other = find(parent, first[link]), find(parent, second[link])
            parent[max(one, other)] = min(one, other)
            size[min(one, other)] += size[max(one, other)]
            link += 1
        # Most cells go to the same piece as the last, so its size is kept at hand.
        root = find(parent, basins[at])
        cells, most = size[root], largest[step]
        while at < len(steps) and steps[at] == step:
            prefetch(parent, basins[min(at + 16, len(steps) - 1)])
            basin = basins[at]
            own = root if parent[basin] == root else find(parent, basin)
            if own != root:
                size[root], root, cells = cells, own, size[own]
            cells += 1
            most = max(most, cells)
            at += 1
        size[root], largest[step] = cells, most
    return link
