"""Whether the straight line between two patches passes over another, in whole numbers."""

from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import CellIds, Flags


@kernel
def mark_blocked(starts: CellIds, stops: CellIds, width: int, taken: Flags, blocked: Flags) -> None:
    """For pairs of framed cells: whether the shortest line between them meets one that is `taken`.

    A line along a cell's side meets it, and one that only touches its corner does not.
    """
    for line in range(len(starts)):
        start, stop = starts[line], stops[line]
        down, across = stop // width - start // width, stop % width - start % width
        rows, cols = max(abs(down) - 1, 0), max(abs(across) - 1, 0)  # That lie between the two.
        row_step, col_step = width * ((down > 0) - (down < 0)), (across > 0) - (across < 0)
        if rows and cols:
            first = start + row_step + col_step
            blocked[line] = _meets_aslant(first, rows, cols, row_step, col_step, taken)
        elif rows:
            blocked[line] = _meets_along(start, rows, row_step, col_step, taken)
        else:
            blocked[line] = _meets_along(start, cols, col_step, row_step, taken)


@helper
def _meets_along(cell: int, length: int, step: int, aside: int, taken: Flags) -> bool:
    for _ in range(length):
        cell += step
        if taken[cell] or taken[cell + aside]:
            return True
    return False


@helper
def _meets_aslant(
    cell: int, rows: int, cols: int, row_step: int, col_step: int, taken: Flags
) -> bool:
    """Walk the diagonal of a block of cells, from `cell` in one corner."""
    row = col = 0
    while row < rows:
        if taken[cell + row * row_step + col * col_step]:
            return True
        lead = (row + 1) * cols - (col + 1) * rows  # Below 0, the line ends its row first.
        row += lead <= 0
        col += lead >= 0
    return False
