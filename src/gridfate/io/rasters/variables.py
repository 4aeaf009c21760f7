"""One variable of a dataset that xarray opens, as a source. NetCDF and Zarr share this."""

import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._geo.location import georef_of
from gridfate.errors import InputError, require
from gridfate.grid._attributes import packing_of
from gridfate.grid._axes import axis_named, axis_of
from gridfate.grid._compass import NORTH, SOUTH, WEST
from gridfate.grid._coordinates import placement_of
from gridfate.grid._mapping import is_grid_mapping
from gridfate.grid._packing import Masked, Packing
from gridfate.grid._vertical import vertical_of
from gridfate.grid._voxels import Voxel, of_coordinates
from gridfate.io._source import (
    SLAB_PLANES,
    STRIP_ROWS,
    Description,
    Request,
    choose,
    choose_step,
    recorded_encoding,
)

Opener = Callable[[], AbstractContextManager[Any]]  # Gives an xarray Variable, not yet decoded.

_BOUNDS = re.compile(r"(.*_)?(bnds?|bounds)|nbnds?|nv(ertex)?|vertices", re.IGNORECASE)
_VERTICAL = re.compile(r"z|planes?|slices?|depth|height|altitude|lev(el)?|layer", re.IGNORECASE)


class Member(NamedTuple):
    """What a dataset says of one of its variables."""

    dims: tuple[str, ...]
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    attrs: Mapping[str, Any]


def grid_names(members: Mapping[str, Member]) -> list[str]:
    """The variables of numbers with two axes or more that are no coordinates and no bounds."""
    serving = {
        name
        for member in members.values()
        for role in ("bounds", "climatology", "coordinates")
        for name in str(member.attrs.get(role, "")).split()
    }
    return [
        name
        for name, (dims, shape, dtype, _) in members.items()
        if len(dims) >= 2
        and dtype.kind in "biuf"
        and name.rpartition("/")[2] not in serving
        and not (shape[-1] <= 4 and (_BOUNDS.fullmatch(name) or _BOUNDS.fullmatch(dims[-1])))
    ]


def choose_variable(options: dict[int, str], request: Request) -> tuple[str, Request]:
    """The variable that ``band`` names, and the request for a step of it."""
    if not options:
        raise InputError("it holds no grid of numbers")
    first, within = request.split_band()
    if len(options) == 1 and first and first.isdecimal() and not within.band:
        return next(iter(options.values())), request
    in_a_group = [name for name in options.values() if first and name.endswith(f"/{first}")]
    if len(in_a_group) == 1 and first not in options.values():
        first = in_a_group[0]
    return options[choose(first, options, "variables")], within


def with_band_number(request: Request, names: Sequence[str]) -> Request:
    """A request for one of some named bands, with its number in place of any name."""
    if request.volume or not names:
        return request
    return request._replace(band=str(choose(request.band, dict(enumerate(names, 1)), "bands")))


def _is_measured(coordinate: Any) -> bool:
    """Whether a coordinate holds positions, and not just an index such as 0, 1, 2."""
    centres = coordinate.values
    numeric = centres.dtype.kind in "iuf" and centres.ndim == 1 and len(centres) > 0
    return bool(numeric and not (centres[0] in (0, 0.5, 1) and (np.diff(centres) == 1).all()))


def with_coordinates(variable: Any, others: Mapping[str, Any]) -> Any:
    """A stored variable as a DataArray, with its coordinates and grid mapping from the others."""
    xarray = require("xarray", "geo", "this format")
    beside = {
        name: other.copy(deep=False)
        for name, other in others.items()
        if other is not variable and other.sizes.items() <= variable.sizes.items()
    }
    # Further coordinates may be as large as the grid, so they are read only if they are needed.
    placed = sum(dim in beside and _is_measured(beside[dim]) for dim in variable.dims) >= 2
    chosen = {
        name: other
        for name, other in beside.items()
        if name in variable.dims
        or is_grid_mapping(other.attrs)
        or (other.ndim <= 2 and not placed and axis_named(name, other.attrs))
    }
    for name in chosen.keys() & set(variable.dims):  # Zarr's default fill would hide a centre of 0.
        chosen[name].attrs.pop("_FillValue", None)
    with warnings.catch_warnings(action="ignore"):  # Of attributes that do not bear on a grid.
        decoded = xarray.decode_cf(
            xarray.Dataset(coords=chosen),
            decode_times=False,
            decode_timedelta=False,
            decode_coords=False,
        )
    return xarray.DataArray(variable, decoded.load().coords)


