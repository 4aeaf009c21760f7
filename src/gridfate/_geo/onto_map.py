"""Reproject shapes to a map, however large they are.

Far from its middle a projection folds over, and an ocean would come out inside out. So of a wide
shape only the part near the map is reprojected.
"""

import functools
from typing import Any

import numpy as np

from gridfate._geo.crs import pyproj_crs, rasterio_crs, transformer
from gridfate._geo.georef import Georef
from gridfate._geo.reprojecting import TEAR, Move, Target, all_over, finite_points, reproject
from gridfate.errors import InputError, plural, require, warn
from gridfate.grid import Array, Mask

WIDE = 1e6  # In metres. A shape that a projection has folded comes out wider than this.
MARGIN = 1e5  # In metres. Wide shapes are cut this far beyond the map, plus a tenth of its size.
HAIR = 1e-7  # In degrees: 1 cm.


def onto_map(
    shapes: Array, crs: str, georef: Georef, shape: tuple[int, ...]
) -> tuple[Array, Array, Mask]:
    """The shapes in the map's system, their parts near the map, and which were cut for that."""
    shapely = require("shapely", "geo", "a place on the map")
    source, system = pyproj_crs(crs), pyproj_crs(georef.crs)
    cut = np.zeros(len(shapes), np.bool_)
    if source.equals(system, ignore_axis_order=True):
        return shapes, shapes, cut
    if (to_map := transformer(crs, georef.crs)) is None:
        raise InputError(f"there is no way from {source.name} to {system.name}")
    move, back = _both_ways(to_map)
    x, y = all_over(georef, shape)
    target = Target.of(georef.crs, georef, x, y)
    if target.turn and np.abs(x).max() <= target.turn / 2:
        target = target._replace(meridian=0)
    whole = reproject(shapes, move, back, target)

    west, south, east, north = shapely.bounds(whole).T
    narrow = np.maximum(east - west, north - south) <= WIDE * target.metre
    wide = np.flatnonzero(~narrow & (shapely.get_type_id(shapes) > 0))
    if not len(wide):
        return whole, whole, cut
    inner, cut[wide] = _clipped(shapely, shapes[wide], _around(shapely, crs, georef, *back(x, y)))
    near = whole.copy()
    if target.turn:
        near[wide] = reproject(inner, move, back, target)
    else:
        near[wide], trimmed = _through_degrees(shapely, inner, crs, georef, (x, y), target)
        cut[wide] |= trimmed
    if lost := int(shapely.is_missing(near[wide]).sum()):
        warn(
            f"the map's projection cannot hold {plural(lost, 'shape')}, left off the map. "
            "Clip such shapes to the map first"
        )
    # A shape that did not come through whole is kept as its part near the map.
    intact = shapely.dwithin(whole[wide], shapely.point_on_surface(near[wide]), target.cell)
    spoilt = wide[~intact & (shapely.get_num_coordinates(near[wide]) > 0)]
    whole[spoilt] = near[spoilt]
    return whole, near, cut


def with_own_heights(shapes: Array, crs: str, georef: Georef) -> Array:
    """Move only the points of some shapes onto the map, and leave their z as it is."""
    if (to_map := transformer(crs, georef.crs)) is None:
        return shapes

    def move(x: Array, y: Array, z: Array) -> tuple[Array, ...]:
        return *to_map.transform(x, y), z

    shapely = require("shapely", "geo", "a place on the map")
    return np.asarray(shapely.transform(shapes, move, include_z=True, interleaved=False))


def _both_ways(transformation: Any) -> tuple[Move, Move]:
    move = transformation.transform
    return move, functools.partial(move, direction="INVERSE")


def _bounds(x: Array, y: Array, target: Target) -> Array:
    """West, south, east and north of some points all over the map, with a margin."""
    points = target.meridian + target.step(target.meridian, finite_points(x, y))
    if not len(points):
        return np.full(4, np.nan)
    low, high = (end([points.real, points.imag], axis=1) for end in (np.min, np.max))
    margin = (high - low) / 10 + MARGIN * target.metre
    bounds = np.concatenate([low - margin, high + margin])
    if target.turn and np.abs(bounds[1::2]).max() >= target.turn / 4:  # All meridians meet there.
        bounds[::2] = target.meridian - target.turn, target.meridian + target.turn
    return bounds


def _around(shapely: Any, crs: str, georef: Georef, x: Array, y: Array) -> Any:
    """A box round the map in the shapes' own system, however they count their longitudes."""
    plane = Target.of(crs, georef, x, y)
    laps = np.outer(np.arange(-2, 3) * plane.turn, [1, 0, 1, 0])
    return shapely.union_all(shapely.box(*(_bounds(x, y, plane) + laps).T))


def _clipped(shapely: Any, shapes: Array, box: Any) -> tuple[Array, Mask]:
    """The parts of some shapes within a box, and which lost some."""
    shapes, cut = shapes.copy(), ~shapely.covers(box, shapely.envelope(shapes))
    shapes[cut] = shapely.intersection(shapely.make_valid(shapes[cut], method="structure"), box)
    return shapes, cut


def _through_degrees(
    shapely: Any,
    shapes: Array,
    crs: str,
    georef: Georef,
    points: tuple[Array, Array],
    target: Target,
) -> tuple[Array, Mask]:
    """Reproject and clip by way of the map's own degrees, in which its seam and poles are known."""
    degrees = pyproj_crs(georef.crs).geodetic_crs.to_wkt()
    to_map, to_source = _both_ways(transformer(crs, georef.crs))
    to_degrees, from_degrees = _both_ways(transformer(crs, degrees))

    def project(lon: Array, lat: Array) -> tuple[Array, Array]:
        return to_map(*from_degrees(lon, lat))

    def jumps(lon: Any, lat: Any) -> bool:
        x, y = project(np.array(lon), np.array(lat))
        return not np.isfinite([x, y]).all() or np.hypot(*np.ptp([x, y], 1)) > TEAR * target.metre

    lon, lat = to_degrees(*to_source(*points))
    plane = Target.of(degrees, georef, lon, lat)
    plane = plane._replace(meridian=rasterio_crs(georef.crs).to_dict().get("lon_0", plane.meridian))
    shapes = reproject(shapes, to_degrees, from_degrees, plane)
    shapes, cut = _clipped(shapely, shapes, shapely.box(*_bounds(lon, lat, plane)))

    # Stop just short of a seam, where the map has one, and of a pole that it cannot show.
    seam, pole = plane.meridian + plane.turn / 2, plane.turn / 4
    gap = HAIR * jumps([seam - HAIR, seam + HAIR], [plane.middle.imag] * 2)
    south, north = (
        end * (1 - 1e-4 * jumps([plane.meridian] * 2, [end, end * (1 - HAIR)]))
        for end in (-pole, pole)
    )
    world = shapely.box(seam - plane.turn + gap, south, seam - gap, north)
    return reproject(_clipped(shapely, shapes, world)[0], project, project, target), cut
