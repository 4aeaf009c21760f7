"""Read named places from any kind of file, and put them on a raster."""

import math
import os
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gridfate._base.files import PathName
from gridfate._base.runs import Runs
from gridfate._base.text import UNDECODED, advising_encoding, check_encoding, decode_text
from gridfate._geo.location import Location, locate
from gridfate._geo.places import NO_POSITION, OFF_THE_MAP
from gridfate._geo.places import Places as Places
from gridfate._geo.placing import (
    chosen_system,
    exceeds_degrees,
    frame_places,
    is_geo_frame,
    place_shapes,
)
from gridfate.errors import InputError, blaming, quote, require
from gridfate.grid import Array, as_companion, brief, is_dask, without
from gridfate.io._stored import read_bytes
from gridfate.io.reading import read
from gridfate.io.text.columns import KINDS
from gridfate.io.text.place_tables import find_header, read_rows
from gridfate.io.vectors.faults import check_could_be_places
from gridfate.io.vectors.features import read_features
from gridfate.io.vectors.names import TEXT_SUFFIXES, is_raster_file, is_vector, split_layer


def read_places(
    source: Any,
    raster: Any,
    *,
    columns: Sequence[str | int] | None = None,
    lonlat: bool | None = None,
    place_crs: str | None = None,
    text_encoding: str | None = None,
    name_column: str | None = None,
) -> Places:
    """Read places, with their names and columns, and find their cells on a raster.

    A point is its cell, and a line every cell that it touches. A polygon is the cells whose centres
    it holds, or if there are none, those that it touches.

    Parameters
    ----------
    source : str, path-like, GeoDataFrame or raster
        A vector file, with its layer after a colon if it has several; a CSV of coordinates; a
        GeoDataFrame; or a raster that lines up, in which each non-zero value is a place.
    raster : Raster, DataArray or array_like
        The grid to put them on. If it is a volume, `source` must be another.
    columns : pair of str or int, optional
        A CSV's two columns of x and y, by name or by number from 1, if they are not named as usual.
    lonlat : bool, optional
        True if a CSV's ``x`` and ``y`` are longitude and latitude, and false if they are the map's.
    place_crs : str, optional
        The coordinate system of a source that has none, or that claims degrees it cannot hold.
    text_encoding : str, optional
        The encoding of a CSV or a Shapefile that is not in Unicode, such as ``"cp1252"``.
    name_column : str, optional
        The column that names the places. By default it is guessed.

    Returns
    -------
    Places
        One for each row of the source, those off the map or with no position too.

    Raises
    ------
    InputError
        If a CSV's columns are in doubt, names do not decode, or the source cannot be put on
        this raster's map.

    Warns
    -----
    InputWarning
        Of a CSV's rows that are left out: units, footers, and totals at the end. Of a Shapefile
        whose encoding is in doubt.
    """
    if not isinstance(name_column, str | None):
        raise InputError(f"name_column must be the name of a column, not {brief(name_column)}")
    places = load_places(source, raster, columns, lonlat, place_crs, text_encoding)
    if name_column is None:
        return places
    with blaming(source) if isinstance(source, str | os.PathLike) else nullcontext():
        places.column(name_column)
    return replace(places, name_column=name_column)


def lists_places(path: PathName, *, text_encoding: str | None = None) -> bool:
    """Tell a file of shapes or points from a raster.

    Parameters
    ----------
    path : str or path-like
        A file that `read_places` takes.
    text_encoding : str, optional
        The encoding of a CSV that is not in Unicode.

    Returns
    -------
    bool
        Whether it is a vector file, or a table whose header names its coordinates or shapes.
    """
    if is_vector(path):
        return True
    with blaming(path):
        check_could_be_places(Path(path))
        if is_raster_file(os.fspath(path)):
            return False
        return find_header(decode_text(read_bytes(path), text_encoding), [], list(KINDS)).named


