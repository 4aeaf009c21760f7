"""Which cells of a grid are drawn: a large one is subsampled to fit a picture."""

import math
from typing import TypeAlias

import numpy as np

from gridfate.grid import Mask

Window: TypeAlias = tuple[slice, slice]

PIXELS = 640  # The longest side of a drawn raster.
SMALL = 24  # Up to this many cells a side, each shows its height or its arrow.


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
