"""Coordinate reference systems (CRS), and reprojection between them.

Rasterio parses every system, so that a name means the same here as in a file. ``None`` is WGS 84.
"""

import functools
import math
import re
from contextlib import suppress
from typing import Any

import numpy as np

from gridfate.errors import InputError, Parameter, quote, require, warn
from gridfate.grid import Array

WGS84 = "EPSG:4326"
ELLIPSOID = (6378137.0, 298.257223563)  # WGS 84's radius and 1 / flattening.
COARSE = 5000  # In metres. A datum shift, of some hundreds, is lost in larger cells.


@functools.lru_cache(16)
def rasterio_crs(crs: str | None) -> Any:
    rasterio = require("rasterio", "geo", "a coordinate system")
    try:
        with rasterio.Env():
            return rasterio.crs.CRS.from_user_input(crs or WGS84)
    except (ValueError, TypeError):
        raise InputError(f"{quote(str(crs))} is not a known coordinate system") from None


def to_wkt(crs: str | None) -> str:
    return str(rasterio_crs(crs).to_wkt())


def pyproj_crs(crs: str | None, purpose: str = "a coordinate system") -> Any:
    return require("pyproj", "geo", purpose).CRS(to_wkt(crs))


def unit_length(crs: str | None) -> float:
    """A system's unit in metres. An angle is measured along the Earth's equator."""
    system = rasterio_crs(crs)
    return float(system.units_factor[1] * (ELLIPSOID[0] if system.is_geographic else 1))


@functools.lru_cache(16)
def transformer(
    source: str | None, target: str | None, purpose: str = "a coordinate system"
) -> Any:
    """A pyproj Transformer that takes x before y, or ``None`` if PROJ knows no transformation."""
    pyproj = require("pyproj", "geo", purpose)
    try:
        return pyproj.Transformer.from_crs(to_wkt(source), to_wkt(target), always_xy=True)
    except pyproj.exceptions.ProjError:
        return None


def warn_of_ballpark(crs: str | None, other: str | None, x: Array, y: Array, cell: float) -> None:
    """Warn if PROJ knows no datum shift at some points of a map whose cells have a given side."""
    if not (x.size and _may_be_shifted(crs, other)) or cell * unit_length(crs) > COARSE:
        return
    if (to_map := transformer(other, crs)) is None:
        return
    # PROJ picks an operation for each point, and outside every known one's area a ballpark.
    for at in np.unique(np.linspace(0, x.size - 1, 50).astype(int)):
        operation = to_map
        to_map.transform(x.flat[at], y.flat[at], direction="INVERSE")
        with suppress(require("pyproj", "geo", "a datum").exceptions.ProjError):  # It had only one.
            operation = to_map.get_last_used_operation()
        if "Ballpark geo" in operation.description:  # Geographic or geocentric, but not vertical.
            ours, theirs = (quote(pyproj_crs(one).datum.name, 60) for one in (crs, other))
            warn(
                f"no shift is known here between the map's datum, {ours}, and {theirs}. PROJ's "
                "ballpark applies none, so positions may be hundreds of metres off. If the map's "
                "system is not complete, name it with ",
                Parameter("crs"),
            )
            return


def _may_be_shifted(one: str | None, other: str | None) -> bool:
    """Whether two datums may lie more than a few metres apart. Most need no pyproj to tell."""
    pattern = r'(?:SPHEROID|ELLIPSOID)\["[^"]*",([\d.]+),([\d.]+)'
    found = [re.search(pattern, to_wkt(crs)) for crs in (one, other)]
    ellipsoids = np.array([match.groups() for match in found if match], float)
    if len(ellipsoids) < 2 or rasterio_crs(one) == rasterio_crs(other):
        return False
    # A map on a sphere, such as MODIS's or a weather model's, takes WGS 84's degrees as they are.
    if (np.isclose(ellipsoids, ELLIPSOID, 1e-7).all(axis=1) | (ellipsoids[:, 1] == 0)).all():
        return False
    if not np.allclose(ellipsoids[0], ellipsoids[1], 1e-7):
        return True
    # On one ellipsoid, a datum that is not registered is taken for the other, spelled differently.
    systems = [pyproj_crs(crs).geodetic_crs for crs in (one, other)]
    unnamed = ("unknown", "not specified")
    return all(s.to_authority() and not s.datum.name.lower().startswith(unnamed) for s in systems)


def to_lonlat(crs: str | None, x: Array, y: Array) -> tuple[Array, Array]:
    """Points as WGS 84 longitude and latitude, by the copy of PROJ that Rasterio has loaded.

    `transformer` gives the same numbers. But `connect` needs three of them for every projected
    grid, and importing pyproj would make a small job an eighth slower.
    """
    warp = require("rasterio.warp", "geo", "longitude and latitude")
    try:
        moved = warp.transform(rasterio_crs(crs), WGS84, x.ravel(), y.ravel())
    except Exception as error:  # Rasterio keeps the classes of GDAL's errors private.
        raise InputError(f"the map has no longitude and latitude here: {error}") from None
    lon, lat = np.reshape(moved, (2, *x.shape))
    if not (np.isfinite(lon).all() and (np.abs(lat) <= 90).all()):
        raise InputError("the map has no longitude and latitude here: is its system right?")
    return np.where(np.abs(lon) > 180, (lon + 180) % 360 - 180, lon), lat


def equivalent(one: str, other: str, points: Array, tolerance: float) -> bool:
    """Whether two systems put some points in the same places, however each is spelled."""
    first, second = rasterio_crs(one), rasterio_crs(other)
    if first == second:
        return True
    if not any(system.is_projected or system.is_geographic for system in (first, second)):
        return bool(math.isclose(first.units_factor[1], second.units_factor[1]))  # Local grids.
    if (to_first := transformer(other, one)) is None:
        return False
    if first.is_geographic:  # The corners of a global grid may lie beyond a pole.
        points = points.mean(axis=1, keepdims=True)
    shift = np.abs(np.subtract(to_first.transform(*points), points))
    placed = np.isfinite(shift)
    shift = np.minimum(shift, np.abs(shift - 360)) if first.is_geographic else shift
    return bool(placed.any() and shift[placed].max() <= tolerance)
