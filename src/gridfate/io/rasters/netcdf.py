"""NetCDF, read through xarray and written a block at a time."""

import errno
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gridfate._geo.location import Location
from gridfate._geo.to_xarray import as_data_array
from gridfate.errors import InputError, require
from gridfate.grid._attributes import MARKERS
from gridfate.io._source import ENCODING_TAG, Request, Source
from gridfate.io._target import Blocks, Layout
from gridfate.io.rasters.truncation import check_netcdf
from gridfate.io.rasters.variables import (
    Member,
    choose_variable,
    grid_names,
    open_variable,
    with_band_number,
    with_coordinates,
)

VARIABLE = "grid"
BAND = "band"  # The dimension, and the coordinate that holds the names.
AS_STORED = "gridfate_rows_as_stored"  # On our own south-up files, so that they still line up.
CHUNK = 512
_LIBRARY = threading.RLock()  # libnetcdf is not safe across threads.


def is_netcdf(start: bytes, suffix: str) -> bool:
    """Whether xarray is to read it. GDAL gets other HDF5, and GMT's old grids of one long row."""
    named = suffix in (".nc", ".nc4", ".cdf", ".netcdf", ".grd", "") or b"_NCProperties" in start
    classic = start[:4] in (b"CDF\1", b"CDF\2", b"CDF\5") and b"xysize" not in start
    return classic or (named and suffix not in (".h5", ".hdf5") and start.startswith(b"\x89HDF"))


@contextmanager
def _opened(file: Path | bytes) -> Iterator[dict[str, Any]]:
    """The variables of every group, not yet decoded, by names such as ``group/variable``."""
    xarray, netcdf = (require(name, "geo", "NetCDF") for name in ("xarray", "netCDF4"))
    source = {"filename": "-", "memory": file} if isinstance(file, bytes) else {"filename": file}
    try:
        with _LIBRARY, netcdf.Dataset(**source) as root:
            variables, groups = {}, [root]
            for group in groups:
                groups.extend(group.groups.values())
                store = xarray.backends.NetCDF4DataStore(group)
                for name, variable in store.get_variables().items():
                    variables[f"{group.path}/{name}".lstrip("/")] = variable
            yield variables
    except (OSError, RuntimeError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise InputError(f"cannot be read as NetCDF; is it whole? {cause}") from None


@contextmanager
def _variable(file: Path | bytes, name: str) -> Iterator[Any]:
    with _opened(file) as variables:
        yield variables[name]


def open_netcdf(file: Path | bytes, request: Request) -> Source:
    with _opened(file) as variables:
        check_netcdf(file)
        members = {
            name: Member(v.dims, v.shape, np.dtype(v.dtype), v.attrs)
            for name, v in variables.items()
        }
        grids = grid_names(members)
        if grids == [VARIABLE] and (names := _band_names(variables)):
            band = request.band and request.band.removeprefix(f"{VARIABLE}:")
            request = with_band_number(request._replace(band=band), names)
        name, request = choose_variable(dict(enumerate(grids, 1)), request)
        # A variable sees those of its own group and of the groups above, the nearest first.
        visible = {
            Path(other).name: variables[other]
            for other in sorted(variables, key=lambda other: other.count("/"))
            if Path(name).is_relative_to(Path(other).parent)
        }
        array = with_coordinates(variables[name], visible)
        _declare_unwritten(array)
        return open_variable(
            array,
            partial(_variable, file, name),
            request,
            north_first=AS_STORED not in array.attrs,
            trusted=lambda coordinate: bool(coordinate.attrs.keys() & {"axis", "standard_name"}),
            bottom_up=str(array.attrs.get("long_name")).startswith("GDAL Band Number"),
        )


def _band_names(variables: dict[str, Any]) -> list[str]:
    """The names of the bands of a file such as we write, if it has any."""
    if variables[VARIABLE].dims != (BAND, "y", "x") or BAND not in variables:
        return []
    return [name for name in variables[BAND].values.tolist() if isinstance(name, str)]


def _declare_unwritten(array: Any) -> None:
    """With no ``_FillValue``, NetCDF has a default for each type. For bytes it is not believed."""
    if array.dtype.itemsize > 1 and "_FillValue" not in array.attrs:
        default = require("netCDF4", "geo", "NetCDF").default_fillvals[array.dtype.str[1:]]
        # Under the last of the names, so that a marker of the file's own comes first.
        array.attrs.setdefault(MARKERS[-1], array.dtype.type(default))


def write_netcdf(path: Path, blocks: Blocks, layout: Layout) -> None:
    """xarray writes the coordinates and their system, and the cells follow."""
    netcdf = require("netCDF4", "geo", "NetCDF")
    if not all(layout.shape):
        raise InputError("a NetCDF grid cannot be empty: write .npy")
    blank = np.broadcast_to(0, layout.shape[-2:])
    frame = as_data_array(blank, Location(layout.georef), every_cell=False).coords.to_dataset()
    dims, chunks = ["y", "x"], [min(CHUNK, size) for size in blank.shape]
    if layout.bands:
        frame = frame.assign_coords({BAND: list(layout.bands)})
        dims, chunks = [BAND, *dims], [1, *chunks]
    attributes: dict[str, Any] = layout.vertical.attributes()
    if "spatial_ref" in frame:
        attributes |= {"grid_mapping": "spatial_ref", "coordinates": "spatial_ref"}
    if layout.georef and layout.georef.south_up:
        attributes[AS_STORED] = 1
    if layout.encoding:
        attributes[ENCODING_TAG] = layout.encoding
    unmarked = {name: {"_FillValue": None} for name in frame.coords}
    options = {"zlib": True, "complevel": 1, "chunksizes": chunks, "fill_value": layout.fill}
    with _writing():
        frame.reset_coords().assign_attrs(Conventions="CF-1.8").to_netcdf(
            path, engine="netcdf4", encoding=unmarked
        )
        file = netcdf.Dataset(path, "a")
    try:
        with _writing():
            for dim, size in zip(dims, layout.shape, strict=True):
                if dim not in file.dimensions:
                    file.createDimension(dim, size)
            variable = file.createVariable(VARIABLE, layout.dtype, dims, **options)
            variable.setncatts(attributes)
        for rows, cols, block in blocks:  # Making a block may read NetCDF on another thread.
            with _writing():
                variable[..., rows, cols] = block
    finally:
        with _writing():
            file.close()


@contextmanager
def _writing() -> Iterator[None]:
    try:
        with _LIBRARY:
            yield
    except RuntimeError as error:
        raise OSError(errno.EIO, f"not all of it was written; is the disk full? {error}") from None
