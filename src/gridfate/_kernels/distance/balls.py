"""Local thickness: give each cell the rank of the largest ball that holds it.

Ranks rise with the radius, and 0 is no ball. A flat grid is a volume with planes of one row.
"""

import math
from typing import NamedTuple

from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import Amounts, Counts, Labels, Scratch

LEAF = 512  # The cells of a block that is painted, and not halved.
FEW_ROWS = 32  # A ball with no more is painted at once, which is quicker than finding its blocks.
FIELDS = 9  # Of a block on the stack: its bounds, its floor, and the range of its balls.


class Balls(NamedTuple):
    """Centres and ranks, and the part of each ball that must be painted."""

    plane: Counts
    row: Counts
    col: Counts
    rank: Labels
    box: Counts  # Six for each: the least and the most steps from its centre, along each axis.


class Metric(NamedTuple):
    """A ball holds the cells whose squared distance is under its limit, and none is equal."""

    limit: Amounts  # By rank.
    weights: Amounts  # The squares of a cell's three sides: once, or for each plane.


class Canvas(NamedTuple):
    ranks: Labels
    rows: int
    cols: int


@kernel
def paint_balls(
    first: int,
    last: int,
    balls: Balls,
    metric: Metric,
    listed: Scratch,
    blocks: Scratch,
    canvas: Canvas,
) -> None:
    """Paint the planes from `first` to `last`, both included. `listed` begins with all the balls.

    A block's *floor* is the highest rank that holds all of it. Only higher balls that meet it go on
    to its halves, so a ball costs no more than the part of its surface that may show.
    """
    root = first, last, 0, canvas.rows - 1, 0, canvas.cols - 1
    size = _push(blocks, 0, root, 0, 0, len(balls.rank))
    while size:
        size -= FIELDS
        own = blocks[size : size + FIELDS]
        block = own[0], own[1], own[2], own[3], own[4], own[5]
        floor, start, stop = own[6], own[7], own[8]
        for at in range(start, stop):
            rank = balls.rank[listed[at]]
            if rank > floor and _holds(balls, listed[at], metric, block):
                floor = rank
        deep, tall, wide = block[1] - block[0], block[3] - block[2], block[5] - block[4]
        is_leaf, end = (deep + 1) * (tall + 1) * (wide + 1) <= LEAF, stop
        for at in range(start, stop):
            ball = listed[at]
            if balls.rank[ball] > floor and _meets(balls, ball, metric, block):
                if is_leaf or _is_small(balls.box[6 * ball :]):
                    _paint(balls, ball, metric, block, canvas)
                else:
                    listed[end] = ball
                    end += 1
        if end == stop:
            _fill(block, floor, canvas)
            continue
        # Rows are painted many cells at once, so they stay twice as long.
        axis = 4 if wide > 2 * max(deep, tall) else 2 if tall > deep else 0
        middle = (block[axis] + block[axis + 1]) // 2
        size = _push(blocks, _push(blocks, size, block, floor, stop, end), block, floor, stop, end)
        blocks[size - 2 * FIELDS + axis], blocks[size - FIELDS + axis + 1] = middle + 1, middle


@helper
def _push(
    blocks: Scratch, size: int, block: tuple[int, ...], floor: int, start: int, stop: int
) -> int:
    for at in range(6):
        blocks[size + at] = block[at]
    blocks[size + 6], blocks[size + 7], blocks[size + 8] = floor, start, stop
    return size + FIELDS


@helper
def weights_at(metric: Metric, plane: int) -> tuple[float, float, float]:
    at = 3 * plane % len(metric.weights) if len(metric.weights) > 3 else 0
    return metric.weights[at], metric.weights[at + 1], metric.weights[at + 2]


@helper
def _holds(balls: Balls, ball: int, metric: Metric, block: tuple[int, ...]) -> bool:
    plane, row, col = balls.plane[ball], balls.row[ball], balls.col[ball]
    deep, tall, wide = weights_at(metric, plane)
    farthest = deep * float(max(plane - block[0], block[1] - plane)) ** 2
    farthest += tall * float(max(row - block[2], block[3] - row)) ** 2
    farthest += wide * float(max(col - block[4], block[5] - col)) ** 2
    holds: bool = farthest < metric.limit[balls.rank[ball]]
    return holds


@helper
def _is_small(box: Counts) -> bool:
    small: bool = (box[1] - box[0] + 1) * (box[3] - box[2] + 1) <= FEW_ROWS
    return small


@helper
def _steps(
    balls: Balls, ball: int, axis: int, centre: int, block: tuple[int, ...]
) -> tuple[int, int]:
    """The least and the most steps along an axis that are in both a ball's box and a block."""
    low, high = balls.box[6 * ball + 2 * axis], balls.box[6 * ball + 2 * axis + 1]
    return max(low, block[2 * axis] - centre), min(high, block[2 * axis + 1] - centre)


@helper
def nearest(low: int, high: int) -> float:
    """The least square in a range, which is infinite if that is empty."""
    return float(max(low, -high, 0)) ** 2 if low <= high else math.inf


@helper
def within(low: int, high: int, squared: float) -> tuple[int, int]:
    """The part of a range whose squares are no more than a number."""
    steps = int(min(math.sqrt(squared), 2.0**30)) if squared >= 0 else -1
    return max(low, -steps), min(high, steps)


@helper
def _meets(balls: Balls, ball: int, metric: Metric, block: tuple[int, ...]) -> bool:
    front, back = _steps(balls, ball, 0, balls.plane[ball], block)
    if front > back:
        return False
    top, bottom = _steps(balls, ball, 1, balls.row[ball], block)
    left, right = _steps(balls, ball, 2, balls.col[ball], block)
    deep, tall, wide = weights_at(metric, balls.plane[ball])
    least = deep * nearest(front, back) + tall * nearest(top, bottom) + wide * nearest(left, right)
    meets: bool = least < metric.limit[balls.rank[ball]]
    return meets


@helper
def _paint(balls: Balls, ball: int, metric: Metric, block: tuple[int, ...], canvas: Canvas) -> None:
    plane, row, col, rank = balls.plane[ball], balls.row[ball], balls.col[ball], balls.rank[ball]
    front, back = _steps(balls, ball, 0, plane, block)
    top, bottom = _steps(balls, ball, 1, row, block)
    left, right = _steps(balls, ball, 2, col, block)
    deep, tall, wide = weights_at(metric, plane)
    for z in range(front, back + 1):
        disc = metric.limit[rank] - deep * float(z) ** 2
        first, last = within(top, bottom, (disc - wide * nearest(left, right)) / tall)
        for y in range(first, last + 1):
            start, end = within(left, right, (disc - tall * float(y) ** 2) / wide)
            _raise(canvas, plane + z, row + y, col + start, col + end + 1, rank)


@helper
def _fill(block: tuple[int, ...], rank: int, canvas: Canvas) -> None:
    for z in range(block[0], block[1] + 1 if rank else 0):
        for y in range(block[2], block[3] + 1):
            _raise(canvas, z, y, block[4], block[5] + 1, rank)


@helper
def _raise(canvas: Canvas, plane: int, row: int, left: int, right: int, rank: int) -> None:
    line = canvas.ranks[(plane * canvas.rows + row) * canvas.cols :]
    for col in range(left, right):
        line[col] = max(line[col], rank)
