"""The pieces of a mask as it is worn back from its zero cells."""

import bisect
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gridfate._base.result import lazy
from gridfate._engine.clearance import lengths, squared_clearance
from gridfate._engine.clock import RADII
from gridfate._engine.frame import Frame
from gridfate._engine.pieces import PieceSolver
from gridfate._engine.scale import Scale
from gridfate.grid import Array, Grid, without


@dataclass(frozen=True)
class Squares(Scale):
    """Radii whose squares are whole in some unit. Those squares are the keys."""

    unit: float = 1.0

    def _rising(self, times: Array) -> Array:
        return times  # The grid is given as squares.

    def times(self, keys: Array) -> Array:
        return np.asarray(np.sqrt(np.abs(keys), dtype=float) * self.unit)

    def last_present(self, time: Any) -> int:
        return -bisect.bisect_right(range(self.absent), time, key=self._radius)

    def last_presents(self, times: Array) -> Array:
        return np.array([self.last_present(time) for time in times.tolist()], self.key_type)

    def _radius(self, square: int) -> float:
        return math.sqrt(square) * self.unit


class RadiusSolver(PieceSolver):
    """Its keys are made on first use, since a caller may want only the clearance."""

    def __init__(
        self, mask: Grid, frame: Frame, sides: Sequence[ArrayLike], connectivity: int, min_size: int
    ) -> None:
        zeros = without(np.equal(mask.values, 0, order="C"), mask.missing)
        # With no zero cell the sides do not matter, and whole squares say "for ever" as keys do.
        sides = sides if zeros.any() else [1] * zeros.ndim
        squares, self._unit = squared_clearance(zeros, sides, frame.wrap)
        if mask.missing is not None:
            squares[mask.missing] = 0
        self._squares = squares
        if squares.dtype.kind == "f":
            scale = Scale.fitting(RADII, squares)
        else:
            scale = Squares(RADII, np.dtype(float), squares.dtype.type, unit=self._unit)
        self._set_up(frame, scale, connectivity, min_size)

    @lazy
    def framed_keys(self) -> Array:
        values = self._squares if isinstance(self.scale, Squares) else self.clearance()
        return self.scale.framed_keys(Grid(values, values == 0), self.frame)

    def clearance(self) -> Array:
        return lengths(self._squares, self._unit)
