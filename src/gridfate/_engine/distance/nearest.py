"""The exact Euclidean distance transform, on cells whose sides may differ."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._compile import jit
from gridfate._kernels.distance import parabolas
from gridfate._kernels.patches.boxes import Weights
from gridfate.grid import Array

STRIP_COLS = 1024  # Narrower strips of columns would waste what the processor reads ahead.
LARGEST_TERM = 100


class Metric(NamedTuple):
    """A cell's sides as multiples of a unit, which are whole if their ratio is a simple one.

    Squared lengths are then whole too, so that equal distances compare equal.
    """

    weights: Weights
    unit: float

    @classmethod
    def of(cls, height: float, width: float) -> "Metric":
        down, across = Fraction(height / width).limit_denominator(LARGEST_TERM).as_integer_ratio()
        if math.isclose(height * across, width * down, rel_tol=1e-15):
            return cls(Weights(float(down) ** 2, float(across) ** 2), width / across)
        return cls(Weights((height / width) ** 2, 1.0), width)


def spread_labels(owner: Array, metric: Metric) -> Array:
    """Give each 0 of a C-ordered raster the nearest label, in place; the lowest on a tie.

    Returns the distance to that cell, centre to centre, which is infinite if there is no label.
    """
    if not owner.any():
        return np.full(owner.shape, np.inf)
    jit.expect(4 * owner.size)
    rows, cols = owner.shape
    steps, distance = np.empty_like(owner), np.empty(owner.shape)

    def along_columns(part: slice) -> None:
        np.multiply(owner[:, part] == 0, owner.dtype.type(rows), out=steps[:, part])
        strip = (part.start, part.stop, steps.ravel(), owner.ravel())
        parabolas.carry_along_columns(cols, owner.size, cols, *strip)
        parabolas.carry_along_columns(owner.size - 2 * cols, -cols, -cols, *strip)

    def along_rows(part: slice) -> None:
        strip = steps[part].ravel(), owner[part].ravel(), distance[part].ravel()
        parabolas.lower_envelopes(metric.weights, *strip, *np.empty((3, cols), np.int64))
        np.multiply(np.sqrt(distance[part], out=distance[part]), metric.unit, out=distance[part])

    runtime.in_parallel("measuring", along_columns, runtime.slices(0, cols, STRIP_COLS))
    runtime.in_parallel("measuring", along_rows, runtime.row_slices(owner.shape))
    return distance
