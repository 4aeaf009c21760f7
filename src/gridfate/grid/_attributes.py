"""What an array's attributes say about its stored numbers.

xarray can apply most of them itself, but it turns integers into floats to hold NaN, compares
64-bit markers after rounding, and leaves the valid range alone.
"""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from gridfate.errors import InputError, quote, warn
from gridfate.grid._packing import UNWRITTEN, Packing

Attributes = Mapping[Any, Any]

MARKERS = ("_FillValue", "missing_value", "nodata", "nodatavals", "fill_value")


def packing_of(
    dtype: np.dtype[Any], attrs: Attributes, applied: Attributes, markers: tuple[Any, ...] | None
) -> Packing:
    """The packing that CF attributes declare, unless `markers` replace its nodata and range.

    `applied` holds the attributes that xarray has decoded already.
    """
    if dtype.kind not in "iuf":  # A comparison of two arrays keeps their attributes.
        return Packing(markers or ())
    everything = {"dtype": dtype, **applied, **attrs}
    decoded = "scale_factor" in applied or "add_offset" in applied
    whole = np.dtype(everything["dtype"]).kind in "iu"
    scaling = attrs
    if decoded:  # Only levels that were integers can have their rounding errors removed.
        scaling = applied if whole and dtype.kind == "f" else {}
    packing = Packing(
        markers=markers or (),
        scale=_number(scaling, "scale_factor", 1),
        offset=_number(scaling, "add_offset", 0),
        stored_as=_real_type(dtype, attrs),
        decoded=decoded,
    )
    if markers is not None:
        return packing
    declared = [value for name in MARKERS for value in _numbers(attrs, name)]
    if dtype.kind != "f":  # Among floats, xarray has put NaN for these.
        declared += _numbers(applied, "_FillValue") + _numbers(applied, "missing_value")
    elif dtype.itemsize >= 4:
        declared.append(np.float64(UNWRITTEN))
    return packing._replace(
        markers=tuple(dict.fromkeys(_as_meant(value, everything) for value in declared)),
        valid=_valid_levels(everything),
    )


def _numbers(attrs: Attributes, name: str) -> list[Any]:
    """An attribute's numbers, each in its own type. Some tools write them as text."""
    given = attrs.get(name, ())
    if not isinstance(given, str):
        return [np.asarray(value)[()] for value in np.ravel(given) if value is not None]
    try:
        return list(np.array(re.findall(r"[^\s,;\[\]]+", given), float))
    except ValueError:
        if name in ("scale_factor", "add_offset"):
            raise InputError(f"its {name}, {quote(given)}, is no number") from None
        warn(f"its {name}, {quote(given)}, is no number, and marks no cell as missing")
        return []


def _number(attrs: Attributes, name: str, default: Any) -> Any:
    return next(iter(_numbers(attrs, name)), default)


def _real_type(dtype: np.dtype[Any], attrs: Attributes) -> np.dtype[Any] | None:
    """The type that ``_Unsigned`` or an old valid range means. Classic NetCDF has only signed."""
    unsigned = str(attrs.get("_Unsigned", "")).lower()
    old_style = dtype == np.int8 and max(_numbers(attrs, "valid_range"), default=0) > 127
    if dtype.kind == "i" and (unsigned == "true" or old_style):
        return np.dtype(f"u{dtype.itemsize}")
    return np.dtype(f"i{dtype.itemsize}") if dtype.kind == "u" and unsigned == "false" else None


def _as_meant(number: Any, attrs: Attributes) -> Any:
    """A stored number as a Python one, in the type that the cells really have."""
    real = _real_type(np.dtype(attrs["dtype"]), attrs)
    return (number.astype(real) if real and number.dtype.kind in "iu" else number).item()


def _valid_levels(attrs: Attributes) -> tuple[Any, Any]:
    bounds = _numbers(attrs, "valid_range")
    if len(bounds) != 2:
        lowest, highest = np.float64(-math.inf), np.float64(math.inf)
        bounds = [_number(attrs, "valid_min", lowest), _number(attrs, "valid_max", highest)]
    low, high = (_as_meant(bound, attrs) for bound in bounds)
    scale, offset = float(_number(attrs, "scale_factor", 1)), float(_number(attrs, "add_offset", 0))
    whole = np.dtype(attrs["dtype"]).kind != "f"
    if low > high:
        return Packing().valid
    # As netCDF4 has it, bounds are stored numbers. But a fraction is no packed integer.
    fractional = any(math.isfinite(bound) and bound % 1 for bound in (low, high))
    if (scale, offset) == (1, 0) or (whole and fractional):
        return low, high
    slack = 0.5 if whole else 0  # So that no rounding moves a level across its bound.
    low, high = sorted([(low - slack) * scale + offset, (high + slack) * scale + offset])
    return low, high
