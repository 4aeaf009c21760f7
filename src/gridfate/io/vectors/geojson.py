"""Write GeoJSON as RFC 7946 has it: in longitude and latitude, and cut at the date line.

GDAL's writer loses holes as it cuts, rounds the largest whole numbers, and needs the whole table.
"""

import json
import re
from collections.abc import Iterable
from typing import Any, TextIO

import numpy as np

from gridfate._geo.crs import WGS84, to_lonlat, transformer, warn_of_ballpark
from gridfate._geo.georef import Georef, shortest_side
from gridfate._geo.reprojecting import DIGITS, Target, all_over, reproject
from gridfate.errors import InputError, require
from gridfate.grid import Array
from gridfate.io.vectors.writing import layer_type

Records = list[dict[str, Any]]
_LONG_NUMBER = re.compile(r'": -?\d{19}')
_encode = json.JSONEncoder(allow_nan=False, default=str, ensure_ascii=False).encode


def write_features(
    stream: TextIO, batches: Iterable[tuple[slice, Records]], shapes: Array | None, georef: Georef
) -> None:
    """Write rows, a batch at a time, with their part of the shapes or else as points at x, y."""
    multipart = shapes is not None and _has_multiparts(shapes)
    stream.write('{"type": "FeatureCollection", "features": [')
    separator, samples = "\n", [np.zeros((0, 2))]
    for part, rows in batches:
        if shapes is None:
            texts, places = _points(rows, georef)
        else:
            texts, places = _shapes(shapes[part], georef, multipart)
        samples.append(places[:: 1 + len(places) // 50].copy())
        for geometry, row in zip(texts, rows, strict=True):
            members = f'"geometry": {geometry or "null"}, "properties": {_properties(row)}'
            stream.write(f'{separator}{{"type": "Feature", {members}}}')
            separator = ",\n"
    stream.write("\n]}\n")
    x, y = np.concatenate(samples).T
    warn_of_ballpark(georef.crs, WGS84, x, y, shortest_side(georef))


def _properties(row: dict[str, Any]) -> str:
    """Whole numbers beyond 64 signed bits are text, since GDAL refuses a file that has one."""
    text = _encode(row)
    if not _LONG_NUMBER.search(text):
        return text
    large = (title for title, v in row.items() if isinstance(v, int) and not -(2**63) <= v < 2**63)
    return _encode(row | {title: str(row[title]) for title in large})


def _has_multiparts(shapes: Array) -> bool:
    return bool(layer_type(require("shapely", "geo", "shapes"), shapes).get("promote_to_multi"))


def _points(rows: Records, georef: Georef) -> tuple[Array, Array]:
    """The text of each row's point, and the map coordinates of those that have one."""
    places = np.array([(row["x"], row["y"]) for row in rows], float)
    known, texts = np.isfinite(places[:, 0]), np.full(len(rows), None, object)
    degrees = np.column_stack(to_lonlat(georef.crs, *places[known].T)).round(8)
    texts[known] = [f'{{"type": "Point", "coordinates": {point}}}' for point in degrees.tolist()]
    return texts, places[known]


def _shapes(shapes: Array, georef: Georef, multipart: bool) -> tuple[Array, Array]:
    """The text of each shape, and the map coordinates of their corners."""
    shapely = require("shapely", "geo", "shapes")
    if (to_map := transformer(WGS84, georef.crs)) is None:
        raise InputError("the map has no longitude and latitude")
    pole = georef.full_turn / 4 if georef.geographic else np.inf

    def move(x: Array, y: Array) -> tuple[Array, Array]:
        # A row of cells may be centred on a pole, and reach beyond it.
        y = np.where(np.abs(y) <= pole + abs(georef.transform[4]), np.clip(y, -pole, pole), np.nan)
        lon, lat = to_map.transform(x, y, direction="INVERSE")
        return lon.round(DIGITS), lat.round(DIGITS)

    target = Target.of(WGS84, georef, *move(*all_over(georef, georef.shape)))._replace(meridian=0)
    drawn = shapely.get_num_coordinates(shapes) > 0
    moved = reproject(np.where(drawn, shapes, np.array(None)), move, to_map.transform, target)
    if (shapely.is_missing(moved) & drawn).any():
        raise InputError(
            "some shapes reach where the map has no longitude and latitude: write a .gpkg instead"
        )
    if multipart:  # Then all are, as in a GeoPackage.
        makers = {0: shapely.multipoints, 1: shapely.multilinestrings, 3: shapely.multipolygons}
        for kind, make in makers.items():
            single = shapely.get_type_id(moved) == kind
            moved[single] = make(moved[single, np.newaxis])
    return shapely.to_geojson(shapely.orient_polygons(moved)), shapely.get_coordinates(shapes)
