"""Write a table as CSV, GeoJSON or GeoPackage."""

import csv
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from gridfate import runtime
from gridfate._base.digits import shortest
from gridfate._base.files import PathName, replacing
from gridfate._geo.georef import Georef
from gridfate._geo.places import Places
from gridfate.errors import InputError, plural, require
from gridfate.grid import Array, finite
from gridfate.io.memory import check_bytes
from gridfate.io.shapes import points
from gridfate.io.vectors.writing import check_one_layer, feature_bytes

TABLE_SUFFIXES = (".csv", ".geojson", ".json", ".gpkg")
ROWS_AT_A_TIME = 20_000
FEATURE_BYTES = 600  # The least that GDAL takes for each shape, as it writes them all at once.
_FORMULA = re.compile(r"\s*[=@]|\s*[+-](?![\d.,]*$)|[\t\n]")  # As a spreadsheet would take it.


@dataclass(frozen=True)
class LazyTable:
    """A table whose rows are made when they are asked for, so that a long one is never whole.

    It takes ``len``, a slice or an array of indices, and `write_table` takes it.

    Parameters
    ----------
    length : int
        The number of rows.
    rows_at : callable
        Gives the rows for an array of indices.
    """

    length: int
    rows_at: Callable[[Array], Array]

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, which: slice | Array) -> Array:
        return self.rows_at(
            np.arange(*which.indices(self.length)) if isinstance(which, slice) else which
        )


def write_table(
    path: PathName,
    rows: Array | LazyTable,
    georef: Georef | None = None,
    *,
    shapes: Array | Places | None = None,
    overwrite: bool = False,
) -> None:
    """Write a table as CSV, GeoJSON or GeoPackage, whole or not at all.

    Parameters
    ----------
    path : str or path-like
        The file, whose ending picks the format.
    rows : numpy.ndarray or LazyTable
        The table.
    georef : Georef, optional
        The map that the rows lie on. GeoJSON is in longitude and latitude, and needs its system.
    shapes : numpy.ndarray or Places, optional
        A Shapely geometry for each row, in the map's coordinates, or the places that the rows are
        of. CSV gets them as a column ``WKT``. Without them, rows are points at their ``x, y``.
    overwrite : bool, default False
        Replace the file if it exists.
    """
    suffix, names = Path(path).suffix.lower(), rows[:0].dtype.names or ()
    if isinstance(shapes, Places):  # Those that came as cells are points, but not in a volume.
        as_cells = shapes.shapes is None and len(shapes.shape) == 2
        shapes = points(shapes.cells, georef or shapes.georef) if as_cells else shapes.shapes
    if shapes is not None and len(shapes) != len(rows):
        raise InputError(f"there are {len(shapes):,} shapes for {len(rows):,} rows")
    placed = shapes is not None or {"x", "y"} <= set(names)
    check_one_layer(path)
    with replacing(path, overwrite=overwrite, suffixes=TABLE_SUFFIXES) as partial:
        if suffix == ".csv":
            with partial.open("w", encoding="utf-8", newline="") as stream:
                _write_csv(stream, rows, shapes)
        elif suffix != ".gpkg" and not (placed and georef and georef.unit):
            raise InputError(f"{path}: GeoJSON needs places in a known coordinate system")
        elif suffix != ".gpkg" and georef:
            from gridfate.io.vectors.geojson import write_features

            batches = ((part, records(some)) for part, some in _batches(rows))
            with partial.open("w", encoding="utf-8", newline="") as stream:
                write_features(stream, batches, shapes, georef)
        else:
            check_bytes(FEATURE_BYTES * len(rows) if placed else 0, plural(len(rows), "shape"))
            whole = rows[:]
            if placed and shapes is None:
                shapes = require("shapely", "geo", "GeoPackage").points(whole["x"], whole["y"])
                shapes[~np.isfinite(whole["x"])] = None
            partial.write_bytes(feature_bytes(Path(path), whole, shapes, georef))


def _batches(rows: Array | LazyTable) -> Iterator[tuple[slice, Array]]:
    parts = runtime.slices(0, len(rows), ROWS_AT_A_TIME)
    return ((part, rows[part]) for part in runtime.in_turn("writing", parts) if len(rows))


def _write_csv(stream: TextIO, rows: Array | LazyTable, shapes: Array | None) -> None:
    names = rows[:0].dtype.names or ()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(_cell, names if shapes is None else (*names, "WKT")))
    for part, some in _batches(rows):
        columns = [_cells(shortest(some[name])) for name in names]
        if shapes is not None:
            columns.append(require("shapely", "geo", "shapes").to_wkt(shapes[part], -1).tolist())
        writer.writerows(zip(*columns, strict=True))


def _cells(column: Array) -> Any:
    plain = column.dtype.kind in "biu" or (column.dtype.kind == "f" and not np.isnan(column).any())
    return column.tolist() if plain else map(_cell, column.tolist())


def _cell(value: Any) -> Any:
    """NaN is left empty, and an apostrophe keeps a spreadsheet from running text."""
    if not isinstance(value, str):
        return None if isinstance(value, float) and math.isnan(value) else value
    text = value.replace("\r\n", "\n").replace("\r", "\n")
    return f"'{text}" if _FORMULA.match(text) else text


def records(rows: Array | LazyTable) -> list[dict[str, Any]]:
    """Turn a table into values that strict JSON can hold.

    Parameters
    ----------
    rows : numpy.ndarray or LazyTable
        Any of gridfate's tables.

    Returns
    -------
    list of dict
        One for each row, in which NaN and an infinite level are ``None``.
    """
    whole = rows[:]
    names = whole.dtype.names or ()
    return [dict(zip(names, map(finite, row), strict=True)) for row in whole.tolist()]
