"""Write a raster as GeoTIFF, NetCDF, Zarr or ``.npy``, and a volume as a TIFF stack too."""

import itertools
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gridfate import runtime
from gridfate._base.files import PathName, replacing
from gridfate._base.nodata import EXACT, clashes, extreme_value, fits, type_holding, with_marker
from gridfate._geo.georef import Georef
from gridfate._geo.location import locate
from gridfate._geo.spacing import as_sides
from gridfate.errors import InputError, Parameter, blaming, require, warn
from gridfate.grid import NEVER, Array, Mask, as_number, brief, is_dask
from gridfate.grid._compass import NORTH_UP
from gridfate.grid._labelled import Placed, is_data_array
from gridfate.io._source import SLAB_PLANES, STRIP_ROWS
from gridfate.io._target import Blocks, Layout
from gridfate.io.rasters.geotiff import write_crs_sidecar, write_geotiff
from gridfate.io.rasters.netcdf import write_netcdf
from gridfate.io.rasters.npy import write_npy
from gridfate.io.rasters.zarr_writing import write_from_workers, write_zarr
from gridfate.io.volumes.imagej import write_stack

WRITERS = {
    ".tif": write_geotiff,
    ".tiff": write_geotiff,
    ".nc": write_netcdf,
    ".zarr": write_zarr,
    ".npy": write_npy,
}
VOLUME_WRITERS = {".tif": write_stack, ".tiff": write_stack, ".zarr": write_zarr, ".npy": write_npy}
VOLUME_CHUNKS = SLAB_PLANES, 256, 256
RASTER_SUFFIXES = tuple(WRITERS)
TILED_SUFFIXES = tuple(suffix for suffix in WRITERS if suffix != ".npy")
MUST_NAME_A_FILL = (".nc", ".zarr")


def write_raster(
    path: PathName,
    values: Any,
    georef: Georef | None = None,
    *,
    nodata: float | None = None,
    never: int | None = NEVER,
    overwrite: bool = False,
    spacing: ArrayLike | None = None,
    unit: str | None = None,
    height_unit: str | None = None,
) -> None:
    """Write a raster as compressed GeoTIFF, NetCDF, Zarr or ``.npy``, whole or not at all.

    Parameters
    ----------
    path : str or path-like
        The file, whose name ends in ``.tif``, ``.tiff``, ``.nc``, ``.zarr`` or ``.npy``.
    values : array_like, Raster or xarray.DataArray
        The cells. A `Raster` or DataArray brings its own `georef` and `nodata`, and a `Raster`'s
        `encoding` is recorded in all but ``.npy``. A Dask array is written a few blocks at a time,
        as Zarr by the workers, and not as ``.npy``. A volume is not written as NetCDF.
    georef : Georef, optional
        The place on the map, which ``.npy`` does not record.
    nodata : float, optional
        The value for masked cells, which no other cell may then have. By default it is NaN among
        floats, and -1 among integers unless some are negative. A type too narrow for it is widened.
    never : int or None, default NEVER
        The value of a bare ``int32`` array that is written as `nodata` too. The default suits a
        raster of years; pass ``None``, or the ``never`` of a result's clock, if it may not be one.
    overwrite : bool, default False
        Whether to replace a file that exists, which is otherwise an `InputError`.
    spacing : float or sequence of float, optional
        A volume's voxel size, for all axes or for each. By default that of `values`.
    unit : str, optional
        The unit of `spacing`, such as ``"µm"``. Both are recorded in all but ``.npy``.
    height_unit : str, optional
        The unit of the values, such as ``"ft"``: by default what `values` declares. All but
        ``.npy`` record it, and whether `values` declares heights or depths.
    """
    suffix = Path(path).suffix.lower()
    if not isinstance(georef, Georef | None):
        raise InputError(f"georef must be a Georef, such as raster.georef, not {brief(georef)}")
    for name, word in (("unit", unit), ("height_unit", height_unit)):
        if not isinstance(word, str | None):
            raise InputError(f"{name} must be a name such as 'm', not {brief(word)}")
    encoding = None
    if isinstance(values, Placed):
        encoding, georef = values.encoding, georef or values.georef
    if isinstance(values, Placed) or is_data_array(values):
        never = None
    (values, _, declared), location = locate(values, "values", volume=True)
    georef = georef or location.georef
    if spacing is None:
        spacing, unit = location.spacing, unit or location.unit
    tiled = is_dask(values)
    values = values if tiled else np.ma.asarray(values)
    if values.ndim not in (2, 3) or values.dtype.kind not in "biuf":
        given = f"{values.shape} of {values.dtype}"
        raise InputError(f"a raster is a 2-D grid of numbers, or a 3-D volume, not {given}")
    sides = None
    if values.ndim == 3:
        check_volume_format(path)
        if tiled:
            raise InputError("a volume is written from memory: compute the Dask array first")
        if spacing is not None:
            with suppress(TypeError, ValueError):  # Metadata has sizes such as ["2.5"].
                spacing = np.asarray(spacing, float).squeeze().tolist()
            sides = as_sides(spacing, 3)
    if georef is None and location.compass != NORTH_UP:  # Only their order can say where north is.
        values = location.compass.upright(values)
    dtype = np.dtype({"?": "u1", "e": "f4"}.get(values.dtype.char, values.dtype.newbyteorder("=")))
    if nodata is not None:
        nodata = as_number(nodata, "nodata")
        dtype = type_holding(nodata, dtype)
    if isinstance(declared, str) or (declared is not None and not _is_portable(declared, dtype)):
        declared = None

    suffixes = TILED_SUFFIXES if tiled else RASTER_SUFFIXES
    layout = Layout(values.shape, dtype, (), georef, nodata, nodata, tiled, encoding, sides, unit)
    vertical = location.vertical._replace(unit=height_unit or location.vertical.unit)
    layout = layout._replace(vertical=vertical)
    with replacing(path, overwrite=overwrite, suffixes=suffixes) as temporary, blaming(path):
        if tiled:
            _write_tiled(temporary, suffix, values, layout, declared)
        else:
            _write_from_memory(temporary, suffix, values, layout, declared, never)
    if WRITERS[suffix] is write_geotiff and georef:
        write_crs_sidecar(Path(path), georef)


