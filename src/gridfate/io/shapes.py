"""Cells as polygons and lines on the map."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gridfate._geo.georef import Georef
from gridfate.errors import InputError, plural, require
from gridfate.grid import Array, as_grid, without
from gridfate.io.memory import check_bytes

POLYGON_BYTES, LINE_BYTES = 1500, 300  # The least that making one takes.
UNPLACED = Georef((1, 0, 0, 0, 1, 0))  # As GDAL lays out a raster that has no transform.


def polygons(labels: ArrayLike, georef: Georef | None = None) -> Array:
    """Outline the cells of each label.

    Parameters
    ----------
    labels : array_like of int
        A raster of pieces or basins, numbered from 1.
    georef : Georef, optional
        The map that it lies on. Without one, x is the column and y the row.

    Returns
    -------
    numpy.ndarray
        A valid Shapely geometry for each label from 1 to the highest, or ``None`` for one that no
        cell has. Cells that are joined only at a corner, or not at all, make a MultiPolygon.

    Raises
    ------
    TooLargeError
        If the free memory cannot hold so many.
    """
    shapely, features = (
        require(name, "geo", "polygons") for name in ("shapely", "rasterio.features")
    )
    values, missing = as_grid(labels, "labels")
    drawn = without(values > 0, missing)
    count = values.max(initial=0, where=drawn)
    if values.dtype.kind == "f" or count >= 2**31:
        raise InputError("labels must be whole numbers below 2**31")
    labelled = min(int(count), int(np.count_nonzero(drawn)))  # Some labels may have no cell.
    check_bytes(POLYGON_BYTES * labelled, plural(labelled, "polygon"))
    found = np.full(int(count), None, object)
    if not count:
        return found
    # Through sides only: a ring that ran through a corner would touch itself, which is invalid.
    owners: list[int] = []
    polygon_of_ring: list[int] = []
    rings: list[Array] = []
    for outline, label in features.shapes(np.ascontiguousarray(values, np.int32), drawn):
        polygon_of_ring += [len(owners)] * len(outline["coordinates"])
        rings += map(np.array, outline["coordinates"])
        owners.append(int(label) - 1)
    cols, rows = np.concatenate(rings).T - 0.5
    closed = _strokes(shapely.linearrings, rows, cols, list(map(len, rings)), georef)
    parts = shapely.polygons(closed, indices=polygon_of_ring)
    order = np.argsort(owners, kind="stable")
    shapely.multipolygons(parts[order], indices=np.take(owners, order), out=found)
    single = shapely.get_num_geometries(found) == 1
    found[single] = shapely.get_geometry(found[single], 0)
    return np.asarray(shapely.orient_polygons(found))


def points(cells: Array, georef: Georef | None) -> Array:
    """The centres of K x 2 cells, and ``None`` for a row of -1."""
    centres = require("shapely", "geo", "points").points(*(georef or UNPLACED).xy(*cells.T))
    return np.where(cells[:, 0] < 0, np.array(None), centres)


def lines(rows: ArrayLike, cols: ArrayLike, lengths: Array, georef: Georef | None) -> Array:
    """Lines through the centres of cells. `lengths` says how many cells each takes, in turn."""
    check_bytes(LINE_BYTES * len(lengths), plural(len(lengths), "line"))
    return _strokes(require("shapely", "geo", "lines").linestrings, rows, cols, lengths, georef)


def _strokes(
    make: Any, rows: ArrayLike, cols: ArrayLike, lengths: Any, georef: Georef | None
) -> Array:
    if not len(lengths):
        return np.zeros(0, object)
    points = np.column_stack((georef or UNPLACED).xy(rows, cols))
    return np.asarray(make(points, indices=np.repeat(np.arange(len(lengths)), lengths)))
