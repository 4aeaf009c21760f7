"""The size of the cells that distances between patches are measured over."""

from gridfate._geo.georef import Georef
from gridfate._geo.spacing import Spacing, SpacingLike
from gridfate._geo.stretch import projecting
from gridfate.errors import InputError, Parameter
from gridfate.grid import Number, as_number


def even_spacing(spacing: SpacingLike, georef: Georef | None, shape: tuple[int, ...]) -> Spacing:
    """The one size of all cells, which a grid in degrees does not have."""
    if spacing is None and georef and georef.geographic:
        x, y = georef.xy(shape[0] / 2, shape[1] / 2)
        advice = projecting(float(x) * 360 / georef.full_turn, north=bool(y >= 0))
        remedy = "--project and io.project do the same"
        raise InputError(
            f"the grid is in degrees, so its cells differ in size. {advice} ({remedy})"
        )
    return Spacing(spacing, georef, (max(shape[0], 1), shape[1]))


def sides_of(spacing: Spacing) -> tuple[float, float]:
    heights, widths = spacing.sides
    return float(heights[0]), float(widths[0])


def as_distance(distance: Number, name: str | Parameter) -> float:
    number = as_number(distance, str(name))
    if not number >= 0:
        raise InputError(name, f" must be 0 or more, not {number}")
    return float(number)
