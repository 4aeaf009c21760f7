"""The size of the cells that distances are measured over, and distances in numbers and in words."""

import math

from gridfate._base.georef import Georef
from gridfate._base.spacing import Spacing, SpacingLike
from gridfate.errors import InputError, Parameter
from gridfate.grid import Number, as_number

ROUNDING = 1 + 1e-14  # Three cells of 0.1 are within 0.3.


def even_spacing(spacing: SpacingLike, georef: Georef | None, shape: tuple[int, ...]) -> Spacing:
    """The one size of all cells, which a grid in degrees does not have."""
    if spacing is None and georef and georef.geographic:
        x, y = georef.xy(shape[0] / 2, shape[1] / 2)
        zone = int((x * 360 / georef.full_turn + 180) % 360 // 6) + 1
        raise InputError(
            "the grid is in degrees, so its cells have no one size in metres. Project it first, "
            f"for instance with: gdalwarp -t_srs EPSG:{(32600 if y >= 0 else 32700) + zone} "
            "-r near IN.tif OUT.tif"
        )
    return Spacing(spacing, georef, (1, 1))


def sides_of(spacing: Spacing) -> tuple[float, float]:
    heights, widths = spacing.sides
    return float(heights[0]), float(widths[0])


def as_distance(distance: Number, name: str | Parameter) -> float:
    number = as_number(distance, str(name))
    if not number >= 0:
        raise InputError(name, f" must be 0 or more, not {number}")
    return float(number)


def distance_words(unit: str, weighted: bool, distance: float) -> str:
    """A distance to five digits or more. It is rounded up, so that a link is within it."""
    if 0 < distance < math.inf:
        scale = 10.0 ** min(max(0, 4 - math.floor(math.log10(distance))), 300)
        distance = math.ceil(distance / ROUNDING * scale) / scale
    unit = unit.removesuffix("s") if distance == 1 else unit
    return f"a cost of {distance:,.15g}" if weighted else f"{distance:,.15g} {unit}".rstrip()
