"""The exact squared distance to the nearest zero cell, an axis at a time and in place.

After Maurer, Qi and Raghavan (2003). Unlike `parabolas`, this keeps no labels and so breaks no
ties, which spares it every division. `far` stands for no zero cell so far.
"""

from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import Amounts, Counts, Flags, Positions, Scratch

PIECE = 256  # Cells of a row that search together, for as long as any of them must.


@helper
def _carry(last: Counts, steps: Counts) -> None:
    for col in range(len(steps)):
        steps[col] = min(steps[col], last[col] + 1)


@kernel
def down_columns(
    zeros: Flags, squared: Amounts, left: int, right: int, weights: Amounts, wraps: bool, far: float
) -> None:
    """Measure along the first axis, within some columns. Each row has a weight for its steps.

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
        _carry(squared[last : last + count], squared[start : start + count])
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

    The scratch arrays are as long as a line. They are a stack of parabolas.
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
def open_rings(rings: Amounts, lines: Amounts, cuts: Counts) -> None:
    """Cut each ring at its lowest item, and lay it out as a line with that item at both ends.

    Nothing beyond that item is nearer than it, so the line needs no more of the ring.
    """
    length = len(rings) // len(cuts)
    for number in range(len(cuts)):
        ring, line = rings[number * length :], lines[number * (length + 1) :]
        cut = cuts[number]
        for at in range(length + 1):
            line[at] = ring[at + cut - (length if at + cut >= length else 0)]


@kernel
def close_rings(rings: Amounts, lines: Amounts, cuts: Counts) -> None:
    """Undo `open_rings`."""
    length = len(rings) // len(cuts)
    for number in range(len(cuts)):
        ring, line = rings[number * length :], lines[number * (length + 1) :]
        cut = cuts[number]
        for at in range(length):
            ring[at + cut - (length if at + cut >= length else 0)] = line[at]
