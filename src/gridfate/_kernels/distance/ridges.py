"""Find the balls that may add something to their neighbours', and paint the small ones at once."""

import math
from typing import NamedTuple

from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import Counts, Labels, Offsets, Positions
from gridfate._kernels.distance.balls import Balls, Canvas, Metric, nearest, weights_at, within

FAR = 1 << 30
FEW = 32  # So many cells are painted sooner than it is known whether they need to be.


class Stamps(NamedTuple):
    """For each choice of sides, the steps to the cells of a ball, nearest first."""

    steps: Offsets
    first: Positions  # By sides.
    count: Counts  # By 64 times a rank, and sides. Larger balls have no stamp.
    reach: Counts  # By 3 times a rank, and axis.


@kernel
def sift_balls(
    start: int,
    stop: int,
    origin: int,
    ranks: Labels,
    metric: Metric,
    faces: Offsets,
    stamps: Stamps,
    canvas: Canvas,
    balls: Balls,
) -> int:
    """Paint or list the balls of some planes, and count those listed.

    `ranks` are framed, and have the grid's first cell at `origin`. `faces` are the steps to the six
    nearest cells, and 0 along an axis that a flat grid lacks.
    """
    count, rows, cols = 0, canvas.rows, canvas.cols
    planes = len(canvas.ranks) // (rows * cols)
    for plane in range(start, stop):
        for row in range(rows):
            first = origin + plane * faces[1] + row * faces[3]
            for col in range(cols):
                framed, own = first + col, ranks[first + col]
                if not own:
                    continue
                box = balls.box[6 * count :]
                if (
                    3 * own < len(stamps.reach)
                    and stamps.reach[3 * own] <= min(plane, planes - 1 - plane)
                    and stamps.reach[3 * own + 1] <= min(row, rows - 1 - row)
                    and stamps.reach[3 * own + 2] <= min(col, cols - 1 - col)
                ):
                    cell, sides = (plane * rows + row) * cols + col, _sides(framed, ranks, faces)
                    begin, size = stamps.first[sides], stamps.count[64 * own + sides]
                    if size <= FEW or _clip(framed, plane, ranks, metric, faces, box):
                        for step in stamps.steps[begin : begin + size]:
                            canvas.ranks[cell + step] = max(canvas.ranks[cell + step], own)
                elif _clip(framed, plane, ranks, metric, faces, box):
                    balls.plane[count], balls.row[count], balls.col[count] = plane, row, col
                    balls.rank[count] = own
                    count += 1
    return count


@helper
def _sides(cell: int, ranks: Labels, faces: Offsets) -> int:
    """A bit for each face beyond which the ball is smaller. Any other holds all on its side."""
    sides = 0
    for face in range(6):
        sides |= (ranks[cell + faces[face]] < ranks[cell]) << face
    return sides


@helper
def _clip(
    cell: int, plane: int, ranks: Labels, metric: Metric, faces: Offsets, box: Counts
) -> bool:
    """Find the box round what the balls across a cell's faces leave of its own, if they leave any.

    One that is no smaller holds all beyond the plane in which the two spheres meet. Of most balls,
    that leaves only a small cap at the nearest wall.
    """
    own, weights = ranks[cell], weights_at(metric, plane)
    spare = metric.limit[own]
    for axis in range(3):
        for face in range(2 * axis, 2 * axis + 2):
            other, most = ranks[cell + faces[face]], FAR
            # In degrees, the balls of two rows are measured differently.
            if other >= own and (axis > 0 or len(metric.weights) == 3):
                lead = (metric.limit[own] - metric.limit[other]) / weights[axis]
                most = math.ceil(max((lead + 1) / 2, -FAR)) - 1
            box[face] = most if face & 1 else -most
        spare -= weights[axis] * nearest(box[2 * axis], box[2 * axis + 1])
    if spare < 0:
        return False
    cells = 0
    for axis in range(3):
        low, high = box[2 * axis], box[2 * axis + 1]
        box[2 * axis], box[2 * axis + 1] = within(
            low, high, spare / weights[axis] + nearest(low, high)
        )
        cells += box[2 * axis] != 0 or box[2 * axis + 1] != 0
    return cells > 0  # Its centre has its rank already.
