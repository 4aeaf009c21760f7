"""Arrays that know more than their cells: a `Raster`, or an xarray DataArray."""

import sys
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from gridfate.errors import InputError
from gridfate.grid._cells import is_dask
from gridfate.grid._compass import NORTH_UP, Compass
from gridfate.grid._markers import marked
from gridfate.grid._packing import Masked, masked


class Placed:
    """What the jobs read of a `Raster`, which is defined above them."""

    values: Any
    georef: Any
    nodata: Any
    encoding: str | None
    spacing: Any = None
    unit: str | None = None
    height_unit: str | None = None
    positive: str | None = None


GridLike: TypeAlias = ArrayLike | Placed  # A DataArray is an array-like.


class Plain(NamedTuple):
    """A grid as any array-like, with the values that are still to be taken for nodata."""

    values: Any
    nodata: Any
    declared: Any = None  # The marker that a Raster or DataArray had, and that is masked now.


def is_data_array(data: object) -> bool:
    xarray = sys.modules.get("xarray")  # Without it, nothing can be one.
    return xarray is not None and isinstance(data, xarray.DataArray)


def plain(data: Any, name: str, nodata: Any = None, volume: bool = False) -> Plain:
    """Mask what a Raster or DataArray declares missing, or a `nodata` that replaces that."""
    if isinstance(data, Placed):
        return Plain(_raster_cells(data, nodata), nodata, data.nodata)
    if hasattr(data, "data_vars"):
        raise InputError(f"{name} is a Dataset: choose from {', '.join(map(str, data.data_vars))}")
    if not is_data_array(data):
        return Plain(data, nodata)
    from gridfate.grid._data_arrays import cells_of

    values, declared = cells_of(data, name, nodata, volume)
    # A packed array is compared with `nodata` as it is stored, and so only once.
    return Plain(values, None if data.dtype.kind in "iuf" else nodata, declared)


def compass_of(data: Any) -> Compass:
    if isinstance(data, Placed):
        return Compass.of_georef(data.georef)
    if not is_data_array(data) or data.ndim < 2 or not data.size:
        return NORTH_UP
    from gridfate.grid._axes import squeezed
    from gridfate.grid._coordinates import placement_of

    return placement_of(squeezed(data)).compass


def _raster_cells(raster: Placed, replacement: Any) -> Any:
    values, marker = raster.values, raster.nodata
    if marker is None:
        return values
    if is_dask(values):
        meta = np.ma.zeros((0, 0), values.dtype)
        return values.map_blocks(_marked, marker, replacement is not None, meta=meta)
    return _marked(values, marker, replacement is not None)


def _marked(values: Any, marker: Any, dropped: bool) -> Masked:
    """A raster that was read has its mask already, but one made by hand may not."""
    if not np.ma.isMaskedArray(values):
        return masked(np.asarray(values), None if dropped else marker)
    if dropped and (cells := marked(values.data, marker)) is not None:
        return masked(values.data, None, np.ma.getmaskarray(values) & ~cells)
    return np.ma.asarray(values)
