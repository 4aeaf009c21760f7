"""A number for each of some places: given, from a column, or from the shapes' own heights."""

from typing import Any

import numpy as np

from gridfate._base.runs import Runs
from gridfate._geo.places import Places
from gridfate._geo.rasterize import POLYGON, rasterize, simple_parts
from gridfate.errors import InputError, Parameter, quote, require
from gridfate.grid import Array, as_number, brief, first_cell


def numbers_for(places: Places, given: Any, name: str, *, gaps: bool) -> Array:
    """From a number, a value for each place or a column's name, as ``float64``.

    With `gaps`, a missing value is NaN. Otherwise only places that have no cell may lack one.
    """
    if isinstance(given, str):
        values, source = places.column(given), f"column {quote(given)}"
    elif hasattr(given, "__len__") and np.ndim(given):
        values, source = np.ma.asarray(given), name
        if values.shape != (len(places),):
            wanted = f"a number, a column's name, or a value for each of {len(places):,} places"
            raise InputError(Parameter(name), f" must be {wanted}, not {brief(given)}")
    else:
        number = as_number(given, name)
        if number != number:
            raise InputError(f"{name} must be a number, not NaN")
        return np.full(len(places), number, np.float64)
    if values.dtype.kind in "biuf":
        numbers = np.ma.filled(values.astype(np.float64), np.nan)
        is_gap = np.isnan(numbers)
    else:
        numbers = np.array([_as_real(value) for value in values.tolist()], np.float64)
        is_gap = np.array([_is_gap(value) for value in values.tolist()], np.bool_)
    if faulty := first_cell(np.isnan(numbers) & (places.sizes > 0) & ~(is_gap & gaps)):
        held = "no value" if is_gap[faulty] else f"{quote(str(values[faulty]))}, which is no number"
        raise InputError(f"for {_place(places, faulty[0])}, {source} has {held}")
    return np.asarray(numbers)


def _as_real(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return np.nan


def _is_gap(value: Any) -> bool:
    return value is None or str(value).strip().lower() in ("", "nan", "na", "n/a", "null", "<na>")


def _place(places: Places, at: int) -> str:
    name = places.names[at]
    return f"place {at + 1}" + ("" if name == str(at + 1) else f" ({quote(name)})")


def watertight_runs(places: Places) -> Runs:
    """The runs of some places, in which the cells of each line join through their sides."""
    if places.shapes is None:
        return places.runs
    is_line = require("shapely", "geo", "lines").get_dimensions(places.shapes) == 1
    runs, of_lines = places.runs, is_line[places.runs.owner]
    return Runs.joined([runs.take(~of_lines), runs.take(of_lines).watertight(places.shape[1])])


def own_heights(places: Places) -> tuple[Runs, Array]:
    """Watertight runs, each owned by an index into the heights, which are the shapes' own z.

    A cell of a line has the height of the point on each edge that is nearest to its centre.
    """
    shapely = require("shapely", "geo", "heights")
    assert places.solids is not None
    assert places.georef
    on_map = np.flatnonzero(places.sizes)
    parts, owner = simple_parts(shapely, places.solids[on_map])
    points, part = shapely.get_coordinates(parts, include_z=True, return_index=True)
    if lacking := first_cell(np.isnan(points[:, 2])):
        raise InputError(
            f"{_place(places, on_map[owner[part[lacking]]])} has no heights of its own"
        )
    is_edge = np.append(part[1:] == part[:-1], False)  # From each point to the next.
    in_polygon = (shapely.get_type_id(parts) == POLYGON)[part]
    if sloping := first_cell(in_polygon & is_edge & (points[:, 2] != np.roll(points[:, 2], -1))):
        which = _place(places, on_map[owner[part[sloping]]])
        raise InputError(f"{which} is a polygon that is not level: z is for lines and points")

    # Each edge of a line is a shape to itself, and so is each point and each polygon.
    firsts = np.flatnonzero((is_edge & ~in_polygon) | np.diff(part, prepend=-1).astype(np.bool_))
    begins, ends = points[firsts], points[firsts + (is_edge & ~in_polygon)[firsts]]
    edges = shapely.linestrings(np.stack([begins[:, :2], ends[:, :2]], axis=1))
    shapes = np.where(in_polygon[firsts], parts[part[firsts]], edges)
    runs, _ = rasterize(shapes, places.georef, places.shape)
    runs = watertight_runs(Places(places.shape, places.georef, runs, firsts, shapes=shapes))
    cells = runs.take(np.argsort(runs.owner, kind="stable")).cells()
    edge, rows, cols = map(np.concatenate, zip(*cells, strict=True))

    way, (x, y) = (ends - begins)[edge].T, places.georef.xy(rows, cols) - begins[edge].T[:2]
    if places.georef.geographic:  # A grid may count its longitudes a turn further.
        x -= places.georef.full_turn * np.round(x / places.georef.full_turn)
    squared = way[0] ** 2 + way[1] ** 2
    share = np.divide(x * way[0] + y * way[1], squared, np.zeros(len(edge)), where=squared > 0)
    heights = begins[edge, 2] + share.clip(0, 1).round(12) * way[2]
    return Runs.of_cells(np.arange(len(edge)), rows, cols), heights
