"""Which cells of a grid are drawn: a large one is subsampled to fit a picture."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from gridfate._geo.places import Places
from gridfate.errors import InputError, Parameter
from gridfate.grid import Array, Mask

Window: TypeAlias = tuple[slice, slice]

PIXELS = 640  # The longest side of a drawn raster.
SMALL = 24  # Up to this many cells a side, each shows its height or its arrow.
CLOSEST = 15  # A zoom shows at least so many cells a side,
NARROWEST = 3  # and is at most so many times as long as it is wide.


def thinning(shape: tuple[int, ...]) -> int:
    """The step between the rows, and between the columns, that are drawn."""
    return max(1, math.ceil(max(shape) / PIXELS))


def whole_map(shape: tuple[int, ...]) -> Window:
    step = thinning(shape)
    return slice(0, shape[0], step), slice(0, shape[1], step)


def around(cells: Mask) -> Window:
    """The part of a grid that holds some cells, with a margin."""
    rows, cols = (np.flatnonzero(cells.any(axis=axis))[[0, -1]].tolist() for axis in (1, 0))
    margin = max(rows[1] - rows[0], cols[1] - cols[0]) // 30 + 1
    top, left = max(rows[0] - margin, 0), max(cols[0] - margin, 0)
    bottom, right = np.minimum([rows[1] + margin + 1, cols[1] + margin + 1], cells.shape).tolist()
    step = thinning((bottom - top, right - left))
    return slice(top, bottom, step), slice(left, right, step)


def zoomed(zoom: Any, find: Callable[[Any], Places], shape: tuple[int, ...]) -> Window | None:
    """The window round the place that a caller passed, if any. `find` gives its cells."""
    if zoom is None:
        return None
    if len(shape) == 3:
        raise InputError(Parameter("zoom"), " needs a grid of two axes, not a volume")
    try:
        runs = find(zoom).runs
    except InputError as error:
        raise InputError(Parameter("zoom"), ": ", *error.parts) from None
    if not len(runs.row):
        raise InputError(Parameter("zoom"), " has no cell on the map")
    first = np.array([runs.row.min(), runs.start.min()], np.int64)
    box = np.array([runs.row.max() + 1, runs.stop.max()]) - first
    size = box + 2 * (box.max() // 20 + 1)
    size = np.minimum(np.maximum(size, max(CLOSEST, size.max() // NARROWEST)), shape)
    top, left = np.clip(first - (size - box) // 2, 0, shape - size).tolist()
    height, width = size.tolist()
    step = thinning((height, width))
    return slice(top, top + height, step), slice(left, left + width, step)


def sides(window: Window) -> tuple[int, int]:
    """How many rows and columns a window spans."""
    rows, cols = window
    return rows.stop - rows.start, cols.stop - cols.start


def is_small(window: Window) -> bool:
    return max(sides(window)) <= SMALL


def unthinned(window: Window) -> Window:
    rows, cols = window
    return slice(rows.start, rows.stop), slice(cols.start, cols.stop)


def meets(span: slice, low: Array, high: Array) -> Mask:
    """Which stretches along one axis touch a window's span. Cells' centres are whole numbers."""
    return np.asarray((high >= span.start - 0.5) & (low <= span.stop - 0.5))


def in_view(window: Window, rows: Array, cols: Array) -> Mask:
    return meets(window[0], rows, rows) & meets(window[1], cols, cols)


def tally(shown: int, total: int) -> str:
    """A count for a legend, which says so if the window leaves some out."""
    return f"{shown:,}" if shown == total else f"{shown:,} in view"
