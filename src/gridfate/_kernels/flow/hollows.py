"""The size, area, volume, deepest cell and outlet of each depression of a filled surface."""

from typing import NamedTuple

from gridfate._compile.jit import kernel
from gridfate._kernels.buffers import Amounts, CellIds, Counts, Keys, Labels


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
