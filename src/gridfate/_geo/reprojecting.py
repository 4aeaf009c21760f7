"""Reproject shapes whole: edges bend, and longitudes wrap at the date line and round the poles.

An edge is straight in the shape's own system. Points are complex numbers here, x + iy.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gridfate._geo.rasterize import POLYGON, simple_parts, strokes_of
from gridfate.errors import require
from gridfate.grid import Array, Mask

Move = Callable[..., tuple[Array, Array]]  # As pyproj's `Transformer.transform`.

STRAYING = 1e-3  # An edge may be off by this share of a cell, and of its distance from the map.
DEPTH = 20  # How often an edge is cut in three: from the length of the equator down to 1 cm.
MOST_PIECES = 50_000  # An edge that is still bent in more pieces is noise.
TEAR = 1e5  # In metres. A greater jump is a seam of the projection, and no change of datum shift.
DIGITS = 10  # Of a degree, which is 0.01 mm.
FINEST = 10.0**-DIGITS


class Target(NamedTuple):
    """The plane that shapes are reprojected to, with all lengths in its unit."""

    cell: float  # The side of a cell.
    metre: float  # The length of a metre.
    turn: float = 0  # 360 degrees, if x is a longitude.
    meridian: float = 0  # Shapes then lie within half a turn of this one, and are cut to fit.
    middle: complex = 0  # With `radius`, a circle round the map.
    radius: float = math.inf

    def step(self, start: Array | complex, end: Array) -> Array:
        """From some points to others, the short way round."""
        step = end - start
        return step - self.turn * np.round(step.real / self.turn) if self.turn else step


def reproject(shapes: Array, move: Move, back: Move, target: Target) -> Array:
    """Shapes as `move` maps them, or ``None`` for one that has no place or is torn by a seam."""
    shapely = require("shapely", "geo", "reprojecting")
    parts, owners = simple_parts(shapely, shapes)
    strokes, part = strokes_of(shapely, parts)
    coordinates, stroke = shapely.get_coordinates(strokes, return_index=True)
    edges = np.flatnonzero(stroke[1:] == stroke[:-1])
    points, origin, failed = _densified(coordinates @ [1, 1j], edges, move, target)
    lost = np.isin(np.arange(len(shapes)), owners[part[stroke[failed]]])
    changed = np.bincount(origin, minlength=len(stroke)) > 1
    changed = np.isin(np.arange(len(strokes)), stroke[changed])
    stroke = stroke[origin]
    points, stroke = (column[~lost[owners[part[stroke]]]] for column in (points, stroke))
    overhanging = stroke[:0]
    if target.turn:
        points, shifted, overhanging = _unwrapped(points, stroke, target)
        changed[shifted] = changed[overhanging] = True

    filled, moved = shapely.get_type_id(parts) == POLYGON, np.full(len(strokes), None, object)
    kinds = np.minimum(shapely.get_type_id(parts), 2)[part[stroke]]
    for kind, make in enumerate([shapely.points, shapely.linestrings, shapely.linearrings]):
        if (own := kinds == kind).any():
            make(_pairs(points[own]), indices=stroke[own], out=moved)
    built = np.full(len(parts), None, object)
    built[part[~filled[part]]] = moved[~filled[part]]
    rings = filled[part] & ~shapely.is_missing(moved)
    if rings.any():
        shapely.polygons(moved[rings], indices=part[rings], out=built)
    for at in np.unique(part[overhanging]):
        own = np.arange(*part.searchsorted([at, at + 1]))
        courses = [points[slice(*stroke.searchsorted([one, one + 1]))] for one in own]
        built[at] = _cut(shapely, strokes[own], courses, filled[at], back, target)
    whole = _gathered(shapely, np.where(lost, np.array(None), shapes), built, owners)

    # Sides that lay a turn apart may now meet.
    spoilt = np.unique(owners[part[changed]])
    spoilt = spoilt[shapely.is_valid(shapes[spoilt]) & ~shapely.is_valid(whole[spoilt])]
    whole[spoilt] = shapely.make_valid(whole[spoilt], method="structure", keep_collapsed=False)
    return whole


def _pairs(points: Array) -> Array:
    return np.column_stack([points.real, points.imag])


@np.errstate(invalid="ignore", divide="ignore", over="ignore")
def _densified(points: Array, edges: Array, move: Move, target: Target) -> tuple[Array, ...]:
    """Move points, and add more wherever an edge, from a point to the next, bends.

    Gives all the points, the given point that each is or follows, and which of those failed.
    """

    def moved(some: Array) -> Array:
        x, y = move(some.real, some.imag)
        return np.asarray(x + 1j * y)

    ends = moved(points)
    failed = ~np.isfinite(ends)
    found = [(np.arange(len(points)), np.zeros(len(points)), ends)]
    edge, share, start, end = edges, np.zeros(len(edges)), ends[edges], ends[edges + 1]
    for depth in range(1, DEPTH + 1):
        if not len(edge):
            break
        # Two probes, since the middle of an S lies on its chord.
        shares = share + np.array([[1], [2]]) / 3**depth
        probes = moved(points[edge] + shares * (points[edge + 1] - points[edge]))
        failed[edge[~np.isfinite(probes).all(axis=0)]] = True
        bent = _is_bent(start, end, probes, target) & ~failed[edge]
        edge, shares, probes = edge[bent], shares[:, bent], probes[:, bent]
        found.append((np.tile(edge, 2), shares.ravel(), probes.ravel()))
        edge, share = np.tile(edge, 3), np.concatenate([share[bent], *shares])
        start, end = np.concatenate([start[bent], *probes]), np.concatenate([*probes, end[bent]])
        failed[np.flatnonzero(np.bincount(edge) > MOST_PIECES)] = True
    if not target.turn:  # Longitudes may jump, at a pole.
        failed[edge[np.abs(end - start) > TEAR * target.metre]] = True
    origin, share, ends = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort([share, origin])
    return ends[order], origin[order], failed


def _is_bent(start: Array, end: Array, probes: Array, target: Target) -> Mask:
    """Whether the points at the thirds of each edge stray from its chord, or show a jump."""
    chord, offsets = target.step(start, end), target.step(start, probes)
    length = np.abs(chord)
    reach = np.maximum(length, np.abs(offsets).max(axis=0))
    away = np.abs(target.step(target.middle, start)) - 2 * reach - target.radius
    allowed = STRAYING * np.maximum(target.cell, away)
    along = offsets / chord  # Its imaginary part is across.
    uneven = ~(np.abs(along.real - [[1 / 3], [2 / 3]]) < 1 / 4)
    return np.asarray((np.where(uneven, reach, np.abs(along.imag) * length) > allowed).any(axis=0))


def _unwrapped(points: Array, stroke: Array, target: Target) -> tuple[Array, Array, Array]:
    """Make longitudes run on along each stroke. Also gives those that moved, and those to cut."""
    x, turn = points.real, target.turn
    firsts = np.flatnonzero(np.diff(stroke, prepend=-1))
    sizes = np.diff(firsts, append=len(x))
    turns = np.cumsum(np.round(np.diff(x, prepend=x[:1]) / turn))
    turns -= np.repeat(turns[firsts], sizes)
    winds = turns[firsts + sizes - 1] != 0
    offset = x - turn * turns - target.meridian
    west, east = np.minimum.reduceat(offset, firsts), np.maximum.reduceat(offset, firsts)
    turns += np.repeat(np.round((west + east) / 2 / turn), sizes)
    x = np.where(turns == 0, x, np.round(x - turn * turns, DIGITS))
    beyond = np.maximum.reduceat(np.abs(x - target.meridian), firsts) > turn / 2 + FINEST
    return x + 1j * points.imag, stroke[turns != 0], stroke[firsts[winds | beyond]]


def _cut(
    shapely: Any, strokes: Array, courses: list[Array], filled: bool, back: Move, target: Target
) -> Any:
    """A line or a polygon within one turn, from its own strokes and their unwrapped courses."""
    if not filled:
        return _folded(shapely, shapely.linestrings(_pairs(courses[0])), target)
    shell, *holes = (
        _region(shapely, ring, course, back, target)
        for ring, course in zip(strokes, courses, strict=True)
    )
    return shapely.difference(shell, shapely.union_all(holes), grid_size=FINEST)


def _region(shapely: Any, ring: Any, course: Array, back: Move, target: Target) -> Any:
    """All that lies within one ring."""
    if winding := target.turn * round((course[-1] - course[0]).real / target.turn):
        poles = np.array([1, -1]) * target.turn / 4
        gaps = shapely.distance(shapely.Polygon(ring), shapely.points(*back(poles * 0, poles)))
        pole = poles[np.argmin(np.nan_to_num(gaps, nan=np.inf))]
        # More laps, so that the sides which close it over the pole lie beyond the one that is kept.
        more = math.ceil(np.abs(course.real - target.meridian).max() / target.turn + 0.5)
        course = np.add.outer(np.arange(-more, more + 1) * winding, course[:-1]).ravel()
        course = np.append(course, course[[-1, 0]].real + 1j * pole)
    region = shapely.polygons(_pairs(course))
    region = shapely.make_valid(region, method="structure", keep_collapsed=False)
    return _folded(shapely, region, target, once=bool(winding))


def _folded(shapely: Any, shape: Any, target: Target, *, once: bool = False) -> Any:
    """Cut a shape at each turn of longitude, and lay the pieces over the target's own turn."""
    turn, (west, _, east, _) = target.turn, shape.bounds
    edge = target.meridian - turn / 2
    if shape.is_empty or (edge <= west and east <= edge + turn):
        return shape
    laps = [0] if once else range(math.floor((west - edge) / turn), math.ceil((east - edge) / turn))
    shifted = [shapely.transform(shape, lambda at, lap=lap: at - [lap * turn, 0]) for lap in laps]
    pieces = shapely.intersection(
        shifted, shapely.box(edge, -turn, edge + turn, turn), grid_size=FINEST
    )
    pieces, _ = simple_parts(shapely, pieces)
    pieces = pieces[shapely.get_dimensions(pieces) == shapely.get_dimensions(shape)]
    return shapely.union_all(pieces, grid_size=FINEST)


def _gathered(shapely: Any, shapes: Array, parts: Array, owners: Array) -> Array:
    """Shapes of the same kinds as `shapes` from their new parts. One that was cut is multipart."""
    parts, wholes = simple_parts(shapely, parts)
    parts, owners = parts[~shapely.is_empty(parts)], owners[wholes][~shapely.is_empty(parts)]
    kinds = shapely.get_type_id(shapes)[owners]
    alone = (kinds <= POLYGON) & (np.bincount(owners)[owners] == 1)
    whole = np.where(shapely.is_empty(shapes), shapes, np.array(None))
    whole[owners[alone]] = parts[alone]
    for make, ids in (
        (shapely.multipoints, [4]),
        (shapely.multilinestrings, [1, 2, 5]),
        (shapely.multipolygons, [3, 6]),
        (shapely.geometrycollections, [7]),
    ):
        if (own := np.isin(kinds, ids) & ~alone).any():
            make(parts[own], indices=owners[own], out=whole)
    return whole
