"""The coordinate system of an ASCII grid, from the ``.prj`` file beside it."""

from contextlib import suppress

from gridfate._base.text import decode_text
from gridfate._geo.georef import Georef
from gridfate.errors import InputError, MissingExtraError, Parameter, require, warn

_ONE_CELL = b"ncols 1\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n0\n"


def with_prj(georef: Georef, content: bytes) -> Georef:
    """A system that cannot be read costs a warning, and never the grid."""
    try:
        return _applied(georef, decode_text(content).strip())
    except (InputError, MissingExtraError) as error:
        warn(f"its .prj file is left out: {error}. To name a system, pass ", Parameter("crs"))
        return georef


def _applied(georef: Georef, text: str) -> Georef:
    if not text:
        raise InputError("it is empty")
    rasterio = require("rasterio", "geo", "a coordinate system")
    # GDAL reads Arc/Info's old style only beside a grid, so it gets one of a single cell.
    with rasterio.MemoryFile(text.encode(), filename="grid.prj") as prj:
        folder = prj.name.split("/")[-2]
        with (
            suppress(rasterio.errors.RasterioError, ValueError),
            rasterio.MemoryFile(_ONE_CELL, dirname=folder, filename="grid.asc") as grid,
            grid.open() as opened,
        ):
            if opened.crs and (opened.crs.is_geographic or opened.crs.is_projected):
                unit = opened.transform.a  # Not 1 if the file counts seconds of arc.
                code = None if "[" in text else opened.crs.to_epsg()  # The old style has no name.
                placed = Georef(tuple(unit * term for term in georef.transform))
                return placed.with_crs(f"EPSG:{code}" if code else opened.crs.to_wkt())
    return georef.with_crs(text)
