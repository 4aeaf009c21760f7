"""Grids of even cells in metres: warped from degrees, or laid out round some shapes."""

import math
import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gridfate._base.text import decode_text
from gridfate._geo.crs import WGS84, pyproj_crs, rasterio_crs, transformer, unit_length
from gridfate._geo.georef import Georef
from gridfate._geo.placing import chosen_system, exceeds_degrees, is_geo_frame
from gridfate.errors import InputError, Parameter, blaming, require
from gridfate.grid import Array, as_flag, as_number, brief, is_dask
from gridfate.io._stored import read_bytes
from gridfate.io.memory import check_fits
from gridfate.io.raster import Raster
from gridfate.io.text.columns import KINDS
from gridfate.io.text.place_tables import find_header, read_rows
from gridfate.io.vectors.features import read_features
from gridfate.io.vectors.names import is_vector, split_layer

MESH = 65  # Points along each side of a grid, from which its bounds are found.
FARTHEST = 6e6  # Metres from the centre. There, lengths are an eighth off.
NARROWEST = 4  # Near a pole, a cell is at most so many times smaller than the height of a row.
MARGIN = 2  # Cells round some shapes, in which ways can pass them.


def project(raster: Raster, *, reserve: float = 0) -> Raster:
    """Warp a grid to Lambert's azimuthal equal-area projection, centred on it, by nearest cell.

    The new cells are squares with the shorter side of the middle cell, so that thin things stay.
    Grids that line up still do so afterwards.

    Parameters
    ----------
    raster : Raster
        A flat grid in memory, in degrees or on any projection.
    reserve : float, default 0
        The bytes that later work needs for each new cell. Without that much memory, it is refused.

    Returns
    -------
    Raster
        The same values and datum. Cells beyond the old grid are nodata. A note names the centre.

    Raises
    ------
    InputError
        If the grid has no coordinate system, or reaches over 6,000 km from its centre.
    """
    if not isinstance(raster, Raster):
        raise InputError(f"raster must be a Raster, such as `read` returns, not {brief(raster)}")
    values, georef = raster.values, raster.georef
    if not (georef and georef.unit):
        raise InputError(
            "only a grid with a coordinate system can be projected: pass ", Parameter("crs")
        )
    if is_dask(values) or values.ndim != 2 or not values.size:
        raise InputError("only a flat grid in memory can be projected")
    rows, cols = np.meshgrid(*(np.linspace(0, length, MESH) - 0.5 for length in values.shape))
    middle = (np.array(values.shape) - 1) / 2
    crs, words = _equal_area(georef.crs, *map(float, georef.xy(*middle)))
    x, y = _moved(georef.crs, crs, *georef.xy(middle[0] + [0, 1, 0], middle[1] + [0, 0, 1]))
    sides = np.hypot(x[1:] - x[0], y[1:] - y[0])
    side = float(f"{max(sides.min(), sides.max() / NARROWEST):.3g}")
    target = _covering(_within_reach(_moved(georef.crs, crs, *georef.xy(rows, cols))), side, crs, 0)
    assert target.shape is not None
    check_fits(target.shape, values.itemsize + 1 + reserve)
    cells = _warped(np.ma.getdata(values), georef, target)
    known = _warped(~np.ma.getmaskarray(values), georef, target)
    notes = *raster.notes, f"warped by nearest cell to cells of {side:g} m {words}"
    return replace(raster, values=np.ma.MaskedArray(cells, ~known), georef=target, notes=notes)


def grid_around(
    sources: Sequence[Any],
    cell_size: float,
    *,
    project: bool = False,
    place_crs: str | None = None,
    reserve: float = 0,
    text_encoding: str | None = None,
) -> Raster:
    """An empty grid that covers some shapes, on which `read_places` can then put them.

    Parameters
    ----------
    sources : sequence of str, path-like or GeoDataFrame
        Vector files, tables of places, or frames. The grid has the coordinate system of the first.
    cell_size : float
        A cell's side: in metres, or with no coordinate system in the shapes' own unit.
    project : bool, default False
        Take an equal-area projection that is centred on the first. Degrees always get one.
    place_crs : str, optional
        The coordinate system of a source that has none.
    reserve : float, default 0
        The bytes that later work needs for each cell. Without that much memory, it is refused.
    text_encoding : str, optional
        That of a table which is not in Unicode.

    Returns
    -------
    Raster
        Zeros, with a margin of two cells round the shapes. A note names any new projection.
    """
    if not 0 < (side := as_number(cell_size, "cell_size")) < math.inf:
        raise InputError(Parameter("cell_size"), f" must be a positive length, not {side}")
    if not isinstance(sources, list | tuple) or not sources:
        raise InputError("sources must be a list of one or more files or GeoDataFrames")
    (x, y), crs = first = _outline(sources[0], place_crs, None, text_encoding)
    outlines = [first, *(_outline(one, place_crs, crs, text_encoding) for one in sources[1:])]
    words = None
    if crs and (as_flag(project, "project") or rasterio_crs(crs).is_geographic):
        # A mean of angles holds across the date line too.
        turn = Georef((1, 0, 0, 0, 1, 0), crs).full_turn / math.tau
        across = np.angle(np.exp(1j * x / turn).sum()) * turn
        across = across if rasterio_crs(crs).is_geographic else (x.min() + x.max()) / 2
        crs, words = _equal_area(crs, across, (y.min() + y.max()) / 2)
    moved = (_moved(own, crs, *xy) if own and crs and own != crs else xy for xy, own in outlines)
    points = np.hstack([*moved])
    if words or not np.isfinite(points).all():
        _within_reach(points)
    georef = _covering(points, side / (unit_length(crs) if crs else 1), crs, MARGIN)
    assert georef.shape is not None
    check_fits(georef.shape, 1 + reserve)
    return Raster(np.ma.zeros(georef.shape, np.uint8), georef, notes=(words,) if words else ())


