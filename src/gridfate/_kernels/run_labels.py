"""Connected-component labelling by union-find over runs, the stretches of cells along rows."""

from gridfate._compile.jit import kernel
from gridfate._kernels.buffers import CellIds, Labels, NodeIds
from gridfate._kernels.union_find import find


@kernel
def join_runs(
    first: int,
    last: int,
    above: int,
    width: int,
    corners: int,
    start: CellIds,
    stop: CellIds,
    parent: NodeIds,
) -> int:
    """Unite each of some runs with those that it touches in the row above.

    `above` is the earliest run that could still be touched, and is returned for the next call.
    """
    for run in range(first, last):
        while stop[above] + width + corners <= start[run]:
            above += 1
        touched = above
        while start[touched] + width < stop[run] + corners:
            one, other = find(parent, run), find(parent, touched)
            parent[max(one, other)] = min(one, other)
            touched += 1
    return above


@kernel
def number_sets(parent: NodeIds, number: Labels) -> None:
    """Number the sets from 1, by their first nodes. No node may come before its parent."""
    sets = 0
    for node in range(len(parent)):
        if parent[node] == node:
            sets += 1
            number[node] = sets
        else:
            number[node] = number[parent[node]]
