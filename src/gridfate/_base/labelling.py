"""Rasters as xarray DataArrays."""

from typing import Any

import numpy as np

from gridfate._base.georef import Georef
from gridfate._base.ground import Ground
from gridfate._base.marking import far_value, with_room
from gridfate.errors import require
from gridfate.grid import Array, Mask, either, is_dask
from gridfate.grid.mapping import mapping_of


def labelled(values: Any, ground: Ground, marker: Any = None, *, every_cell: bool = True) -> Any:
    """A raster with a DataArray's own coordinates, or else with those of a georeference.

    A turned grid needs coordinates for `every_cell`. Without them, only its transform places it.
    """
    xarray, georef = require("xarray", "geo", "a DataArray"), ground.georef
    coords = (
        ground.coords.copy(deep=True)
        if ground.dims
        else _coordinates(georef, values.shape, every_cell)
    )
    attrs = {} if marker is None else {"_FillValue": values.dtype.type(marker)}
    array = xarray.DataArray(
        values, coords, ground.dims or ("z", "y", "x")[-values.ndim :], attrs=attrs
    )
    array.name = None  # Dask would lend its key.
    if georef is None or (ground.dims and not georef.crs):
        return array
    rasterio = require("rasterio", "geo", "a coordinate system")
    require("rioxarray", "geo", "a coordinate system")
    if georef.crs:
        array.rio.write_crs(georef.crs, mapping_of(array), inplace=True)
    if ground.dims:
        return array
    return array.rio.write_transform(rasterio.Affine(*georef.transform), inplace=True)


def _coordinates(georef: Georef | None, shape: tuple[int, ...], every_cell: bool) -> dict[str, Any]:
    if georef is None:
        return {}
    if georef.transform[1] or georef.transform[3]:
        centres = (
            zip(("xc", "yc"), georef.xy(*np.indices(shape, sparse=True)), strict=True)
            if every_cell
            else ()
        )
        return {name: (("y", "x"), values) for name, values in centres}
    x, y = georef.xy(0, np.arange(shape[1]))[0], georef.xy(np.arange(shape[0]), 0)[1]
    east, north = {"axis": "X"}, {"axis": "Y"}
    if georef.geographic and georef.full_turn == 360:
        east |= {"standard_name": "longitude", "units": "degrees_east"}
        north |= {"standard_name": "latitude", "units": "degrees_north"}
    elif georef.crs:
        units = {"units": "m"} if georef.unit in ("metre", "meter") else {}
        east |= {"standard_name": "projection_x_coordinate", **units}
        north |= {"standard_name": "projection_y_coordinate", **units}
    return {"y": ("y", y, north), "x": ("x", x, east)}


def marked(raster: Any, missing: Any, never: int | None) -> tuple[Any, Any]:
    """A raster with one value on masked cells, `missing` ones and `never`, and that value.

    Where those cells have a value to themselves already, as 0 among basins, they keep it. A plain
    mask is left as it is.
    """
    if raster.dtype.kind == "b" and not np.ma.is_masked(raster):
        return raster, None
    if is_dask(raster):
        dtype = np.result_type(raster.dtype, np.int8)
        marker = far_value(dtype)
        return np.where(missing, dtype.type(marker), raster.astype(dtype)), marker
    grid: Array = np.asarray(raster, np.uint8 if raster.dtype.kind == "b" else None)
    hidden: Mask | None = either(either(None, missing), np.ma.getmaskarray(raster))
    if never is not None and grid.dtype == np.int32:
        hidden = either(hidden, grid == never)
    if hidden is None:
        return grid, None
    own = grid[hidden][0]
    if not np.ma.is_masked(raster) and np.array_equal(grid == own, hidden):
        return grid, own
    grid, marker = with_room(grid, hidden)
    return np.where(hidden, grid.dtype.type(marker), grid), marker
