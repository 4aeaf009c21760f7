"""Hillslopes: the walks from every cell as far as their first stream cell."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from gridfate._base.result import lazy
from gridfate._engine.flow.walks import WalkSolver, strides
from gridfate.encodings import PIT
from gridfate.grid import Array, Grid, Mask, as_companion
from gridfate.grid._packing import Masked

COARSE_BITS = 26  # Half of a ``float64``, which leaves the other half for the number of steps.


class Slopes:
    """In memory. `Streams` says what `distance` and `height_above` mean."""

    def __init__(self, walks: WalkSolver, stream: Mask) -> None:
        self._stream, self._walks = stream, WalkSolver(ending_on(walks.code, stream), walks.wrap)

    def _summed(self, values: Array) -> Array:
        return self._walks.network.inherit(values.ravel()).reshape(values.shape)

    def from_stream(self, values: Array) -> Array:
        """Give each cell the value of the first stream cell on its walk, or 0."""
        return self._summed(on_streams(values, self._stream))

    @lazy
    def _reached(self) -> Array:
        return self._summed(self._stream.astype(np.uint8, order="C"))

    def distance(self, sides: tuple[Array, Array]) -> Masked:
        sums = (self._summed(strides(self._walks.code, sides, part)) for part in exact_parts(sides))
        return distances(self._reached, *sums)

    def height_above(self, heights: Any) -> Masked:
        levels = as_levels(as_companion(heights, "heights", self._walks.shape))
        return drops(self._reached, levels, self.from_stream(levels))


def ending_on(code: Array, stream: Mask) -> Array:
    return np.ascontiguousarray(np.where(stream, np.uint8(PIT), code))


def on_streams(values: Array, stream: Mask) -> Array:
    return np.ascontiguousarray(np.where(stream, values, values.dtype.type(0)))


def exact_parts(sides: tuple[Array, Array]) -> list[Callable[[Array], Array]]:
    """Split lengths into their high and their low bits, each of which adds up with no rounding.

    So a walk's length is rounded once, and does not depend on where tiles cut it.
    """
    longest = math.hypot(*(side.max(initial=0) for side in sides))
    unit = math.ldexp(1, math.frexp(longest)[1] - COARSE_BITS)
    return [partial(_coarse, unit), partial(_fine, unit)]


def _coarse(unit: float, lengths: Array) -> Array:
    return np.asarray(np.rint(lengths / unit) * unit)


def _fine(unit: float, lengths: Array) -> Array:
    return np.asarray(lengths - _coarse(unit, lengths))


def as_levels(heights: Grid) -> Array:
    """A copy as ``float64``, with NaN on nodata."""
    levels = heights.values.astype(np.float64, order="C")
    if heights.missing is not None:
        levels[heights.missing] = np.nan
    return levels


def distances(reached: Array, coarse: Array, fine: Array) -> Masked:
    """The sums of `exact_parts`, where a stream is `reached`. This uses up `coarse`."""
    coarse += fine
    return _masked(coarse, reached == 0)


def drops(reached: Array, levels: Array, beds: Array) -> Masked:
    """The heights above the streams' `beds`, where one is `reached`. This uses up `beds`."""
    with np.errstate(invalid="ignore"):  # Heights may be infinite.
        np.subtract(levels, beds, out=beds)
    return _masked(beds, (reached == 0) | np.isnan(beds))


def _masked(values: Array, missing: Mask) -> Masked:
    values[missing] = np.nan
    return np.ma.MaskedArray(values, missing, fill_value=np.nan)
