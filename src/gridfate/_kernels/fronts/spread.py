"""The year in which growth reaches each cell, and from which source."""

from gridfate._compile.jit import kernel
from gridfate._kernels.buffers import CellIds, Flags, Labels, Offsets, Years
from gridfate._kernels.wrapping import across_seams

UNREACHED = 2**31 - 1
WALL = -1


@kernel
def spread_along_rows(sources: Flags, width: int, far: int, year: Years) -> None:
    """On open ground: the distance to the nearest source in the same row, or else `far`.

    `sources` holds whole rows, and `year` the same rows with their frame.
    """
    cols = width - 2
    for row in range(len(year) // width):
        is_source = sources[row * cols : (row + 1) * cols]
        years = year[row * width + 1 : (row + 1) * width - 1]
        start, previous = 0, -far
        for col in range(cols):
            if is_source[col]:
                gap = years[start : col + 1]
                for at in range(len(gap)):
                    gap[at] = min(start - previous + at, col - start - at)
                start, previous = col + 1, col
        gap = years[start:]
        for at in range(len(gap)):
            gap[at] = min(start - previous + at, far)


@kernel
def spread_across_rows(
    start: int, stop: int, step: int, width: int, corners: bool, from_seam: bool, year: Years
) -> None:
    """On open ground: carry the years from each row to the next, down (1) or up (-1).

    `from_seam` says that the later rows agree already, so an unchanged row ends the work.
    """
    for row in range(start, stop, step):
        years = year[row * width + 1 : (row + 1) * width - 1]
        last = year[(row - step) * width : (row - step + 1) * width]
        left, right = (last, last[2:]) if corners else (last[1:], last[1:])
        changed = False
        for col in range(len(years)):
            nearest = min(last[col + 1], min(left[col], right[col]))
            changed |= nearest < years[col] - 1
            years[col] = min(years[col] - 1, nearest) + 1
        if from_seam and not changed:
            break


@kernel
def spread_around_walls(
    head: int,
    tail: int,
    steps: int,
    neighbours: Offsets,
    seams: Offsets,
    queue: CellIds,
    year: Years,
) -> tuple[int, int]:
    """Continue a breadth-first search, and return the queue's new head and tail."""
    stop = head + steps
    while head < min(tail, stop):
        cell = queue[head]
        head += 1
        for offset in neighbours:
            neighbour = cell + offset
            if len(seams) and year[neighbour] == WALL:  # As the border is.
                neighbour = across_seams(neighbour, seams)
            if year[neighbour] == UNREACHED:
                year[neighbour] = year[cell] + 1
                queue[tail] = neighbour
                tail += 1
    return head, tail


@kernel
def inherit_owners(
    cells: CellIds, neighbours: Offsets, seams: Offsets, year: Years, owner: Labels
) -> None:
    """Give each cell, in order of arrival, the lowest owner of the neighbours reached before it."""
    for cell in cells:
        for offset in neighbours:
            neighbour = cell + offset
            if len(seams) and year[neighbour] == UNREACHED:  # As the border is.
                neighbour = across_seams(neighbour, seams)
            if year[neighbour] < year[cell]:
                offered = owner[neighbour]
                owner[cell] = offered if owner[cell] == 0 else min(owner[cell], offered)
