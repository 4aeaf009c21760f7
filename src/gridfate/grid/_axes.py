"""Which of a DataArray's dimensions and coordinates are x and y, and in what units."""

import math
import re
from typing import Any

from gridfate.errors import quote, warn

# Each unit of length, with its spellings in lower case and its size in metres.
LENGTHS = {
    "km": (r"km|kilomet(re|er)s?", 1000),
    "m": (r"m|met(re|er)s?", 1),
    "dm": (r"dm|decimet(re|er)s?", 0.1),
    "cm": (r"cm|centimet(re|er)s?", 0.01),
    "mm": (r"mm|millimet(re|er)s?", 0.001),
    "µm": (r"[u\u00b5\u03bc]m|microns?|micromet(re|er)s?", 1e-6),
    "nm": (r"nm|nanomet(re|er)s?", 1e-9),
    "Å": (r"å|angstroms?", 1e-10),
    "ft": (r"(international[ _])?f(oo|ee)?t", 0.3048),
    "us-ft": (
        r"(u\.?s\.?|(u\.?s\.?[ _])?survey)[ _-]f(oo|ee)?t|f(oo|ee)?t[ _]?\(?us\)?",
        1200 / 3937,
    ),
    "in": (r"in|inch(es)?", 0.0254),
    "fathom": (r"fathoms?", 1.8288),
    "mi": (r"mi|miles?", 1609.344),
}
MAP_UNITS = ("km", "m", "cm", "mm", "ft", "us-ft", "mi")  # On a map, "nm" may be nautical miles.
RADIANS = ("rad", "radian", "radians")
NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_DEGREES = {
    "x": r"(nav_|x)?lon(g|gitude)?|degrees?_?e(ast)?",
    "y": r"(nav_|x)?lat(itude)?|degrees?_?n(orth)?",
}
_OTHERS = {
    "x": r"xc?|rlon|easting|grid_longitude|projection_x_\w+",
    "y": r"yc?|rlat|northing|grid_latitude|projection_y_\w+",
}
# Enough to name a dimension, though as a variable ``x_wind`` is no coordinate.
_HINTS = {"x": r"x_\w+|\w+_x|east", "y": r"y_\w+|\w+_y|north"}


def length_unit(word: str, among: tuple[str, ...]) -> str | None:
    """The symbol of the unit that a word spells, if it is among some of `LENGTHS`."""
    return next((unit for unit in among if re.fullmatch(LENGTHS[unit][0], word.lower())), None)


def metres_in(units: str, among: tuple[str, ...]) -> float | None:
    """The size of a unit such as ``km`` or ``0.3048 metre``, if it is among some of `LENGTHS`."""
    factor = NUMBER.match(units)
    unit = length_unit(units[factor.end() :].strip() if factor else units, among)
    return None if unit is None else LENGTHS[unit][1] * float(factor[0] if factor else 1)


def axis_of(array: Any, name: Any) -> str | None:
    """The axis that a dimension or coordinate runs along: ``"x"``, ``"y"`` or ``None``."""
    named = axis_named(name, array.coords[name].attrs if name in array.coords else {})
    hinted = (axis for axis in "xy" if re.fullmatch(_HINTS[axis], str(name).lower()))
    return named or (next(hinted, None) if name in array.dims else None)


def axis_named(name: Any, attrs: Any) -> str | None:
    for word in _words(name, attrs):
        for axis in "xy":
            if re.fullmatch(f"{_DEGREES[axis]}|{_OTHERS[axis]}", word):
                return axis
    return None


def _words(name: Any, attrs: Any) -> list[str]:
    said = (attrs.get(key, "") for key in ("axis", "standard_name", "units", "long_name"))
    return [str(word).strip().lower() for word in (*said, name)]


def squeezed(array: Any) -> Any:
    """A DataArray without its axes of length 1, though with two axes at least."""
    spare = [dim for dim in array.dims if array.sizes[dim] == 1]
    spare.sort(key=lambda dim: axis_of(array, dim) is not None)
    return array.isel(dict.fromkeys(spare[: max(array.ndim - 2, 0)], 0))


def is_swapped(array: Any) -> bool:
    """Whether rows run along x, and columns along y."""
    return [axis_of(array, dim) for dim in array.dims] == ["x", "y"]


def in_degrees(array: Any, name: Any, axis: str) -> bool:
    words = _words(name, array.coords[name].attrs)
    return any(re.fullmatch(_DEGREES[axis], word) for word in words)


def unit_factor(array: Any, name: Any, axis: str, system: Any) -> float:
    """The factor that turns a coordinate's values into degrees, or into its projection's unit."""
    units = str(array.coords[name].attrs.get("units", "")).strip().lower()
    if system is None or not system.is_projected:
        return math.degrees(1) if units in RADIANS and in_degrees(array, name, axis) else 1
    if units in RADIANS:  # The scan angles of a geostationary satellite.
        return float(system.to_dict().get("h", 1))
    if (metres := metres_in(units, MAP_UNITS)) is None:
        if units and not NUMBER.fullmatch(units):
            warn(f"its coordinates {name}, in {quote(units)}, are taken in the projection's units")
        return 1
    ratio = float(metres / system.linear_units_factor[1])
    return 1 if abs(ratio - 1) < 1e-5 else ratio  # "Feet" are the projection's own kind of feet.
