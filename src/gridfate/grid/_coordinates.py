"""Where a DataArray lies, from its coordinates.

rioxarray's transform is not used, since it keeps a stored cell size after the array is sorted or
thinned, and takes uneven coordinates for even.
"""

from typing import Any, NamedTuple

import numpy as np

from gridfate.errors import warn
from gridfate.grid._axes import axis_of, in_degrees, is_swapped, unit_factor
from gridfate.grid._cells import Array
from gridfate.grid._compass import NORTH_UP, Compass
from gridfate.grid._mapping import Transform, stored_system, stored_transform

IDENTITY = (1, 0, 0, 0, 1, 0)  # GDAL's stand-in for no transform.
UNEVEN = 0.05  # Of a cell. The latitudes of a Gaussian grid stray by 0.02.
SAMPLES = 200  # Along each side of a coordinate that has a value for every cell.
MOST_COUNTED = 1000  # Whole steps of 1 from beyond here are metres, not what is left of a count.


class Placement(NamedTuple):
    """A DataArray's place, as `Georef` has it. Its compass may be known without a transform."""

    transform: Transform | None = None
    crs: str | None = None
    degrees: bool = False
    compass: Compass = NORTH_UP
    from_coordinates: bool = False  # Rather than from a stored transform alone.


def placement_of(array: Any, *, trusted: bool = False) -> Placement:
    """The place of a 2-D array. `trusted` takes even 0, 1, 2 for coordinates on a map."""
    system, stored = stored_system(array), stored_transform(array)
    crs = system.to_wkt() if system else None
    names = _xy_names(array, system, stored, trusted)
    degrees = len(names) == 2 and all(in_degrees(array, names[axis], axis) for axis in names)
    projected_degrees = degrees and system is not None and system.is_projected
    rotated = stored is not None and (stored[1] != 0 or stored[3] != 0)
    full = all(array.coords[name].ndim == 2 for name in names.values())
    # Coordinates along the axes cannot describe a rotated grid.
    unhelpful = not names or projected_degrees or (rotated and not full)
    if stored and stored != IDENTITY and unhelpful:
        a, b, c, d, e, f = stored
        transform = (b, a, c, e, d, f) if is_swapped(array) and not rotated else stored
        return Placement(transform, crs, False, Compass.of_transform(transform))
    if not names:
        return Placement()
    system, crs = (None, None) if projected_degrees else (system, crs)
    fits = {axis: _fit(array, name, axis, system) for axis, name in names.items()}
    return _placement_from(array, fits, stored)._replace(
        crs=crs, degrees=degrees and crs is None, from_coordinates=True
    )


def _xy_names(array: Any, system: Any, stored: Transform | None, trusted: bool) -> dict[str, Any]:
    """The name of the coordinate that gives x, and of the one that gives y."""
    numeric = [name for name, c in array.coords.items() if c.ndim and c.dtype.kind in "iuf"]
    order = zip("xy" if is_swapped(array) else "yx", array.dims, strict=True)
    own = {axis: dim for axis, dim in order if dim in numeric}
    centres = [array.coords[dim].values for dim in own.values()]
    halves = all((c % 1 == 0.5).all() for c in centres)
    if stored == IDENTITY and all(c[0] <= c[-1] for c in centres) and (halves or not system):
        own = {}  # What rioxarray makes up for a picture.
    elif not (trusted or system):
        named = any(axis_of(array, dim) for dim in array.dims)
        counting = all(_is_index(array, dim, axis) for axis, dim in own.items())
        own = own if named and not counting else {}
    others = {axis_of(array, name): name for name in numeric if name not in array.dims}
    return own if own or not {"x", "y"} <= others.keys() else {"x": others["x"], "y": others["y"]}


