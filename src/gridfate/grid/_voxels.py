"""The size of a voxel, from sides in any units or from coordinates."""

import math
import operator
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gridfate.grid._axes import LENGTHS, length_unit, metres_in

UNITS = tuple(LENGTHS)
UNEVEN = 0.01  # Of a step. Coordinates are often rounded.
_ESCAPE = re.compile(r"\\u([0-9A-Fa-f]{4})")  # ImageJ's descriptions are ASCII.


class Voxel(NamedTuple):
    spacing: tuple[float, ...] | None = None  # In array order.
    unit: str | None = None
    notes: tuple[str, ...] = ()


def voxel_from(sides: Sequence[Any], units: Sequence[Any]) -> Voxel:
    """A voxel in the unit of its last side. It is empty unless all are lengths that convert."""
    names = [_unit_named(unit) for unit in units]
    try:
        sizes = [abs(float(side)) for side in sides]  # Negative where a scanner went backwards.
    except (TypeError, ValueError):
        return Voxel()
    if len(set(names)) > 1:
        if not set(names) <= set(UNITS):
            return Voxel()
        factors = [LENGTHS[str(name)][1] / LENGTHS[str(names[-1])][1] for name in names]
        sizes = [float(f"{size:.15g}") for size in map(operator.mul, sizes, factors)]
    if not all(0 < size < math.inf for size in sizes) or (names[-1] is None and set(sizes) == {1}):
        return Voxel()
    return Voxel(tuple(sizes), names[-1])


def _unit_named(unit: Any) -> str | None:
    text = _ESCAPE.sub(lambda code: chr(int(code[1], 16)), str(unit or "")).strip()
    if text.lower() in ("", "pixel", "pixels", "px"):
        return None
    return length_unit(text, UNITS) or text


def of_coordinates(array: Any, dims: Sequence[str]) -> Voxel:
    """The voxel of a DataArray whose coordinates are evenly spaced lengths or bare numbers."""
    sides, units = [], []
    for dim in dims:
        if dim not in array.coords or array[dim].dtype.kind not in "iuf" or array.sizes[dim] < 2:
            return Voxel()
        centres, unit = array[dim].values, _unit_named(array[dim].attrs.get("units"))
        if unit not in UNITS and (metres := metres_in(unit or "", UNITS)):
            centres, unit = centres * metres, "m"  # As rioxarray spells feet: 0.3048 metre.
        step = (float(centres[-1]) - float(centres[0])) / (len(centres) - 1)
        if unit and unit not in UNITS:
            return Voxel()
        if not np.allclose(np.diff(centres.astype(float)), step, UNEVEN, 0):
            return Voxel(notes=(f"no voxel size, since the coordinates {dim} are uneven",))
        # Without their rounding errors, equal steps are equal.
        sides.append(float(f"{abs(step):.{6 if centres.dtype == np.float32 else 11}g}"))
        units.append(unit)
    return voxel_from(sides, units)
