"""Rasterize points, lines and polygons, all at once and each to its own runs of cells.

GDAL would draw them into one raster, where they hide each other, or else take a call for each.
"""

from typing import Any

import numpy as np

from gridfate._base.runs import Runs, ranges
from gridfate._geo.georef import Georef
from gridfate.errors import require
from gridfate.grid import Array, Mask

POLYGON = 3  # Shapely's type id. Points and lines have lower ones, and collections higher.


def rasterize(shapes: Array, georef: Georef, shape: tuple[int, ...]) -> tuple[Runs, Mask]:
    """The cells of each shape, and whether some of it lies off the map.

    A point is its cell, and a line every cell that it touches. A polygon is the cells whose centres
    it holds, or if there are none, those that it touches. Each part of a shape counts by itself.
    """
    shapely = require("shapely", "geo", "a place on the map")
    parts, owners = simple_parts(shapely, shapes)
    filled = shapely.get_type_id(parts) == POLYGON
    strokes, part = strokes_of(shapely, parts)
    points, stroke = shapely.get_coordinates(strokes, return_index=True)
    part = part[stroke]
    owner, on_ring = owners[part], filled[part]
    edges = np.flatnonzero(stroke[1:] == stroke[:-1])  # Each is from a point to the next.

    copies = _positions(georef, *points.T)
    insides = [_inside(at, edges[on_ring[edges]], part, shape) for at in copies]
    found = Runs.tidy(insides, shape)
    traced = ~np.isin(part, found.owner)
    found = found._replace(owner=owners[found.owner])
    touched = [_touched(at, traced, edges[traced[edges]], owner, shape) for at in copies]
    on_map = np.any([((at >= 0) & (shape >= at.T).T).all(axis=0) for at in copies], axis=0)
    return Runs.tidy([found, *touched], shape), np.isin(np.arange(len(shapes)), owner[~on_map])


def add_slivers(mask: Mask, shapes: Array, georef: Georef) -> None:
    """Wherever a polygon passes between the centres of two free cells, take the nearer cell."""
    shapely = require("shapely", "geo", "a place on the map")
    rings, part = shapely.get_rings(simple_parts(shapely, shapes)[0], return_index=True)
    points, ring = shapely.get_coordinates(rings, return_index=True)
    edges = np.flatnonzero(ring[1:] == ring[:-1])
    for at in _positions(georef, *points.T):
        for cells, turned in ((mask, at), (mask.T, at[::-1])):
            _, rows, enter, leave = _spans(turned, edges, part[ring], cells.shape)
            after = np.ceil(enter).astype(np.int64)
            thin = np.flatnonzero((enter < leave) & (leave <= after) & (after < cells.shape[1]))
            gaps = thin[~(cells[rows[thin], after[thin] - 1] | cells[rows[thin], after[thin]])]
            cells[rows[gaps], np.rint((enter + leave)[gaps] / 2).astype(np.int64)] = True


def _positions(georef: Georef, x: Array, y: Array) -> list[Array]:
    """Rows and columns. A grid may count longitudes from 0, and a shape may lie across its seam."""
    turns = (0, georef.full_turn, -georef.full_turn) if georef.geographic else (0,)
    return [np.array(georef.position(x + turn, y)) for turn in turns]


def simple_parts(shapely: Any, shapes: Array) -> tuple[Array, Array]:
    """Single points, lines and polygons, and the shape that each is part of."""
    parts, owners = shapely.get_parts(shapes, return_index=True)
    while (shapely.get_type_id(parts) > POLYGON).any():
        parts, wholes = shapely.get_parts(parts, return_index=True)
        owners = owners[wholes]
    return parts, owners


def strokes_of(shapely: Any, parts: Array) -> tuple[Array, Array]:
    """The points, lines and rings of some simple parts, in order, and the part that each is of."""
    filled = shapely.get_type_id(parts) == POLYGON
    rings, polygons = shapely.get_rings(parts[filled], return_index=True)
    part = np.concatenate([np.flatnonzero(~filled), np.flatnonzero(filled)[polygons]])
    order = np.argsort(part, kind="stable")
    return np.concatenate([parts[~filled], rings])[order], part[order]


