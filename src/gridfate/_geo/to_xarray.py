"""Rasters as xarray DataArrays."""

from typing import Any

import numpy as np

from gridfate._geo.georef import Georef
from gridfate._geo.location import Location
from gridfate.errors import require
from gridfate.grid._mapping import grid_mapping_name


def as_data_array(
    values: Any, location: Location, marker: Any = None, *, every_cell: bool = True
) -> Any:
    """A raster with a DataArray's own coordinates, or else with those of a georeference.

    A rotated grid needs coordinates for `every_cell`. Without them, only its transform places it.
    """
    xarray = require("xarray", "geo", "a DataArray")
    georef = location.georef
    if location.dims:
        dims, coords = location.dims, location.coords.copy(deep=True)
    else:
        dims = ("z", "y", "x")[-values.ndim :]
        coords = _coordinates(georef, values.shape, every_cell) if georef else {}
    attrs = {} if marker is None else {"_FillValue": values.dtype.type(marker)}
    array = xarray.DataArray(values, coords, dims, attrs=attrs)
    array.name = None  # Dask would lend its key.
    if georef is None or (location.dims and not georef.crs):
        return array
    rasterio = require("rasterio", "geo", "a coordinate system")
    require("rioxarray", "geo", "a coordinate system")
    if georef.crs:
        array.rio.write_crs(georef.crs, grid_mapping_name(array), inplace=True)
    if location.dims:
        return array
    return array.rio.write_transform(rasterio.Affine(*georef.transform), inplace=True)


def _coordinates(georef: Georef, shape: tuple[int, ...], every_cell: bool) -> dict[str, Any]:
    if georef.transform[1] or georef.transform[3]:
        if not every_cell:
            return {}
        x, y = georef.xy(*np.indices(shape, sparse=True))
        return {"xc": (("y", "x"), x), "yc": (("y", "x"), y)}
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
