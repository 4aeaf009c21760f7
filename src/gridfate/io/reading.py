"""Tell formats apart, and read a grid from any of them."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gridfate._files import PathName
from gridfate._text import decode_text
from gridfate.errors import InputError
from gridfate.io import esri
from gridfate.io.gdal import open_band
from gridfate.io.memory import check_fits
from gridfate.io.raster import DECLARED, Raster, masked
from gridfate.io.text import read_text_grid

_NPY_MARK = b"\x93NUMPY"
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
    reserve: float = 0,
) -> Raster:
    """Read a grid: anything that GDAL reads, ``.npy``, or text. ``"-"`` is standard input.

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
    reserve
        Bytes for each cell that the coming work needs. A grid that would not fit in memory with
        them is refused from its header.
    """
    with blaming(path):
        raster = _read_any(Path(path), band, nodata, header, reserve)
        if crs is None:
            return raster
        if raster.georef is None:
            raise InputError("it has no place on a map, so a coordinate system cannot apply")
        return replace(raster, georef=raster.georef.with_crs(crs))


def _read_any(
    path: Path, band: int | str | None, nodata: Any, header: bool | None, reserve: float
) -> Raster:
    # A pipe can be read only once, so it is kept whole.
    piped = None if str(path) != "-" and (path.is_file() or path.is_dir()) else read_bytes(path)
    start = b"\0" if piped is None and path.is_dir() else _sample(path, piped)
    if not start:
        raise InputError("it is empty")
    if start.startswith(_NPY_MARK) or path.suffix.lower() == ".npy":
        return _read_npy(path, piped, band, _given(nodata), reserve)

    sample = None
    with suppress(InputError):
        sample = decode_text(start)
    if sample and _CONTROL.search(sample):
        sample = None
    named = _GDAL_SUFFIXES.fullmatch(path.suffix.lower())
    is_text = piped is not None or path.suffix.lower() in (".txt", ".csv", ".tsv", ".asc")
    if (sample is None and not is_text) or (
        piped is None and (named or _GDAL_TEXT.match(sample or ""))
    ):
        source = open_band(str(path.absolute()), band, nodata)
        check_fits(source.shape, source.dtype.itemsize * len(source.indexes) + 1 + reserve)
        values = source.read(slice(0, source.shape[0]), slice(0, source.shape[1]))
        return Raster(values, source.georef, source.nodata, source.encoding)

    if band not in (None, 1, "1"):
        raise InputError("a text grid has only band 1")
    if shape := esri.promised_shape(sample or ""):
        check_fits(shape, 16 + reserve)
    text = decode_text(path.read_bytes() if piped is None else piped)
    if shape or esri.SIGNATURE.search(text, 0, _SAMPLE):
        return _read_esri(path, text, nodata)
    grid, notes = read_text_grid(text, header, _given(nodata))
    check_fits(grid.shape, reserve)
    return Raster(masked(grid, _given(nodata)), nodata=_given(nodata), notes=notes)


def _given(nodata: Any, declared: Any = None) -> Any:
    return declared if isinstance(nodata, str) and nodata == DECLARED else nodata


def _sample(path: Path, piped: bytes | None) -> bytes:
    if piped is not None:
        return piped[:_SAMPLE]
    with path.open("rb") as stream:
        return stream.read(_SAMPLE)


def _read_esri(path: Path, text: str, nodata: Any) -> Raster:
    header, lines = esri.read_header(text)
    shape, georef = esri.shape_of(header), esri.georef_of(header)
    for sidecar in (path.with_suffix(".prj"), path.with_suffix(".PRJ")):
        if sidecar.is_file():
            georef = georef.with_crs(f"ESRI::{sidecar.absolute()}")
    nodata = _given(nodata, header.get("nodata"))
    return Raster(masked(esri.read_cells(lines, shape), nodata), georef, nodata)


def _read_npy(
    path: Path, piped: bytes | None, band: int | str | None, nodata: Any, reserve: float
) -> Raster:
    array: Any
    try:
        if piped is None:
            array = np.lib.format.open_memmap(path, "r")
        else:
            array = np.lib.format.read_array(io.BytesIO(piped))
    except Exception as error:  # A damaged header fails in many ways inside NumPy's parser.
        raise InputError(f"not a whole .npy file of numbers: {error}") from None
    stack = array if array.ndim == 3 else array[np.newaxis]
    if stack.ndim != 3:
        raise InputError(f"a grid must have 2 dimensions, but its shape is {array.shape}")
    numbers = [str(number + 1) for number in range(len(stack))]
    if (choice := str(1 if band is None and len(stack) == 1 else band)) not in numbers:
        raise InputError(f"its shape is {array.shape}; choose with --band: 1 to {len(stack)}")
    check_fits(stack.shape[1:], stack.itemsize + 1 + reserve)
    grid = np.array(stack[int(choice) - 1], np.str_ if stack.dtype.kind == "S" else None)
    return Raster(masked(grid, nodata), nodata=nodata)
