"""Snap gauges to rivers, and find what drains to each, for any number of them in one pass."""

import math

import numpy as np

from gridfate import runtime
from gridfate._engine.walks import WalkSolver
from gridfate._kernels import jit, snap
from gridfate.grid import Array, Mask

SLACK = 1 + 1e-12  # A cell at 3 x 0.1 is within 0.3.


def snapped(
    cells: Array, area: Array, sides: tuple[Array, Array], radius: float, expected: Array
) -> tuple[Array, Array, Array]:
    """The rows and columns to which cells move, and how far: infinitely, if all is nodata."""
    rows, cols = (np.array(column, np.int64) for column in cells.T)
    moved, radius = np.empty(len(cells)), radius * SLACK
    window = (
        math.prod(
            min(2 * radius / float(side.min(initial=math.inf)) + 1, length)
            for side, length in zip(sides, area.shape, strict=True)
        )
        if len(cells)
        else 1
    )
    jit.expect(0.3 * window * len(cells))
    parts = runtime.slices(0, len(cells), max(1, int(16 * runtime.SLICE / window)))
    tables = area.ravel(), area.shape[1], *sides, radius
    runtime.in_parallel(
        "snapping",
        lambda part: snap.snap(*tables, expected[part], rows[part], cols[part], moved[part]),
        parts,
    )
    return rows, cols, moved


def first_gauges(walks: WalkSolver, cells: Array) -> Array:
    """For each flat cell, the number of the first gauge on its walk: the lowest, if several."""
    network = walks.ending_at(cells)
    places, firsts = np.unique(cells, return_index=True)
    labels = runtime.zeros(len(network.code), network.index)
    labels[places] = firsts + 1
    return network.inherit(labels)


def next_gauges(walks: WalkSolver, cells: Array, labels: Array) -> Array:
    """The gauge below each, or 0. A sink, or a loop with no other, leads back to the same one."""
    below = labels[walks.successors(cells)]
    return np.where(below == labels[cells], 0, below)


def complete(walks: WalkSolver, cells: Array) -> Mask:
    """Whether the catchment of each cell stays clear of the border and of nodata."""
    network = walks.network
    return np.asarray(network.accumulate(walks.rim().astype(network.index).ravel())[cells] == 0)
