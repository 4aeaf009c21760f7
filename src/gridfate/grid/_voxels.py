"""The size of a voxel, from sides in any units or from coordinates."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

# Each unit's spellings, in lower case, and its power of ten in metres.
UNITS = {
    "km": (r"km|kilomet(re|er)s?", 3),
    "m": (r"m|met(re|er)s?", 0),
    "cm": (r"cm|centimet(re|er)s?", -2),
    "mm": (r"mm|millimet(re|er)s?", -3),
    "µm": (r"[u\u00b5\u03bc]m|microns?|micromet(re|er)s?", -6),
    "nm": (r"nm|nanomet(re|er)s?", -9),
    "Å": (r"å|angstroms?", -10),
}
UNEVEN = 0.01  # Of a step. Coordinates are often rounded.
_ESCAPE = re.compile(r"\\u([0-9A-Fa-f]{4})")  # ImageJ's descriptions are ASCII.


class Voxel(NamedTuple):
    spacing: tuple[float, ...] | None = None  # In array order.
    unit: str | None = None
    notes: tuple[str, ...] = ()


def voxel_from(sides: Sequence[Any], units: Sequence[Any]) -> Voxel:
    """Sides in the unit of the last, if all are sizes and their units can be compared."""
    names = [_unit_named(unit) for unit in units]
    try:
        sizes = [float(side) for side in sides]
    except (TypeError, ValueError):
        return Voxel()
    if len(set(names)) > 1:
        if not set(names) <= UNITS.keys():
            return Voxel()
        powers = [UNITS[str(name)][1] for name in names]
        sizes = [
            float(f"{size * 10.0 ** (power - powers[-1]):.15g}")
            for size, power in zip(sizes, powers, strict=True)
        ]
    if not all(0 < size < math.inf for size in sizes) or (names[-1] is None and set(sizes) == {1}):
        return Voxel()
    return Voxel(tuple(sizes), names[-1])


def _unit_named(unit: Any) -> str | None:
    text = _ESCAPE.sub(lambda code: chr(int(code[1], 16)), str(unit or "")).strip()
    if text.lower() in ("", "pixel", "pixels", "px"):
        return None
    known = (name for name, (words, _) in UNITS.items() if re.fullmatch(words, text.lower()))
    return next(known, text)


def of_coordinates(array: Any, dims: Sequence[str]) -> Voxel:
    """From the coordinates of a DataArray, if all are even, and lengths or bare numbers."""
    sides, units = [], []
    for dim in dims:
        if dim not in array.coords or array[dim].dtype.kind not in "iuf" or array.sizes[dim] < 2:
            return Voxel()
        centres, unit = array[dim].values, _unit_named(array[dim].attrs.get("units"))
        step = (float(centres[-1]) - float(centres[0])) / (len(centres) - 1)
        if unit and unit not in UNITS:
            return Voxel()
        if not np.allclose(np.diff(centres.astype(float)), step, UNEVEN, 0):
            return Voxel(notes=(f"no voxel size, since the coordinates {dim} are uneven",))
        # Without their rounding errors, equal steps are equal.
        sides.append(float(f"{abs(step):.{6 if centres.dtype == np.float32 else 11}g}"))
        units.append(unit)
    return voxel_from(sides, units)
