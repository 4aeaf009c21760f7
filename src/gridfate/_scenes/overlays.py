"""Places on a map: what is too small to see as marks, and the rest by lines and outlines."""

import math
from typing import Any, NamedTuple

import numpy as np

from gridfate._base.result import lazy
from gridfate._engine.flow.walks import padded
from gridfate._geo.georef import Georef
from gridfate._geo.places import Places
from gridfate._geo.rasterize import POLYGON, simple_parts, strokes_of
from gridfate._scenes.colours import INK, WHITE
from gridfate._scenes.scene import Lines, Marks, Names, Overlay, Symbol
from gridfate._scenes.windows import Window, in_view, is_small, meets, sides
from gridfate.errors import require
from gridfate.grid import Array, Mask

MOST_NAMED = 40
FEW = 12  # So many are named of a crowd, and so many may be named by mere numbers.
SPECK = 1 / 150  # Of the map's longer side. A smaller shape is marked as a point is,
SPECK_POINTS = 3.5  # but among outlines by no larger a mark than this.


class Parts(NamedTuple):
    """The single points, lines and polygons of some places."""

    shapes: Array
    owners: Array
    small: Mask
    are_specks: bool  # Whether the small ones are the lesser of some polygons.


class PlaceMap:
    """Some places as a window shows them: by their shapes if those are known, or else by cells."""

    def __init__(self, places: Places, window: Window) -> None:
        self._places, self._window = places, window
        self._georef = None if places.shapes is None else places.georef
        runs, (rows, cols) = places.runs, window
        inside = meets(rows, runs.row, runs.row) & meets(cols, runs.start, runs.stop - 1)
        self.seen = np.bincount(runs.owner[inside], minlength=len(places)) > 0

    def overlays(
        self,
        name: str,
        chosen: Mask | None = None,
        *,
        label: str | None = None,
        colour: str = INK,
        symbol: Symbol = "spot",
    ) -> list[Overlay]:
        """Some of the places, or all, with one entry in the legend."""
        shown = self.seen if chosen is None else self.seen & chosen
        if not shown.any():
            return []
        georef = self._georef
        points, traces = self._by_shapes(shown, georef) if georef else self._by_cells(shown)
        size = float(np.clip(60 / np.sqrt(self.seen.sum()), 2.5, 7))
        ink, width = INK if colour == WHITE else colour, min(1.4, size / 3)
        if georef and self._parts.are_specks:
            size = min(size, SPECK_POINTS)
        marked = in_view(self._window, *points).any()
        return [
            Lines(f"{name}-lines", traces[0], traces[1], ink, width, None if marked else label),
            Marks(name, points[0], points[1], symbol, size, label, colour=colour),
        ]

    def names(self, order: Array) -> Names:
        """The names of the first few places in some order, each name once."""
        shown, names = order[self.seen[order]], self._places.names
        first: dict[str, int] = {}
        for at in shown.tolist():
            if len(shown) <= FEW or any(map(str.isalpha, names[at])):
                first.setdefault(names[at], at)
        named = list(first.values())[: MOST_NAMED if len(first) <= MOST_NAMED else FEW]
        points = self._places.cells[named].T
        if self._georef and self._places.shapes is not None:
            middles = self._middles(self._places.shapes[named], named, self._georef)
            points = np.where(in_view(self._window, *middles), middles, points)
        return Names(points[0], points[1], [names[at] for at in named])

    def _by_cells(self, shown: Mask) -> tuple[Array, Array]:
        places, (down, across) = self._places, self._window
        step = down.step
        small = places.sizes <= (4 * step + 1 if max(sides(self._window)) > 100 else 1)
        cells = places.cells[shown & small]
        if len(places) == 1 and small[0]:  # It may be several points that were united.
            cells = np.column_stack(np.divmod(places.flat(), places.shape[1]))
        owners = np.zeros([math.ceil(side / step) for side in sides(self._window)], np.int64)
        for owner, rows, cols in places.runs.cells():
            kept = shown[owner] & ~small[owner] & in_view(self._window, rows, cols)
            pixels = (rows[kept] - down.start) // step, (cols[kept] - across.start) // step
            owners[pixels] = owner[kept] + 1
        points = cells.T - (0.3 if is_small(self._window) else 0.0)  # Clear of the cell's number.
        return points, np.array(borders(owners, self._window, places.shape))

    def _by_shapes(self, shown: Mask, georef: Georef) -> tuple[Array, Array]:
        shapely, (shapes, owners, small, _) = _shapely(), self._parts
        marked, traced = shown[owners] & small, shown[owners] & ~small
        strokes, _ = strokes_of(shapely, shapes[traced])
        points, stroke = shapely.get_coordinates(strokes, return_index=True)
        x, y = np.insert(points, np.flatnonzero(np.diff(stroke, append=-1)) + 1, np.nan, axis=0).T
        # In degrees, a shape may lie a whole turn from the grid, or at both its ends.
        turns = (-georef.full_turn, 0, georef.full_turn) if georef.geographic else (0,)
        traces = np.hstack([georef.position(x + turn, y) for turn in turns]) - 0.5
        return self._middles(shapes[marked], owners[marked], georef), traces

    @lazy
    def _parts(self) -> Parts:
        shapely, places = _shapely(), self._places
        assert places.shapes is not None
        assert places.georef is not None
        parts, owners = simple_parts(shapely, places.shapes[self.seen])
        solid = ~shapely.is_empty(parts)
        parts, owners = parts[solid], np.flatnonzero(self.seen)[owners[solid]]
        left, bottom, right, top = shapely.bounds(parts).T
        spans = np.subtract(
            places.georef.position(right, top), places.georef.position(left, bottom)
        )
        small = np.hypot(*spans) < SPECK * max(sides(self._window))
        polygons = shapely.get_type_id(parts) == POLYGON
        lines = ~polygons & (shapely.length(parts) > 0)
        small[lines] = small[lines].all()  # The short links of a road network stay lines.
        return Parts(parts, owners, small, bool(polygons.all() and not small.all()))

    def _middles(self, shapes: Array, owners: Any, georef: Georef) -> Array:
        """The row and the column of a point on each shape."""
        x, y = _shapely().get_coordinates(_shapely().point_on_surface(shapes)).T
        if georef.geographic:
            on_grid, _ = georef.xy(*self._places.cells[owners].T)
            x = x + np.round((on_grid - x) / georef.full_turn) * georef.full_turn
        return np.subtract(georef.position(x, y), 0.5)


def _shapely() -> Any:
    return require("shapely", "geo", "drawing places")


def borders(
    labels: Array, window: Window, shape: tuple[int, ...], wrap: tuple[int, ...] = ()
) -> tuple[Array, Array]:
    """For `Lines`: the sides at which the labels of a window differ, on a grid of some shape."""
    around, gap = padded(labels, 0, wrap), (np.nan, np.nan)
    for framed, span, length in zip((around, around.T), window, shape, strict=True):
        # Where the window cuts the grid, nothing ends.
        if span.start > 0:
            framed[0] = framed[1]
        if span.stop < length:
            framed[-1] = framed[-2]
    level = np.argwhere(around[1:, 1:-1] != around[:-1, 1:-1])[:, np.newaxis]
    upright = np.argwhere(around[1:-1, 1:] != around[1:-1, :-1])[:, np.newaxis]
    edges = level + np.array([(0, 0), (0, 1), gap]), upright + np.array([(0, 0), (1, 0), gap])
    rows, cols = np.concatenate(edges).reshape(-1, 2).T * window[0].step - 0.5
    return rows + window[0].start, cols + window[1].start
