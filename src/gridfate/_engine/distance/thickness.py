"""The largest ball that holds each cell, given the ball that stands on each."""

import math
from collections.abc import Sequence
from itertools import product
from typing import TypeVar

import numpy as np

from gridfate import runtime
from gridfate._compile import jit
from gridfate._engine.frame import Frame
from gridfate._kernels.distance.balls import FIELDS, Balls, Canvas, Metric, list_balls, paint_balls
from gridfate.grid import Array

Item = TypeVar("Item")

SMALL_RADIUS = 6  # In cells.
SLAB = 16  # The fewest planes of a task. Each cuts the balls that cross its ends.


def largest_balls(ranks: Array, limits: Array, weights: list[Array], frame: Frame) -> Array:
    """A raster of the highest of the framed `ranks` whose ball holds each cell.

    `limits` has each rank's squared radius, a little less so that no distance equals it. `weights`
    are the squares of the sides: numbers, or on a map in degrees one for each row.
    """
    painted = frame.inside(ranks).copy()
    limits = limits[: painted.max(initial=0) + 1]
    if len(limits) == 1 or limits[-1] == math.inf:
        return np.full_like(painted, len(limits) - 1)
    jit.expect(30 * painted.size)
    shape = _as_volume(frame.shape, 1)
    sides = np.column_stack(np.broadcast_arrays(*_as_volume(weights, weights[0]))).astype(float)
    reach = np.sqrt(limits[-1] / sides.min(axis=0)).clip(max=shape).astype(int)
    balls = _with_images(_needed(ranks, limits, sides, frame), frame, reach)
    small = limits.searchsorted(SMALL_RADIUS**2 * sides.min()) - 1
    metric, canvas = Metric(limits, sides.ravel(), small), Canvas(painted.ravel(), *shape[1:])
    depth = sum(length.bit_length() for length in shape) + 1

    def paint(planes: slice) -> None:
        near = slice(*balls.plane.searchsorted([planes.start - reach[0], planes.stop + reach[0]]))
        count = near.stop - near.start
        listed, blocks = np.empty(depth * count, frame.index), np.empty(FIELDS * depth, np.int64)
        listed[:count] = np.arange(count)
        some = Balls(*(column[near] for column in balls))
        paint_balls(planes.start, planes.stop - 1, some, metric, listed, blocks, canvas)

    runtime.in_parallel("painting balls", paint, runtime.row_slices(shape, SLAB))
    return painted


def _as_volume(along_axes: Sequence[Item], middle: Item) -> tuple[Item, ...]:
    return tuple(along_axes) if len(along_axes) == 3 else (along_axes[0], middle, along_axes[1])


def _needed(ranks: Array, limits: Array, sides: Array, frame: Frame) -> Balls:
    """The balls that no neighbour's holds, in row-major order."""
    outer = ranks.reshape([length + 2 for length in frame.shape])
    for axis in frame.wrap:
        ends = outer.swapaxes(0, axis)
        ends[0], ends[-1] = ends[-2], ends[1]
    strides = _as_volume(frame.strides, 0)
    faces = np.array([sign * stride for stride in strides for sign in (-1, 1)], np.int64)
    steps = np.array(sorted(frame.steps(26), key=np.count_nonzero), np.int64)
    always = 0
    if len(sides) > 1:  # Each row measures in its own way, so balls compare only along it.
        steps, always = steps[:0], 0b11
    holding, tables = _holding(limits, sides[0], abs(steps), frame.shape)
    rules = always, faces, steps @ np.array(frame.strides, np.int64), tables, holding

    def listed(rows: slice) -> Balls:
        start, stop = frame.span(rows)
        cells, lower = np.empty(stop - start + 1, frame.index), np.empty(stop - start + 1, np.uint8)
        count = list_balls(start, stop, ranks, *rules, cells, lower)
        cells, lower = cells[:count], lower[:count]
        at = np.array(frame.unflat(cells))
        kept = ((at >= 0) & (frame.shape > at.T).T).all(axis=0) & (
            limits[ranks[cells]] > sides.min()
        )
        plane, row, col = _as_volume(list(at[:, kept]), np.zeros(kept.sum(), at.dtype))
        return Balls(plane, row, col, ranks[cells[kept]], lower[kept])

    strips = runtime.in_parallel("finding balls", listed, runtime.row_slices(frame.shape))
    return Balls(*map(np.concatenate, zip(*strips, strict=True)))


def _holding(
    limits: Array, sides: Array, steps: Array, shape: tuple[int, ...]
) -> tuple[Array, Array]:
    """For each kind of step and each rank: the least rank whose ball, that far off, holds its ball.

    The tables lie one after another. It also returns where that of each step begins.
    """
    weights = sides if len(shape) == 3 else sides[::2]
    kinds, which = np.unique(steps, axis=0, return_inverse=True)
    extent = np.sqrt(limits[-1] / weights).clip(max=np.subtract(shape, 1)).astype(int) + 1
    farthest = np.zeros((len(kinds), len(limits) + 1))
    for rows in runtime.in_turn("measuring balls", runtime.row_slices(tuple(extent))):
        offsets = np.ogrid[(rows, *map(slice, extent[1:]))]
        first = limits.searchsorted(sum(w * at**2 for w, at in zip(weights, offsets, strict=True)))
        for kind, table in zip(kinds, farthest, strict=True):
            away = sum(w * (at + by) ** 2 for w, at, by in zip(weights, offsets, kind, strict=True))
            np.maximum.at(table, first.ravel(), np.ravel(away))
    least = limits.searchsorted(np.maximum.accumulate(farthest[:, :-1], axis=1))
    least = np.maximum(least, np.arange(len(limits)) + 1)  # Or two might each hold the other.
    return least.astype(np.int32).ravel(), which.ravel().astype(np.int64) * len(limits)


def _with_images(balls: Balls, frame: Frame, reach: Array) -> Balls:
    """With a copy beyond each seam that a ball may cross, and still in order of plane."""
    wraps, shape = (
        _as_volume([a in frame.wrap for a in range(len(frame.shape))], False),
        _as_volume(frame.shape, 1),
    )
    if not any(wraps):
        return balls
    images = []
    for turns in product(*((-1, 0, 1) if wrapped else (0,) for wrapped in wraps)):
        moved = [at + turn * length for at, turn, length in zip(balls, turns, shape, strict=False)]
        ends = zip(moved, reach, shape, strict=True)
        near = np.all([(at >= -by) & (at < length + by) for at, by, length in ends], axis=0)
        images.append([column[near] for column in (*moved, balls.rank, balls.sides)])
    columns = [np.concatenate(column) for column in zip(*images, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    return Balls(*(column[order] for column in columns))