def _is_index(array: Any, dim: Any, axis: str) -> bool:
    """Whether a coordinate is an index of cells, such as 0, 1, 2, or a slice of one."""
    units = array.coords[dim].attrs.get("units", "")
    unitless = units in ("", "1") and not in_degrees(array, dim, axis)
    centres = np.sort(array.coords[dim].values)
    small = 0 <= centres[0] < MOST_COUNTED and centres[0] % 0.5 == 0
    return bool(unitless and small and (np.diff(centres) == 1).all())


class _Fit(NamedTuple):
    """A linear fit of one coordinate: ``first + down * row + across * col``."""

    name: str
    first: float
    down: float
    across: float
    stray: float  # The farthest that a centre lies from that, beyond its own rounding.


def _fit(array: Any, name: Any, axis: str, system: Any) -> _Fit:
    coordinate = array.coords[name].variable
    places = {
        dim: np.unique(np.linspace(0, size - 1, size if coordinate.ndim == 1 else SAMPLES).round())
        for dim, size in coordinate.sizes.items()
    }
    sample = coordinate.isel({dim: at.astype(int) for dim, at in places.items()})
    given = sample.set_dims(array.dims).values
    # Through text, since a float32 centre of 0.1 means 0.1.
    centres: Array = (given.astype(str) if given.dtype == np.float32 else given).astype(float)
    if axis == "x" and in_degrees(array, name, axis):
        unwrapped = np.unwrap(np.unwrap(centres, period=360, axis=1), period=360, axis=0)
        centres = np.where(np.isnan(unwrapped), centres, unwrapped)
    rows, cols = np.ix_(*(places.get(dim, np.zeros(1)) for dim in array.dims))
    first = centres[0, 0]
    # From the mean rise along each axis, which a gap in the coordinates does not spoil.
    down = np.nansum(np.diff(centres, axis=0)) / cols.size / max(rows.max(), 1)
    across = np.nansum(np.diff(centres, axis=1)) / rows.size / max(cols.max(), 1)
    rounding = np.spacing(np.abs(given).max()) if given.dtype.kind == "f" else 0
    stray = np.abs(first + down * rows + across * cols - centres).max() - rounding
    unit = unit_factor(array, name, axis, system)
    return _Fit(str(name), first * unit, down * unit, across * unit, stray * unit)


def _placement_from(array: Any, fits: dict[str, _Fit], stored: Transform | None) -> Placement:
    """The affine transform from the fits of x and y, or only a compass if they give none."""
    blank = _Fit("", 0, 0, 0, 0)
    x, y = fits.get("x", blank), fits.get("y", blank)
    (a, b), (d, e) = (x.across, x.down), (y.across, y.down)
    size = max(np.hypot(a, b), np.hypot(d, e))
    swapped = abs(b) + abs(d) > abs(a) + abs(e) if size else is_swapped(array)
    # An axis of one cell, or with no coordinate, shows no step.
    dx = (b if swapped else a) or (stored[0] if stored else size) or 1
    dy = (d if swapped else e) or (stored[4] if stored else -size) or -1
    compass = Compass.of_transform((0, dx, 0, dy, 0, 0) if swapped else (dx, 0, 0, 0, dy, 0))
    for fit in fits.values():
        if not fit.stray <= UNEVEN * np.hypot(fit.down, fit.across):
            warn(f"its coordinates {fit.name} are not evenly spaced, so it has no place on a map")
            return Placement(compass=compass)
    if len(fits) < 2 or not (size or stored):
        return Placement(compass=compass)
    a, b, d, e = (a, dx, dy, e) if swapped else (dx, b, d, dy)
    transform: Transform = (a, b, x.first - (a + b) / 2, d, e, y.first - (d + e) / 2)
    if stored:  # It is exact, where centres have been rounded.
        spans = np.array([array.shape[1], array.shape[0], 1] * 2)
        apart = (np.abs(np.subtract(stored, transform)) * spans).max()
        transform = stored if apart < 1e-3 * min(abs(dx), abs(dy)) else transform
    elif 1 in array.shape:
        warn("it is one cell wide, so its cells are taken to be square")
    return Placement(transform, compass=Compass.of_transform(transform))
