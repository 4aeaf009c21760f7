"""Passes over a merge tree, in which `above` has each node's parent and children come first."""

from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import CellIds, Keys, NodeIds, Positions


@kernel
def link_ports(above: NodeIds, port: NodeIds, other: NodeIds) -> None:
    """Give each tree node one `port` below it, and an `other` if both of its children have one.

    A port is a leaf that other tiles can reach, and 0 stands for none. The nodes that get two are
    all the merges between ports.
    """
    for node in range(len(above)):
        if port[node] and above[node] != node:
            other[above[node]] = port[above[node]]
            port[above[node]] = port[node]


@helper
def _keep_earlier(key: Keys, cell: CellIds, at: int, new_key: int, new_cell: int) -> None:
    if new_key < key[at] or (new_key == key[at] and new_cell < cell[at]):
        key[at], cell[at] = new_key, new_cell


@kernel
def keep_earliest(groups: Positions, keys: Keys, cells: CellIds, key: Keys, cell: CellIds) -> None:
    """Give each group the first to appear of its own cell so far and those listed for it."""
    for at in range(len(groups)):
        _keep_earlier(key, cell, groups[at], keys[at], cells[at])


@kernel
def inherit_earliest(above: NodeIds, key: Keys, cell: CellIds) -> None:
    """Give each tree node the first cell to appear of those on its way to the root."""
    for node in range(len(above) - 1, -1, -1):
        _keep_earlier(key, cell, node, key[above[node]], cell[above[node]])
