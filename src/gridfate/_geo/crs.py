"""Coordinate reference systems (CRS), and reprojection between them.

Rasterio parses every system, so that a name means the same here as in a file. ``None`` is WGS 84.
"""

import functools
import math
from typing import Any

import numpy as np

from gridfate.errors import InputError, quote, require
from gridfate.grid import Array

WGS84 = "EPSG:4326"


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


def transformer(
    source: str | None, target: str | None, purpose: str = "a coordinate system"
) -> Any:
    """A pyproj Transformer that takes x before y, or ``None`` if PROJ knows no transformation."""
    pyproj = require("pyproj", "geo", purpose)
    try:
        return pyproj.Transformer.from_crs(to_wkt(source), to_wkt(target), always_xy=True)
    except pyproj.exceptions.ProjError:
        return None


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
