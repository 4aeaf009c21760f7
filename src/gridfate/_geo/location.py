"""Where a job's input lies, so that other grids can be checked and results placed like it."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._geo.georef import Georef
from gridfate._geo.places import Places
from gridfate._geo.placing import frame_places, is_geo_frame
from gridfate.errors import InputError, Parameter, blaming, warn
from gridfate.grid import Grid, Mask, as_grid, as_mask
from gridfate.grid._compass import NORTH_UP, Compass
from gridfate.grid._labelled import Placed, Plain, compass_of, is_data_array, plain
from gridfate.grid._vertical import Vertical, vertical_of

if TYPE_CHECKING:
    from gridfate.grid._coordinates import Placement


class Location(NamedTuple):
    """The georeference, orientation and coordinates that came with a grid, if any did."""

    georef: Georef | None = None
    compass: Compass = NORTH_UP
    dims: tuple[Any, ...] = ()  # A DataArray's dimensions,
    coords: Any = None  # and its coordinates.
    spacing: tuple[float, ...] | None = None  # The sides of cells that are on no map,
    unit: str | None = None  # and their unit.
    footprint: Georef | None = None  # Where each plane of a volume lies.
    vertical: Vertical = Vertical()  # What it declares of its values.

    def companion(self, data: Any, name: str, shape: tuple[int, ...]) -> Any:
        """The cells of another grid, which is refused if it knows that it lies elsewhere."""
        if not (isinstance(data, Placed) or (is_data_array(data) and data.ndim >= 2)):
            return data
        cells, other = locate(data, name, volume=len(shape) == 3)
        if np.shape(cells.values) == shape:
            self.check_lines_up(other, name, shape)
        return cells.values

    def walls(self, walls: Any, shape: tuple[int, ...]) -> Mask | None:
        """A job's `walls`, which are a mask or places, as a mask."""
        if walls is None:
            return None
        if is_geo_frame(walls):
            walls = frame_places(walls, self.georef, shape)
        if isinstance(walls, Places):
            self.check_lines_up(Location(walls.georef), "walls", shape)
            walls = walls.mask(watertight=True)
        return as_mask(self.companion(walls, "walls", shape), "walls", shape)

    def check_lines_up(self, other: "Location", name: str, shape: tuple[int, ...]) -> None:
        if why := self._mismatch(other, shape):
            raise InputError(f"{name} does not line up with the grid: {why}")

    def warn_of_seam(self, shape: tuple[int, ...], wrap: tuple[int, ...]) -> None:
        """Warn if a grid spans 360° and does not wrap, or wraps and spans more or less."""
        georef = self.georef or self.footprint
        if not (georef and georef.geographic and all(shape)):
            return
        across, down = map(abs, georef.transform[:2])
        axis, step = (len(shape) - 1, across) if across >= down else (len(shape) - 2, down)
        degrees = shape[axis] * step * 360 / georef.full_turn
        whole = (shape[axis] + 0.5) * step > georef.full_turn
        if whole and axis not in wrap:
            advice = "To join it, pass ", Parameter("wrap", axis), "."
            warn("the grid spans 360°, but has an edge at its seam. ", *advice)
        elif axis in wrap and (shape[axis] - 0.5) * step > georef.full_turn:
            warn(f"the grid spans {degrees:.6g}°, so what lies at both its ends counts twice")
        elif axis in wrap and not whole:
            warn(f"the grid's east and west ends are joined, though it spans only {degrees:.4g}°")

    def _mismatch(self, other: "Location", shape: tuple[int, ...]) -> str | None:
        if self.dims and self.dims == other.dims[::-1]:
            return f"its dimensions are {other.dims}, not {self.dims}"
        if self.georef and other.georef:
            return self.georef.mismatch(other.georef, shape)
        for own, theirs in zip(self.dims, other.dims, strict=False):
            if own == theirs and own in self.coords and own in other.coords:
                one, another = self.coords[own].values, other.coords[own].values
                real = "f" in (one.dtype.kind, another.dtype.kind)
                if not (np.allclose(one, another, 1e-7, 0) if real else (one == another).all()):
                    return f"its coordinates {own} differ"
        return None


