"""Find every cell's opening year on all threads: strip by strip, then across the seams."""

import numpy as np

from gridfate import runtime
from gridfate._frame import Frame
from gridfate._kernels import melt
from gridfate._kernels.wheel import new_wheel, with_room
from gridfate.grid import NEVER, Array

# A thin strip's front stays in cache, but each seam melts its surroundings a second time.
STRIP_ROWS = 512
BATCH = 128


def open_years(height: Array, year: Array, frame: Frame) -> None:
    """Lower the framed years, 0 for open sea and `NEVER` elsewhere, to their true values."""

    def settle(rows: slice, shore: slice, by_year: int) -> None:
        wheel = new_wheel(frame.index)
        grids = (frame.width, height, year)
        for part in runtime.slices(*frame.span(shore), max(runtime.SLICE // 8, 1)):
            batch = np.empty(2 * (part.stop - part.start), np.int64)
            wheel = with_room(wheel, part.stop - part.start)
            melt.queue_shore(part.start, by_year, batch, *grids, wheel)
        (start, stop), batch = frame.span(rows), np.empty(2 * BATCH, np.int64)
        while melt.melt_queued(start, stop, batch, *grids, wheel):
            wheel = with_room(wheel, BATCH)

    def join(pair: list[slice]) -> slice:
        rows = slice(pair[0].start, pair[-1].stop)
        if len(pair) == 2:
            settle(rows, slice(pair[0].stop - 1, pair[0].stop + 1), NEVER - 1)
        return rows

    # A strip may read its neighbour's edge while that changes. Any value that it sees is an upper
    # bound, and joining the two corrects what followed from it.
    strips = _strips(frame.shape)
    runtime.in_parallel("melting", lambda rows: settle(rows, rows, 0), strips)
    while len(strips) > 1:
        pairs = [strips[at : at + 2] for at in range(0, len(strips), 2)]
        strips = runtime.in_parallel("melting seams", join, pairs)


def _strips(shape: tuple[int, int]) -> list[slice]:
    count = len(runtime.row_slices(shape, STRIP_ROWS))
    return runtime.slices(0, shape[0], int(np.ceil(shape[0] / count)))