def _outline(
    source: Any, place_crs: str | None, usual: str | None, text_encoding: str | None
) -> tuple[Array, str | None]:
    """The x and y of all corners of some shapes, and their system. A table has the `usual` one."""
    shapely = require("shapely", "geo", "shapes")
    with blaming("the shapes" if is_geo_frame(source) else source):
        if is_geo_frame(source):
            shapes, own = source.geometry.to_numpy(), source.crs and source.crs.to_wkt()
        elif is_vector(source):
            path, layer = split_layer(os.fspath(source))
            path.stat()  # Only files on disk: GDAL would take other names for addresses.
            shapes, own, _ = read_features(path, layer, with_columns=False)
        else:
            shapes, own = _listed(source, place_crs or usual, text_encoding)
        crs = chosen_system(shapes, own, place_crs)
        if crs and rasterio_crs(crs).is_geographic and exceeds_degrees(shapes):
            fault = "its coordinates are no longitude and latitude. Name their system with "
            raise InputError(fault, Parameter("place_crs"))
        points = shapely.get_coordinates(shapes)
        if not (known := np.isfinite(points).all(axis=1)).any():
            raise InputError("none of its shapes has a position")
    return points[known].T, crs


def _listed(source: Any, crs: str | None, text_encoding: str | None) -> tuple[Array, str | None]:
    """The shapes of a table of places, and their system: degrees, if its header says so."""
    text = decode_text(read_bytes(source), text_encoding)
    kind, positions, _ = read_rows(
        find_header(text, [], list(KINDS)), [], list(KINDS), False, False
    )
    if kind == "cells":
        raise InputError("it lists cells, round which no grid can be laid out")
    shapely = require("shapely", "geo", "shapes")
    if kind == "wkt":
        return shapely.from_wkt(positions, on_invalid="ignore"), crs
    return shapely.points(positions.astype(float)), WGS84 if kind == "lonlat" else crs


def _equal_area(crs: str | None, x: float, y: float) -> tuple[str, str]:
    """As WKT and in words: a system on the datum of `crs`, centred near one of its points."""
    pyproj, datum = require("pyproj", "geo", "projecting"), pyproj_crs(crs).to_2d().geodetic_crs
    if datum is None or not datum.is_geographic:
        raise InputError("its coordinate system has no longitude and latitude to project from")
    lon, lat = np.degrees(datum.axis_info[0].unit_conversion_factor) * _moved(
        crs, datum.to_wkt(), np.array(x), np.array(y)
    )
    lat, lon = round(float(lat), 2), round(float(lon + 180) % 360 - 180, 2)
    way = pyproj.crs.coordinate_operation.LambertAzimuthalEqualAreaConversion(lat, lon)
    name = f"Equal-area about {lon:g}, {lat:g}"
    words = f"on an equal-area projection about lon,lat {lon:g},{lat:g}"
    return str(pyproj.crs.ProjectedCRS(way, name, geodetic_crs=datum).to_wkt()), words


def _moved(source: str | None, target: str, x: Array, y: Array) -> Array:
    if (to_target := transformer(source, target, "projecting")) is None:
        raise InputError("no way is known from its coordinate system to that of the grid")
    return np.array(to_target.transform(x, y))


def _within_reach(points: Array) -> Array:
    if not np.hypot(*points).max() < FARTHEST:
        raise InputError("it is too wide for one projection: cut it to a part of a continent")
    return points


def _covering(points: Array, side: float, crs: str | None, margin: int) -> Georef:
    """A grid that holds some points, and whose lines are at whole multiples of a cell."""
    left, bottom = (math.floor(at.min() / side) - margin for at in points)
    right, top = (math.ceil(at.max() / side) + margin for at in points)
    transform = side, 0, left * side, 0, -side, top * side
    return Georef(transform, crs, shape=(top - bottom, right - left))


def _warped(values: Array, source: Georef, target: Georef) -> Array:
    """As plain bits, so that no value means anything to GDAL. Cells beyond the source are 0."""
    rasterio, warp = (require(name, "geo", "projecting") for name in ("rasterio", "rasterio.warp"))
    words = f"u{min(values.itemsize, 4)}"
    bands = np.moveaxis(np.ascontiguousarray(values)[..., np.newaxis].view(words), -1, 0)
    warped = np.zeros((len(bands), *(target.shape or ())), words)
    warp.reproject(
        np.ascontiguousarray(bands),
        warped,
        src_transform=rasterio.Affine(*source.transform),
        src_crs=rasterio_crs(source.crs),
        dst_transform=rasterio.Affine(*target.transform),
        dst_crs=rasterio_crs(target.crs),
        resampling=warp.Resampling.nearest,
    )
    return np.ascontiguousarray(np.moveaxis(warped, 0, -1)).view(values.dtype)[..., 0]
