"""Which of a DataArray's dimensions and coordinates are x and y, and in what units."""

import math
import re
from typing import Any

from gridfate.errors import quote, warn

METRES = {
    r"m|met(re|er)s?": 1,
    r"km|kilomet(re|er)s?": 1000,
    r"cm|centimet(re|er)s?": 0.01,
    r"mm|millimet(re|er)s?": 0.001,
    r"ft|foot|feet|us_survey_f(oo|ee)t": 0.3048,
    r"mi|miles?": 1609.344,
}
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


def axis_of(array: Any, name: Any) -> str | None:
    """Whether a dimension or coordinate of an array runs along ``"x"`` or ``"y"``."""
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


def two_axes(array: Any) -> Any:
    """A DataArray without its further axes of length 1."""
    spare = [dim for dim in array.dims if array.sizes[dim] == 1]
    spare.sort(key=lambda dim: axis_of(array, dim) is not None)
    return array.isel(dict.fromkeys(spare[: max(array.ndim - 2, 0)], 0))


def is_swapped(array: Any) -> bool:
    """Whether rows run along x, and columns along y."""
    return [axis_of(array, dim) for dim in array.dims] == ["x", "y"]


def in_degrees(array: Any, name: Any, axis: str) -> bool:
    words = _words(name, array.coords[name].attrs)
    return any(re.fullmatch(_DEGREES[axis], word) for word in words)


def unit_of(array: Any, name: Any, axis: str, system: Any) -> float:
    """One unit of a coordinate, in degrees or in those of its projection."""
    units = str(array.coords[name].attrs.get("units", "")).strip().lower()
    if system is None or not system.is_projected:
        return math.degrees(1) if units in RADIANS and in_degrees(array, name, axis) else 1
    if units in RADIANS:  # The scan angles of a geostationary satellite.
        return float(system.to_dict().get("h", 1))
    factor = NUMBER.match(units)
    word = units[factor.end() :].strip() if factor else units
    metres = next((size for names, size in METRES.items() if re.fullmatch(names, word)), None)
    if metres is None:
        if word:
            warn(f"its coordinates {name}, in {quote(units)}, are taken in the projection's units")
        return 1
    ratio = float(metres * float(factor[0] if factor else 1) / system.linear_units_factor[1])
    return 1 if abs(ratio - 1) < 1e-5 else ratio  # "Feet" are the projection's own kind of feet.
