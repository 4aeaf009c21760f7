"""Give missing cells a value that no real cell has."""

from typing import Any

import numpy as np

from gridfate.errors import InputError
from gridfate.grid import Array, Mask, cast, either, equal_to, is_dask

EXACT = 2**53  # Up to here, a float64 holds every whole number.


def fits(marker: Any, dtype: np.dtype[Any]) -> bool:
    """Whether a type holds a marker. Rounding to a real type is allowed, as for any level."""
    if dtype.kind != "f":
        return bool(marker % 1 == 0 and np.iinfo(dtype).min <= marker <= np.iinfo(dtype).max)
    return bool(np.isclose(float(cast(marker, dtype)), float(marker), 1e-5, 0, equal_nan=True))


def type_holding(marker: Any, dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The narrowest type that holds both a marker and every value of a type."""
    for wider in (dtype, *(np.dtype(code) for code in ("i2", "i4", "i8", "f4", "f8"))):
        rounds = dtype.kind != "f" and dtype.itemsize == 8 and wider.kind == "f"
        if np.can_cast(dtype, wider) and not rounds and fits(marker, wider):
            return wider
    raise InputError(f"no type holds both {dtype} cells and the nodata value {marker}")


def clashes(marker: Any, grid: Array, missing: Mask) -> bool:
    """Whether a reader would take a real cell for a marker. GDAL allows floats some rounding."""
    if grid.dtype.kind != "f":
        return bool((equal_to(grid, marker) & ~missing).any())
    with np.errstate(over="ignore"):
        return bool((np.isclose(grid, cast(marker, grid.dtype), 5e-7, 0) & ~missing).any())


def with_marker(grid: Array, missing: Mask, lowest_too: bool = True) -> tuple[Array, Any]:
    """The grid in a type that has a value to spare for nodata, and that value.

    It is NaN or -1 if it can be, and else the type's lowest value if `lowest_too`.
    """
    if grid.dtype.kind == "f":
        return grid, np.nan
    lowest = int(grid.min(initial=0, where=~missing))
    highest = int(grid.max(initial=0, where=~missing))
    if lowest >= 0 and highest < 2**63:
        size = min(2 * grid.itemsize, 8) if grid.dtype.kind == "u" else grid.itemsize
        return grid.astype(f"i{size}", copy=False), -1
    if lowest_too and lowest > np.iinfo(grid.dtype).min and grid.itemsize < 8:
        return grid, np.iinfo(grid.dtype).min
    if max(-lowest, highest) > EXACT:
        raise InputError("these integers leave no safe value for nodata: name one")
    return grid.astype(np.float64), np.nan


def extreme_value(dtype: np.dtype[Any]) -> Any:
    """The value of a type that real cells are least likely to have."""
    if dtype.kind == "f":
        return np.nan
    return np.iinfo(dtype).max if dtype.kind == "u" else np.iinfo(dtype).min


def fill_missing(raster: Any, missing: Any, never: int | None) -> tuple[Any, Any]:
    """A raster whose masked, `missing` and `never` cells hold one nodata value, and that value.

    Where those cells have a value to themselves already, as 0 among basins, they keep it. A plain
    mask is left as it is.
    """
    if raster.dtype.kind == "b" and not np.ma.is_masked(raster):
        return raster, None
    if is_dask(raster):
        dtype = np.result_type(raster.dtype, np.int8)
        marker = extreme_value(dtype)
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
    grid, marker = with_marker(grid, hidden)
    return np.where(hidden, grid.dtype.type(marker), grid), marker
