"""Local thickness: give each cell the rank of the largest ball that holds it.

Ranks rise with the radius, and 0 is no ball. A flat grid is a volume with planes of one row.
"""

import math
from typing import NamedTuple

from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import Amounts, Codes, Counts, Labels, Scratch

LEAF = 512  # The cells of a block that is painted, and not halved.
FIELDS = 9  # Of a block on the stack: its bounds, its floor, and the range of its balls.


class Balls(NamedTuple):
    """Centres, ranks, and a bit for each of the six sides on which a ball must be painted."""

    plane: Counts
    row: Counts
    col: Counts
    rank: Labels
    sides: Codes


class Metric(NamedTuple):
    """A ball holds the cells whose squared distance is under its limit, and none is equal."""

    limit: Amounts  # By rank.
    weights: Amounts  # The squares of a cell's three sides: once, or for each plane.
    small: int  # Up to this rank, painting a ball is quicker than sorting it into blocks.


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
            if rank > max(floor, metric.small) and _holds(balls, listed[at], metric, block):
                floor = rank
        deep, tall, wide = block[1] - block[0], block[3] - block[2], block[5] - block[4]
        is_leaf, end = (deep + 1) * (tall + 1) * (wide + 1) <= LEAF, stop
        for at in range(start, stop):
            ball = listed[at]
            if balls.rank[ball] > floor and _meets(balls, ball, metric, block):
                if is_leaf or balls.rank[ball] <= metric.small:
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
def _weights(metric: Metric, plane: int) -> tuple[float, float, float]:
    at = 3 * plane % len(metric.weights) if len(metric.weights) > 3 else 0
    return metric.weights[at], metric.weights[at + 1], metric.weights[at + 2]


@helper
def _holds(balls: Balls, ball: int, metric: Metric, block: tuple[int, ...]) -> bool:
    plane, row, col = balls.plane[ball], balls.row[ball], balls.col[ball]
    deep, tall, wide = _weights(metric, plane)
    farthest = deep * float(max(plane - block[0], block[1] - plane)) ** 2
    farthest += tall * float(max(row - block[2], block[3] - row)) ** 2
    farthest += wide * float(max(col - block[4], block[5] - col)) ** 2
    holds: bool = farthest < metric.limit[balls.rank[ball]]
    return holds


@helper
def _gap(centre: int, sides: int, low: int, high: int) -> float:
    """The squared steps to a range, which are endless if it lies on a side that does not count."""
    if centre > high:
        return float(centre - high) ** 2 if sides & 1 else math.inf
    if centre < low:
        return float(low - centre) ** 2 if sides & 2 else math.inf
    return 0.0


@helper
def _meets(balls: Balls, ball: int, metric: Metric, block: tuple[int, ...]) -> bool:
    sides, (deep, tall, wide) = balls.sides[ball], _weights(metric, balls.plane[ball])
    nearest = deep * _gap(balls.plane[ball], sides, block[0], block[1])
    nearest += tall * _gap(balls.row[ball], sides >> 2, block[2], block[3])
    nearest += wide * _gap(balls.col[ball], sides >> 4, block[4], block[5])
    meets: bool = nearest < metric.limit[balls.rank[ball]]
    return meets


@helper
def _span(centre: int, sides: int, squared: float, low: int, high: int) -> tuple[int, int]:
    """The part of a range that is within a squared number of steps, on the sides that count."""
    steps = int(min(math.sqrt(max(squared, 0.0)), 2.0**40))
    return max(low, centre - steps * (sides & 1)), min(high, centre + steps * (sides >> 1 & 1)) + 1


@helper
def _paint(balls: Balls, ball: int, metric: Metric, block: tuple[int, ...], canvas: Canvas) -> None:
    plane, row, col, rank = balls.plane[ball], balls.row[ball], balls.col[ball], balls.rank[ball]
    sides, limit, (deep, tall, wide) = (
        balls.sides[ball],
        metric.limit[rank],
        _weights(metric, plane),
    )
    front, back = _span(plane, sides, limit / deep, block[0], block[1])
    for z in range(front, back):
        disc = limit - deep * float(z - plane) ** 2
        top, bottom = _span(row, sides >> 2, disc / tall, block[2], block[3])
        for y in range(top, bottom):
            chord = disc - tall * float(y - row) ** 2
            left, right = _span(col, sides >> 4, chord / wide, block[4], block[5])
            _raise(canvas, z, y, left, right, rank)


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
