"""Read Zarr arrays, alone or as variables of a group."""

import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from gridfate._geo.georef import Georef
from gridfate.errors import InputError, require
from gridfate.grid._attributes import packing_of
from gridfate.grid._packing import Masked, Packing
from gridfate.grid._vertical import vertical_of
from gridfate.grid._voxels import Voxel, voxel_from
from gridfate.io._source import (
    Description,
    Request,
    Source,
    as_input_error,
    choose_step,
    recorded_encoding,
)
from gridfate.io.rasters.variables import (
    Member,
    choose_variable,
    grid_names,
    open_variable,
    with_coordinates,
)


def is_zarr(path: Path) -> bool:
    return any((path / name).is_file() for name in ("zarr.json", ".zarray", ".zgroup"))


def _reading() -> AbstractContextManager[None]:
    errors = ValueError, TypeError, KeyError, RuntimeError
    return as_input_error("cannot be read as Zarr; is it damaged?", *errors)


def open_zarr(path: Path, request: Request) -> Source:
    """The path must be absolute, since workers may read from it."""
    zarr = require("zarr", "dask", "Zarr")
    with _reading():
        opened = zarr.open(str(path), mode="r")
        if isinstance(opened, zarr.Group):
            with warnings.catch_warnings(action="ignore"):  # Of other files in the folder.
                arrays = dict(sorted(opened.arrays()))
            return _open_member(path, arrays, request)
        if _dims(opened) and is_zarr(path.parent):  # Its coordinates are beside it.
            within = request._replace(band=f"{path.name}:{request.band or ''}")
            return open_zarr(path.parent, within)
        return _open_alone(opened, request)


def _dims(array: Any) -> tuple[str, ...]:
    names = getattr(array.metadata, "dimension_names", None) or array.attrs.get("_ARRAY_DIMENSIONS")
    return tuple(names) if names and all(names) else ()


def _open_member(group: Path, arrays: dict[str, Any], request: Request) -> Source:
    members = {
        name: Member(_dims(array) or ("",) * array.ndim, array.shape, array.dtype, array.attrs)
        for name, array in arrays.items()
    }
    # Single grids are numbered before those with steps.
    ranked = [name for name, array in arrays.items() if array.ndim > 1]
    ranked.sort(key=lambda name: any(size != 1 for size in arrays[name].shape[:-2]))
    grids = grid_names(members)
    options = {number: name for number, name in enumerate(ranked, 1) if name in grids}
    name, request = choose_variable(options, request)
    if not _dims(arrays[name]) or {"_CRS", "transform"} <= arrays[name].attrs.keys():
        return _open_alone(arrays[name], request)
    store = _store(group)
    others = {
        other: store.open_store_variable(other) if array.ndim else _scalar(array)
        for other, array in arrays.items()
        if _dims(array) or not array.ndim
    }
    array = with_coordinates(others[name], others)
    if "wkt" in array.attrs.get("_CRS", ()):  # As GDAL writes it,
        if arrays[name].fill_value != 0:  # which means nodata by any fill value but the default.
            array.attrs.setdefault("_FillValue", arrays[name].fill_value)
        array.attrs["crs"] = array.attrs["_CRS"]["wkt"]
    opener = partial(_variable, group, name)
    return open_variable(array, opener, request, north_first=False, trusted=_is_on_map)


def _is_on_map(coordinate: Any) -> bool:
    """Whether a coordinate is on a map: an index would be integers, or for a picture from 0.5."""
    return bool(coordinate.dtype.kind == "f" and coordinate.values[0] != 0.5)


def _store(group: Path) -> Any:
    backends = require("xarray.backends", "dask", "a Zarr group")
    return backends.ZarrStore.open_group(str(group), mode="r", consolidated=False)


def _scalar(array: Any) -> Any:
    return require("xarray", "dask", "a Zarr group").Variable((), 0, dict(array.attrs))


@contextmanager
def _variable(group: Path, name: str) -> Iterator[Any]:
    with _reading():
        yield _store(group).open_store_variable(name)


@dataclass(frozen=True)
class _Array:
    """An array with no coordinates, such as one that we wrote."""

    about: Description
    array: Any
    step: tuple[int, ...]
    packing: Packing

    def read(self, rows: slice, cols: slice) -> Masked:
        with _reading():
            return self.packing.unpack(self.array[(*self.step, ..., rows, cols)])


def _open_alone(array: Any, request: Request) -> Source:
    if array.ndim < 2:
        raise InputError("it holds no grid of numbers")
    step = choose_step(array.shape, request)
    shape = array.shape[len(step) :]
    # Zarr's own fill value defaults to 0, a real code. Only xarray's version 2 means nodata by it.
    attrs = dict(array.attrs)
    if "_ARRAY_DIMENSIONS" in attrs:
        attrs.setdefault("_FillValue", array.fill_value)
    elif isinstance(attrs.get("_FillValue"), str) and attrs["_FillValue"].endswith("="):
        coder = require("xarray.backends.zarr", "dask", "this Zarr array").FillValueCoder
        attrs["_FillValue"] = coder.decode(attrs["_FillValue"], array.dtype)
    packing = packing_of(array.dtype, attrs, {}, request.markers)
    transform = attrs.get("transform", attrs.get("spatial:transform"))
    crs = attrs.get("_CRS", {}).get("wkt") or attrs.get("proj:wkt2") or attrs.get("proj:code")
    georef = None if transform is None else Georef(transform, crs)
    voxel = Voxel()
    if isinstance(sides := attrs.get("spacing"), list) and len(sides) == array.ndim == 3:
        voxel = voxel_from(sides[-len(shape) :], [attrs.get("spacing_unit")] * len(shape))
    dtype = packing.dtype(array.dtype)
    about = Description(shape, dtype, georef, packing.nodata, recorded_encoding(attrs), voxel=voxel)
    return _Array(about._replace(vertical=vertical_of(attrs)), array, step, packing)
