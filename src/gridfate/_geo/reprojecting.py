"""Reproject shapes whole: edges bend, and longitudes wrap at the date line and round the poles.

An edge is straight in the shape's own system. Points are complex numbers here, x + iy.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gridfate._geo.crs import rasterio_crs, unit_length
from gridfate._geo.georef import Georef, shortest_side
from gridfate._geo.rasterize import POLYGON, simple_parts, strokes_of
from gridfate.errors import require
from gridfate.grid import Array, Mask

Move = Callable[..., tuple[Array, Array]]  # As pyproj's `Transformer.transform`.

STRAYING = 1e-3  # An edge may be off by this share of a cell, and of its distance from the map.
DEPTH = 20  # How often an edge is cut in three: from the length of the equator down to 1 cm.
MOST_PIECES = 50_000  # An edge that is still bent in more pieces is noise.
TEAR = 1e5  # In metres. A greater jump is a seam of the projection, and no change of datum shift.
SAMPLES = 65  # How many points along each side stand for the map.
DIGITS = 10  # Of a degree, which is 0.01 mm.
FINEST = 10.0**-DIGITS


class Target(NamedTuple):
    """The plane that shapes are reprojected to, with all lengths in its unit."""

    cell: float  # The side of a cell.
    metre: float  # The length of a metre.
    turn: float  # 360 degrees if x is a longitude, and otherwise 0.
    meridian: float  # Longitudes are kept within half a turn of this one.
    middle: complex  # With `radius`, a circle round the map.
    radius: float

    @classmethod
    def of(cls, crs: str | None, georef: Georef, x: Array, y: Array) -> "Target":
        """The plane of a system, from points all over the map in that system, if any are known."""
        system, metre = rasterio_crs(crs), 1 / unit_length(crs)
        turn = round(2 * math.pi / system.units_factor[1], 6) if system.is_geographic else 0
        cell = shortest_side(georef) * unit_length(georef.crs) * metre
        target, points = cls(cell, metre, turn, 0, 0, math.inf), finite_points(x, y)
        if not len(points):
            return target
        middle = points[len(points) // 2]
        radius = 1.1 * np.abs(target.step(middle, points)).max()
        return target._replace(meridian=middle.real, middle=middle, radius=radius)

    def step(self, start: Array | complex, end: Array) -> Array:
        """From some points to others, the short way round."""
        step = end - start
        return step - self.turn * np.round(step.real / self.turn) if self.turn else step


def all_over(georef: Georef, shape: tuple[int, ...] | None) -> tuple[Array, Array]:
    """Points from edge to edge of a map, or none if its shape is not known."""
    if shape is None:
        return np.zeros(0), np.zeros(0)
    return georef.xy(*np.meshgrid(*(np.linspace(0, side, SAMPLES) - 0.5 for side in shape)))


def finite_points(x: Array, y: Array) -> Array:
    placed = np.isfinite(x) & np.isfinite(y)
    return np.asarray(x[placed] + 1j * y[placed])


def reproject(shapes: Array, move: Move, back: Move, target: Target) -> Array:
    """Shapes as `move` maps them, or ``None`` for one that has no place or is torn by a seam."""
    shapely = require("shapely", "geo", "reprojecting")
    parts, owners = simple_parts(shapely, shapes)
    strokes, part = strokes_of(shapely, parts)  # Each point has a stroke, and each stroke a part.
    coordinates, stroke = shapely.get_coordinates(strokes, return_index=True)
    edges = np.flatnonzero(stroke[1:] == stroke[:-1])
    points, origin, failed = _densified(coordinates @ [1, 1j], edges, move, target)
    lost = np.isin(owners, owners[part[stroke[failed]]])
    changed = stroke[np.bincount(origin, minlength=len(stroke)) > 1]
    kept = ~lost[part[stroke[origin]]]
    points, stroke = points[kept], stroke[origin[kept]]
    if not target.turn:
        built = _built(shapely, parts, points, stroke, part)
    else:
        points, shifted, overhanging = _unwrapped(points, stroke, target)
        changed = np.concatenate([changed, shifted, overhanging])
        built = _built(shapely, parts, points, stroke, part)
        x, y = back(np.zeros(2), np.array([1, -1]) * target.turn / 4)
        poles = np.where(np.isfinite(x), shapely.points(x, y), np.array(None))
        holds_both = shapely.contains(parts, poles[:, np.newaxis]).all(axis=0) & ~lost
        for at in np.union1d(part[overhanging], np.flatnonzero(holds_both)):
            own = np.arange(*part.searchsorted([at, at + 1]))
            courses = [points[slice(*stroke.searchsorted([one, one + 1]))] for one in own]
            built[at] = _cut(shapely, parts[at], courses, poles, target)
    whole = _gathered(shapely, shapes, built, owners)

    # Sides that lay a turn apart may now meet.
    spoilt = np.unique(owners[part[changed]])
    spoilt = spoilt[shapely.is_valid(shapes[spoilt]) & ~shapely.is_valid(whole[spoilt])]
    for at in spoilt:
        try:
            whole[at] = shapely.make_valid(whole[at], method="structure", keep_collapsed=False)
        except shapely.errors.GEOSException:  # It is folded beyond repair.
            whole[at] = None
    return whole


def _pairs(points: Array) -> Array:
    return np.column_stack([points.real, points.imag])


def _built(shapely: Any, parts: Array, points: Array, stroke: Array, part: Array) -> Array:
    """Parts of the same kinds from new points, or ``None`` for those that have none."""
    strokes, built = np.full(len(part), None, object), np.full(len(parts), None, object)
    kinds = shapely.get_type_id(parts)[part]
    for make, ids in (
        (shapely.points, [0]),
        (shapely.linestrings, [1, 2]),
        (shapely.linearrings, [3]),
    ):
        if (own := np.isin(kinds, ids)[stroke]).any():
            make(_pairs(points[own]), indices=stroke[own], out=strokes)
    built[part] = strokes
    if (rings := (kinds == POLYGON) & ~shapely.is_missing(strokes)).any():
        shapely.polygons(strokes[rings], indices=part[rings], out=built)
    return built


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


def _cut(shapely: Any, part: Any, courses: list[Array], poles: Array, target: Target) -> Any:
    """A line or a polygon within one turn. It and the poles are given in their own system."""
    if shapely.get_type_id(part) != POLYGON:
        return _folded(shapely, shapely.linestrings(_pairs(courses[0])), target)
    shell, *holes = (
        _region(shapely, course, shapely.distance(shapely.Polygon(ring), poles), target)
        for ring, course in zip(shapely.get_rings(part), courses, strict=True)
    )
    return shapely.difference(shell, shapely.union_all(holes), grid_size=FINEST)


def _region(shapely: Any, course: Array, gaps: Array, target: Target) -> Any:
    """All that lies within a ring, which is `gaps` away from the north and the south pole."""
    if winding := target.turn * round((course[-1] - course[0]).real / target.turn):
        pole = np.array([1, -1])[np.argmin(np.nan_to_num(gaps, nan=np.inf))] * target.turn / 4
        # More laps, so that the sides which close it over the pole lie beyond the one that is kept.
        more = math.ceil(np.abs(course.real - target.meridian).max() / target.turn + 0.5)
        course = np.add.outer(np.arange(-more, more + 1) * winding, course[:-1]).ravel()
        course = np.append(course, course[[-1, 0]].real + 1j * pole)
    region = shapely.polygons(_pairs(course))
    region = shapely.make_valid(region, method="structure", keep_collapsed=False)
    region = _folded(shapely, region, target, once=bool(winding))
    if winding or (gaps != 0).any() or np.abs(course.imag).max() >= target.turn / 4:
        return region
    east, north = target.meridian + target.turn / 2, target.turn / 4
    return shapely.box(east - target.turn, -north, east, north) - region  # It holds both poles.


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
