"""The nearest cell with data to each cell of a void: a distance transform on runs alone."""

from typing import NamedTuple

from gridfate._compile.jit import kernel
from gridfate._kernels.buffers import Amounts, CellIds, Labels, Positions, Scratch
from gridfate._kernels.distance.labels import label_line


class Columns(NamedTuple):
    """The cells round the voids, as ascending ``col * rows + row``, each with a label but 0."""

    rows: int
    cell: CellIds
    label: Labels
    cursor: Positions  # For each column, no cell before this one lies below the runs to come.


class Room(NamedTuple):
    """An item for each column of the grid, but three in the `stack`."""

    steps: Amounts
    labels: Labels
    stack: Scratch
    height: Amounts


@kernel
def label_runs(
    rows: Positions,
    starts: Positions,
    stops: Positions,
    down: Amounts,
    left: int,
    right: int,
    shore: Columns,
    room: Room,
    found: Labels,
) -> int:
    """List the nearest label for each cell of some runs from `left` to `right`, and count them.

    Runs come in row-major order, and `down` is their cells' squared height over width. Nothing
    beyond a run's ends is nearer than the cell with data at that end, so each is a row to itself.
    """
    count = 0
    for run in range(len(rows)):
        first, width = starts[run] - 1, stops[run] - starts[run] + 2
        steps, labels = room.steps[:width], room.labels[:width]
        for at in range(width):
            cell, below = (first + at) * shore.rows + rows[run], shore.cursor[first + at]
            while shore.cell[below] < cell:
                below += 1
            shore.cursor[first + at] = below
            above = below - (shore.cell[below] > cell)
            up, under = cell - shore.cell[above], shore.cell[below] - cell
            is_above = up < under or (up == under and shore.label[above] < shore.label[below])
            steps[at], labels[at] = float(min(up, under)), shore.label[above if is_above else below]
        label_line(steps, labels, down[run], 1.0, 1.0, room.stack, room.height)
        for col in range(max(starts[run], left), min(stops[run], right)):
            found[count] = labels[col - first]
            count += 1
    return count
