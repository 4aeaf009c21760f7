"""A mask's distance transform, as integer keys that the sweep can sort."""

import bisect
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gridfate._engine.clock import RADII
from gridfate._engine.distance.transform import lengths, squared_clearance
from gridfate._engine.frame import Frame
from gridfate._engine.scale import Scale
from gridfate.grid import Array, Grid, without


@dataclass(frozen=True)
class Squares(Scale):
    """Radii whose squares are whole in some unit. Those squares are the keys."""

    unit: float = 1.0

    def rising(self, times: Array) -> Array:
        return times  # The grid is given as squares.

    def times(self, keys: Array) -> Array:
        return np.asarray(np.sqrt(np.abs(keys), dtype=float) * self.unit)

    def last_present(self, time: Any) -> int:
        return -bisect.bisect_right(range(self.absent), time, key=self._radius)

    def last_presents(self, times: Array) -> Array:
        return np.array([self.last_present(time) for time in times.tolist()], self.key_type)

    def _radius(self, square: int) -> float:
        return math.sqrt(square) * self.unit


class Clearance:
    """Each cell's distance to the nearest zero cell of a mask; 0 on nodata."""

    def __init__(self, mask: Grid, frame: Frame, sides: Sequence[ArrayLike]) -> None:
        zeros = without(np.logical_not(mask.values, order="C"), mask.missing)
        # With no zero cell the sides do not matter, and whole squares give the key for "never".
        sides = sides if zeros.any() else [1] * zeros.ndim
        self._squares, self._unit = squared_clearance(zeros, sides, frame.wrap)
        if mask.missing is not None:
            self._squares[mask.missing] = 0
        self._frame = frame
        dtype = self._squares.dtype
        if dtype.kind == "f":
            self.scale = Scale.fitting(RADII, self._squares)
        else:
            self.scale = Squares(RADII, np.dtype(float), dtype.type, unit=self._unit)

    def keys(self) -> Array:
        values = self._squares if isinstance(self.scale, Squares) else self.lengths()
        return self.scale.framed_keys(Grid(values, values == 0), self._frame)

    def lengths(self) -> Array:
        return lengths(self._squares, self._unit)
