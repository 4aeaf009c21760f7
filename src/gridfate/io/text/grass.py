"""GRASS ASCII grids, as ``r.out.ascii`` writes them and ``r.in.ascii`` reads them.

GDAL reads these too, but it takes ``*`` for 0 and ignores hemispheres, in silence.
"""

import math
import re

import numpy as np

from gridfate._base.nodata import EXACT
from gridfate._geo.georef import Georef
from gridfate.errors import InputError
from gridfate.grid._packing import Masked, Packing, masked
from gridfate.io._source import InMemory, Request
from gridfate.io.text.keyed import Keyed, promised, top_of
from gridfate.io.text.numerals import MISSING, is_number

_SIGNATURE = re.compile(r"\n[ \t]*+(north|south|east|west|rows|cols)[ \t]*+:", re.I)
_KEY = re.compile(
    r"\s*+(north|south|east|west|rows|cols|null|type|multiplier|proj|zone|[ne]-[sw] resol)\s*+:",
    re.I,
)
_PART = r"([0-5]?\d(?:\.\d*)?)"
_ANGLE = re.compile(rf"(\d{{1,3}}(?:\.\d*)?)(?::{_PART})?(?::{_PART})? ?([NSEW])", re.I)
_HEMISPHERES = {"north": "NS", "south": "NS", "east": "EW", "west": "EW"}
_REALS = {"float": np.float32, "double": np.float64}


def promised_shape(start: str) -> tuple[int, int] | None:
    """The size that the start of a file claims, if it is such a grid."""
    return promised(start, r"rows[ \t]*+:", r"cols[ \t]*+:") if _is_grass(start) else None


def open_grass(text: str, request: Request) -> InMemory | None:
    """The grid, or ``None`` if the text does not begin as one."""
    if not _is_grass(text):
        return None
    file = Keyed(text, _KEY, "GRASS")
    shape = file.count("rows"), file.count("cols")
    georef = _georef(file, shape)
    null = file.word("null") if "null" in file else "*"
    nodata = request.marker(file.number("null") if is_number(null) else None)
    words = MISSING | {"*"} if is_number(null) else MISSING | {"*", null or "*"}
    values, missing = file.cells(shape, nodata, words, whole_gaps=True)
    grid = _typed(file, masked(values, nodata, missing))
    if "multiplier" in file and file.number("multiplier") != 1:
        # The marker is of the values as written: a product that equals it is data.
        grid, nodata = _multiplied(file, grid), None
    return InMemory(grid, georef, nodata, file.notes)


def _is_grass(text: str) -> bool:
    """Most of the six keys are there. A title may well say ``rows: 3`` and ``cols: 4``."""
    return len({key.lower() for key in _SIGNATURE.findall(top_of(text))}) > 3


def _georef(file: Keyed, shape: tuple[int, int]) -> Georef:
    north, south, east, west = (_edge(file, name) for name in _HEMISPHERES)
    degrees = not all(is_number(file.word(name)) for name in _HEMISPHERES)
    if degrees and east <= west:
        east += 360  # The grid crosses the antimeridian.
    if not north > south:
        raise file.fault("north", "north of south")
    if not east > west:
        raise file.fault("east", "east of west")
    dx, dy = (east - west) / shape[1], (north - south) / shape[0]
    return Georef((dx, 0, west, 0, -dy, north), degrees=degrees)


def _edge(file: Keyed, name: str) -> float:
    """A number, or degrees, minutes and seconds with a hemisphere."""
    if is_number(file.word(name)):
        return float(file.number(name))
    letters, found = _HEMISPHERES[name], _ANGLE.fullmatch(file.word(name))
    if not found or found[4].upper() not in letters:
        raise file.fault(name, f"a number, or an angle such as 10:30:15{letters[0]}")
    degrees, minutes, seconds = (float(part or 0) for part in found.groups()[:3])
    angle = degrees + minutes / 60 + seconds / 3600
    return angle if found[4].upper() == letters[0] else -angle


def _typed(file: Keyed, grid: Masked) -> Masked:
    if "type" not in file:
        return grid
    name, cells = file.word("type").lower(), grid.filled(0)
    if name.startswith("int"):
        typed, lost = grid, cells != np.rint(cells)  # GRASS would cut the decimals off.
    elif name in _REALS:
        with np.errstate(over="ignore"):
            typed = masked(cells.astype(_REALS[name]), None, np.ma.getmaskarray(grid))
        lost = np.isinf(typed.data) != np.isinf(cells)
    else:
        raise file.fault("type", "int, float or double")
    if lost.any():
        raise file.fault("type", f"the type of {cells[lost][0]}: change it to double")
    return typed


def _multiplied(file: Keyed, grid: Masked) -> Masked:
    factor = file.number("multiplier")
    if not 1 / EXACT < abs(factor) < EXACT:
        raise file.fault("multiplier", "a usable factor")
    with np.errstate(over="ignore"):
        levels = Packing(scale=factor).unpack(grid).filled(0)
    if np.abs(levels).max() >= (EXACT if grid.dtype.kind == "i" else math.inf):
        raise InputError(f"the cells are too large to multiply by {factor} exactly")
    whole = grid.dtype.kind == "i" and factor % 1 == 0
    return masked(levels.astype(np.int64) if whole else levels, None, np.ma.getmaskarray(grid))
