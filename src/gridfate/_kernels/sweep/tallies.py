"""Measure at many thresholds in one pass. A cell's *bin* is the first at which it is present."""

from gridfate._compile.hints import prefetch
from gridfate._compile.jit import kernel
from gridfate._kernels.buffers import Amounts, Counts, Keys, NodeIds, Positions
from gridfate._kernels.union_find import find


@kernel
def find_bins(keys: Keys, limits: Keys, shift: int, guide: Positions, bins: Positions) -> None:
    """Count the limits below each key, by a binary search.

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
        bins[at] = low + (limits[low] < key)  # No branch, since noise defeats one.


@kernel
def add_water(
    bins: Positions, ground: Amounts, areas: Amounts, levels: Amounts, wet: Amounts, held: Amounts
) -> None:
    """Add to each level's bin the area that it floods, and the water that then stands there.

    Each of `areas` is that of an equal run of cells: one, a row, or all.
    """
    run = len(bins) // len(areas)
    for which in range(len(areas)):
        area = areas[which]
        for at in range(which * run, (which + 1) * run):
            own_bin = bins[at]
            if own_bin < len(levels):
                depth = levels[own_bin] - ground[at]
                wet[own_bin] += area
                held[own_bin] += area * depth if depth > 0 else 0.0


@kernel
def note_largest(
    bins: Positions,
    basins: NodeIds,
    link: int,
    link_bins: Positions,
    first: NodeIds,
    second: NodeIds,
    parent: NodeIds,
    size: Counts,
    largest: Counts,
) -> int:
    """Union-find over cells in order of bin, noting the largest piece that each bin changes.

    A link is itself a cell, so none is left over. Return the next link, for the next call.
    """
    at = 0
    while at < len(bins):
        own_bin = bins[at]
        while link < len(link_bins) and link_bins[link] <= own_bin:
            one, other = find(parent, first[link]), find(parent, second[link])
            parent[max(one, other)] = min(one, other)
            size[min(one, other)] += size[max(one, other)]
            link += 1
        # Most cells go to the same piece as the last, so its size is kept at hand.
        root = find(parent, basins[at])
        cells, most = size[root], largest[own_bin]
        while at < len(bins) and bins[at] == own_bin:
            prefetch(parent, basins[min(at + 16, len(bins) - 1)])
            basin = basins[at]
            own = root if parent[basin] == root else find(parent, basin)
            if own != root:
                size[root], root, cells = cells, own, size[own]
            cells += 1
            most = max(most, cells)
            at += 1
        size[root], largest[own_bin] = cells, most
    return link
