"""Tell formats apart, and read a grid from any of them."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gridfate import runtime
from gridfate._files import PathName
from gridfate._text import decode_text
from gridfate.errors import InputError, require
from gridfate.io import esri, npy
from gridfate.io.gdal import open_band
from gridfate.io.memory import check_fits
from gridfate.io.raster import DECLARED, Raster, chosen_nodata, masked
from gridfate.io.text import read_text_grid
from gridfate.io.zarr import is_zarr, open_zarr

_TEXT_SUFFIXES = (".txt", ".csv", ".tsv", ".asc")
_SAMPLE = 4096
# GDAL's formats that are text, or that may look like it when they are damaged.
_GDAL_SUFFIXES = re.compile(
    r"\.(tiff?|png|jpe?g|nc4?|map|vrt|xyz|gxf|grd|ers|bil|bsq|bip|flt|img|hgt|sdat|pgm|rst)"
)
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19]")
_GDAL_TEXT = re.compile(r"\s*(<VRTDataset|<\?xml|north:|DSAA\s)")


@contextmanager
def blaming(path: PathName) -> Iterator[None]:
    """Put a file's name in front of any `InputError` from the block."""
    try:
        yield
    except InputError as error:
        name = "standard input" if os.fspath(path) == "-" else os.fspath(path)
        raise type(error)(f"{name}: {error}") from None


def read_bytes(path: PathName) -> bytes:
    return sys.stdin.buffer.read() if os.fspath(path) == "-" else Path(path).read_bytes()


def read(
    path: PathName,
    *,
    band: int | str | None = None,
    nodata: float | str | None = DECLARED,
    header: bool | None = None,
    crs: str | None = None,
    chunks: int | None = None,
    reserve: float = 0,
) -> Raster:
    """Read a grid: what GDAL reads, Zarr, ``.npy`` or text. ``"-"`` is standard input.

    Parameters
    ----------
    band
        A band's number or name, a variable, or ``"variable:number"``. It is needed if there are
        several. ``"rgb"`` reads each colour of a picture as the class ``0xRRGGBB``.
    nodata
        Replaces the value that the file declares. ``None`` drops it.
    header
        Whether a text grid begins with a header, such as a judge's ``N M``. By default this is
        worked out, and a doubt is an error.
    crs
        The coordinate system, for a file that has none or a wrong one.
    chunks
        Read nothing yet, and give a Dask array of square tiles of this side, for `drain`.
    reserve
        Bytes for each cell that the coming work needs. A grid that would not fit in memory with
        them is refused from its header.
    """
    with blaming(path):
        raster = _load(_open(Path(path), band, nodata, header, reserve), chunks, reserve)
        if crs is None:
            return raster
        if raster.georef is None:
            raise InputError("it has no place on a map, so a coordinate system cannot apply")
        return replace(raster, georef=raster.georef.with_crs(crs))


def _open(
    path: Path, band: int | str | None, nodata: Any, header: bool | None, reserve: float
) -> Any:
    """A `Raster` for text, which is read whole. For the rest, a band that reads windows."""
    # A pipe can be read only once, so it is kept whole.
    piped = None if str(path) != "-" and (path.is_file() or path.is_dir()) else read_bytes(path)
    if piped is None and path.is_dir():
        return (
            open_zarr(path, band, nodata)
            if is_zarr(path)
            else open_band(str(path.absolute()), band, nodata)
        )
    start, suffix = _sample(path, piped), path.suffix.lower()
    if not start:
        raise InputError("it is empty")
    if start.startswith(npy.MARK) or suffix == ".npy":
        return npy.open_npy(
            path.absolute() if piped is None else piped, band, chosen_nodata(nodata)
        )
    sample = _as_text(start)
    binary = sample is None and suffix not in _TEXT_SUFFIXES
    if piped is None and (
        binary or _GDAL_SUFFIXES.fullmatch(suffix) or _GDAL_TEXT.match(sample or "")
    ):
        return open_band(str(path.absolute()), band, nodata)

    if band not in (None, 1, "1"):
        raise InputError("a text grid has only band 1")
    if shape := esri.promised_shape(sample or ""):
        check_fits(shape, 16 + reserve)
    text = decode_text(path.read_bytes() if piped is None else piped)
    if shape or esri.SIGNATURE.search(text, 0, _SAMPLE):
        return _read_esri(path, text, nodata)
    nodata = chosen_nodata(nodata)
    grid, notes = read_text_grid(text, header, nodata)
    check_fits(grid.shape, reserve)
    return Raster(masked(grid, nodata), nodata=nodata, notes=notes)


def _sample(path: Path, piped: bytes | None) -> bytes:
    if piped is not None:
        return piped[:_SAMPLE]
    with path.open("rb") as stream:
        return stream.read(_SAMPLE)


def _as_text(start: bytes) -> str | None:
    try:
        text = decode_text(start)
    except InputError:
        return None
    return None if _CONTROL.search(text) else text


def _read_esri(path: Path, text: str, nodata: Any) -> Raster:
    header, lines = esri.read_header(text)
    shape, georef = esri.shape_of(header), esri.georef_of(header)
    for sidecar in (path.with_suffix(".prj"), path.with_suffix(".PRJ")):
        if sidecar.is_file():
            georef = georef.with_crs(f"ESRI::{sidecar.absolute()}")
    nodata = chosen_nodata(nodata, header.get("nodata"))
    return Raster(masked(esri.read_cells(lines, shape), nodata), georef, nodata)


def _load(source: Any, chunks: int | None, reserve: float) -> Raster:
    array = None if chunks is None else require("dask.array", "dask", "reading in chunks")
    if isinstance(source, Raster):
        if array is None:
            return source
        return replace(source, values=array.from_array(source.values, chunks, asarray=False))
    shape, dtype = source.shape, source.dtype
    if array is None:
        check_fits(shape, dtype.itemsize + 1 + reserve)
        values = source.read(slice(0, shape[0]), slice(0, shape[1]))
    else:
        layout = array.core.normalize_chunks(chunks, shape)
        values = array.map_blocks(
            partial(_read_block, source), chunks=layout, meta=np.ma.zeros((0, 0), dtype)
        )
    return Raster(values, source.georef, source.nodata, source.encoding)


def _read_block(source: Any, block_info: Any = None) -> Any:
    with runtime.single_threaded():  # One task of many, which reports no progress of its own.
        return source.read(*(slice(*ends) for ends in block_info[None]["array-location"]))
