"""Order the streams of a drainage, and cut them into reaches."""

from typing import NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._engine.network import Network
from gridfate._kernels import flow, jit, reaches
from gridfate.encodings import NODATA, STEPS
from gridfate.grid import Array, Mask


class Reaches(NamedTuple):
    """An item for each reach, in row-major order of their first cells. Cells are flat."""

    starts: Array
    downstream: Array  # The number from 1 of the next reach, or 0.
    counts: Array  # Of its cells in `cells`.
    cells: Array  # Of one reach after another. Each ends with the first of the next, if any.


def strahler_orders(network: Network, stream: Mask) -> Array:
    """The order of each flat cell, or 0. A loop is one junction of all that enter it."""
    highest, tied = runtime.zeros(len(stream), np.uint8), stream.astype(np.uint8)
    network.pass_downstream("ordering streams", reaches.pass_orders, highest, tied)
    orders = highest + tied
    wet = (network.lengths > 1) & stream[network.heads]
    lengths = network.lengths[wet]
    nodes, firsts = network.walk(network.heads[wet], lengths), np.cumsum(lengths) - lengths
    top = np.maximum.reduceat(highest[nodes], firsts)
    entering = (highest[nodes] == np.repeat(top, lengths)) * (1 + tied[nodes])
    orders[nodes] = np.repeat(top + (np.add.reduceat(entering, firsts) > 1), lengths)
    return np.asarray(orders)


def find_reaches(network: Network, stream: Mask) -> Reaches:
    is_start = stream & (_inflows(network, stream) != 1)
    loops = network.heads[(network.lengths > 1) & stream[network.heads]]
    if len(loops):  # One that no stream enters has no junction, and starts at its first cell.
        is_start[loops] |= network.accumulate(is_start.astype(network.index))[loops] == 0
    starts = np.flatnonzero(is_start).astype(network.index)
    moves = np.empty(len(starts), network.index)
    jit.expect(int(np.count_nonzero(stream)))
    tables = is_start, network.code, network.offsets
    runtime.in_parallel(
        "tracing streams",
        lambda part: reaches.trace_reaches(starts[part], *tables, moves[part]),
        runtime.slices(0, len(starts)),
    )
    counts = moves + 1
    cells = network.walk(starts, counts)
    ends = cells[np.cumsum(counts) - 1]
    downstream = np.where(is_start[ends] & (moves > 0), starts.searchsorted(ends) + 1, 0)
    return Reaches(starts, downstream.astype(network.index), counts, cells)


def _inflows(network: Network, stream: Mask) -> Array:
    """How many stream cells step onto each cell."""
    code, counts = np.where(stream, network.code, NODATA), runtime.zeros(len(stream), np.uint8)
    jit.expect(len(code))
    runtime.in_parallel(
        "tracing streams",
        lambda part: flow.count_inflows(
            part.start, part.stop, code, network.offsets, len(STEPS), counts
        ),
        runtime.slices(0, len(code)),
    )
    return counts