def check_volume_format(path: PathName) -> None:
    writer = VOLUME_WRITERS.get(Path(path).suffix.lower())
    if writer is None:
        raise InputError(f"{path}: a volume is written as .tif, .zarr or .npy")
    if writer is write_stack:
        require("tifffile", "geo", f"writing {path}")


def _is_portable(marker: Any, dtype: np.dtype[Any]) -> bool:
    return fits(marker, dtype) and (dtype.kind == "f" or abs(marker) <= EXACT)


def _clash(nodata: Any) -> InputError:
    cause = f"real cells hold {nodata}, so it cannot mark the missing ones: choose another "
    return InputError(cause, Parameter("nodata"))


def _write_from_memory(
    path: Path, suffix: str, values: Any, layout: Layout, declared: Any, never: int | None
) -> None:
    """Choose a nodata value and a type that holds it, and write strips of rows or planes."""
    grid, missing = np.asarray(values.data, layout.dtype), np.ma.getmaskarray(values)
    nodata = layout.nodata
    if never is not None and values.dtype == np.int32:
        missing = missing | (grid == never)
    if nodata is not None and missing.any() and clashes(nodata, grid, missing):
        raise _clash(nodata)
    if nodata is None and declared is not None and not clashes(declared, grid, missing):
        nodata = declared
    if nodata is None and missing.any():
        grid, nodata = with_marker(grid, missing, lowest_too=suffix != ".npy")
    fill = nodata
    if nodata is None and suffix in MUST_NAME_A_FILL:
        grid, fill = _with_unused_value(grid)
    chunks = VOLUME_CHUNKS if grid.ndim == 3 else (STRIP_ROWS, STRIP_ROWS)
    layout = layout._replace(dtype=grid.dtype, chunks=chunks, nodata=nodata, fill=fill)
    writers = VOLUME_WRITERS if grid.ndim == 3 else WRITERS
    writers[suffix](path, _strips(grid, missing, nodata, chunks[0]), layout)


def _strips(grid: Array, missing: Mask, nodata: Any, step: int) -> Blocks:
    for rows in runtime.in_turn("writing", runtime.slices(0, len(grid), step)):
        strip = grid[rows]
        if missing[rows].any():
            strip = np.where(missing[rows], grid.dtype.type(nodata), strip)
        yield rows, slice(0, grid.shape[1]), strip


def _with_unused_value(grid: Array) -> tuple[Array, Any]:
    """A value that no cell has, and the grid in a wider type if it uses every value of its own."""
    far = extreme_value(grid.dtype)
    if not (grid == far).any():
        return grid, far
    inward = -1 if grid.dtype.kind == "u" else 1
    used = set(np.unique(grid).tolist())
    spare = next(value for value in itertools.count(int(far), inward) if value not in used)
    return grid.astype(type_holding(spare, grid.dtype), copy=False), spare


def _write_tiled(path: Path, suffix: str, values: Any, layout: Layout, declared: Any) -> None:
    """Write a Dask array. Only its blocks, as they come, can show that nodata clashes."""
    from gridfate.tiled.computing import blocks

    nodata = declared if layout.nodata is None else layout.nodata
    fill = extreme_value(layout.dtype) if nodata is None else nodata
    layout = layout._replace(chunks=values.chunksize, nodata=nodata, fill=fill)
    prepare = partial(_filled, layout.dtype, fill)
    any_missing = any_alike = False

    def check(note: tuple[bool, bool]) -> None:
        nonlocal any_missing, any_alike
        any_missing, any_alike = any_missing or note[0], any_alike or note[1]
        if any_missing and nodata is None and layout.dtype.kind != "f":
            raise InputError("a masked Dask array of integers needs ", Parameter("nodata"))
        if any_alike and (any_missing or (nodata is None and suffix == ".nc")):
            raise _clash(fill)

    def filled() -> Blocks:
        for rows, cols, block in blocks("writing", values):
            cells, note = prepare(block)
            check(note)
            yield rows, cols, cells

    if suffix == ".zarr":
        write_from_workers(path, values, prepare, check, layout)
    else:
        WRITERS[suffix](path, filled(), layout)
    if any_alike and nodata is None and suffix in MUST_NAME_A_FILL:
        risk = f"GDAL will take the cells that hold {fill} for nodata, unless you name another "
        warn(risk, Parameter("nodata"))


def _filled(dtype: np.dtype[Any], fill: Any, block: Any) -> tuple[Array, tuple[bool, bool]]:
    """A block's cells, and whether any is missing and any other looks like `fill`."""
    cells, missing = np.asarray(block, dtype), np.ma.getmaskarray(block)
    note = bool(missing.any()), clashes(fill, cells, missing)
    return np.where(missing, dtype.type(fill), cells) if note[0] else cells, note
