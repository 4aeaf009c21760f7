"""Which cells of a grid are drawn: a large one is subsampled to fit a picture."""

import math
from typing import TypeAlias

Window: TypeAlias = tuple[slice, slice]

PIXELS = 640  # The longest side of a drawn raster.
SMALL = 24  # Up to this many cells a side, each shows its height or its arrow.


def thinning(shape: tuple[int, ...]) -> int:
    """The step between the rows, and between the columns, that are drawn."""
    return max(1, math.ceil(max(shape) / PIXELS))


def whole_map(shape: tuple[int, ...]) -> Window:
    step = thinning(shape)
    return slice(0, shape[0], step), slice(0, shape[1], step)
