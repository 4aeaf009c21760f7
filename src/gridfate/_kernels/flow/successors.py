"""Walks on a functional graph, where each node has one successor: ``node + offsets[code[node]]``.

On a grid a code is a direction, one byte a cell. A node that is its own successor ends its walk.
While nodes are sorted, each has a *state*: its code, plus a `unit` for each inflow that it awaits.
"""

from gridfate._compile.hints import prefetch
from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import Amounts, Codes, Counts, Labels, NodeIds, Offsets

GRID_UNIT = 16  # No unit is less.
AHEAD = 3  # Steps. Where work is `sparse`, rivers wait for memory, and mostly run straight on.
SOON = 256  # Places in an order. Among scattered loads, the processor does not see that stream.
RUN = 256  # Nodes that are checked at once for loops, which most runs lack.


@helper
def _successor(node: int, code: Codes, offsets: Offsets) -> int:
    step: int = offsets[code[node]]
    return node + step


@kernel
def count_inflows(
    start: int, stop: int, code: Codes, offsets: Offsets, live_codes: int, state: Counts
) -> None:
    """Add a unit to each cell of a range for each that steps onto it, itself included.

    Looking at the neighbours, one code at a time, vectorises and needs no lock. Scattering to
    the successors would do neither.
    """
    for value in range(live_codes):
        offset = offsets[value]
        low, high = max(start, offset), min(stop, len(code) + offset)
        if low < high:
            senders, counts = code[low - offset : high - offset], state[low:high]
            for at in range(len(counts)):
                counts[at] += GRID_UNIT * (senders[at] == value & 255)  # The mask keeps to bytes.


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
    head: int,
    tail: int,
    steps: int,
    sparse: bool,
    code: Codes,
    offsets: Offsets,
    unit: int,
    state: Counts,
    queue: NodeIds,
) -> tuple[int, int]:
    """Continue Kahn's topological sort: a node is queued once all that flow into it have been.

    Loops and ends are never queued. The queue needs one spare place, since storing every time is
    faster than branching. A queued node's state is its code, so `code` may be `state` itself.
    """
    stop = head + steps
    while head < min(tail, stop):
        wave = queue[head : min(tail, stop)]
        head += len(wave)
        for node in wave:
            successor = _successor(node, code, offsets)
            if sparse:
                prefetch(state, node + AHEAD * (successor - node))
            left = state[successor] - unit
            state[successor] = left
            queue[tail] = successor
            tail += left < unit
    return head, tail


@kernel
def trace_loops(
    start: int,
    stop: int,
    code: Codes,
    offsets: Offsets,
    unit: int,
    state: Counts,
    heads: NodeIds,
    lengths: Counts,
) -> int:
    """List and count the loops that peeling left, by their first nodes. An end has length 1."""
    count = 0
    for first in range(start, stop, RUN):
        run, any_left = state[first : min(first + RUN, stop)], False
        for left in run:
            any_left |= left >= GRID_UNIT  # A constant keeps this to bytes.
        if not any_left:
            continue
        for head in range(first, first + len(run)):
            node, length = head, 0
            while state[node] >= unit:
                state[node] = 0
                node, length = _successor(node, code, offsets), length + 1
            heads[count], lengths[count] = head, length
            count += length > 0
    return count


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
def add_downstream(
    sparse: bool, order: NodeIds, code: Codes, offsets: Offsets, values: Amounts
) -> None:
    """Add each node's value to its successor's, upstream nodes first."""
    for at in range(len(order)):
        node = order[at]
        successor = _successor(node, code, offsets)
        prefetch(order, at + SOON)
        if sparse:
            prefetch(code, node + AHEAD * (successor - node))
            prefetch(values, node + AHEAD * (successor - node))
        values[successor] += values[node]


@kernel
def lower_downstream(
    _sparse: bool, order: NodeIds, code: Codes, offsets: Offsets, values: Amounts
) -> None:
    """Give each node the least value of all that walk through it."""
    for node in order:
        successor = _successor(node, code, offsets)
        values[successor] = min(values[successor], values[node])


@kernel
def lengthen_downstream(
    _sparse: bool, order: NodeIds, code: Codes, offsets: Offsets, strides: Amounts, longest: Amounts
) -> None:
    """Give each node the length of the longest walk that ends in it."""
    for node in order:
        successor = _successor(node, code, offsets)
        longest[successor] = max(longest[successor], longest[node] + strides[node])


@kernel
def lengthen_round_loops(
    nodes: NodeIds, lengths: Counts, strides: Amounts, entering: Amounts, longest: Amounts
) -> None:
    """Carry that on round loops, whose `nodes` are listed in turn with the walks `entering` there.

    A walk stops short of the node at which it came in. So it has either not yet passed the loop's
    first node, or has passed it and came in further on than it now is.
    """
    stop = 0
    for length in lengths:
        start, stop, run = stop, stop + length, 0.0
        for at in range(start, stop):
            longest[nodes[at]] = run = max(run, entering[at])
            run += strides[nodes[at]]
        to_first, best = 0.0, 0.0
        for at in range(stop - 1, start, -1):  # From now on, `entering` runs on to the first node.
            to_first += strides[nodes[at]]
            entering[at] = best = max(best, entering[at] + to_first)
        from_first = 0.0
        for at in range(start, stop - 1):
            longest[nodes[at]] = max(longest[nodes[at]], entering[at + 1] + from_first)
            from_first += strides[nodes[at]]


@kernel
def add_upstream(order: NodeIds, code: Codes, offsets: Offsets, values: Amounts) -> None:
    """Add to each node's value its successor's, downstream nodes first."""
    for at in range(len(order) - 1, -1, -1):
        node = order[at]
        prefetch(order, at - SOON)
        values[node] += values[_successor(node, code, offsets)]


@kernel
def copy_upstream(order: NodeIds, code: Codes, offsets: Offsets, labels: Labels) -> None:
    """`add_upstream` where the nodes have only zeros, which need not be loaded."""
    for at in range(len(order) - 1, -1, -1):
        node = order[at]
        prefetch(order, at - SOON)
        labels[node] = labels[_successor(node, code, offsets)]


@kernel
def count_labels(labels: Labels, counts: Counts) -> None:
    """``np.bincount``, without its 64-bit copy of the labels."""
    for label in labels:
        counts[label] += 1
