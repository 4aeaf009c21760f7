"""A grid of heights as it comes: in any unit, or as depths. Every job on heights starts here."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from gridfate._geo.crs import pyproj_crs, rasterio_crs
from gridfate._geo.georef import Georef
from gridfate._geo.location import Location, locate
from gridfate._geo.spacing import SpacingLike
from gridfate.errors import InputError, Parameter, quote, warn
from gridfate.grid import Array, Masked, Nodata, as_choice, as_grid, is_dask, without
from gridfate.grid._axes import LENGTHS
from gridfate.grid._cells import is_marker, warn_of_markers
from gridfate.grid._labelled import Placed, Plain, is_data_array
from gridfate.grid._packing import masked
from gridfate.grid._vertical import HEIGHT_UNITS, KNOWN_UNITS, Vertical, metres_of

SAME_UNIT = 1e-5  # Every kind of foot is within this of the others.


class Heights(NamedTuple):
    """The unit of a job's heights, and how they came."""

    unit: str | None = None  # ``None`` if nothing says, and metres are taken.
    metres: float = 1.0  # In one of that unit.
    were_depths: bool = False
    doubt: tuple[object, ...] = ()  # Why volumes may be wrong.

    @property
    def vertical(self) -> Vertical:
        """What a raster of these heights declares."""
        return Vertical(self.unit, "up" if self.were_depths else None)

    def cubic_metres(self, volumes: Any) -> Any:
        """Volumes that are areas times heights. Nothing else depends on the unit."""
        if self.doubt:
            warn(*self.doubt)
        return volumes * self.metres

    def factor_from(self, other: Any, name: str) -> float:
        """What turns another grid's values into this unit. It is 1 unless that declares its own."""
        if not (isinstance(other, Placed) or (is_data_array(other) and other.ndim >= 2)):
            return 1
        _, location = locate(other, name, volume=True)
        theirs = _declared(location.vertical.unit, _vertical_system(location.georef), None)
        return 1 if theirs.unit is None or _agree(self, theirs) else theirs.metres / self.metres

    def warn_of_markers(self, extremes: Array) -> None:
        """Warn of nodata that was never declared, by the value that the grid gave it."""
        warn_of_markers(-extremes if self.were_depths else extremes)

    def is_marker(self, height: Any) -> bool:
        return is_marker(-height if self.were_depths else height)


def locate_heights(
    data: Any,
    name: str,
    nodata: Nodata,
    height_unit: str | None,
    spacing: SpacingLike,
    *,
    volume: bool = False,
) -> tuple[Plain, Location, Heights]:
    """`locate`, with depths turned into heights. What a volume declares is not of heights."""
    cells, location = locate(data, name, nodata, volume=volume)
    own = location.vertical if getattr(cells.values, "ndim", 2) == 2 else Vertical()
    georef = location.georef
    system = _vertical_system(georef)
    if height_unit is None:
        heights = _declared(own.unit, system, georef if spacing is None else None)
    else:
        heights = _in_unit(LENGTHS[as_choice(height_unit, "height_unit", HEIGHT_UNITS)][1])
    if _direction(own, system) == "down":
        warn("the grid declares depths, which are turned into heights: a depth of 5 is level -5")
        cells = Plain(_negated(cells.values, name, cells.nodata), None)
        heights = heights._replace(were_depths=True)
    if georef and system.unit and (system.were_depths or not _agree(heights, system)):
        # A result that was written with that system would be misread.
        flat = replace(georef, crs=pyproj_crs(georef.crs).to_2d().to_wkt())
        location = location._replace(georef=flat)
    return cells, location, heights


def declared_by(own: Vertical, georef: Georef | None) -> Vertical:
    """The unit and the direction that a job would take a grid's values to have."""
    system = _vertical_system(georef)
    unit = _declared(own.unit, system, None).unit or own.unit or "m"
    return Vertical(unit, _direction(own, system))


def _direction(own: Vertical, system: Heights) -> str:
    return own.positive or ("down" if system.were_depths else "up")


