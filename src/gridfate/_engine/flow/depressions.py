"""Depressions: the connected sets of cells that filling raised, and their table."""

import numpy as np

from gridfate import runtime
from gridfate._base.result import table
from gridfate._compile import jit
from gridfate._engine.flow.network import offsets_for
from gridfate._engine.flow.terrain import Terrain, as_reals
from gridfate._engine.flow.walks import AreasAt, WalkSolver
from gridfate._engine.sweep.sweep import Sweep
from gridfate._kernels.flow import hollows
from gridfate.grid import Array


def depression_labels(terrain: Terrain) -> Array:
    """A framed array that numbers the depressions from 1."""
    keys = np.where(terrain.level > terrain.key, np.int32(0), np.iinfo(np.int32).max)
    return Sweep(keys, terrain.frame, 8).labels(0)


def depression_table(
    terrain: Terrain, labels: Array, walks: WalkSolver, areas: Array, drained: AreasAt
) -> Array:
    """`Routing.depressions`, from the cells' `areas`, which broadcast to the grid."""
    frame = terrain.frame
    found = _survey(terrain, labels, walks.cell_counts(), np.broadcast_to(areas, frame.shape))
    which = 1 + np.argsort(found.deepest[1:])
    row, col = np.divmod(found.deepest[which], max(frame.shape[1], 1))
    # Flow only grows downstream, so the busiest cell's walk leaves at once, and for good.
    spills = walks.successors(found.busiest[which])
    spill_row, spill_col = np.divmod(spills, max(frame.shape[1], 1))
    level = frame.inside(terrain.level)[row, col]
    return table(
        row=row,
        col=col,
        level=terrain.scale.times(level),
        depth=_depths(terrain, level, found.lowest[which]),
        size=found.size[which],
        area=found.area[which],
        volume=found.volume[which],
        spill_row=spill_row,
        spill_col=spill_col,
        upstream_area=_upstream_areas(terrain, labels, walks, found.most, drained)[which],
    )


def _upstream_areas(
    terrain: Terrain, labels: Array, walks: WalkSolver, most: Array, drained: AreasAt
) -> Array:
    """For each label, the area that flows out of the cells at which walks leave it for good."""
    frame, width = terrain.frame, walks.shape[1]
    grid = hollows.Walks(
        width, walks.code.ravel(), walks.cell_counts().ravel(), labels, terrain.level
    )
    steps = offsets_for(width), offsets_for(frame.width)
    jit.expect(frame.size)

    def last_cells(rows: slice) -> Array:
        found = np.empty((rows.stop - rows.start) * width, frame.index)
        return found[: hollows.list_last(rows.start, rows.stop, grid, *steps, most, found)].copy()

    strips = runtime.in_parallel(
        "measuring depressions", last_cells, runtime.row_slices(frame.shape)
    )
    rows, cols = np.divmod(np.concatenate(strips), max(width, 1))
    sums = np.bincount(frame.inside(labels)[rows, cols], drained(rows, cols), len(most))
    return sums.astype(np.float64, copy=False)


def _depths(terrain: Terrain, level: Array, key: Array) -> Array:
    with np.errstate(invalid="ignore", over="ignore"):  # Heights may be infinite.
        return np.asarray(as_reals(terrain.scale, level) - as_reals(terrain.scale, key))


def _survey(terrain: Terrain, labels: Array, flow: Array, areas: Array) -> hollows.Hollows:
    frame, key, level = terrain.frame, terrain.key, terrain.level
    absent = key.dtype.type(terrain.scale.absent)
    count = int(labels.max()) + 1
    size, deepest, most, busiest = np.zeros((4, count), frame.index)
    area, volume = np.zeros((2, count))
    found = hollows.Hollows(size, area, volume, np.full(count, absent), deepest, most, busiest)
    jit.expect(frame.size)
    for rows in runtime.in_turn("measuring depressions", runtime.row_slices(frame.shape)):
        some, keys, levels = (frame.inside(cells)[rows].flatten() for cells in (labels, key, level))
        amounts = _depths(terrain, levels, keys), areas[rows].flatten(), flow[rows].flatten()
        hollows.survey(rows.start * frame.shape[1], some, keys, *amounts, found)
    return found
