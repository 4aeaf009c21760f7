"""Read vector files, through pyogrio."""

import json
import struct
import warnings
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from gridfate._base.columns import plain_column
from gridfate._base.nodata import EXACT
from gridfate.errors import InputError, plural, require, warn
from gridfate.grid import Array
from gridfate.io.vectors.faults import CUT_SHORT, check_whole, is_cut_shapefile, unreadable
from gridfate.io.vectors.layers import Layer, opened_layer
from gridfate.io.vectors.names import SPATIALITE_SUFFIXES
from gridfate.io.vectors.recoding import BYTEWISE, recoded

_SQLITE = (".gpkg", *SPATIALITE_SUFFIXES)
_OPEN_OPTIONS = {
    ".shp": {"ADJUST_TYPE": "YES"},  # Or else whole numbers of 19 digits are read as reals.
    ".gml": {"FORCE_SRS_DETECTION": "YES"},  # A schema need not name the system.
}
_LINE, _LINES = b"\1\2\0\0", b"\1\5\0\0"  # How they start, in well-known binary.
_HEAD = 9  # Bytes: those, then one that is not 0 if there is a z, and then a count.


def read_features(
    path: Path, layer: str | None, text_encoding: str | None = None, with_columns: bool = True
) -> tuple[Array, str | None, dict[str, Array]]:
    """The shapes of one layer, their coordinate system, and their columns."""
    pyogrio, shapely = (require(name, "geo", "a vector file") for name in ("pyogrio", "shapely"))
    errors = pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError, zipfile.BadZipFile
    check_whole(path)
    try:
        with opened_layer(pyogrio, path, layer) as found, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Several features with id")  # They are read again.
            if with_columns:
                shapes, crs, columns = _read_decoded(pyogrio, found, text_encoding)
            else:
                shapes, crs, columns = _read(pyogrio, found, BYTEWISE, columns=[])
            shapes = _parsed(shapely, shapes)
            # GDAL gives the features that a Shapefile has lost as if they had no shape.
            may_be_cut = found.suffix == ".shp" and shapely.is_missing(shapes).any()
            if may_be_cut and is_cut_shapefile(found.beside(".shp")):
                raise InputError(f"cannot be read as a Shapefile: {CUT_SHORT}")
    except (*errors, shapely.errors.GEOSException) as error:
        raise unreadable(path, str(error)) from None
    if not len(shapes):
        raise InputError("it lists no place")
    if with_columns and found.suffix in (".geojson", ".json"):
        _add_ids(columns, _feature_ids(path.read_bytes(), text_encoding), len(shapes))
    # GeoPackage has no way to name no system, and so has two systems that are called so.
    undefined = crs is None or '["undefined' in crs[:24].lower()
    return shapes, None if undefined else crs, columns


def _parsed(shapely: Any, binary: Array) -> Array:
    """Shapes from well-known binary. GEOS refuses a whole shape for one part that is too short."""
    shapes = shapely.from_wkb(binary, on_invalid="fix")
    lost = []
    for at in np.flatnonzero(shapely.is_missing(shapes) & binary.astype(np.bool_)):
        if binary[at].startswith((_LINE, _LINES)):
            shapes[at] = _with_lone_points(shapely, binary[at])
        else:
            lost.append(at + 1)
    if lost:
        count = plural(len(lost), "shape")
        warn(f"{count} cannot be read, and got no position. The first is feature {lost[0]}")
    return np.asarray(shapes)


def _with_lone_points(shapely: Any, data: bytes) -> Any:
    """Lines of which some are one point, as where a GPS track lost its signal."""
    lines, start = [], _HEAD if data.startswith(_LINES) else 0
    while start < len(data):
        has_z, count = struct.unpack_from("<?I", data, start + len(_LINE))
        points = np.frombuffer(data, "<f8", (2 + has_z) * count, start + _HEAD).reshape(
            -1, 2 + has_z
        )
        lines.append(shapely.LineString(points[[0, 0]] if count == 1 else points))
        start += _HEAD + points.nbytes
    return shapely.multilinestrings(lines) if data.startswith(_LINES) else lines[0]


def _read_decoded(
    pyogrio: Any, layer: Layer, named: str | None
) -> tuple[Array, str | None, dict[str, Array]]:
    if layer.suffix != ".shp":  # Every other format should be in UTF-8.
        with suppress(UnicodeDecodeError):
            return _read(pyogrio, layer, None)
    shapes, crs, bytewise = _read(pyogrio, layer, BYTEWISE)
    columns = recoded(bytewise, layer, named)
    return _read(pyogrio, layer, None) if columns is None else (shapes, crs, columns)


def _read(
    pyogrio: Any, layer: Layer, encoding: str | None, **options: Any
) -> tuple[Array, str | None, dict[str, Array]]:
    """Well-known binary, its system, and the columns, of which the layer's own key is the first."""
    opening = {"layer": layer.name, "encoding": encoding, **_OPEN_OPTIONS.get(layer.suffix, {})}
    about, keys, shapes, fields = pyogrio.raw.read(
        layer.dataset, datetime_as_string=True, return_fids=True, **opening | options
    )
    is_database = layer.suffix in (*_SQLITE, ".gdb")
    key = is_database and pyogrio.read_info(layer.dataset, **opening)["fid_column"]
    columns = {key: keys} if key else {}
    for title, values, dtype in zip(about["fields"], fields, about["dtypes"], strict=True):
        if values.dtype.kind == "f" and dtype.startswith(("int", "bool")):  # It has gaps.
            present = np.flatnonzero(~np.isnan(values))
            whole = values[present]
            if (np.abs(whole) >= EXACT).any():  # They were rounded, so read them with no gaps.
                own, exact = _read_filled(pyogrio, layer, title, opening)
                # An index on the column may give them in another order.
                present, whole = present[keys[present].argsort()], exact[own.argsort()]
            values = np.full(len(values), None, object)
            values[present] = whole.astype(dtype).tolist()
        columns[str(title)] = plain_column(values)
    return shapes, about["crs"], columns


def _read_filled(
    pyogrio: Any, layer: Layer, title: str, opening: dict[str, Any]
) -> tuple[Array, Array]:
    """The keys of the features that have a value in a column, and those values."""
    escaped = title.replace('"', '""' if layer.suffix in _SQLITE else '\\"')
    only = {"columns": [title], "where": f'"{escaped}" IS NOT NULL', "read_geometry": False}
    _, keys, _, [values] = pyogrio.raw.read(layer.dataset, return_fids=True, **opening | only)
    return keys, values


def _feature_ids(data: bytes, encoding: str | None) -> list[Any]:
    """The ``id`` of GeoJSON's features. GDAL hides those that are numbers, and invents others."""

    def only_ids(member: dict[str, Any]) -> Any:
        return member.get("features" if member.get("type") == "FeatureCollection" else "id")

    if b'"id"' in data:
        for attempt in ("utf-8-sig", encoding or BYTEWISE):
            with suppress(ValueError):  # GDAL also takes some files that are not quite JSON.
                found = json.loads(data.decode(attempt), object_hook=only_ids, strict=False)
                return found if isinstance(found, list) else [found]
    return []


def _add_ids(columns: dict[str, Array], ids: list[Any], count: int) -> None:
    if len(ids) != count or all(own is None for own in ids):
        return
    if "id" not in columns or list(map(str, columns["id"].tolist())) != list(map(str, ids)):
        title = "feature_id" if "id" in columns else "id"
        columns.setdefault(title, plain_column(np.fromiter(ids, object, count)))
