"""Strahler's orders, and the reaches between the junctions of streams."""

from gridfate._compile.jit import kernel
from gridfate._kernels.buffers import Codes, Counts, Flags, NodeIds, Offsets


@kernel
def pass_orders(
    _sparse: bool, order: NodeIds, code: Codes, offsets: Offsets, highest: Counts, tied: Flags
) -> None:
    """Tell each successor the highest order that flows into it, and whether two have that.

    A node's own order is ``highest + tied``. So streams start with 0 and 1, and others with zeros.
    """
    for node in order:
        own = highest[node] + tied[node]
        if own:
            successor = node + offsets[code[node]]
            if own >= highest[successor]:
                tied[successor] = own == highest[successor]
                highest[successor] = own


@kernel
def trace_reaches(
    starts: NodeIds, is_start: Flags, code: Codes, offsets: Offsets, moves: Counts
) -> None:
    """Count the moves from each start to the next, or to the end of its walk."""
    for at in range(len(starts)):
        node, count = starts[at], 0
        while offsets[code[node]] != 0 and (count == 0 or not is_start[node]):
            node += offsets[code[node]]
            count += 1
        moves[at] = count
