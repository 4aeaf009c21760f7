"""The exact Euclidean distance transform, with the label of the nearest cell.

After Meijster, Roerdink and Hesselink (2000): first the nearest cell in each column, then, along
each row, the lowest of the parabolas that those give. A tie goes to the lowest label.
"""

import math

from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import Amounts, Counts, Labels, Scratch
from gridfate._kernels.patches.boxes import Weights


@kernel
def carry_along_columns(
    start: int, stop: int, step: int, left: int, right: int, steps: Counts, owner: Labels
) -> None:
    """Offer each row the nearest labelled cells of the one before, within some columns.

    The rows start at the flat indices of a range. `steps` counts the rows to the `owner`, and must
    begin as more than there are rows wherever that is 0.
    """
    for row in range(start, stop, step):
        here, before = slice(row + left, row + right), slice(row - step + left, row - step + right)
        own_steps, own, last_steps, last = steps[here], owner[here], steps[before], owner[before]
        for col in range(len(own)):
            offered = last_steps[col] + 1
            wins = (offered < own_steps[col]) | (
                (offered == own_steps[col]) & (last[col] < own[col])
            )
            own[col] = last[col] if wins else own[col]
            own_steps[col] = min(offered, own_steps[col])


@helper
def _crossing(weights: Weights, steps: Counts, left: int, right: int) -> float:
    """The column at which two parabolas are equal. With whole weights, a whole one is exact."""
    low, high = steps[left], steps[right]
    rise: float = (high - low) * (high + low) * weights.down
    run = (right - left) * weights.across
    return (rise + run * (right + left)) / (2 * run)


@kernel
def lower_envelopes(
    weights: Weights,
    steps: Counts,
    owner: Labels,
    squared: Amounts,
    apex: Scratch,
    begins: Scratch,
    label: Scratch,
) -> None:
    """From the nearest cells in their columns, find those of some whole rows in the plane.

    Each scratch array is as long as a row. Together they are a stack of parabolas: the column of
    each, the first column in which it is the lowest, and its label.
    """
    width = len(apex)
    for start in range(0, len(steps), width):
        rise, own = steps[start : start + width], owner[start : start + width]
        size = 0
        for col in range(width):
            if own[col] == 0:
                continue
            first = 0
            while size:
                crossing = _crossing(weights, rise, apex[size - 1], col)
                first = math.floor(min(max(crossing, -1.0), width))
                first += (first < crossing) | (label[size - 1] < own[col])
                if first > begins[size - 1]:
                    break
                size, first = size - 1, 0
            if first < width:
                apex[size], begins[size] = col, first
                label[size] = own[col]
                size += 1
        stop = width
        for top in range(size - 1, -1, -1):
            col, rows = apex[top], float(rise[apex[top]])
            for at in range(begins[top], stop):
                cols = float(at - col)
                squared[start + at] = rows * rows * weights.down + cols * cols * weights.across
                own[at] = label[top]
            stop = begins[top]
