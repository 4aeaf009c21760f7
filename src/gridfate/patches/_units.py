"""The size of the cells that distances between patches are measured over."""

import numpy as np

from gridfate._geo.georef import Georef
from gridfate._geo.spacing import Spacing, SpacingLike
from gridfate.errors import InputError, Parameter, warn
from gridfate.grid import Number, as_number

MOST_STRETCH = 0.05  # UTM and national grids stay well within this.
RADIUS = 6_371_000  # Of the Earth, in metres.


def even_spacing(spacing: SpacingLike, georef: Georef | None, shape: tuple[int, ...]) -> Spacing:
    """The one size of all cells, which a grid in degrees does not have."""
    if spacing is None and georef and georef.geographic:
        x, y = georef.xy(shape[0] / 2, shape[1] / 2)
        advice = _projecting(float(x) * 360 / georef.full_turn, float(y))
        raise InputError(f"the grid is in degrees, so its cells differ in size. {advice}")
    return Spacing(spacing, georef, (1, 1))


def warn_of_stretch(georef: Georef, shape: tuple[int, ...], sides: tuple[float, float]) -> None:
    """Warn if the projection distorts lengths, as Web Mercator doubles them at 60 degrees."""
    rows, cols = np.array([[0, 1, 0], [0, 0, 1]]) + np.divide(shape, 2)[:, None]
    try:
        lon, lat = georef.lonlat(*georef.xy(rows, cols))
    except InputError:  # A local grid, or one with no system.
        return
    east, north = np.radians(lon), np.radians(lat)
    points = np.array([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])
    ground = RADIUS * np.linalg.norm(points[:, 1:] - points[:, :1], axis=0)
    worst = max(ground / sides, key=lambda ratio: abs(ratio - 1))
    if abs(worst - 1) > MOST_STRETCH:
        warn(
            f"distances are measured on the projection, on which 100 m are {100 * worst:,.0f} m of "
            f"ground at the middle of the map. {_projecting(lon[0], lat[0])}"
        )


def _projecting(lon: float, lat: float) -> str:
    code = (32601 if lat >= 0 else 32701) + int((lon + 180) % 360 // 6)
    return f"Project it, for instance with: gdalwarp -t_srs EPSG:{code} -r near IN.tif OUT.tif"


def sides_of(spacing: Spacing) -> tuple[float, float]:
    heights, widths = spacing.sides
    return float(heights[0]), float(widths[0])


def as_distance(distance: Number, name: str | Parameter) -> float:
    number = as_number(distance, str(name))
    if not number >= 0:
        raise InputError(name, f" must be 0 or more, not {number}")
    return float(number)
