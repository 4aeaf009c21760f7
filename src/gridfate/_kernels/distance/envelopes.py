"""The exact squared Euclidean distance transform, an axis at a time and in place.

The first axis is two scans. Along each further one, every cell so far stands for a parabola, and
their lower envelope is the answer. Distances run to zero cells, and `far` stands for none so far.
"""

import math

from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import Amounts, Counts, Flags, Labels, Positions, Scratch

PIECE = 256  # Cells of a row that search together, for as long as any of them must.


@helper
def _carry(steps: Counts, labels: Labels, last: int, start: int, count: int) -> None:
    """Offer `count` cells from `start` the nearest zero cells of their neighbours from `last`."""
    offered, own = steps[last : last + count], steps[start : start + count]
    if len(labels):
        other, label = labels[last : last + count], labels[start : start + count]
        for col in range(count):
            further = offered[col] + 1
            wins = (further < own[col]) | ((further == own[col]) & (other[col] < label[col]))
            label[col] = other[col] if wins else label[col]
            own[col] = further if wins else own[col]
    else:
        for col in range(count):
            own[col] = min(own[col], offered[col] + 1)


@kernel
def down_columns(
    zeros: Flags,
    squared: Amounts,
    labels: Labels,
    left: int,
    right: int,
    weights: Amounts,
    wraps: bool,
    far: float,
) -> None:
    """Measure along the first axis, within some columns. Each row has a weight for its steps.

    Unless `labels` is empty, each cell takes that of its nearest zero cell: the lower on a tie.
    Every inner loop runs across the columns, so that it vectorises.
    """
    rows = len(weights)
    width, count = len(squared) // rows, right - left
    for start in range(left, len(squared), width):
        zero, steps = zeros[start : start + count], squared[start : start + count]
        for col in range(count):
            steps[col] = 0 if zero[col] else rows
    # On a ring, a second lap brings round what lies behind the seam.
    moves = (2 * rows if wraps else rows) - 1
    for move in range(2 * moves):
        row = move if move < moves else 2 * moves - move
        last = row % rows * width + left
        start = (row + 1 if move < moves else row - 1) % rows * width + left
        _carry(squared, labels, last, start, count)
    for row in range(rows):
        steps, weight = squared[row * width + left : row * width + right], weights[row]
        for col in range(count):
            steps[col] = steps[col] * steps[col] * weight if steps[col] < rows else far


@helper
def _offer(lowest: Amounts, before: Amounts, after: Amounts, cost: float, next_cost: float) -> bool:
    """Offer each cell the two at some distance. Returns whether any could gain by looking on."""
    unsettled = False
    for at in range(len(lowest)):
        own = min(lowest[at], min(before[at], after[at]) + cost)
        lowest[at] = own
        unsettled |= own > next_cost
    return unsettled


@kernel
def search_nearby(
    padded: Amounts, starts: Positions, stride: int, costs: Amounts, lowest: Amounts
) -> bool:
    """Add one more axis by trying its cells in turn, outward. This vectorises, unlike an envelope.

    `lowest` holds whole rows, which lie in `padded` at `starts`. `costs` are those of 0, 1, 2, ...
    strides along the axis. Gives up, with ``False``, at a cell that must look as far as the last.
    """
    width = len(lowest) // len(starts)
    for row in range(len(starts)):
        for left in range(0, width, PIECE):
            piece = lowest[row * width + left : row * width + min(left + PIECE, width)]
            start, step = starts[row] + left, 1
            while _offer(
                piece,
                padded[start - step * stride :],
                padded[start + step * stride :],
                costs[step],
                costs[step + 1],
            ):
                step += 1
                if step == len(costs) - 1:
                    return False
    return True


@helper
def _is_hidden(
    apex: Scratch, height: Scratch, top: int, at: int, new: float, weight: float
) -> bool:
    """Whether the top parabola is nowhere below both the one under it and a new one.

    The products could overflow as integers. Rounding can misjudge only a parabola that is the
    lowest by less than 1, which among whole numbers is a tie.
    """
    middle, own = apex[top], height[top]
    before, after = float(middle - apex[top - 1]), float(at - middle)
    bulge: float = (own - height[top - 1]) * after + (own - new) * before
    return bulge >= weight * before * after * (before + after)


