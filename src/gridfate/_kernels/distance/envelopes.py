"""The exact squared Euclidean distance transform, an axis at a time and in place.

The first axis is two scans. Along each further one, every cell so far stands for a parabola, and
their lower envelope is the answer. Distances run to zero cells, and `far` stands for none so far.
"""

import math

from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import Amounts, Counts, Flags, Positions, Scratch

PIECE = 256  # Cells of a row that search together, for as long as any of them must.
STEPS = 4  # How many a search takes in one pass over those cells.


@helper
def _step(zeros: Flags, steps: Counts) -> None:
    """Move on to a row, with the steps since the last zero cell of each column."""
    for col in range(len(steps)):
        steps[col] = (steps[col] + 1) * (not zeros[col])


@kernel
def down_columns(
    zeros: Flags,
    squared: Amounts,
    left: int,
    steps: Scratch,
    weights: Amounts,
    wraps: bool,
    far: float,
) -> None:
    """Measure along the first axis, in a column for each of `steps`. Each row has a weight.

    Every inner loop runs across the columns, so that it vectorises.
    """
    rows = len(weights)
    width = len(squared) // rows
    for upward in range(2):
        for col in range(len(steps)):
            steps[col] = rows
        # On a ring, a lap beforehand brings round what lies behind the seam.
        for move in range(0 if wraps else rows, 2 * rows):
            row = rows - 1 - move % rows if upward else move % rows
            own, weight = squared[row * width + left :], weights[row]
            _step(zeros[row * width + left :], steps)
            if move >= rows and upward:
                for col in range(len(steps)):
                    least = min(own[col], steps[col])
                    own[col] = least * least * weight if least < rows else far
            elif move >= rows:
                for col in range(len(steps)):
                    own[col] = steps[col]


@helper
def _offer(
    lowest: Amounts, padded: Amounts, start: int, stride: int, step: int, costs: Amounts
) -> bool:
    """Offer each cell those at the next few steps. Returns whether any could gain by looking on."""
    unsettled, next_cost = False, costs[step + STEPS]
    for at in range(len(lowest)):
        own = lowest[at]
        for more in range(STEPS):
            apart = (step + more) * stride
            offered = min(padded[start + at - apart], padded[start + at + apart])
            # Storing the sum cuts it to the array's type, so that more cells fit a vector.
            lowest[at] = offered + costs[step + more]
            own = min(own, lowest[at])
        lowest[at] = own
        unsettled |= own > next_cost
    return unsettled


@kernel
def search_nearby(
    padded: Amounts, starts: Positions, stride: int, costs: Amounts, lowest: Amounts
) -> bool:
    """Add one more axis by trying its cells in turn, outward. This vectorises, unlike an envelope.

    `lowest` gets whole rows, which lie in `padded` at `starts`. `costs` are those of 0, 1, 2, ...
    strides along the axis, for whole passes and one more. Gives up, with ``False``, at a cell that
    must look as far as the last.
    """
    width = len(lowest) // len(starts)
    for row in range(len(starts)):
        for left in range(0, width, PIECE):
            piece = lowest[row * width + left : row * width + min(left + PIECE, width)]
            start, step = starts[row] + left, 1
            for at in range(len(piece)):
                piece[at] = padded[start + at]
            while _offer(piece, padded, start, stride, step, costs):
                step += STEPS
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
def rotate(source: Amounts, target: Amounts, length: int, shifts: Counts) -> None:
    """Fill each row of `target` from a ring of `length` items in that of `source`, from a shift."""
    source_width, width = len(source) // len(shifts), len(target) // len(shifts)
    for row in range(len(shifts)):
        ring, line, shift = source[row * source_width :], target[row * width :], shifts[row]
        for at in range(width):
            line[at] = ring[at + shift - (length if at + shift >= length else 0)]


@kernel
def take_roots(squared: Amounts, far: float, unit: float, lengths: Amounts) -> None:
    """Turn squares into lengths, of which those that are `far` are infinite."""
    for at in range(len(squared)):
        lengths[at] = math.sqrt(math.inf if squared[at] == far else squared[at]) * unit