def _crossings(one: Array, other: Array, lines: int) -> tuple[Array, Array]:
    """Where edges cross the grid lines 0 to `lines` - 1: which edge, and how far along it."""
    low, high = np.ceil(np.clip(np.sort([one, other], axis=0), 0, lines))
    edge, line = ranges(low.astype(np.int64), high.astype(np.int64))
    return edge, (line - one[edge]) / (other[edge] - one[edge])


def _along(at: Array, edges: Array, share: Array) -> Array:
    return np.asarray(at[:, edges] + share * (at[:, edges + 1] - at[:, edges]))


def _inside(at: Array, edges: Array, part: Array, shape: tuple[int, ...]) -> Runs:
    owners, rows, enter, leave = _spans(at, edges, part, shape)
    return Runs(owners, rows, *np.ceil([enter, leave]).astype(np.int64))


def _spans(at: Array, edges: Array, part: Array, shape: tuple[int, ...]) -> tuple[Array, ...]:
    """A polygon's rings cross the middle of a row in pairs, with its inside between.

    Gives each pair's part, its row, and where it enters and leaves, from the first cell's centre.
    """
    at = at - 0.5
    edge, share = _crossings(at[0, edges], at[0, edges + 1], shape[0])
    rows, cols = _along(at, edges[edge], share)
    rows = np.rint(rows).astype(np.int64)
    cols = np.clip(cols, 0, shape[1]).round(9)
    order = np.lexsort([cols, rows, part[edges[edge]]])
    enter, leave = order[::2], order[1::2]
    return part[edges[edge[enter]]], rows[enter], cols[enter], cols[leave]


def line_stretches(shapes: Array, georef: Georef, shape: tuple[int, ...]) -> tuple[Array, ...]:
    """Cut lines at the sides of cells. For each stretch: its shape, its cell, and its extent.

    The last two have a row for each axis, and are in cells.
    """
    shapely = require("shapely", "geo", "lines")
    parts, owners = simple_parts(shapely, shapes)
    points, part = shapely.get_coordinates(parts, return_index=True)
    edges = np.flatnonzero((part[1:] == part[:-1]) & (shapely.get_dimensions(parts) == 1)[part[1:]])
    found = []
    for at in _positions(georef, *points.T):
        edge, begin, end = _stretches(at, edges, shape)
        cells = _cells_at(_along(at, edge, (begin + end) / 2), shape)
        extents = (at[:, edge + 1] - at[:, edge]) * (end - begin)
        on_map = ((cells >= 0) & (shape > cells.T).T).all(axis=0)
        found.append((owners[part[edge[on_map]]], cells[:, on_map], extents[:, on_map]))
    return tuple(np.concatenate(column, axis=-1) for column in zip(*found, strict=True))


def _touched(at: Array, points: Mask, edges: Array, owner: Array, shape: tuple[int, ...]) -> Runs:
    """The cells of some points, and of each stretch of their edges."""
    edge, begin, end = _stretches(at, edges, shape)
    middles = _along(at, edge, (begin + end) / 2)
    rows, cols = _cells_at(np.concatenate([at[:, points], middles], axis=1), shape)
    return Runs.of_cells(np.concatenate([owner[points], owner[edge]]), rows, cols)


def _cells_at(positions: Array, shape: tuple[int, ...]) -> Array:
    return np.asarray(np.floor(np.clip(positions, -1, max(shape)).round(9)), np.int64)


def _stretches(at: Array, edges: Array, shape: tuple[int, ...]) -> tuple[Array, Array, Array]:
    """Cut edges at the grid's lines. For each stretch: its edge, and its ends as shares of that."""
    every = np.arange(len(edges))
    cuts = [(every, np.zeros(len(edges))), (every, np.ones(len(edges)))]
    cuts += [_crossings(at[axis, edges], at[axis, edges + 1], shape[axis] + 1) for axis in (0, 1)]
    edge, share = map(np.concatenate, zip(*cuts, strict=True))
    order = np.lexsort([share, edge])
    edge, share = edge[order], share[order]
    stretch = np.flatnonzero(edge[1:] == edge[:-1])
    return edges[edge[stretch]], share[stretch], share[stretch + 1]
