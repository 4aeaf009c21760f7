"""Put shapes of any coordinate system on a grid."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from gridfate._geo.crs import pyproj_crs, transformer
from gridfate._geo.georef import Georef
from gridfate._geo.places import NO_POSITION, OFF_THE_MAP, PARTLY_OFF, Places
from gridfate._geo.rasterize import rasterize
from gridfate.errors import InputError, Parameter, require
from gridfate.grid import Array

# Shapes are cut this many degrees beyond the map, or its own size if that is more.
SURROUNDINGS = 2


def is_geo_frame(data: object) -> bool:
    geopandas = sys.modules.get("geopandas")  # Without it, nothing can be one.
    return geopandas is not None and isinstance(data, geopandas.GeoDataFrame | geopandas.GeoSeries)


def frame_places(
    frame: Any, georef: Georef | None, shape: tuple[int, ...], crs: str | None = None
) -> Places:
    """The places of a GeoDataFrame or a GeoSeries. An index that has a name is a column too."""
    shapes = frame.geometry.to_numpy()
    own = frame.crs.to_wkt() if frame.crs else None
    series = [frame.index.to_series()] if frame.index.name is not None else []
    series += [column for _, column in frame.items()] if frame.ndim == 2 else []
    columns = {
        str(column.name): column.to_numpy()
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf"
        else column.astype(object).to_numpy(na_value=None)
        for column in series
        if column.dtype.name != "geometry"
    }
    return place_shapes(shapes, chosen_system(shapes, own, crs), columns, georef, shape)


def chosen_system(shapes: Array, own: str | None, named: str | None) -> str | None:
    """A file's own coordinate system, or the `named` one if it has none or impossible degrees.

    ``--place-crs`` serves all the files of a command, so it must not move those that are right.
    """
    if own is None or named is None:
        return own or named
    return named if pyproj_crs(own).is_geographic and exceeds_degrees(shapes) else own


def exceeds_degrees(shapes: Array) -> tuple[float, float] | None:
    """How far some shapes reach in x and y, if that is too far for longitude and latitude."""
    bounds = require("shapely", "geo", "a place on the map").bounds(shapes).reshape(-1, 2)
    x, y = np.abs(bounds[np.isfinite(bounds).all(axis=1)]).max(axis=0, initial=0)
    return (x, y) if x > 400 or y > 100 else None  # Grads count to 100.


def place_shapes(
    shapes: Array,
    crs: str | None,
    columns: Mapping[str, Array],
    georef: Georef | None,
    shape: tuple[int, ...],
) -> Places:
    """Reproject shapes and rasterize them. They may lack a system only if the grid does too."""
    shapely = require("shapely", "geo", "a place on the map")
    if georef is None:
        raise InputError("these places have map coordinates, but the grid has none")
    absent = ~np.isfinite(shapely.bounds(shapes)).all(axis=1)
    shapes = np.where(absent, np.array(None), shapes)
    near, cut = shapes, np.zeros(len(shapes), np.bool_)
    if crs is None and georef.unit:
        raise InputError(
            "it has no coordinate system, so it cannot be put on the map. Name one with ",
            Parameter("place_crs"),
        )
    if crs is not None and crs != georef.crs:
        if pyproj_crs(crs).is_geographic and (reach := exceeds_degrees(shapes)):
            raise InputError(
                f"its coordinates should be longitude and latitude, but reach {reach[0]:,.10g} "
                f"and {reach[1]:,.10g}. Swap them, or name their system with ",
                Parameter("place_crs"),
            )
        if not georef.unit:
            raise InputError(
                "it has a coordinate system, but the grid has none. Name the grid's with ",
                Parameter("crs"),
            )
        shapes, near, cut = _reprojected(shapely, shapes, crs, georef, shape)
    runs, beyond = rasterize(near, georef, shape)
    notes = np.full(len(shapes), OFF_THE_MAP, object)
    notes[runs.owner] = np.where(beyond | cut, PARTLY_OFF, "")[runs.owner]
    notes[absent] = NO_POSITION
    return Places(shape, georef, runs, notes, columns, shapes)


def _reprojected(
    shapely: Any, shapes: Array, crs: str, georef: Georef, shape: tuple[int, ...]
) -> tuple[Array, Array, Array]:
    """The shapes in the grid's system, their parts near the grid, and which were cut for that.

    Far from its middle a projection folds over, and an ocean would come out inside out.
    """
    source, target = pyproj_crs(crs), pyproj_crs(georef.crs)
    if source.equals(target, ignore_axis_order=True):
        return shapes, shapes, np.zeros(len(shapes), np.bool_)
    if (to_map := transformer(crs, georef.crs)) is None:
        raise InputError(f"there is no way from {source.name} to {target.name}")

    def moved(some: Array) -> Array:
        some = shapely.transform(some, to_map.transform, interleaved=False)
        return np.where(np.isfinite(shapely.bounds(some)).all(axis=1), some, np.array(None))

    whole = moved(shapes)
    near, cut = whole.copy(), np.zeros(len(shapes), np.bool_)
    if around := _surroundings(shapely, to_map, source, georef, shape):
        boxes, size = around
        covered = shapely.covers(boxes, shapely.envelope(shapes))
        cut = (shapely.get_dimensions(shapes) > 0) & ~covered
        inner = shapely.intersection(shapely.make_valid(shapes[cut]), boxes)
        near[cut] = moved(shapely.segmentize(inner, size / 1000))
    return whole, near, cut


def _surroundings(
    shapely: Any, to_map: Any, source: Any, georef: Georef, shape: tuple[int, ...]
) -> tuple[Any, float] | None:
    """A box around the map with a wide margin, in the source's system, and the margin's width."""
    x, y = georef.xy(np.array([0, 0, 1, 1]) * shape[0], np.array([0, 1, 0, 1]) * shape[1])
    bounds = x.min(), y.min(), x.max(), y.max()
    west, south, east, north = to_map.transform_bounds(*bounds, direction="INVERSE")
    if not np.isfinite([west, south, east, north]).all():
        return None
    if east < west:  # It spans the date line.
        east += 360
    size = max(east - west, north - south, SURROUNDINGS * (1 if source.is_geographic else 1e5))
    turns = np.array([-360, 0, 360] if source.is_geographic else [0])
    boxes = shapely.box(west - size + turns, south - size, east + size + turns, north + size)
    return shapely.union_all(boxes), size