def load_places(
    source: Any,
    raster: Any,
    columns: Sequence[str | int] | None = None,
    lonlat: bool | None = None,
    place_crs: str | None = None,
    text_encoding: str | None = None,
    with_columns: bool = True,
) -> Places:
    """`read_places`, also for a caller that wants only the cells, and so any names will do."""
    check_encoding(text_encoding)
    (values, _, _), location = locate(raster, "raster", volume=True)
    shape = np.shape(values)
    if len(shape) == 3:
        return _in_volume(source, location, shape)
    if len(shape) != 2:
        raise InputError(f"raster must have 2 or 3 dimensions, but its shape is {shape}")
    if columns is not None and (isinstance(columns, str) or len(set(columns)) != 2):
        raise InputError(f"columns must be two different names or numbers, not {columns!r}")
    if is_geo_frame(source):
        return frame_places(source, location.georef, shape, place_crs)
    if not isinstance(source, str | os.PathLike):
        return _zones(source, location, shape)

    path, layer = split_layer(os.fspath(source))
    if is_vector(path):
        path.stat()  # Only files on disk: GDAL would take other names for addresses.
        with blaming(source):
            shapes, crs, own = read_features(path, layer, text_encoding, with_columns)
            system = chosen_system(shapes, crs, place_crs)
            places = place_shapes(shapes, system, own, location.georef, shape)
        if places.solids is None:
            return places
        return replace(places, shapes=require("shapely", "geo", "shapes").force_2d(places.shapes))
    with blaming(source):
        check_could_be_places(path)
    if is_raster_file(os.fspath(source)):
        chunks = max(values.chunksize) if is_dask(values) else None
        mask = read(source, chunks=chunks, text_encoding=text_encoding)
        with blaming(source):
            return _zones(mask, location, shape)
    wanted = [str(column).strip().casefold() for column in (() if columns is None else columns)]
    kinds = _kinds(location, lonlat, place_crs)
    with blaming(source):
        data = read_bytes(path)
        text = decode_text(data, text_encoding)
        header = find_header(text, wanted, kinds)
    if not (header.named or wanted):
        with suppress(InputError):  # It may be a mask.
            return _zones(read(source, text_encoding=text_encoding), location, shape)
    # A file that decodes may hold that mark itself, from damage that no encoding undoes.
    check_text = with_columns and UNDECODED in text
    check_text = check_text and text != decode_text(data, text_encoding, "ignore")
    told = lonlat is not None or bool(place_crs)
    with blaming(source):
        with advising_encoding(text):
            listed = read_rows(header, wanted, kinds, told, check_text)
        return _listed(listed, location, shape, bool(lonlat), place_crs)


def _in_volume(source: Any, location: Location, shape: tuple[int, ...]) -> Places:
    is_file = isinstance(source, str | os.PathLike)
    if is_geo_frame(source) or (
        is_file and (is_vector(source) or Path(source).suffix.lower() in TEXT_SUFFIXES)
    ):
        raise InputError(
            "places in a volume must be another volume, whose non-zero values they are"
        )
    if not is_file:
        return _zones(source, location, shape)
    mask = read(source, volume=True)
    with blaming(source):
        return _zones(mask, location, shape)


def _kinds(location: Location, lonlat: bool | None, crs: str | None) -> list[str]:
    """The kinds of coordinates, the best first for a table that has several."""
    if location.georef is None:
        return sorted(KINDS, key=lambda kind: kind != "cells")
    if not lonlat and (lonlat is False or crs or not location.georef.unit):
        return sorted(KINDS, key=lambda kind: kind in ("lonlat", "cells"))
    return list(KINDS)


def _zones(raster: Any, location: Location, shape: tuple[int, ...]) -> Places:
    """A place for each non-zero value."""
    cells = location.companion(raster, "the mask", shape)
    flat = math.prod(shape[:-1]), shape[-1]
    if is_dask(cells) and len(shape) == 2:
        from gridfate.tiled.regions import runs_of

        runs = runs_of(cells, shape)
    else:
        values, missing = as_companion(cells, "the mask", shape)
        rows = np.where(without(values != 0, missing), values, values.dtype.type(0))
        runs = Runs.of_raster(rows.reshape(flat))
    zones, owner = np.unique(runs.owner, return_inverse=True)
    runs = Runs.tidy([runs._replace(owner=owner)], flat)
    return Places(shape, location.georef, runs, np.full(len(zones), "", object), {"id": zones})


def _listed(
    listed: tuple[str, Array, dict[str, Array]],
    location: Location,
    shape: tuple[int, ...],
    lonlat: bool,
    crs: str | None,
) -> Places:
    kind, positions, columns = listed
    if kind == "cells":
        known = np.flatnonzero(np.isfinite(positions).all(axis=1))
        if (positions[known] % 1).any():
            raise InputError("its rows and columns must be whole numbers")
        cells = np.clip(positions[known], -1, max(shape)).astype(np.int64)
        runs = Runs.tidy([Runs.of_cells(known, *cells.T)], shape)
        notes = np.full(len(positions), NO_POSITION, object)
        notes[known] = OFF_THE_MAP
        notes[runs.owner] = ""
        return Places(shape, location.georef, runs, notes, columns)
    shapely = require("shapely", "geo", "a place on the map")
    if kind == "wkt":
        shapes = shapely.from_wkt(positions, on_invalid="ignore")
        faulty = positions[shapely.is_missing(shapes) & (positions != "")]
        if len(faulty):
            raise InputError(f"{quote(faulty[0])} is not a shape in well-known text")
    else:
        shapes = shapely.points(positions.astype(float))
        shapes[~np.isfinite(positions).all(axis=1)] = None
    georef = location.georef
    own = (georef.crs or "EPSG:4326") if georef and georef.unit else None
    in_degrees = kind == "lonlat" or (lonlat and kind != "map" and not exceeds_degrees(shapes))
    if crs is None or (kind == "lonlat" and georef and not georef.with_crs(crs).geographic):
        crs = "EPSG:4326" if in_degrees else own
    return place_shapes(shapes, crs, columns, georef, shape)
