"""Carve through depressions along a tree of passes (Cordonnier, Bovy and Braun, 2019)."""

from gridfate._compile.jit import kernel
from gridfate._kernels.buffers import CellIds, Codes, Counts, NodeIds, Offsets, Positions
from gridfate._kernels.flow.flats import FLAT


@kernel
def root_tree(first: NodeIds, second: NodeIds, degree: Counts, own: Positions) -> None:
    """Find the link by which each node of a tree leads toward node 0. Both outputs start as zeros.

    Leaves are taken off one by one. `own` holds the XOR of a node's links, so that of a leaf is its
    last, and the tree needs no lists of neighbours.
    """
    for link in range(len(first)):
        for node in (first[link], second[link]):
            degree[node] += 1
            own[node] ^= link
    for start in range(1, len(degree)):
        leaf = start
        while leaf != 0 and degree[leaf] == 1:
            link = own[leaf]
            parent = first[link] ^ second[link] ^ leaf
            degree[leaf] = 0
            degree[parent] -= 1
            own[parent] ^= link
            leaf = parent


@kernel
def reverse_walks(inner: CellIds, outer: CellIds, offsets: Offsets, code: Codes) -> None:
    """Turn round the walk from each inner cell to its pit, and lead it on to the outer cell.

    An inner cell whose outer one is 0, off the map, becomes `FLAT`.
    """
    for at in range(len(inner)):
        cell, back = inner[at], FLAT
        for way in range(8):
            back = way if 0 < outer[at] == cell + offsets[way] else back
        while code[cell] < 8:  # Other codes end a walk.
            ahead = code[cell]
            code[cell] = back
            cell, back = cell + offsets[ahead], (ahead + 4) % 8
        code[cell] = back
