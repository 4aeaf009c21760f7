"""Put shapes of any coordinate system on a grid."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from gridfate._base.columns import plain_column
from gridfate._geo.crs import pyproj_crs, warn_of_ballpark
from gridfate._geo.georef import Georef, shortest_side
from gridfate._geo.places import NO_POSITION, OFF_THE_MAP, PARTLY_OFF, Places
from gridfate._geo.rasterize import rasterize
from gridfate.errors import InputError, Parameter, require
from gridfate.grid import Array


def is_geo_frame(data: object) -> bool:
    geopandas = sys.modules.get("geopandas")  # Without it, nothing can be one.
    return geopandas is not None and isinstance(data, geopandas.GeoDataFrame | geopandas.GeoSeries)


def frame_places(
    frame: Any, georef: Georef | None, shape: tuple[int, ...], crs: str | None = None
) -> Places:
    """The places of a GeoDataFrame or a GeoSeries. Each named level of its index is a column."""
    shapes = frame.geometry.to_numpy()
    own = frame.crs.to_wkt() if frame.crs else None
    levels = (frame.index.get_level_values(at) for at in range(frame.index.nlevels))
    series = [level.to_series() for level in levels if level.name is not None]
    series += [column for _, column in frame.items()] if frame.ndim == 2 else []
    columns = {str(one.name): _column(one) for one in series if one.dtype.name != "geometry"}
    return place_shapes(shapes, chosen_system(shapes, own, crs), columns, georef, shape)


def _column(series: Any) -> Array:
    """A pandas column with NaN or ``None`` for its gaps, and no number widened or rounded."""
    if series.dtype.kind == "f":
        return np.asarray(series.to_numpy(na_value=np.nan))
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "biu":
        return np.asarray(series.to_numpy())
    return plain_column(series.astype(object).to_numpy(na_value=None))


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
    solids = shapes if shapely.has_z(shapes).any() else None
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
        from gridfate._geo.onto_map import onto_map, with_own_heights

        shapes, near, cut = onto_map(shapes, crs, georef, shape)
        solids = None if solids is None else with_own_heights(solids, crs, georef)
    runs, beyond = rasterize(near, georef, shape)
    if crs is not None:
        warn_of_ballpark(georef.crs, crs, *georef.xy(runs.row, runs.start), shortest_side(georef))
    notes = np.full(len(shapes), OFF_THE_MAP, object)
    notes[runs.owner] = np.where(beyond | cut, PARTLY_OFF, "")[runs.owner]
    notes[absent] = NO_POSITION
    return Places(shape, georef, runs, notes, columns, shapes, solids)
