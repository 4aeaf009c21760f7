"""Strahler stream orders, and the *reaches* of a stream network: its links between junctions."""

from typing import NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._compile import jit
from gridfate._engine.flow.network import Network, count_inflows
from gridfate._engine.flow.walks import WalkSolver
from gridfate._kernels.flow import strahler
from gridfate._kernels.flow.successors import GRID_UNIT
from gridfate.encodings import NODATA, STEPS
from gridfate.grid import Array, Mask


class Reaches(NamedTuple):
    """An item for each reach, in row-major order of their first cells. Cells are flat."""

    starts: Array
    downstream: Array  # The number from 1 of the next reach, or 0.
    counts: Array  # Of its cells in `cells`.
    cells: Array  # Of one reach after another. Each ends with the first of the next, if any.


class Courses(NamedTuple):
    """Polylines: their points in turn, and for each line its number of points and its reach."""

    rows: Array
    cols: Array
    counts: Array
    reach: Array  # From 0.


def strahler_orders(network: Network, stream: Mask) -> Array:
    """The order of each flat cell, or 0. A loop is one junction of all that enter it."""
    highest, tied = runtime.zeros(len(stream), np.uint8), stream.astype(np.uint8)
    network.pass_downstream("ordering streams", strahler.pass_orders, highest, tied)
    orders = highest + tied
    wet = (network.lengths > 1) & stream[network.heads]
    lengths = network.lengths[wet]
    nodes, firsts = network.walk(network.heads[wet], lengths), np.cumsum(lengths) - lengths
    top = np.maximum.reduceat(highest[nodes], firsts)
    entering = np.where(highest[nodes] == np.repeat(top, lengths), 1 + tied[nodes], 0)
    orders[nodes] = np.repeat(top + (np.add.reduceat(entering, firsts) > 1), lengths)
    return np.asarray(orders)


def find_reaches(network: Network, stream: Mask) -> Reaches:
    """Cut the stream cells into reaches, which start at sources and at confluences."""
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
        lambda part: strahler.trace_reaches(starts[part], *tables, moves[part]),
        runtime.slices(0, len(starts)),
    )
    counts = moves + 1
    cells = network.walk(starts, counts)
    ends = cells[np.cumsum(counts) - 1]
    downstream = np.where(is_start[ends] & (moves > 0), starts.searchsorted(ends) + 1, 0)
    return Reaches(starts, downstream.astype(network.index), counts, cells)


def _inflows(network: Network, stream: Mask) -> Array:
    """How many stream cells step onto each cell."""
    code = np.where(stream, network.code, NODATA)
    jit.expect(len(code))
    counts = count_inflows("tracing streams", code, network.offsets, len(STEPS))
    counts //= GRID_UNIT
    crossing = np.flatnonzero(code > NODATA)
    ahead = network.successors(crossing)
    np.add.at(counts, ahead[ahead != crossing], 1)
    return counts


def courses(walks: WalkSolver, cells: Array, counts: Array, step: int = 1) -> Courses:
    """Lines through about every `step`-th cell of some reaches, which break at wrapped seams."""
    ends = np.cumsum(counts)
    crosses = walks.network.code[cells] > NODATA
    crosses[ends - 1] = False
    breaks = np.flatnonzero(crosses) + 1
    kept = np.arange(len(cells)) % step == 0
    kept[ends - counts] = kept[ends - 1] = kept[breaks] = kept[breaks - 1] = True
    before = np.concatenate([[0], np.cumsum(kept)])
    points = np.array(np.divmod(cells[kept], max(walks.shape[1], 1)), np.float64)
    # A line runs on for half a step to the map's edge, where the next begins on the other side.
    half, at = np.array(STEPS)[walks.code.ravel()[cells[crosses]]].T / 2, before[breaks]
    edges = np.stack([points[:, at - 1] + half, points[:, at] - half], axis=-1).reshape(2, -1)
    rows, cols = np.insert(points, np.repeat(at, 2), edges, axis=1)
    stops = np.union1d(ends, breaks)
    added = breaks.searchsorted(stops, "left") + breaks.searchsorted(stops, "right")
    return Courses(rows, cols, np.diff(before[stops] + added, prepend=0), ends.searchsorted(stops))