@helper
def _envelope(
    line: Amounts, start: int, stop: int, weight: float, far: float, apex: Scratch, height: Scratch
) -> None:
    """Lower each item of a range to the lowest of the parabolas that stand on them."""
    top = -1
    for at in range(start, stop):
        new = line[at]
        if new < far:
            while top > 0 and _is_hidden(apex, height, top, at, new, weight):
                top -= 1
            top += 1
            apex[top], height[top] = at, new
    if top < 0:
        return
    for at in range(stop - 1, start - 1, -1):
        lowest = height[top] + weight * (at - apex[top]) ** 2
        while top:
            other = height[top - 1] + weight * (at - apex[top - 1]) ** 2
            if other > lowest:
                break
            top, lowest = top - 1, other
        line[at] = lowest


@kernel
def along_lines(
    squared: Amounts, weights: Amounts, far: float, apex: Scratch, height: Scratch
) -> None:
    """Add one more axis, along which `squared` holds whole lines, each with a weight.

    After Maurer, Qi and Raghavan (2003). The scratch arrays, each as long as a line, are a stack of
    parabolas.
    """
    length = len(apex)
    for number in range(len(weights)):
        line = squared[number * length : (number + 1) * length]
        stop = 0
        while stop < length:
            # Nothing beyond a zero cell is nearer than it, so each run between two stands alone.
            start = stop
            while start < length and line[start] == 0:
                start += 1
            stop = start
            while stop < length and line[stop] != 0:
                stop += 1
            first, last = max(start - 1, 0), min(stop + 1, length)
            _envelope(line, first, last, weights[number], far, apex, height)


@kernel
def label_lines(
    lines: Amounts,
    labels: Labels,
    down: float,
    across: float,
    unit: float,
    stack: Scratch,
    height: Amounts,
) -> None:
    """Add the second axis of a plane, with the nearest zero cell's label: the lowest on a tie.

    `lines` holds whole rows: squared steps down the columns before, and distances after. `down` and
    `across` are the squared sides of a cell in `unit`.

    After Meijster, Roerdink and Hesselink (2000). Unlike `along_lines`, this finds where parabolas
    cross, because their rounded heights can be equal where one label is nearer.
    """
    width = len(height)
    # The stack has each parabola's column, the first column in which it is lowest, and its label.
    apex, begins, label = stack[:width], stack[width : 2 * width], stack[2 * width :]
    for start in range(0, len(lines), width):
        line, own = lines[start : start + width], labels[start : start + width]
        top = -1
        for col in range(width):
            if own[col] == 0:
                continue
            first = 0
            while top >= 0:
                rise, run = (line[col] - height[top]) * down, (col - apex[top]) * across
                crossing = (rise + run * (col + apex[top])) / (2 * run)  # Exact if all are whole.
                first = math.floor(min(max(crossing, -1.0), width))
                first += (first < crossing) | (label[top] < own[col])
                if first > begins[top]:
                    break
                top, first = top - 1, 0
            if first < width:
                top += 1
                apex[top], height[top], begins[top], label[top] = col, line[col], first, own[col]
        stop = width
        for at in range(top, -1, -1):
            rise, middle, nearest = height[at] * down, apex[at], label[at]
            for col in range(begins[at], stop):
                line[col] = math.sqrt(rise + float(col - middle) ** 2 * across) * unit
                own[col] = nearest
            stop = begins[at]


@kernel
def rotate(source: Amounts, target: Amounts, length: int, shifts: Counts) -> None:
    """Fill each row of `target` from a ring of `length` items in that of `source`, from a shift."""
    source_width, width = len(source) // len(shifts), len(target) // len(shifts)
    for row in range(len(shifts)):
        ring, line, shift = source[row * source_width :], target[row * width :], shifts[row]
        for at in range(width):
            line[at] = ring[at + shift - (length if at + shift >= length else 0)]
