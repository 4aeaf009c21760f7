"""Read a grid from a file of any format, whole or in chunks."""

import os
import uuid
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from gridfate import runtime
from gridfate._base.files import PathName
from gridfate._geo.georef import Georef
from gridfate._geo.location import checked_georef
from gridfate.errors import InputError, Parameter, blaming, require
from gridfate.grid import as_flag, brief
from gridfate.grid._markers import as_markers
from gridfate.io._opening import open_source
from gridfate.io._source import DECLARED, Request, Source
from gridfate.io._stored import find
from gridfate.io.memory import check_fits
from gridfate.io.raster import Raster
from gridfate.io.rasters.raw import open_raw

Reserve: TypeAlias = float | Callable[[np.dtype[Any], Georef | None], float]


def read(
    path: PathName,
    *,
    band: int | str | None = None,
    nodata: float | str | Sequence[float | str] | None = DECLARED,
    header: bool | None = None,
    crs: str | None = None,
    chunks: int | None = None,
    reserve: Reserve = 0,
    volume: bool = False,
    shape: Sequence[int] | None = None,
    dtype: DTypeLike | None = None,
    text_encoding: str | None = None,
) -> Raster:
    """Read a grid: what GDAL reads, NetCDF, Zarr, a scan, NumPy's files, text or raw cells.

    Parameters
    ----------
    path : str or path-like
        A file, zipped or not, one of GDAL's own names, or ``"-"`` for standard input. A folder is a
        mosaic of its tiles or, with `volume`, a stack of its slices.
    band : int or str, optional
        The number or name of a band, page, variable or member of an archive, if there are several,
        or two of those as in ``"variable:number"``. ``"rgb"`` reads each colour of a picture as
        the class ``0xRRGGBB``.
    nodata : float, str, sequence of those, or None, optional
        One value or several, in place of what the file declares. ``None`` drops that, and any mask.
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
        With `dtype`, read raw cells: ``(rows, cols)`` or ``(planes, rows, cols)``, which is a
        volume unless `band` picks one plane.
    dtype : str or numpy.dtype, optional
        The type of raw cells, such as ``"uint16"``: little-endian unless it starts with ``>``.
    text_encoding : str, optional
        The encoding of a text grid that is not in Unicode, such as ``"cp1252"``.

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
    volume = as_flag(volume, "volume")
    if band is not None and np.ndim(band):
        raise InputError(Parameter("band"), f" must be one number or name, not {brief(band)}")
    if isinstance(shape, Sequence) and len(shape) == 3 and shape[0] != 1 and band is None:
        volume = True
    request = Request(None if band is None else str(band), nodata, header, volume, text_encoding)
    if volume and chunks is not None:
        raise InputError("a volume cannot be read in ", Parameter("chunks"))
    with blaming(path):
        if shape is None and dtype is None:
            source = open_source(os.fspath(path), request)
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
    marker = next(iter(as_markers(about.nodata)), None)
    return Raster(values, georef, marker, about.encoding, notes, spacing, unit, *about.vertical)


def _in_chunks(source: Source, side: int) -> Any:
    array = require("dask.array", "dask", "reading in chunks")
    try:
        chunks = array.core.normalize_chunks(side, source.about.shape)
    except (ValueError, TypeError, ZeroDivisionError):
        wanted = f" must be a whole number of cells from 1, not {brief(side)}"
        raise InputError(Parameter("chunks"), wanted) from None
    return array.map_blocks(
        partial(_read_block, source),
        chunks=chunks,
        meta=np.ma.zeros((0, 0), source.about.dtype),
        # Under a name made from the arguments, a cluster would serve a file's old cells.
        name=f"read-{uuid.uuid4().hex}",
    )


def _read_block(source: Source, block_info: Any = None) -> Any:
    with runtime.single_threaded():  # One task of many, which reports no progress of its own.
        return source.read(*(slice(*ends) for ends in block_info[None]["array-location"]))
