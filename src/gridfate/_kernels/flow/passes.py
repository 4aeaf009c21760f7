"""Find the pairs of neighbouring cells that lie in different catchments."""

from gridfate._compile.jit import kernel
from gridfate._kernels.buffers import CellIds, Flags, Keys, Labels, Offsets


@kernel
def mark_passes(
    start: int, step: int, flanks: Offsets, absent: int, key: Keys, catchment: Labels, marks: Flags
) -> None:
    """From `start` on, mark each cell that makes a pass with the one a `step` away.

    Both touch the four `flanks`. If one of those is lower than both, two earlier passes lead round
    this one, and it is left out.
    """
    one, two, three, four = flanks[0], flanks[1], flanks[2], flanks[3]
    for at in range(len(marks)):
        cell = start + at
        here, there = key[cell], key[cell + step]
        lowest = min(key[cell + one], key[cell + two], key[cell + three], key[cell + four])
        is_border = catchment[cell] != catchment[cell + step]
        marks[at] = is_border & (min(here, there) <= lowest) & (max(here, there) != absent)


@kernel
def face_downhill(step: int, key: Keys, high: CellIds, low: CellIds) -> None:
    """Pair each cell of `high` with the one a `step` away, and put the lower of them in `low`."""
    for at in range(len(high)):
        cell = high[at]
        uphill = step if key[cell + step] > key[cell] else 0
        high[at], low[at] = cell + uphill, cell + step - uphill
