"""Which cell joins two places. Cells appear in order of (key, index), so one cell always does."""

from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import CellIds, Keys, NodeIds, Positions


@helper
def _earlier(key: Keys, one: int, other: int) -> int:
    is_first = key[one] < key[other] or (key[one] == key[other] and one < other)
    return one if is_first else other


@kernel
def keep_earliest(groups: Positions, cells: CellIds, key: Keys, earliest: CellIds) -> None:
    """Give each group the first to appear of its own cell so far and those listed for it."""
    for at in range(len(cells)):
        earliest[groups[at]] = _earlier(key, earliest[groups[at]], cells[at])


@kernel
def inherit_earliest(above: NodeIds, key: Keys, cell: CellIds) -> None:
    """Give each tree node the first cell to appear of those on its way to the root."""
    for node in range(len(above) - 1, -1, -1):
        cell[node] = _earlier(key, cell[node], cell[above[node]])
