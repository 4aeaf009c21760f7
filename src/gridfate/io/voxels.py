"""The size of a voxel, as ImageJ, OME and coordinates give it."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from xml.etree import ElementTree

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


def escaped(unit: str) -> str:
    """A unit as ImageJ writes it."""
    return re.sub(r"[^ -~]|=", lambda char: f"\\u{ord(char[0]):04X}", unit)


def of_imagej(said: Mapping[str, Any], tags: Any, axes: int) -> Voxel:
    """From ImageJ's description, and from the tags of the first page."""
    unit = said.get("unit")
    if "spacing" not in said and unit in (None, "inch"):  # A printer's resolution, such as 72 dpi.
        return Voxel()
    depth = said.get("spacing", 1)
    sides = [depth, *(_side(tags.valueof(f"{axis}Resolution", (1, 1)), depth) for axis in "YX")]
    units = [said.get("zunit", unit), said.get("yunit", unit), unit]
    voxel = voxel_from(sides[-axes:], units[-axes:])
    if voxel.spacing and axes == 3 and "spacing" not in said and voxel.spacing[-1] != 1:
        return voxel._replace(notes=(f"planes 1 {voxel.unit or 'unit'} apart, as in ImageJ",))
    return voxel


def _side(resolution: tuple[int, int], depth: Any) -> float:
    """The size that was typed. ImageJ cuts 1 / 1.3 to 0.769230, and a cube must stay a cube."""
    cells, length = resolution[:2]
    if not (cells and length):
        return math.nan
    side = length / cells
    cut_to = 10**6 if side >= 0.001 else 1000
    # Another program may have reduced the fraction since.
    was_cut = cut_to % length == 0 and length >= cut_to / 10
    error = 1.001 * side / cut_to if was_cut else 1e-12
    guesses = [depth] if isinstance(depth, int | float) else []
    if was_cut:
        guesses += [float(f"{side:.{digits}g}") for digits in range(1, 10)]
    return next((guess for guess in guesses if math.isclose(guess, side, rel_tol=error)), side)


def of_ome(xml: str, image: int, axes: int) -> Voxel:
    pixels = ElementTree.fromstring(xml).findall("{*}Image/{*}Pixels")[image]
    keys = [f"PhysicalSize{axis}" for axis in "ZYX"[-axes:]]
    return voxel_from([*map(pixels.get, keys)], [pixels.get(f"{key}Unit", "µm") for key in keys])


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
