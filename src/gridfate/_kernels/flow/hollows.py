"""The size, area, volume, deepest cell and outlets of each depression of a filled surface."""

from typing import NamedTuple

from gridfate._compile.jit import kernel
from gridfate._kernels.buffers import Amounts, CellIds, Codes, Counts, Keys, Labels, Offsets


class Hollows(NamedTuple):
    """Running totals for each depression, by its label. All but `lowest` start as zeros."""

    size: Counts
    area: Amounts
    volume: Amounts
    lowest: Keys
    deepest: CellIds
    most: Counts
    busiest: CellIds  # The cell with the `most` accumulated flow.


@kernel
def survey(
    start: int,
    labels: Labels,
    key: Keys,
    depth: Amounts,
    area: Amounts,
    flow: Counts,
    hollows: Hollows,
) -> None:
    """Add a run of cells that begins at `start` to the totals. The first of equal cells is kept."""
    for at in range(len(labels)):
        label = labels[at]
        if label:
            hollows.size[label] += 1
            hollows.area[label] += area[at]
            hollows.volume[label] += area[at] * depth[at]
            if key[at] < hollows.lowest[label]:
                hollows.lowest[label], hollows.deepest[label] = key[at], start + at
            if flow[at] > hollows.most[label]:
                hollows.most[label], hollows.busiest[label] = flow[at], start + at


class Walks(NamedTuple):
    """Flat rasters of a grid that is `width` wide. The last two are framed."""

    width: int
    code: Codes
    flow: Counts
    label: Labels
    level: Keys


@kernel
def list_last(
    top: int,
    bottom: int,
    walks: Walks,
    offsets: Offsets,
    framed_offsets: Offsets,
    most: Counts,
    found: CellIds,
) -> int:
    """List and count the cells of some rows whose walks leave their depression, and never return.

    A walk cannot return once it is below the depression's level, or carries more than its `most`.
    """
    count = 0
    for row in range(top, bottom):
        for start in range(row * walks.width, (row + 1) * walks.width):
            cell, framed = start, start + 2 * row + walks.width + 3
            label, level = walks.label[framed], walks.level[framed]
            while label:
                way = walks.code[cell]
                cell, framed = cell + offsets[way], framed + framed_offsets[way]
                if walks.label[framed] == label:
                    break
                if (
                    offsets[way] == 0
                    or walks.level[framed] < level
                    or walks.flow[cell] > most[label]
                ):
                    found[count] = start
                    count += 1
                    break
    return count
