"""Places on a map: points as marks, and the rest by their lines and outlines."""

import math

import numpy as np

from gridfate._engine.flow.walks import padded
from gridfate._geo.places import Places
from gridfate._geo.rasterize import POLYGON, simple_parts
from gridfate._scenes.colours import INK, WHITE
from gridfate._scenes.scene import Lines, Marks, Names, Overlay, Symbol
from gridfate._scenes.windows import SMALL, thinning
from gridfate.errors import require
from gridfate.grid import Array, Mask

MOST_NAMED = 40


def place_overlays(
    name: str,
    places: Places,
    chosen: Mask | None = None,
    *,
    label: str | None = None,
    colour: str = INK,
    symbol: Symbol = "spot",
) -> list[Overlay]:
    """Some of the places, or all, with one entry in the legend."""
    sizes = places.sizes if chosen is None else np.where(chosen, places.sizes, 0)
    # A shape too small to see is marked as a point is.
    small = sizes[sizes > 0] <= (4 * thinning(places.shape) + 1 if max(places.shape) > 100 else 1)
    overlays: list[Overlay] = []
    if not small.all():
        traced = np.flatnonzero(sizes)[~small]
        line_label = None if small.any() else label
        ink = INK if colour == WHITE else colour
        overlays.append(Lines(f"{name}-lines", *_traces(places, traced), ink, 1.4, line_label))
    if small.any():
        cells = places.cells[sizes > 0][small]
        if len(places) == 1:  # It may be several points that were united.
            cells = np.column_stack(np.divmod(places.flat(), places.shape[1]))
        rows, cols = cells.T - (0.3 if max(places.shape) <= SMALL else 0.0)  # Clear of its number.
        size = float(np.clip(60 / np.sqrt(len(places)), 2, 7))
        overlays.append(Marks(name, rows, cols, symbol, size, label, colour=colour))
    return overlays


def place_names(places: Places, order: Array | None = None) -> list[Overlay]:
    """The names of the first few places in some order, if they are on the map."""
    order = np.arange(len(places)) if order is None else order
    shown, names = order[places.sizes[order] > 0][:MOST_NAMED], places.names
    rows, cols = places.cells[shown].T
    return [Names(rows, cols, [names[at] for at in shown])]


def _traces(places: Places, which: Array) -> tuple[Array, Array]:
    """The lines and outlines of some places, as rows and columns with NaN between them."""
    georef = places.georef
    if places.shapes is None or georef is None or georef.geographic:
        # From cells, since in degrees a shape may lie a whole turn from the grid.
        step = thinning(places.shape)
        owners = np.zeros([math.ceil(side / step) for side in places.shape], np.int64)
        for owner, rows, cols in places.runs.cells():
            kept = np.isin(owner, which)
            owners[rows[kept] // step, cols[kept] // step] = owner[kept] + 1
        return borders(owners, step)
    shapely = require("shapely", "geo", "drawing places")
    parts, _ = simple_parts(shapely, places.shapes[which])
    filled = shapely.get_type_id(parts) == POLYGON
    strokes = np.concatenate([parts[~filled], shapely.get_rings(parts[filled])])
    points, stroke = shapely.get_coordinates(strokes, return_index=True)
    gaps = np.flatnonzero(np.diff(stroke)) + 1
    rows, cols = np.insert(np.array(georef.position(*points.T)) - 0.5, gaps, np.nan, axis=1)
    return rows, cols


def borders(labels: Array, step: int, wrap: tuple[int, ...] = ()) -> tuple[Array, Array]:
    """For `Lines`: the sides at which labels differ, on a map of every `step`-th cell."""
    around, gap = padded(labels, 0, wrap), (np.nan, np.nan)
    level = np.argwhere(around[1:, 1:-1] != around[:-1, 1:-1])[:, np.newaxis]
    upright = np.argwhere(around[1:-1, 1:] != around[1:-1, :-1])[:, np.newaxis]
    sides = level + np.array([(0, 0), (0, 1), gap]), upright + np.array([(0, 0), (1, 0), gap])
    rows, cols = np.concatenate(sides).reshape(-1, 2).T * step - 0.5
    return rows, cols
