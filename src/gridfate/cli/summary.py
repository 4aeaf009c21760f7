"""Places, areas and small tables in plain words."""

import decimal
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gridfate import io
from gridfate.errors import ROUNDING, plural
from gridfate.grid import AXES, Array, Mask

MAIN_ROWS = 5
SINGULAR = {"are": "is", "have": "has"} | {
    verb: f"{verb}s" for verb in ("part", "join", "drain", "make", "flood", "get")
}


def area(size: float, georef: io.Georef | None) -> str:
    """In metric units, unless the map has no coordinate system."""
    if georef and not georef.unit:
        return _amount(size, "sq. units")
    return _amount(size / 1e6, "km²") if size >= 1e5 else _amount(size, "m²")


def volume(size: float, in_metres: bool, whole: float) -> str:
    """A part has the unit of its `whole`."""
    if not in_metres:
        return _amount(size, "cubic units")
    return _amount(size / 1e9, "km³") if max(size, whole) >= 1e8 else _amount(size, "m³")


def rainfall(depth: float) -> str:
    return _amount(depth, "mm") if depth else "0 mm"


def _amount(value: float, unit: str) -> str:
    decimals = max(0, 2 - math.floor(math.log10(value))) if value > 0 else 0
    return f"{value:,.{decimals}f} {unit}"


def level(value: Any, dtype: np.dtype[Any]) -> str:
    """A level in the fewest digits that stand for it in the grid's type, as ``--at`` takes them."""
    if dtype.kind == "f":
        return str(dtype.type(value))
    return str(int(value) if math.isfinite(value) and value % 1 == 0 else value)


def radius(value: float, next_change: float) -> str:
    """Four digits, or up to six to stay below the next change. Rounded up, they suit ``--at``."""
    least = decimal.Decimal(value / math.sqrt(ROUNDING))
    for digits in (4, 5, 6):
        short = float(decimal.Context(digits, decimal.ROUND_CEILING).plus(least))
        if short * ROUNDING < next_change:
            break
    return f"{short:.15g}"


def measure(cells: Mask, areas: Array) -> tuple[int, float]:
    """How many cells a mask has, and their area."""
    by_row = areas.ndim == 0 or areas.shape[1] == 1  # All but rotated geographic grids.
    counts = np.asarray(cells.sum(axis=1, keepdims=True) if by_row else cells)
    return int(counts.sum()), float((counts * areas).sum())


def extent(cells: Mask, georef: io.Georef | None) -> tuple[str, dict[str, Any]]:
    """The same, in words and as facts."""
    count, size = measure(cells, georef.cell_areas(cells.shape) if georef else np.zeros(()))
    if georef is None:
        return plural(count, "cell"), {"cells": count}
    return f"{plural(count, 'cell')} ({area(size, georef)})", {"cells": count, "area": size}


def agreeing(count: int, plural_words: str) -> str:
    """Some words with a verb in them, fitted to a count."""
    if count != 1:
        return plural_words
    return " ".join(SINGULAR.get(word, word) for word in plural_words.split())


def place_columns(rows: Array, georef: io.Georef | None) -> dict[str, list[str]]:
    axes = [axis for axis in AXES if axis in (rows.dtype.names or ())]
    columns = {",".join(axes): [",".join(map(str, cell)) for cell in rows[axes].tolist()]}
    if georef:
        points = [point(x, y, georef) for x, y in rows[["x", "y"]].tolist()]
        columns[point_axes(georef)] = points
    return columns


def point_axes(georef: io.Georef) -> str:
    return "lon,lat" if georef.geographic else "x,y"


def point(x: float, y: float, georef: io.Georef) -> str:
    """With as many decimals as tell cells apart."""
    cell = math.hypot(georef.transform[0], georef.transform[3])
    digits = max(0, 1 - math.floor(math.log10(cell)))
    return f"{x:.{digits}f},{y:.{digits}f}"


def counted(values: Array) -> list[str]:
    return [f"{value:,}" for value in values.tolist()]


def tabulate(title: str, columns: Mapping[str, Sequence[str]]) -> list[str]:
    widths = [max(map(len, [name, *cells])) for name, cells in columns.items()]
    rows = [columns, *zip(*columns.values(), strict=True)]
    return ["", title, *("  " + "  ".join(map(str.rjust, row, widths)) for row in rows)]


def area_note(georef: io.Georef | None) -> list[str]:
    if georef is None:
        return []
    if georef.unit is None:
        return ["no coordinate system, so areas are in map units"]
    return ["areas on the ellipsoid" if georef.geographic else "areas on the projection"]
