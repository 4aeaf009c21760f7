"""Warn of a projection that is far from true scale, as Web Mercator is by 2 at 60 degrees."""

import math

import numpy as np

from gridfate._geo.crs import rasterio_crs
from gridfate._geo.georef import Georef
from gridfate.errors import require, warn
from gridfate.grid import Array

MOST_STRETCH = 0.05  # UTM and national grids stay well within this.
STEP = 10  # Metres on the projection, over which its scale is measured.
WIDEST_ZONE = 2e6  # Metres. No zone of UTM suits a wider map.
_BODY = ("datum", "ellps", "a", "b", "f", "rf", "R")  # PROJ's words for the shape of the Earth.


def warn_of_stretch(georef: Georef, shape: tuple[int, ...], lengths: bool) -> None:
    """Warn if areas are off anywhere, or if `lengths` are, as where a projection keeps areas."""
    if not (georef.crs and rasterio_crs(georef.crs).is_projected):
        return
    shares = np.array([0.5, 0.1, 0.9])  # The middle comes first.
    rows, cols = np.meshgrid(shares * shape[0] - 0.5, shares * shape[1] - 0.5)
    spots = np.array(georef.xy(rows.ravel(), cols.ravel()))
    if _near_meridian(georef.crs, spots[0]):
        return
    ground = _on_the_ground(georef.crs, spots)
    if ground is None:  # The corners of a map of the world may lie off it.
        ground = _on_the_ground(georef.crs, spots[:, :1])
    if ground is None:
        return
    # The axes of Tissot's ellipse: the most and the least that a metre is on the ground.
    scales = np.linalg.svd((ground[:, 1:] - ground[:, :1]) / STEP, compute_uv=False)
    area, length = (_worst(ratios) for ratios in (scales.prod(axis=1), scales.ravel()))
    faults = []
    if lengths and abs(length - 1) > MOST_STRETCH:
        faults.append(f"100 m are {100 * length:,.0f} m")
    if abs(area - 1) > MOST_STRETCH:
        faults.append(f"100 m² are {100 * area:,.0f} m²")
    if faults:
        seen = " and ".join(f"{fault} of ground" for fault in faults)
        advice = _advice(ground[:, 0])
        warn(f"sizes are measured on the projection, on which {seen}, in part of the map. {advice}")


def _near_meridian(crs: str, x: Array) -> bool:
    """Whether it is well within a zone of UTM or its like, as most maps are. That saves 10 ms."""
    system = rasterio_crs(crs)
    terms = system.to_dict()
    if terms.get("proj") not in ("utm", "tmerc") or abs(terms.get("k", 1) - 1) > 0.005:
        return False
    eastings = x * system.linear_units_factor[1] - terms.get("x_0", 500_000)
    return bool(np.abs(eastings).max() < WIDEST_ZONE / 2)


def _worst(ratios: Array) -> float:
    return float(ratios[np.abs(ratios - 1).argmax()])


def _on_the_ground(crs: str, spots: Array) -> Array | None:
    """For each spot, and a step along x and along y from it: metres from the Earth's centre.

    It stays on the map's own ellipsoid, since a search for a change of datum takes far longer.
    """
    system, warp = rasterio_crs(crs), require("rasterio.warp", "geo", "a coordinate system")
    steps = np.array([[0, 1, 0], [0, 0, 1]]) * STEP / system.linear_units_factor[1]
    x, y = (spots[:, :, np.newaxis] + steps[:, np.newaxis]).reshape(2, -1)
    body = " ".join(f"+{key}={value}" for key, value in system.to_dict().items() if key in _BODY)
    try:
        points = warp.transform(system, rasterio_crs(f"+proj=geocent {body}"), x, y, 0 * x)
    except Exception:  # Rasterio keeps the classes of GDAL's errors private.
        return None
    return np.transpose(points).reshape(-1, 3, 3) if np.isfinite(points).all() else None


def _advice(points: Array) -> str:
    if np.linalg.norm(points - points[0], axis=1).max() > WIDEST_ZONE / 2:
        return "So wide a map is best in degrees (EPSG:4326), which all jobs but connect take."
    x, y, z = points[0]
    if not -80 < math.degrees(math.atan2(z, math.hypot(x, y))) < 84:  # UTM ends there.
        return _warping(5041 if z > 0 else 5042)
    return projecting(math.degrees(math.atan2(y, x)), north=z >= 0)


def projecting(longitude: float, *, north: bool) -> str:
    """Advice to warp a map to its zone of UTM."""
    return _warping((32601 if north else 32701) + int((longitude + 180) % 360 // 6))


def _warping(code: int) -> str:
    return f"Project it, for instance with: gdalwarp -t_srs EPSG:{code} -r near IN.tif OUT.tif"
