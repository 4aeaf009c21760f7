"""The largest ball that holds each cell, given the ball that stands on each."""

import math
from collections.abc import Sequence
from itertools import product
from typing import TypeVar

import numpy as np

from gridfate import runtime
from gridfate._compile import jit
from gridfate._engine.frame import Frame
from gridfate._kernels.distance.balls import FIELDS, Balls, Canvas, Metric, paint_balls
from gridfate._kernels.distance.ridges import Stamps, sift_balls
from gridfate.grid import Array

Item = TypeVar("Item")

SMALL_RADIUS = 8  # In cells. Up to this, a ball is stamped cell by cell.


def largest_balls(ranks: Array, limits: Array, weights: list[Array], frame: Frame) -> Array:
    """A raster of the highest of the framed `ranks` whose ball holds each cell.

    `limits` has each rank's squared radius, a little less so that no distance equals it. `weights`
    are the squares of the sides: numbers, or on a map in degrees one for each row.
    """
    painted = runtime.empty(math.prod(frame.shape), np.int32).reshape(frame.shape)

    def copy(rows: slice) -> int:
        painted[rows] = frame.inside(ranks)[rows]
        return int(painted[rows].max())

    limits = limits[
        : max(runtime.in_parallel("finding balls", copy, runtime.row_slices(frame.shape))) + 1
    ]
    if len(limits) == 1 or limits[-1] == math.inf:
        return np.full_like(painted, len(limits) - 1)
    jit.expect(30 * painted.size)
    shape = _as_volume(frame.shape, 1)
    sides = np.column_stack(np.broadcast_arrays(*_as_volume(weights, weights[0]))).astype(float)
    reach = np.sqrt(limits[-1] / sides.min(axis=0)).clip(max=shape).astype(int)
    metric, canvas = Metric(limits, sides.ravel()), Canvas(painted.ravel(), *shape[1:])
    balls = _with_images(_sifted(ranks, metric, canvas, frame), frame, reach)
    depth = sum(length.bit_length() for length in shape) + 1

    def paint(planes: slice) -> None:
        near = slice(*balls.plane.searchsorted([planes.start - reach[0], planes.stop + reach[0]]))
        count = near.stop - near.start
        listed, blocks = np.empty(depth * count, frame.index), np.empty(FIELDS * depth, np.int64)
        listed[:count] = np.arange(count)
        some = _taken(balls, near)
        paint_balls(planes.start, planes.stop - 1, some, metric, listed, blocks, canvas)

    runtime.in_parallel("painting balls", paint, runtime.row_slices(shape, 2 * SMALL_RADIUS))
    return painted


def _as_volume(along_axes: Sequence[Item], middle: Item) -> tuple[Item, ...]:
    return tuple(along_axes) if len(along_axes) == 3 else (along_axes[0], middle, along_axes[1])


def _sifted(ranks: Array, metric: Metric, canvas: Canvas, frame: Frame) -> Balls:
    """Paint the small balls, and list the others that are needed, in row-major order."""
    outer = ranks.reshape([length + 2 for length in frame.shape])
    for axis in frame.wrap:
        ends = outer.swapaxes(0, axis)
        ends[0], ends[-1] = ends[-2], ends[1]
    shape, sides = _as_volume(frame.shape, 1), metric.weights[:3]
    faces = np.array([sign * by for by in _as_volume(frame.strides, 0) for sign in (-1, 1)])
    small = metric.limit[metric.limit < SMALL_RADIUS**2 * sides.min()]
    if len(metric.weights) > 3:  # In degrees, no two rows have the same stamps.
        small = small[:1]
    tools = sum(frame.strides), ranks, metric, faces, _stamps(small, sides, shape), canvas

    def sift(planes: slice) -> Balls:
        room = (planes.stop - planes.start) * shape[1] * shape[2]
        plane, row, col = np.empty((3, room), frame.index)
        balls = Balls(plane, row, col, np.empty(room, np.int32), np.empty(6 * room, np.int32))
        count = sift_balls(planes.start, planes.stop, *tools, balls)
        return Balls(*(column.copy() for column in _taken(balls, slice(count))))

    # A stamp reaches into the next slab, so no two neighbours may be at work together.
    slabs = runtime.row_slices(shape, 2 * SMALL_RADIUS)
    even, odd = (runtime.in_parallel("finding balls", sift, slabs[at::2]) for at in (0, 1))
    found = [(even, odd)[at % 2][at // 2] for at in range(len(slabs))]
    return Balls(*map(np.concatenate, zip(*found, strict=True)))


def _taken(balls: Balls, which: slice | Array) -> Balls:
    plane, row, col, rank = (column[which] for column in balls[:4])
    return Balls(plane, row, col, rank, balls.box.reshape(-1, 6)[which].ravel())


def _stamps(limits: Array, sides: Array, shape: tuple[int, ...]) -> Stamps:
    reach = np.sqrt(limits.clip(0)[:, np.newaxis] / sides).astype(np.int64)
    reach *= np.greater(shape, 1)
    offsets = np.indices(2 * reach[-1] + 1).reshape(3, -1).T - reach[-1]
    squared = offsets**2 @ sides
    order = np.argsort(squared)[1 : np.count_nonzero(squared < limits[-1])]
    offsets, squared = offsets[order], squared[order]
    needs = ((offsets < 0) + 2 * (offsets > 0)) @ [1, 4, 16]
    chosen = [np.flatnonzero(needs & ~choice == 0) for choice in range(64)]
    steps = offsets[np.concatenate(chosen)] @ [shape[1] * shape[2], shape[2], 1]
    count = np.column_stack([squared[some].searchsorted(limits) for some in chosen])
    return Stamps(steps, np.cumsum([0, *map(len, chosen)]), count.ravel(), reach.ravel())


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
        images.append(_taken(balls._replace(plane=moved[0], row=moved[1], col=moved[2]), near))
    joined = Balls(*map(np.concatenate, zip(*images, strict=True)))
    return _taken(joined, np.argsort(joined.plane, kind="stable"))
