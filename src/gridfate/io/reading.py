"""Tell formats apart, and read a grid from any of them."""

import os
import re
import uuid
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from gridfate import runtime
from gridfate._base.files import PathName
from gridfate._base.text import decode_text
from gridfate._geo.georef import Georef
from gridfate._geo.location import checked_georef
from gridfate.errors import InputError, MissingExtraError, Parameter, blaming, require
from gridfate.io._source import DECLARED, Request, Source
from gridfate.io._stored import Stored, find, unpack
from gridfate.io.memory import check_fits
from gridfate.io.raster import Raster
from gridfate.io.rasters import npy
from gridfate.io.rasters.gdal import is_gdal_name, open_gdal, opened
from gridfate.io.rasters.netcdf import is_netcdf, open_netcdf
from gridfate.io.rasters.raw import RAW_SUFFIXES, open_raw
from gridfate.io.rasters.zarr import is_zarr, open_zarr
from gridfate.io.volumes.stacks import TIFF_MARKS, open_tiff

Reserve: TypeAlias = float | Callable[[np.dtype[Any], Georef | None], float]

TEXT_COPIES = 10  # Parsing takes up to this many times the size of the text.
_TEXT_SUFFIXES = (".txt", ".csv", ".tsv", ".asc")
_SAMPLE = 4096
# GDAL's formats that are text, or that may look like it when they are damaged.
_GDAL_SUFFIXES = re.compile(
    r"\.(tiff?|png|jpe?g|nc4?|map|vrt|xyz|gxf|grd|ers|bil|bsq|bip|flt|img|hgt|sdat|pgm|rst|adf)"
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_GDAL_TEXT = re.compile(r"\s*(<VRTDataset|<\?xml|DSAA\s)")
_NETCDF_NAME = re.compile(r'NETCDF:(?:"(.+)"|((?:\w:)?[^:]+))(?::/*(.+))?', re.IGNORECASE)


def read(
    path: PathName,
    *,
    band: int | str | None = None,
    nodata: float | str | None = DECLARED,
    header: bool | None = None,
    crs: str | None = None,
    chunks: int | None = None,
    reserve: Reserve = 0,
    volume: bool = False,
    shape: Sequence[int] | None = None,
    dtype: DTypeLike | None = None,
) -> Raster:
    """Read a grid: what GDAL reads, NetCDF, Zarr, NumPy's files, text or raw cells, zipped or not.

    Parameters
    ----------
    path : str or path-like
        A file, a folder, one of GDAL's own names, or ``"-"`` for standard input.
    band : int or str, optional
        The number or name of a band, page, variable or member of an archive, if there are several,
        or two of those as in ``"variable:number"``. ``"rgb"`` reads each colour of a picture as
        the class ``0xRRGGBB``.
    nodata : float, str or None, optional
        Replaces the value that the file declares. ``None`` drops it, and any mask.
    header : bool, optional
        Whether a text grid begins with a header, such as a judge's ``N M``. By default this is
        worked out, and a file that could be read either way is refused.
    crs : str, optional
        The coordinate system, for a file that has none or a wrong one.
    chunks : int, optional
        Read nothing yet, and give a Dask array of square tiles of this side.
    reserve : float or callable, default 0
        Bytes for each cell that the coming work needs, or a function from the grid's dtype and
        `Georef` to them. A grid that would not fit in memory with them is refused from its header.
    volume : bool, default False
        Read three axes: pages, bands or the first axis are planes. `band` then chooses among
        volumes, such as variables, channels or times.
    shape : sequence of int, optional
        With `dtype`, read raw cells: ``(rows, cols)`` or ``(planes, rows, cols)``.
    dtype : str or numpy.dtype, optional
        The type of raw cells, such as ``"uint16"``: little-endian unless it starts with ``>``.

    Returns
    -------
    Raster
        The cells, with nodata masked, and what the file says about them.

    Raises
    ------
    InputError
        If the file is damaged, or holds several grids and `band` chooses none.
    TooLargeError
        If the grid would not fit in memory.
    """
    request = Request(None if band is None else str(band), nodata, header, volume)
    if volume and chunks is not None:
        raise InputError("a volume cannot be read in ", Parameter("chunks"))
    with blaming(path):
        if shape is None and dtype is None:
            source = _open(os.fspath(path), request)
        else:
            source = open_raw(find(path), request, shape, dtype)
        about = source.about
        georef = about.georef
        rows, cols = about.shape[-2:]
        if crs is not None:
            if georef is None:
                raise InputError("it has no place on a map, so a coordinate system cannot apply")
            georef = georef.with_crs(crs)
        georef = checked_georef(georef, (rows, cols))
        if chunks is None:
            work = reserve(about.dtype, georef) if callable(reserve) else reserve
            whole = (1, *about.shape)[-3:] if volume else about.shape
            check_fits(whole, about.dtype.itemsize + 1 + work)
            values = source.read(slice(0, rows), slice(0, cols)).reshape(whole)
        else:
            values = _in_chunks(source, chunks)
    spacing, unit, voxel_notes = about.voxel
    notes = about.notes + voxel_notes
    if volume and len(values) == 1:
        notes += ("a volume of only one plane",)
    return Raster(values, georef, about.nodata, about.encoding, notes, spacing, unit)


def _open(name: str, request: Request) -> Source:
    path = Path(name)
    if not os.path.lexists(name) and is_gdal_name(name):
        named = _NETCDF_NAME.fullmatch(name)
        if named is None or not Path(named[1] or named[2]).is_file():
            return open_gdal(name, request)
        band = f"{named[3]}:{request.band or ''}" if named[3] else request.band
        return open_netcdf(Path(named[1] or named[2]).absolute(), request._replace(band=band))
    if name != "-" and path.is_dir():
        folder = path.absolute()
        return open_zarr(folder, request) if is_zarr(folder) else open_gdal(str(folder), request)

    stored, band = unpack(find(name), request.band)
    request = request._replace(band=band)
    if not (start := stored.start(_SAMPLE)):
        raise InputError("it is empty")
    if start.startswith(npy.MARK) or stored.suffix == ".npy":
        return npy.open_npy(stored.path or stored.whole(2), request)
    if is_netcdf(start, stored.suffix):
        return open_netcdf(stored.path or stored.whole(2), request)
    if stored.for_gdal and start.startswith(TIFF_MARKS):
        return open_tiff(stored, stored.for_gdal, start, request)
    is_raw = stored.suffix in RAW_SUFFIXES and _CONTROL.search(start.decode("latin-1"))
    if stored.for_gdal and is_raw:
        _check_described(stored.for_gdal)
    sample = decode_text(start)
    is_text = stored.suffix in _TEXT_SUFFIXES or _looks_like_text(sample)
    for_gdal = _GDAL_SUFFIXES.fullmatch(stored.suffix) or _GDAL_TEXT.match(sample)
    if stored.for_gdal and (for_gdal or not is_text):
        return open_gdal(stored.for_gdal, request, stored.size)
    if _CONTROL.search(sample) and not stored.for_gdal:
        raise InputError("this is not text, NetCDF or NumPy's, so it must be read from a file")
    return _open_text(stored, sample, request)


def _check_described(name: str) -> None:
    """Refuse raw cells, unless GDAL finds a header beside them."""
    try:
        with opened(name):
            return
    except (InputError, MissingExtraError):
        needs = Parameter("shape"), " and ", Parameter("dtype")
        raise InputError("nothing says what it holds. If it is raw cells, pass ", *needs) from None


def _open_text(stored: Stored, sample: str, request: Request) -> Source:
    from gridfate.io.text import esri, grass  # Other formats start sooner without these.
    from gridfate.io.text.grids import open_text
    from gridfate.io.text.prj import with_prj

    if request.band not in (None, "1"):
        raise InputError("a text grid has only band 1")
    if shape := esri.promised_shape(sample) or grass.promised_shape(sample):
        check_fits(shape, 16)
    text = decode_text(stored.whole(TEXT_COPIES))
    grid = (
        esri.open_esri(text, request) or grass.open_grass(text, request) or open_text(text, request)
    )
    if grid.georef and (prj := stored.beside(".prj")) is not None:
        return replace(grid, georef=with_prj(grid.georef, prj))
    return grid


def _looks_like_text(sample: str) -> bool:
    """Raw 16-bit cells can pass for UTF-16, but not for lines of it."""
    return not _CONTROL.search(sample) and (sample.isascii() or "\n" in sample)


def _in_chunks(source: Source, side: int) -> Any:
    array = require("dask.array", "dask", "reading in chunks")
    return array.map_blocks(
        partial(_read_block, source),
        chunks=array.core.normalize_chunks(side, source.about.shape),
        meta=np.ma.zeros((0, 0), source.about.dtype),
        # Under a name made from the arguments, a cluster would serve a file's old cells.
        name=f"read-{uuid.uuid4().hex}",
    )


def _read_block(source: Source, block_info: Any = None) -> Any:
    with runtime.single_threaded():  # One task of many, which reports no progress of its own.
        return source.read(*(slice(*ends) for ends in block_info[None]["array-location"]))
