"""Periodic boundaries: steps and links across the *seam* at which an axis's two ends meet."""

from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import Codes, Counts, Flags, NodeIds, Offsets


@helper
def across_seams(cell: int, seams: Offsets) -> int:
    """The cell itself or, if a step has put it beyond a wrapped end, that at the other end."""
    for at in range(0, len(seams), 2):
        stride, length = seams[at], seams[at + 1]
        place = cell // stride % (length + 2)
        cell += ((place == 0) * length - (place > length) * length) * stride
    return cell


@helper
def _root(parent: NodeIds, laps: Counts, node: int) -> tuple[int, int]:
    """A node's root, and the laps from the root to it. `laps` are from each node's parent."""
    total = 0
    while parent[node] != node:
        laps[node] += laps[parent[node]]
        parent[node] = parent[parent[node]]
        total += laps[node]
        node = parent[node]
    return node, total


@kernel
def mark_windings(
    first: NodeIds, second: NodeIds, turns: Codes, parent: NodeIds, laps: Counts, winds: Flags
) -> None:
    """Union-find with offsets: mark each link that closes a loop which winds round the axis."""
    for link in range(len(first)):
        one, to_first = _root(parent, laps, first[link])
        other, to_second = _root(parent, laps, second[link])
        apart = to_first + turns[link] - to_second
        if one < other:
            parent[other], laps[other] = one, apart
        elif other < one:
            parent[one], laps[one] = other, -apart
        elif apart:
            winds[link] = True
