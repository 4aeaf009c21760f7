"""The Euclidean distance transform of a plane, in which each cell takes the nearest label."""

import math

from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import Amounts, Counts, Labels, Scratch


@helper
def _carry(steps: Counts, labels: Labels, last: int, start: int, count: int) -> None:
    """Offer `count` cells from `start` the nearest labels of their neighbours from `last`."""
    offered, own = steps[last : last + count], steps[start : start + count]
    other, label = labels[last : last + count], labels[start : start + count]
    for col in range(count):
        further = offered[col] + 1
        wins = (further < own[col]) | ((further == own[col]) & (other[col] < label[col]))
        label[col] = other[col] if wins else label[col]
        own[col] = further if wins else own[col]


@kernel
def label_columns(steps: Amounts, labels: Labels, width: int, left: int, right: int) -> None:
    """Within some columns, give each cell the nearest label in its own, and the steps to that.

    The lower label wins a tie. Every inner loop runs across the columns, so that it vectorises.
    """
    rows, count = len(steps) // width, right - left
    for start in range(left, len(steps), width):
        label, own = labels[start : start + count], steps[start : start + count]
        for col in range(count):
            own[col] = 0 if label[col] else rows
        if start > left:
            _carry(steps, labels, start - width, start, count)
    for start in range((rows - 1) * width + left, left, -width):
        _carry(steps, labels, start, start - width, count)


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

    `lines` holds whole rows: steps down the columns before, and distances after. `down` and
    `across` are the squared sides of a cell in `unit`.
    """
    width = len(height)
    for start in range(0, len(lines), width):
        line, own = lines[start : start + width], labels[start : start + width]
        label_line(line, own, down, across, unit, stack, height)


@helper
def label_line(
    line: Amounts,
    own: Labels,
    down: float,
    across: float,
    unit: float,
    stack: Scratch,
    height: Amounts,
) -> None:
    """One row of `label_lines`, after Meijster, Roerdink and Hesselink (2000).

    Unlike `along_lines`, this finds where parabolas cross, because their rounded heights can be
    equal where one label is nearer.
    """
    width, top = len(line), -1
    # The stack has each parabola's column, the first column in which it is lowest, and its label.
    apex, begins, label = stack[:width], stack[width : 2 * width], stack[2 * width :]
    for col in range(width):
        if own[col] == 0:
            continue
        first, square = 0, line[col] * line[col]
        while top >= 0:
            rise, run = (square - height[top]) * down, (col - apex[top]) * across
            crossing = (rise + run * (col + apex[top])) / (2 * run)  # Exact if all are whole.
            first = math.floor(min(max(crossing, -1.0), width))
            first += (first < crossing) | (label[top] < own[col])
            if first > begins[top]:
                break
            top, first = top - 1, 0
        if first < width:
            top += 1
            apex[top], height[top], begins[top], label[top] = col, square, first, own[col]
    stop = width
    for at in range(top, -1, -1):
        rise, middle, nearest = height[at] * down, apex[at], label[at]
        for col in range(begins[at], stop):
            line[col] = math.sqrt(rise + float(col - middle) ** 2 * across) * unit
            own[col] = nearest
        stop = begins[at]
