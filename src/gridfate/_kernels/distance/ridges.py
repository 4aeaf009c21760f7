"""Find the balls that may add something to their neighbours', and paint the small ones at once."""

from typing import NamedTuple

from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import Counts, Labels, Offsets, Positions
from gridfate._kernels.distance.balls import Balls, Canvas


class Rules(NamedTuple):
    """When a neighbour's ball makes a cell's needless, wholly or on one side.

    One that is no smaller, across a face, holds all that lies on that side.
    """

    faces: Offsets
    always: int  # The sides that count whatever lies there.
    neighbours: Offsets
    tables: Positions  # For each neighbour, where its table begins in `holding`,
    holding: Labels  # which has for each rank the least whose ball, over there, holds all its own.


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
    rules: Rules,
    stamps: Stamps,
    canvas: Canvas,
    balls: Balls,
) -> int:
    """Paint or list the balls of some planes, and count those listed.

    `ranks` are framed, and have the grid's first cell at `origin`.
    """
    count, rows, cols = 0, canvas.rows, canvas.cols
    planes = len(canvas.ranks) // (rows * cols)
    for plane in range(start, stop):
        for row in range(rows):
            first = origin + plane * rules.faces[1] + row * rules.faces[3]
            for col in range(cols):
                own = ranks[first + col]
                sides = _needed_sides(first + col, ranks, rules) if own else 0
                if not sides:
                    continue
                if (
                    3 * own < len(stamps.reach)
                    and stamps.reach[3 * own] <= min(plane, planes - 1 - plane)
                    and stamps.reach[3 * own + 1] <= min(row, rows - 1 - row)
                    and stamps.reach[3 * own + 2] <= min(col, cols - 1 - col)
                ):
                    cell, begin = (plane * rows + row) * cols + col, stamps.first[sides]
                    for step in stamps.steps[begin : begin + stamps.count[64 * own + sides]]:
                        canvas.ranks[cell + step] = max(canvas.ranks[cell + step], own)
                else:
                    balls.plane[count], balls.row[count], balls.col[count] = plane, row, col
                    balls.rank[count], balls.sides[count] = own, sides
                    count += 1
    return count


@helper
def _needed_sides(cell: int, ranks: Labels, rules: Rules) -> int:
    own = ranks[cell]
    for at in range(len(rules.neighbours)):
        if ranks[cell + rules.neighbours[at]] >= rules.holding[rules.tables[at] + own]:
            return 0
    sides = rules.always
    for face in range(6):
        sides |= (ranks[cell + rules.faces[face]] < own) << face
    return sides
