"""Walks on a functional graph, where each node has one successor: ``node + offsets[code[node]]``.

On a grid a code is a direction, one byte a cell. A node that is its own successor ends its walk.
"""

from gridfate._compile.hints import prefetch
from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import Amounts, Codes, Counts, Labels, NodeIds, Offsets

AHEAD = 12  # Nodes to load early. Along one long river, each sum would otherwise wait for memory.


@helper
def _successor(node: int, code: Codes, offsets: Offsets) -> int:
    step: int = offsets[code[node]]
    return node + step


@kernel
def count_inflows(
    start: int, stop: int, code: Codes, offsets: Offsets, live_codes: int, waiting: Counts
) -> None:
    """Count the cells that step onto each cell of a range, itself included.

    Looking at the neighbours, one code at a time, vectorises and needs no lock. Scattering to
    the successors would do neither.
    """
    for value in range(live_codes):
        offset = offsets[value]
        low, high = max(start, offset), min(stop, len(code) + offset)
        if low < high:
            senders, counts = code[low - offset : high - offset], waiting[low:high]
            for at in range(len(counts)):
                counts[at] += senders[at] == value & 255  # The mask lets it compare bytes.


@kernel
def any_facing(start: int, stop: int, code: Codes, offsets: Offsets) -> bool:
    """Whether a cell of a range and a later one may point at each other."""
    found = False
    for value in range(4):
        ahead = code[start + max(offsets[value], 0) : stop + max(offsets[value], 0)]
        own = code[start:stop]
        for at in range(len(ahead)):
            found |= (own[at] == value & 255) & (ahead[at] == value + 4 & 255)
    return found


@kernel
def peel(
    head: int, tail: int, steps: int, code: Codes, offsets: Offsets, waiting: Counts, queue: NodeIds
) -> tuple[int, int]:
    """Continue Kahn's topological sort: a node is queued once all that flow into it have been.

    Loops and ends are never queued. The queue needs one spare place, since storing every time is
    faster than branching.
    """
    stop = head + steps
    while head < min(tail, stop):
        wave = queue[head : min(tail, stop)]
        head += len(wave)
        if len(wave) == 1:  # One long river would wait for memory at every step.
            ahead = wave[0] + 6 * offsets[code[wave[0]]]
            prefetch(code, ahead)
            prefetch(waiting, ahead)
        for node in wave:
            successor = _successor(node, code, offsets)
            left = waiting[successor] - 1
            waiting[successor] = left
            queue[tail] = successor
            tail += left == 0
    return head, tail


@kernel
def trace_loops(
    nodes: NodeIds, code: Codes, offsets: Offsets, waiting: Counts, lengths: Counts
) -> None:
    """Measure each loop at its first node among those that peeling left. An end has length 1."""
    for at in range(len(nodes)):
        node = nodes[at]
        while waiting[node] != 0:
            waiting[node] = 0
            lengths[at] += 1
            node = _successor(node, code, offsets)


@kernel
def walk(starts: NodeIds, lengths: Counts, code: Codes, offsets: Offsets, nodes: NodeIds) -> None:
    """List the nodes of several walks, one after another."""
    at = 0
    for which in range(len(starts)):
        node = starts[which]
        for _ in range(lengths[which]):
            nodes[at] = node
            at += 1
            node = _successor(node, code, offsets)


@kernel
def add_downstream(order: NodeIds, code: Codes, offsets: Offsets, values: Amounts) -> None:
    """Add each node's value to its successor's, upstream nodes first."""
    for at in range(len(order)):
        node, soon = order[at], order[min(at + AHEAD, len(order) - 1)]
        prefetch(code, soon)
        prefetch(values, soon)
        values[_successor(node, code, offsets)] += values[node]


@kernel
def add_upstream(order: NodeIds, code: Codes, offsets: Offsets, values: Amounts) -> None:
    """Add to each node's value its successor's, downstream nodes first."""
    for at in range(len(order) - 1, -1, -1):
        node, soon = order[at], order[max(at - AHEAD, 0)]
        prefetch(code, soon)
        prefetch(values, soon)
        values[node] += values[_successor(node, code, offsets)]


@kernel
def count_labels(labels: Labels, counts: Counts) -> None:
    """``np.bincount``, without its 64-bit copy of the labels."""
    for label in labels:
        counts[label] += 1
