"""Read Zarr arrays, alone or as variables of a group."""

import math
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from gridfate._geo.georef import Georef
from gridfate.errors import InputError, require
from gridfate.grid._attributes import packing_of
from gridfate.grid._packing import Masked, Packing
from gridfate.grid._vertical import vertical_of
from gridfate.grid._voxels import Voxel, voxel_from
from gridfate.io._kinds import check_flat
from gridfate.io._source import (
    Description,
    Request,
    Source,
    as_input_error,
    choose,
    choose_step,
    recorded_encoding,
)
from gridfate.io.rasters import ome_zarr
from gridfate.io.rasters.variables import (
    Member,
    choose_variable,
    grid_names,
    open_variable,
    with_band_number,
    with_coordinates,
)
from gridfate.io.rasters.zarr_writing import BAND_NAMES


def is_zarr(path: Path) -> bool:
    return any((path / name).is_file() for name in ("zarr.json", ".zarray", ".zgroup"))


def _reading() -> AbstractContextManager[None]:
    errors = ValueError, TypeError, LookupError, RuntimeError
    return as_input_error("cannot be read as Zarr; is it damaged?", *errors)


def open_zarr(path: Path, request: Request) -> Source:
    """The path must be absolute, since workers may read from it."""
    zarr = require("zarr", "dask", "Zarr")
    with _reading():
        opened = zarr.open(path, mode="r")  # Not as text, in which "::" is syntax.
        if isinstance(opened, zarr.Group):
            return _open_group(path, opened, request)
        above = {}
        if is_zarr(path.parent):
            above = dict(zarr.open(path.parent, mode="r").attrs)
            if level := ome_zarr.levels_of(above).get(path.name):
                return _open_level(opened, level, request)
            if _dims(opened):  # Its coordinates are beside it.
                within = request._replace(band=f"{path.name}:{request.band or ''}")
                return open_zarr(path.parent, within)
        return _open_alone(opened, _attributes(opened, above), request)


def _open_group(path: Path, group: Any, request: Request) -> Source:
    if ome_zarr.holds_images(group.attrs):
        images = sorted(int(inner.name) for inner in path.iterdir() if inner.name.isdecimal())
        choice, request = request.split_band() if len(images) > 1 else (None, request)
        number = choose(choice, dict.fromkeys(range(1, len(images) + 1), ""), "images")
        return open_zarr(path / str(images[number - 1]), request)
    levels = ome_zarr.levels_of(group.attrs)
    name = next(iter(levels), None)
    if name and hasattr(finest := group[name], "shape"):  # Other pyramids have groups as levels.
        steps = math.prod(finest.shape[: -3 if request.volume else -2])
        if request.band and (steps == 1 or ":" in request.band):
            name, request = choose_variable(dict(enumerate(levels, 1)), request)
        return _open_level(group[name], levels[name], request)
    with warnings.catch_warnings(action="ignore"):  # Of other files in the folder.
        arrays = dict(sorted(group.arrays()))
    return _open_member(path, arrays, dict(group.attrs), request)


def _open_level(array: Any, level: ome_zarr.Level, request: Request) -> Source:
    if array.ndim > 2 and len(level.axes) > 2 and level.is_space(-3):
        check_flat(array.shape[-3:], request)
    # In an image, the fill value is the background, even if xarray wrote it.
    attrs = {key: value for key, value in array.attrs.items() if key != "_ARRAY_DIMENSIONS"}
    source = _open_alone(array, attrs, request)
    voxel = level.voxel(3 if request.volume else 2)
    return replace(source, about=source.about._replace(voxel=voxel))


def _attributes(array: Any, above: dict[str, Any]) -> dict[str, Any]:
    """An array's attributes, with the place and the system that its group gives it."""
    shape = list(array.shape[-2:])
    applies = {
        "spatial": above.get("spatial:shape", shape) == shape,
        "proj": not any(key.startswith("proj:") for key in array.attrs),
    }
    inherited = {key: value for key, value in above.items() if applies.get(key.partition(":")[0])}
    return inherited | dict(array.attrs)


def _dims(array: Any) -> tuple[str, ...]:
    names = getattr(array.metadata, "dimension_names", None) or array.attrs.get("_ARRAY_DIMENSIONS")
    return tuple(names) if names and all(names) else ()


def _open_member(
    group: Path, arrays: dict[str, Any], above: dict[str, Any], request: Request
) -> Source:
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
    attrs, dims = _attributes(arrays[name], above), list(_dims(arrays[name])[-2:])
    by_transform = "spatial:transform" in attrs and attrs.get("spatial:dimensions", dims) == dims
    has_coordinates = set(dims) <= arrays.keys()
    if not dims or {"_CRS", "transform"} <= attrs.keys() or (by_transform and not has_coordinates):
        return _open_alone(arrays[name], attrs, request)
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
    elif crs := attrs.get("proj:wkt2") or attrs.get("proj:code"):
        array.attrs.setdefault("crs", crs)
    opener = partial(_variable, group, name)
    return open_variable(array, opener, request, north_first=False, trusted=_is_on_map)


def _is_on_map(coordinate: Any) -> bool:
    """Whether a coordinate is on a map: an index would be integers, or for a picture from 0.5."""
    return bool(coordinate.dtype.kind == "f" and coordinate.values[0] != 0.5)


def _store(group: Path) -> Any:
    backends = require("xarray.backends", "dask", "a Zarr group")
    store = require("zarr.storage", "dask", "Zarr").LocalStore(group, read_only=True)
    return backends.ZarrStore.open_group(store, mode="r", consolidated=False)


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


def _open_alone(array: Any, attrs: dict[str, Any], request: Request) -> _Array:
    if array.ndim < 2:
        raise InputError("it holds no grid of numbers")
    names = attrs.get(BAND_NAMES)
    if isinstance(names, list) and array.shape[:-2] == (len(names),):
        request = with_band_number(request, names)
    step = choose_step(array.shape, request)
    shape = array.shape[len(step) :]
    # Zarr's own fill value defaults to 0, a real code. Only xarray's version 2 means nodata by it.
    if "_ARRAY_DIMENSIONS" in attrs:
        attrs.setdefault("_FillValue", array.fill_value)
    elif isinstance(attrs.get("_FillValue"), str) and attrs["_FillValue"].endswith("="):
        coder = require("xarray.backends.zarr", "dask", "this Zarr array").FillValueCoder
        attrs["_FillValue"] = coder.decode(attrs["_FillValue"], array.dtype)
    packing = packing_of(array.dtype, attrs, {}, request.markers)
    transform = attrs.get("transform", attrs.get("spatial:transform"))
    crs = attrs.get("_CRS", {}).get("wkt") or attrs.get("proj:wkt2") or attrs.get("proj:code")
    georef = None if transform is None else Georef(transform, crs)
    if georef and "transform" not in attrs and attrs.get("spatial:registration") == "node":
        a, b, c, d, e, f = georef.transform  # It gives the centre of the first cell.
        georef = Georef((a, b, c - (a + b) / 2, d, e, f - (d + e) / 2), crs)
    voxel = Voxel()
    if isinstance(sides := attrs.get("spacing"), list) and len(sides) == array.ndim == 3:
        voxel = voxel_from(sides[-len(shape) :], [attrs.get("spacing_unit")] * len(shape))
    dtype = packing.dtype(array.dtype)
    about = Description(shape, dtype, georef, packing.nodata, recorded_encoding(attrs), voxel=voxel)
    return _Array(about._replace(vertical=vertical_of(attrs)), array, step, packing)
