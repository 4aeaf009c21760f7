"""ESRI ASCII grids.

GDAL reads these too, but it takes a stray word for 0, ignores surplus values and rounds to
float32, all in silence.
"""

import re

from gridfate._geo.georef import Georef
from gridfate.errors import InputError, Parameter, plural, warn
from gridfate.grid._packing import masked
from gridfate.io._source import InMemory, Request
from gridfate.io.text.keyed import Keyed, promised, top_of

USUAL_NODATA = -9999
_SIGNATURE = re.compile(r"\n[ \t]*+(?:n(?:cols|rows)[ \t]++\d|xllc(?:orner|enter)[,;])", re.I)
_KEY = re.compile(
    r"\s*+(ncols|nrows|[xy]llc(?:orner|enter)|cellsize|dx|dy|nodata)(?:_value)?[\s,;]", re.I
)


def promised_shape(start: str) -> tuple[int, int] | None:
    """The size that the start of a file claims, if it is such a grid."""
    return promised(start, r"nrows[ \t]", r"ncols[ \t]")


def open_esri(text: str, request: Request) -> InMemory | None:
    """The grid, or ``None`` if the text does not begin as one."""
    if not _SIGNATURE.search(top_of(text)):
        return None
    file = Keyed(text, _KEY, "ESRI")
    shape = file.count("nrows"), file.count("ncols")
    georef = _georef(file, shape[0])
    nodata = request.marker(file.number("nodata") if "nodata" in file else None)
    values, missing = file.cells(shape, nodata)
    undeclared = request.as_declared and "nodata" not in file
    if undeclared and (count := int((values == USUAL_NODATA).sum())):
        warn(
            f"the header has no NODATA_value, so {USUAL_NODATA} was read as data in "
            f"{plural(count, 'cell')}. If it marks missing cells, pass ",
            Parameter("nodata", USUAL_NODATA),
            ".",
        )
    return InMemory(masked(values, nodata, missing), georef, nodata, file.notes)


def _georef(file: Keyed, rows: int) -> Georef:
    dx, dy = (float(file.number(name if name in file else "cellsize")) for name in ("dx", "dy"))
    if not (dx > 0 and dy > 0):
        raise InputError("the ESRI header's cell size is not positive")
    return Georef((dx, 0, _corner(file, "x", dx), 0, -dy, _corner(file, "y", dy) + dy * rows))


def _corner(file: Keyed, axis: str, size: float) -> float:
    corner, centre = f"{axis}llcorner", f"{axis}llcenter"
    if centre in file and corner not in file:
        return file.number(centre) - size / 2
    return file.number(corner)
