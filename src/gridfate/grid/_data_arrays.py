"""The cells of an xarray DataArray, masked and unpacked."""

from typing import Any

import numpy as np

from gridfate.errors import InputError, blaming, warn
from gridfate.grid._attributes import packing_of
from gridfate.grid._axes import squeezed
from gridfate.grid._cells import is_dask
from gridfate.grid._markers import as_markers
from gridfate.grid._packing import Packing


def cells_of(data: Any, name: str, nodata: Any, volume: bool = False) -> tuple[Any, Any]:
    """A DataArray's masked and unpacked cells, and the nodata value that it declared."""
    array = squeezed(data)
    if array.ndim > (3 if volume else 2):
        sizes = ", ".join(f"{dim}: {size}" for dim, size in array.sizes.items())
        wanted = "2 or 3 dimensions" if volume else "2 dimensions"
        raise InputError(f"{name} must have {wanted}, but has ({sizes}): select one grid")
    if array.dtype.kind not in "iuf":
        return array.data, None
    with blaming(name):
        markers = None if nodata is None else as_markers(nodata)
        packing = packing_of(array.dtype, array.attrs, array.encoding, markers)
        # Arithmetic drops the encoding but keeps the attributes, whose bounds may then be stale.
        if array.dtype.kind == "f" and not array.encoding.keys() & {"dtype", "rasterio_dtype"}:
            low, high = packing.valid
            packing = packing._replace(valid=Packing().valid)
            dropped = packing.valid != (low, high)
            if dropped and not is_dask(array) and ((array < low) | (array > high)).any():
                warn("its valid range is not applied, since its values may have been computed anew")
        return _unpacked(array.data, packing), packing.nodata


def _unpacked(values: Any, packing: Packing) -> Any:
    if not is_dask(values):
        return packing.unpack(values)
    if packing == Packing():
        return values
    meta = np.ma.zeros((0,) * values.ndim, packing.dtype(values.dtype))
    return values.map_blocks(packing.unpack, meta=meta)
