"""Write a raster as GeoTIFF or ``.npy``."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from gridfate import runtime
from gridfate._files import PathName, replacing
from gridfate.errors import InputError, require
from gridfate.grid import NEVER, Array, equal_to
from gridfate.io.georef import Georef

RASTER_SUFFIXES = (".tif", ".tiff", ".npy")
BLOCK = 256


def write_raster(
    path: PathName,
    values: Any,
    georef: Georef | None = None,
    *,
    nodata: float | None = None,
    overwrite: bool = False,
) -> None:
    """Write a raster as compressed GeoTIFF or as ``.npy``, whole or not at all.

    Masked cells, and `NEVER` in a raster of years, are written as `nodata`. By default that is
    NaN among floats, and -1 among integers unless some are negative.
    """
    with replacing(path, overwrite, RASTER_SUFFIXES) as partial:
        is_npy = Path(path).suffix.lower() == ".npy"
        grid, nodata = _filled(np.ma.asarray(values), nodata, is_npy)
        with partial.open("wb") as stream:
            if is_npy:
                np.save(stream, grid)
            else:
                _write_geotiff(stream, grid, georef, nodata)
    drop_sidecars(path)


def _filled(values: Any, nodata: Any, is_npy: bool) -> tuple[Array, Any]:
    if values.ndim != 2 or values.dtype.kind not in "biuf":
        raise InputError(f"a raster is a 2-D grid of numbers, not {values.shape} of {values.dtype}")
    stored = {"?": np.uint8, "e": np.float32}.get(values.dtype.char, values.dtype.newbyteorder("="))
    grid, missing = np.asarray(values.data, stored), np.ma.getmaskarray(values)
    if grid.dtype == np.int32:
        missing = missing | (grid == NEVER)
    if nodata is not None and grid.dtype.kind != "f":
        with np.errstate(invalid="ignore"):
            fits = equal_to(np.array([nodata]).astype(grid.dtype), nodata)[0]
        nodata = nodata if fits else None  # Then no cell holds it either.
    if not missing.any():
        return grid, nodata
    if nodata is None:
        grid, nodata = _room_for_nodata(grid, grid[~missing], is_npy)
    return np.where(missing, grid.dtype.type(nodata), grid), nodata


def _room_for_nodata(grid: Array, valid: Array, is_npy: bool) -> tuple[Array, Any]:
    """The grid in a type that has a value to spare, and that value."""
    if grid.dtype.kind == "f":
        return grid, np.nan
    lowest, highest = int(valid.min(initial=0)), int(valid.max(initial=0))
    if lowest >= 0 and highest < 2**63:
        return grid.astype(f"i{min(8, grid.itemsize * (1 + (grid.dtype.kind == 'u')))}"), -1
    if not is_npy and lowest > np.iinfo(grid.dtype).min and grid.itemsize < 8:
        return grid, np.iinfo(grid.dtype).min
    if max(-lowest, highest) > 2**53:
        raise InputError("these integers leave no safe value for nodata: name one")
    return grid.astype(np.float64), np.nan


def geotiff_profile(
    shape: tuple[int, ...], dtype: np.dtype[Any], georef: Georef | None, nodata: Any
) -> dict[str, Any]:
    rasterio = require("rasterio", "geo", "GeoTIFF")
    if 0 in shape:
        raise InputError("a GeoTIFF cannot be empty: write .npy")
    place = {"transform": rasterio.Affine(*georef.transform), "crs": georef.crs} if georef else {}
    layout = {"tiled": True, "blockxsize": BLOCK, "blockysize": BLOCK, "bigtiff": "if_safer"}
    packing = {"compress": "deflate", "zlevel": 1, "predictor": 3 if dtype.kind == "f" else 2}
    band = {"height": shape[0], "width": shape[1], "count": 1, "dtype": dtype, "nodata": nodata}
    return {"driver": "GTiff", **band, **place, **layout, **packing}


@contextmanager
def quiet_gdal() -> Iterator[Any]:
    """Rasterio, with no complaint about a grid that has no place on a map."""
    rasterio = require("rasterio", "geo", "GeoTIFF")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
        yield rasterio


def _write_geotiff(stream: Any, grid: Array, georef: Georef | None, nodata: Any) -> None:
    # GDAL does not always report a full disk, so it writes to memory and Python writes the file.
    profile = geotiff_profile(grid.shape, grid.dtype, georef, nodata)
    with quiet_gdal() as rasterio, rasterio.MemoryFile() as memory:
        with memory.open(**profile) as target:
            for rows in runtime.in_turn("writing", runtime.slices(0, len(grid), BLOCK)):
                target.write(grid[rows], 1, window=((rows.start, rows.stop), (0, grid.shape[1])))
        stream.write(memory.getbuffer())


def drop_sidecars(path: PathName) -> None:
    """GDAL would apply the statistics, overviews and mask of a replaced file to the new one."""
    if Path(path).suffix.lower() in (".tif", ".tiff"):
        for ending in (".aux.xml", ".ovr", ".msk"):
            Path(f"{path}{ending}").unlink(missing_ok=True)