@dataclass(frozen=True)
class Variable:
    about: Description
    opener: Opener
    picks: dict[str, int | slice]  # The step of each further axis, and the axes to reverse.
    dims: tuple[str, ...]  # Of any planes, then of rows and columns.
    packing: Packing

    def read(self, rows: slice, cols: slice) -> Masked:
        with self.opener() as variable:
            window = variable.isel(self.picks).isel({self.dims[-2]: rows, self.dims[-1]: cols})
            shape = [window.sizes[dim] for dim in self.dims]
            stored = np.empty(shape, window.dtype.newbyteorder("="))
            step = STRIP_ROWS
            if len(shape) == 3:  # Whole chunks, or each would be unpacked many times.
                chunks = variable.encoding.get("preferred_chunks", {})
                step = chunks.get(self.dims[0], SLAB_PLANES)
                step *= max(1, SLAB_PLANES // step)
            for part in runtime.in_turn("reading", runtime.slices(0, shape[0], step)):
                stored[part] = window.isel({self.dims[0]: part}).load().transpose(*self.dims).values
        return self.packing.unpack(stored)


def open_variable(
    array: Any,
    opener: Opener,
    request: Request,
    *,
    north_first: bool,
    trusted: Callable[[Any], bool],
    bottom_up: bool = False,
) -> Variable:
    """A source for one step of a DataArray, whose values `opener` gives again.

    `trusted` says of a coordinate whether it lies on a map even if it looks like a count.
    `bottom_up` says that the last row is the top one, unless coordinates show otherwise.
    """
    picks, planes = _step(array, request)
    grid = array.isel(picks | dict.fromkeys(planes, 0))
    trust = any(
        _is_measured(grid.coords[dim]) or trusted(grid.coords[dim])
        for dim in grid.dims
        if dim in grid.coords
    )
    with warnings.catch_warnings(action="ignore"):  # The final arrangement gets the warnings.
        rows, cols, reverse = _arrangement(grid, trust, north_first, bottom_up)
    picks |= dict.fromkeys(reverse, slice(None, None, -1))
    grid = array.isel(picks | dict.fromkeys(planes, 0)).transpose(rows, cols)
    georef = georef_of(placement_of(grid, trusted=trust))
    packing = packing_of(array.dtype, array.attrs, {}, request.markers)
    dtype = packing.dtype(array.dtype.newbyteorder("="))
    dims = (*planes, rows, cols)
    shape = tuple(array.sizes[dim] for dim in dims)
    in_degrees = georef is not None and georef.geographic
    voxel = of_coordinates(array, dims) if planes and not in_degrees else Voxel()
    encoding, vertical = recorded_encoding(array.attrs), vertical_of(array.attrs)
    about = Description(shape, dtype, georef, packing.nodata, encoding, (), voxel, vertical)
    return Variable(about, opener, picks, dims, packing)


def _arrangement(
    grid: Any, trusted: bool, north_first: bool, bottom_up: bool
) -> tuple[str, str, list[str]]:
    """The dimensions that become rows and columns, and those of them that are reversed."""
    placement = placement_of(grid, trusted=trusted)
    if placement.from_coordinates and placement.compass.east in (NORTH, SOUTH):
        grid = grid.transpose()
        placement = placement_of(grid, trusted=trusted)
    (rows, cols), compass = grid.dims, placement.compass
    if not placement.from_coordinates:
        return rows, cols, [rows] if bottom_up else []
    # With no transform, only the order of the cells can say where north and east are.
    unplaced = placement.transform is None
    flip_rows = compass.in_grid(NORTH) == SOUTH and (north_first or unplaced)
    flip_cols = compass.east == WEST and unplaced
    return rows, cols, [dim for dim, flip in ((rows, flip_rows), (cols, flip_cols)) if flip]


def _step(array: Any, request: Request) -> tuple[dict[str, int | slice], list[str]]:
    """The index that `band` chooses on each further axis, and for a volume the axis of planes."""
    # An axis of length 1 is no part of the grid, unless a volume needs all three.
    spare = {dim for dim in array.dims if array.sizes[dim] == 1}
    spare = set() if request.volume and array.ndim == 3 else spare
    by_rank = sorted(array.dims, key=lambda dim: (bool(axis_of(array, dim)), dim not in spare))
    further = [dim for dim in array.dims if dim in by_rank[:-2]]
    planes = sorted(further, key=lambda dim: (dim not in spare, _is_vertical(array, dim)))[-1:]
    planes = planes if request.volume else []
    further = [dim for dim in further if dim not in planes]
    sizes = [array.sizes[dim] for dim in further]
    if not array.size:
        raise InputError("it has no cells")
    step = choose_step((*sizes, *[1] * (3 if request.volume else 2)), request)
    return dict(zip(further, step, strict=True)), planes


def _is_vertical(array: Any, dim: str) -> bool:
    attrs = array[dim].attrs
    return bool(attrs.get("axis") == "Z" or "positive" in attrs or _VERTICAL.fullmatch(dim))