def _in_unit(metres: float) -> Heights:
    names = (name for name in KNOWN_UNITS if math.isclose(LENGTHS[name][1], metres, rel_tol=1e-7))
    return Heights(next(names, f"{metres:.10g} m"), metres)


def _agree(one: Heights, other: Heights) -> bool:
    return math.isclose(one.metres, other.metres, rel_tol=SAME_UNIT)


def _declared(unit: str | None, system: Heights, georef: Georef | None) -> Heights:
    """By a grid's own unit, or else by its system's. `georef` is what gives its cells a size."""
    advice = ". If that is wrong, pass ", Parameter("height_unit"), "."
    heights = Heights(system.unit, system.metres)
    metres = metres_of(unit) if unit else None
    if metres and 0 < metres < math.inf:
        own = _in_unit(metres)
        if not system.unit:
            heights = own
        elif not _agree(own, system):
            seen = f"its values are in {own.unit}, but its vertical system is in {system.unit}"
            heights = own._replace(doubt=(f"{seen}. Volumes take them for {own.unit}", *advice))
    elif unit and not system.unit:
        seen = f"its values are in {quote(unit)}, which is no known length"
        return Heights(doubt=(f"{seen}. Volumes take them for metres", *advice))
    if georef and georef.unit is None and heights.metres != 1:
        seen = f"its heights are in {heights.unit}, but its cells have no known unit. Volumes take "
        return heights._replace(
            doubt=(seen, "those for metres, unless you pass ", Parameter("crs"))
        )
    if georef and heights.unit is None and (feet := _feet_of(georef)):
        seen = "the map is in feet, but its heights have no declared unit, so volumes take them "
        remedy = Parameter("height_unit", feet), ", or else ", Parameter("height_unit", "m")
        return Heights(doubt=(seen, "for metres. If they are feet, pass ", *remedy, "."))
    return heights


def _feet_of(georef: Georef) -> str | None:
    """The kind of feet that a map is in, if it is."""
    size = rasterio_crs(georef.crs).units_factor[1] if georef.crs else 1
    if not _agree(_in_unit(size), _in_unit(LENGTHS["ft"][1])):
        return None
    return "us-ft" if _in_unit(size).unit == "us-ft" else "ft"


def _vertical_system(georef: Georef | None) -> Heights:
    return _vertical_axis(georef.crs) if georef and georef.crs else Heights()


@lru_cache(maxsize=8)  # Each tile of a mosaic asks.
def _vertical_axis(crs: str) -> Heights:
    """That of a compound or 3-D system, as PROJJSON describes it."""
    parts = [rasterio_crs(crs).to_dict(projjson=True)]
    for part in parts:
        parts += [part["source_crs"]] if "source_crs" in part else part.get("components", [])
        for axis in part.get("coordinate_system", {}).get("axis", []):
            if axis["direction"] in ("up", "down"):
                unit = axis.get("unit", "metre")
                heights = _in_unit(1 if unit == "metre" else unit["conversion_factor"])
                return heights._replace(were_depths=axis["direction"] == "down")
    return Heights()


def _negated(depths: Any, name: str, nodata: Nodata) -> Any:
    if not is_dask(depths):
        return _negated_block(depths, name, nodata)
    meta = _negated_block(np.empty((0,) * depths.ndim, depths.dtype), name, nodata)
    return depths.map_blocks(_negated_block, name, nodata, meta=meta)


def _negated_block(block: Any, name: str, nodata: Nodata) -> Masked:
    """Integers are widened, since no type of them holds the negatives of all its values."""
    depths, missing = as_grid(block, name, nodata)
    if depths.dtype.kind == "f":
        return masked(0 - depths, None, missing)  # Where -depths would give a level of -0.0.
    if depths.itemsize == 8 and without((depths >= 2**63) | (depths <= -(2**63)), missing).any():
        raise InputError(f"{name} has a depth beyond 2**63: is it ", Parameter("nodata"), "?")
    return masked(-depths.astype(f"i{min(2 * depths.itemsize, 8)}"), None, missing)
