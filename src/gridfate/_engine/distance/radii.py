"""A mask's distance transform, as integer keys that the sweep can sort."""

import bisect
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gridfate import runtime
from gridfate._base.result import lazy
from gridfate._engine.clock import RADII
from gridfate._engine.distance.thickness import largest_balls
from gridfate._engine.distance.transform import lengths, squared_clearance, squared_sides
from gridfate._engine.frame import Frame
from gridfate._engine.scale import Scale
from gridfate.errors import ROUNDING
from gridfate.grid import Array, Grid, without

FEW_SQUARES = 1000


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
    """Each cell's distance to the nearest zero cell of a mask; 0 on nodata.

    Beyond both ends of each `sealed` axis lies a layer of zero cells. If ``"nodata"`` is among
    them, that wears the mask back as they do.
    """

    def __init__(
        self, mask: Grid, frame: Frame, sides: Sequence[ArrayLike], sealed: tuple[int | str, ...]
    ) -> None:
        zeros = without(np.logical_not(mask.values, order="C"), mask.missing)
        if "nodata" in sealed and mask.missing is not None:
            zeros |= mask.missing
        if set(sealed) - {"nodata"}:
            layers = [[int(axis in sealed)] * 2 for axis in range(zeros.ndim)]
            by_row = [np.pad(s, layers[0], "edge") if np.size(s) > 1 else np.max(s) for s in sides]
            squares, self._unit = squared_clearance(
                np.pad(zeros, layers, constant_values=True), by_row, frame.wrap
            )
            self._squares = squares[tuple(slice(n, -n or None) for n, _ in layers)].copy()
        else:
            # With no zero cell the sides do not matter, and whole squares give the key for "never".
            sides = sides if zeros.any() else [1] * zeros.ndim
            self._squares, self._unit = squared_clearance(zeros, sides, frame.wrap)
        if mask.missing is not None:
            self._squares[mask.missing] = 0
        self._frame, self._sides, self._missing = frame, sides, mask.missing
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

    @lazy
    def _distinct(self) -> Array:
        """Ascending squares from 0, with all that any cell has. Small ones are their own ranks."""
        most = self._squares.max(initial=0)
        if isinstance(self.scale, Squares) and most <= self._squares.size // 8 + FEW_SQUARES:
            return np.arange(most + 1, dtype=most.dtype)
        return np.union1d(self._squares[self._squares > 0], np.zeros(1, most.dtype))

    @lazy
    def radii(self) -> Array:
        """The radius of each rank that `covering` gives."""
        return lengths(self._distinct, self._unit)

    def covering(self, keys: Array | None = None) -> Array:
        """The rank of the largest ball that holds each cell of the mask, and 0 elsewhere.

        The framed `keys` have the radius of each cell's own ball, which is some cell's clearance.
        By default it is the cell's own.
        """
        if not self._squares.size:
            return np.zeros(self._frame.shape, np.int32)
        squares, is_whole = self._distinct, isinstance(self.scale, Squares)
        rising = squares if is_whole else self.scale.rising(self.radii)
        are_ranks, frame = rising[-1] == len(rising) - 1, self._frame
        keys, ranks = (
            self.keys() if keys is None and not are_ranks else keys,
            frame.new(np.int32, 0),
        )

        def rank(rows: slice) -> None:
            own = self._squares[rows] if keys is None else (-frame.inside(keys)[rows]).clip(0)
            frame.inside(ranks)[rows] = own if are_ranks else rising.searchsorted(own)

        runtime.in_parallel("finding balls", rank, runtime.row_slices(frame.shape))
        limits = np.where(
            self.radii < math.inf, squares - 0.5 if is_whole else squares / ROUNDING, math.inf
        )
        painted = largest_balls(ranks, limits, squared_sides(self._sides)[0], self._frame)
        if self._missing is not None:  # No ball holds a zero cell, but any may hold nodata.
            painted[self._missing] = 0
        return painted
