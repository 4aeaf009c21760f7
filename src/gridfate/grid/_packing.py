"""Unpack stored numbers: mask nodata and what is out of range, and apply a scale and offset."""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gridfate.errors import InputError
from gridfate.grid._cells import Array, Mask, cast, either
from gridfate.grid._markers import marked

Masked: TypeAlias = "np.ma.MaskedArray[Any, Any]"

UNWRITTEN = 9.969209968386869e36  # What NetCDF leaves in a real cell that was never written.


class Packing(NamedTuple):
    """How a file or an array stores its cells."""

    markers: tuple[Any, ...] = ()  # Stored values that mean a missing cell.
    scale: Any = 1
    offset: Any = 0
    valid: tuple[Any, Any] = (-math.inf, math.inf)  # Levels beyond these are missing.
    stored_as: np.dtype[Any] | None = None  # The real type, where a format lacks it.
    decoded: bool = False  # The scale and offset have been applied, though with rounding errors.

    @property
    def scaled(self) -> bool:
        return bool(self.scale != 1 or self.offset != 0)

    @property
    def nodata(self) -> Any:
        """The value that the missing cells have once they are unpacked, if one was declared."""
        marker = next((marker for marker in self.markers if marker != UNWRITTEN), None)
        if marker is None or not self.scaled or self.decoded:
            return marker
        return _levels(np.array([marker], float), self.scale, self.offset).item()

    def dtype(self, stored: np.dtype[Any]) -> np.dtype[Any]:
        """The type of the unpacked cells."""
        if self.scaled and not self.decoded:
            return np.dtype(np.float64)
        return self.stored_as or stored

    def unpack(self, stored: Array, missing: Mask | None = None) -> Masked:
        if np.ma.is_masked(stored):
            missing = either(missing, np.ma.getmaskarray(stored))
        values = np.asarray(stored, self.stored_as)
        missing = either(missing, marked(values, self.markers))
        if self.scaled:
            values = (_tidied if self.decoded else _levels)(values, self.scale, self.offset)
        if self.valid != (-math.inf, math.inf):
            real = values.dtype.kind == "f"
            low, high = (cast(bound, values.dtype) if real else bound for bound in self.valid)
            missing = either(missing, (values < low) | (values > high))
        return masked(values, None, missing)


def masked(values: Array, nodata: Any, missing: Mask | None = None) -> Masked:
    """Mask NaN and any nodata values, besides any cells known to be missing."""
    if values.dtype.kind not in "biufU":
        raise InputError(f"its cells are {values.dtype}, not real numbers")
    if values.dtype.kind == "f":
        missing = either(missing, np.isnan(values))
    missing = either(missing, marked(values, nodata))
    # NumPy's default fill, 999999, hangs a Dask cluster that tries to send narrow integers.
    fill = np.zeros((), values.dtype).item()
    return np.ma.MaskedArray(values, np.ma.nomask if missing is None else missing, fill_value=fill)


def _tidied(levels: Array, scale: Any, offset: Any) -> Array:
    """Remove the rounding errors from levels that xarray unpacked: 0.35000002 becomes 0.35."""
    with np.errstate(all="ignore"):
        meant = _levels(np.rint((levels - np.float64(offset)) / scale), scale, offset)
        rounding = 4 * np.finfo(levels.dtype).eps * (abs(meant) + abs(offset))
        return np.where(abs(meant - levels) <= rounding, meant, levels).astype(levels.dtype)


def _levels(stored: Array, scale: Any, offset: Any) -> Array:
    """``stored * scale + offset`` with one rounding, so that 35 * 0.01 is the same as 0.35."""
    from fractions import Fraction

    if not (math.isfinite(scale) and math.isfinite(offset)):
        raise InputError(f"its scale and offset, {scale} and {offset}, are not both finite")
    step, start = Fraction(_as_typed(scale)), Fraction(_as_typed(offset))
    parts = math.lcm(step.denominator, start.denominator)
    if parts * (abs(step) + abs(start) + 1) >= 2**53:  # Long fractions were computed, not typed.
        return np.asarray(stored * np.float64(float(step)) + float(start))
    levels: Array = stored * np.float64(int(step * parts))
    levels += int(start * parts)
    levels /= parts
    return levels


def _as_typed(number: Any) -> str:
    """The decimal that someone wrote: 0.01, even if it has since been through ``float32``."""
    short = f"{float(number):.7g}"
    was_float32 = float(cast(short, np.dtype(np.float32))) == float(number)
    return short if was_float32 else str(float(number))
