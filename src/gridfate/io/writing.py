"""Write a raster as GeoTIFF, NetCDF, Zarr or ``.npy``, and a volume as a TIFF stack too."""

import itertools
from collections.abc import Sequence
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
from gridfate._geo.sides import as_sides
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
BAND_CHUNKS = 1, 512, 512  # A strip of so many rows is copied from all bands at once.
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
    bands: Sequence[str] | None = None,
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
        A volume's voxel size, for all axes or for each. By default that of `values`. With this, a
        flat TIFF that lies on no map is written for ImageJ, as a volume is.
    unit : str, optional
        The unit of `spacing`, such as ``"µm"``. Both are recorded in all but ``.npy``.
    height_unit : str, optional
        The unit of the values, such as ``"ft"``: by default what `values` declares. All but
        ``.npy`` record it, and whether `values` declares heights or depths.
    bands : sequence of str, optional
        A different name for each band, which all but ``.npy`` record. `values` is then as many 2-D
        rasters of one shape and type, in a sequence or a 3-D array. They lie on one map and share
        one `nodata`, and the first gives whatever a `Raster` or DataArray brings.
    """
    suffix = Path(path).suffix.lower()
    if not isinstance(georef, Georef | None):
        raise InputError(f"georef must be a Georef, such as raster.georef, not {brief(georef)}")
    for name, word in (("unit", unit), ("height_unit", height_unit)):
        if not isinstance(word, str | None):
            raise InputError(f"{name} must be a name such as 'm', not {brief(word)}")
    names = () if bands is None else _as_names(bands)
    values, *others = _as_bands(values, len(names)) if names else [values]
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
    others = [location.companion(other, "a band", np.shape(values)) for other in others]
    layers = [layer if is_dask(layer) else np.ma.asarray(layer) for layer in (values, *others)]
    values = layers[0]
    if names:
        _check_alike(layers)
    if values.ndim not in (2, 3) or values.dtype.kind not in "biuf":
        given = f"{values.shape} of {values.dtype}"
        raise InputError(f"a raster is a 2-D grid of numbers, or a 3-D volume, not {given}")
    if values.ndim == 3:
        check_volume_format(path)
        if tiled:
            raise InputError("a volume is written from memory: compute the Dask array first")
    is_slice = values.ndim == 2 and suffix in (".tif", ".tiff") and not (georef or names or tiled)
    sides = None
    if spacing is not None and (values.ndim == 3 or is_slice):
        with suppress(TypeError, ValueError):  # Metadata has sizes such as ["2.5"].
            spacing = np.asarray(spacing, float).squeeze().tolist()
        is_of_volume = is_slice and isinstance(spacing, list) and len(spacing) == 3
        sides = as_sides(spacing, 3 if is_of_volume else values.ndim)[-values.ndim :]
    if georef is None and location.compass != NORTH_UP:  # Only their order can say where north is.
        layers = [location.compass.upright(layer) for layer in layers]
    if sides and is_slice:  # As a stack of one, since ImageJ opens no TIFF that has tiles.
        layers, sides = [layers[0][np.newaxis]], (sides[0], *sides)
    dtype = np.dtype({"?": "u1", "e": "f4"}.get(values.dtype.char, values.dtype.newbyteorder("=")))
    if nodata is not None:
        nodata = as_number(nodata, "nodata")
        dtype = type_holding(nodata, dtype)
    if isinstance(declared, str) or (declared is not None and not _is_portable(declared, dtype)):
        declared = None

    suffixes = TILED_SUFFIXES if tiled else RASTER_SUFFIXES
    shape = (len(names), *layers[0].shape) if names else layers[0].shape
    layout = Layout(shape, dtype, (), georef, nodata, nodata, tiled, encoding, sides, unit)
    vertical = location.vertical._replace(unit=height_unit or location.vertical.unit)
    layout = layout._replace(vertical=vertical, bands=names)
    with replacing(path, overwrite=overwrite, suffixes=suffixes) as temporary, blaming(path):
        if tiled:
            _write_tiled(temporary, suffix, layers, layout, declared)
        else:
            _write_from_memory(temporary, suffix, layers, layout, declared, never)
    if WRITERS[suffix] is write_geotiff and georef:
        write_crs_sidecar(Path(path), georef)


def check_volume_format(path: PathName) -> None:
    writer = VOLUME_WRITERS.get(Path(path).suffix.lower())
    if writer is None:
        raise InputError(f"{path}: a volume is written as .tif, .zarr or .npy")
    if writer is write_stack:
        require("tifffile", "geo", f"writing {path}")


def _as_names(bands: Any) -> tuple[str, ...]:
    """Names that every format keeps as they are, and by which `read` finds the right band."""
    listed = isinstance(bands, Sequence | np.ndarray) and not isinstance(bands, str)
    names = tuple(bands) if listed and np.iterable(bands) else ()
    if not names:
        raise InputError(f"bands must be a sequence of one or more names, not {brief(bands)}")
    numbers = [str(number) for number in range(1, len(names) + 1)]
    for number, name in zip(numbers, names, strict=True):
        if not (isinstance(name, str) and name and name.isprintable() and name == name.strip()):
            wanted = "printable text with no space at its ends"
            raise InputError(f"the name of band {number} must be {wanted}, not {brief(name)}")
        if name in names[: int(number) - 1]:
            raise InputError(f"several bands are named {brief(name)}: give each its own name")
        if name != number and name in numbers:
            raise InputError(f"band {number} is named {name}, another's number: add a word to it")
    return tuple(map(str, names))


def _as_bands(values: Any, count: int) -> list[Any]:
    is_stack = getattr(values, "ndim", None) == 3 and not isinstance(values, Placed)
    if not (is_stack or isinstance(values, Sequence)):
        wanted = "a sequence of 2-D rasters or a 3-D array"
        raise InputError(f"with bands, values must be {wanted}, not {brief(values)}")
    if len(values) != count:
        raise InputError(f"bands must name each raster, but has {count} for {len(values)}")
    return list(values)


def _check_alike(layers: list[Any]) -> None:
    kinds = [
        f"{one.shape} of {one.dtype.name}{' in Dask' if is_dask(one) else ''}" for one in layers
    ]
    if layers[0].ndim != 2 or len(set(kinds)) > 1:
        given = " and ".join(dict.fromkeys(kinds))
        raise InputError(f"bands must be 2-D rasters of one shape and type, not {given}")


def _is_portable(marker: Any, dtype: np.dtype[Any]) -> bool:
    return fits(marker, dtype) and (dtype.kind == "f" or abs(marker) <= EXACT)


def _clash(nodata: Any) -> InputError:
    cause = f"real cells hold {nodata}, so it cannot mark the missing ones: choose another "
    return InputError(cause, Parameter("nodata"))


def _write_from_memory(
    path: Path, suffix: str, layers: list[Any], layout: Layout, declared: Any, never: int | None
) -> None:
    """Choose a nodata value and a type that holds it, and write strips of rows or planes.

    `layers` are the bands, or else the one grid or volume. They are never copied all at once.
    """
    dtype, nodata = layout.dtype, layout.nodata
    parts = [(np.asarray(layer.data), _missing(layer, never)) for layer in layers]
    any_missing = any(missing.any() for _, missing in parts)

    def is_taken(marker: Any) -> bool:
        return any(clashes(marker, np.asarray(grid, dtype), missing) for grid, missing in parts)

    if nodata is not None and any_missing and is_taken(nodata):
        raise _clash(nodata)
    if nodata is None and declared is not None and not is_taken(declared):
        nodata = declared
    if nodata is None and any_missing:
        dtype, nodata = _marker_for(parts, dtype, lowest_too=suffix != ".npy")
    fill = nodata
    if nodata is None and suffix in MUST_NAME_A_FILL:
        dtype, fill = _unused_value([grid for grid, _ in parts], dtype)
    volume = layers[0].ndim == 3
    chunks = VOLUME_CHUNKS if volume else BAND_CHUNKS if layout.bands else (STRIP_ROWS, STRIP_ROWS)
    layout = layout._replace(dtype=dtype, chunks=chunks, nodata=nodata, fill=fill)
    writers = VOLUME_WRITERS if volume else WRITERS
    writers[suffix](path, _strips(parts, layout), layout)


def _missing(layer: Any, never: int | None) -> Mask:
    missing: Mask = np.ma.getmaskarray(layer)
    if never is not None and layer.dtype == np.int32:
        missing = missing | (layer.data == never)
    return missing


def _strips(parts: list[tuple[Array, Mask]], layout: Layout) -> Blocks:
    shape, step = parts[0][0].shape, layout.chunks[1 if layout.bands else 0]
    for rows in runtime.in_turn("writing", runtime.slices(0, shape[0], step)):
        strips = np.array([grid[rows] for grid, _ in parts], layout.dtype)
        for strip, (_, missing) in zip(strips, parts, strict=True):
            if missing[rows].any():
                strip[missing[rows]] = layout.dtype.type(layout.nodata)
        yield rows, slice(0, shape[1]), strips if layout.bands else strips[0]


def _marker_for(
    parts: list[tuple[Array, Mask]], dtype: np.dtype[Any], lowest_too: bool
) -> tuple[np.dtype[Any], Any]:
    """A type and a nodata value that suit all bands. Only their least and greatest cells matter."""
    if dtype.kind == "f":
        return dtype, np.nan
    ends = [end(grid, initial=0, where=~gaps) for grid, gaps in parts for end in (np.min, np.max)]
    widened, marker = with_marker(np.array(ends, dtype), np.zeros(len(ends), bool), lowest_too)
    return widened.dtype, marker


def _unused_value(grids: list[Array], dtype: np.dtype[Any]) -> tuple[np.dtype[Any], Any]:
    """The type, or a wider one if the cells use all its values, and a value that no cell has."""
    far = extreme_value(dtype)
    if not any((grid == far).any() for grid in grids):
        return dtype, far
    inward = -1 if dtype.kind == "u" else 1
    used = {value for grid in grids for value in np.unique(grid).tolist()}
    spare = next(value for value in itertools.count(int(far), inward) if value not in used)
    return type_holding(spare, dtype), spare


def _write_tiled(path: Path, suffix: str, layers: list[Any], layout: Layout, declared: Any) -> None:
    """Write Dask arrays. Only their blocks, as they come, can show that nodata clashes."""
    from gridfate.tiled.computing import blocks, stacked

    nodata = declared if layout.nodata is None else layout.nodata
    fill = extreme_value(layout.dtype) if nodata is None else nodata
    chunks = (1, *layers[0].chunksize) if layout.bands else layers[0].chunksize
    layout = layout._replace(chunks=chunks, nodata=nodata, fill=fill)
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
        for rows, cols, block in blocks("writing", stacked(layers) if layout.bands else layers[0]):
            cells, note = prepare(block)
            check(note)
            yield rows, cols, cells

    if suffix == ".zarr":
        write_from_workers(path, layers, prepare, check, layout)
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