def locate(
    data: Any, name: str, nodata: Any = None, *, volume: bool = False
) -> tuple[Plain, Location]:
    """Split any grid into its cells and its place. A volume has no place on a map."""
    cells = plain(data, name, nodata, volume)
    if isinstance(data, Placed):
        own = Location(vertical=Vertical(data.height_unit, data.positive))
        if data.georef and np.ndim(data.values) == 2:
            return cells, own._replace(georef=data.georef, compass=compass_of(data))
        return cells, own._replace(spacing=data.spacing, unit=data.unit, footprint=data.georef)
    if not is_data_array(data) or data.ndim < 2 or not data.size:
        return cells, Location()
    from gridfate.grid._axes import squeezed
    from gridfate.grid._coordinates import placement_of
    from gridfate.grid._voxels import of_coordinates

    array = squeezed(data)
    coords = array.coords.to_dataset().copy(deep=True).coords
    own = Location(dims=array.dims, coords=coords, vertical=vertical_of(array.attrs))
    if array.ndim == 3:
        for dim in {"band", "time"}.intersection(array.dims):
            warn(f"{name} is taken as a volume, with {dim} as an axis. For one grid, select it.")
        voxel = of_coordinates(array, array.dims)
        return cells, own._replace(spacing=voxel.spacing, unit=voxel.unit)
    with blaming(name):
        placement = placement_of(array)
        georef = checked_georef(georef_of(placement), array.shape)
    return cells, own._replace(georef=georef, compass=placement.compass)


def locate_grid(
    data: Any, name: str, nodata: Any, *, volume: bool = False
) -> tuple[Grid, Location]:
    """`locate`, for a job that needs real numbers in memory."""
    cells, location = locate(data, name, nodata, volume=volume)
    return as_grid(cells.values, name, cells.nodata, volume=volume), location


def locate_mask(
    data: Any, name: str, nodata: Any, *, volume: bool = False
) -> tuple[Grid, Location]:
    """`locate_grid`, for a job to which zero cells mean something other than nodata does."""
    grid, location = locate_grid(data, name, nodata, volume=volume)
    if lacks_ground(grid) and (advice := hidden_zeros(data, grid, name, nodata)):
        warn(*advice)
    return grid, location


def lacks_ground(grid: Grid) -> bool:
    """Whether a mask has non-zero cells and nodata, and nothing else."""
    values, missing = grid
    if missing is None or missing.all():
        return False
    strips = runtime.row_slices(values.shape)
    return all((missing[rows] | (values[rows] != 0)).all() for rows in strips)


def hidden_zeros(data: Any, grid: Grid, name: str, nodata: Any) -> tuple[object, ...]:
    """For a mask that `lacks_ground`: how to get its zeros back, if it had any."""
    seen = f"every zero cell of the {name} is nodata. If zeros are ground like any other, "
    if not grid.values.all():
        if np.ma.isMaskedArray(data) and nodata is None:
            return seen, "restore them with .filled(0)."
        return seen, "pass ", Parameter("nodata", ()), "."
    if is_data_array(data) and np.array_equal(data.encoding.get("_FillValue"), 0):
        return seen, "restore them with .fillna(0): xarray took them for its _FillValue."
    return ()


def georef_of(placement: "Placement") -> Georef | None:
    if placement.transform is None:
        return None
    return Georef(placement.transform, placement.crs, placement.degrees)


def checked_georef(georef: Georef | None, shape: tuple[int, ...]) -> Georef | None:
    """A georeference that knows its grid's shape. One with impossible degrees loses its system."""
    if georef is None:
        return None
    if georef.geographic:
        x, y = np.abs(georef.xy([0, 0, shape[0] - 1, shape[0] - 1], [0, shape[1] - 1] * 2))
        right_angle = georef.full_turn / 4
        if y.max() > 1.001 * right_angle or x.max() > 12 * right_angle:
            warn(
                f"its coordinates claim to be degrees, but reach {x.max():,.0f} and "
                f"{y.max():,.0f}. They are taken as map units with no coordinate system."
            )
            georef = Georef(georef.transform)
    return replace(georef, shape=(shape[0], shape[1]))
