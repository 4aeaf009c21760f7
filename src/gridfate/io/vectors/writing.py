"""Write GeoPackage, through pyogrio."""

import io
import itertools
import sqlite3
import warnings
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import numpy as np

from gridfate._base.files import PathName, real_path
from gridfate._geo.crs import to_wkt
from gridfate._geo.georef import Georef
from gridfate.errors import InputError, require
from gridfate.grid import Array, Mask

STYLES = "layer_styles"  # QGIS keeps these in a table of their own.


def check_one_layer(path: PathName) -> None:
    """Refuse to replace a GeoPackage that is open, or has several layers: all would be lost."""
    file = real_path(path)
    if Path(path).suffix.lower() != ".gpkg":
        return
    # SQLite would apply the old file's journal to the new one.
    if any(Path(f"{file}-{journal}").exists() for journal in ("wal", "journal")):
        raise InputError(f"{path} is open in another program: close it there, or use a new name")
    address = f"{file.as_uri()}?immutable=1&mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as database:
        layers = {name for [name] in database.execute("SELECT table_name FROM gpkg_contents")}
        if len(layers - {STYLES}) > 1:
            raise InputError(f"{path} holds several layers, so it is never replaced")


def feature_bytes(name: Path, rows: Array, shapes: Array | None, georef: Georef | None) -> bytes:
    """A GeoPackage with one layer, which is named after the file."""
    pyogrio, shapely = (require(name, "geo", "a vector file") for name in ("pyogrio", "shapely"))
    titles = list(rows.dtype.names or ())
    fields = [_field(rows[title]) for title in titles]
    options: dict[str, Any] = {"driver": "GPKG", "layer": name.stem}
    if name.stem.lower().startswith(("gpkg", "sqlite_")) or not name.stem[:1].isalnum():
        options["layer"] = f"layer_{name.stem}"
    # Its key and geometry columns must not take a name from the table.
    own = {"FID": _unused("fid", titles), "GEOMETRY_NAME": _unused("geom", titles)}
    options["layer_options"] = own
    if shapes is not None:
        options |= layer_type(shapely, shapes)
        options["crs"] = to_wkt(georef.crs) if georef and georef.unit else None
        shapes = shapely.to_wkb(shapes)
    values, gaps = [field for field, _ in fields], [gap for _, gap in fields]
    memory = io.BytesIO()  # GDAL does not always report a full disk.
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "'crs' was not provided")
            pyogrio.raw.write(memory, shapes, values, titles, gaps, **options)
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        raise InputError(f"{name}: cannot be written: {error}") from None
    return memory.getvalue()


def _unused(name: str, taken: list[str]) -> str:
    return _unused(f"{name}_", taken) if name in map(str.lower, taken) else name


def layer_type(shapely: Any, shapes: Array) -> Mapping[str, Any]:
    """pyogrio's options for a layer's geometry type. If any shape is multipart, all become so."""
    names = ["Point", "LineString", "LineString", "Polygon"]
    names += ["MultiPoint", "MultiLineString", "MultiPolygon", "Unknown"]
    kinds = {names[kind] for kind in np.unique(shapely.get_type_id(shapes)) if kind >= 0}
    if len({kind.removeprefix("Multi") for kind in kinds}) != 1:
        return {"geometry_type": "Unknown"}
    kind = max(kinds, key=len)
    return {"geometry_type": kind, "promote_to_multi": kind.startswith("Multi")}


def _field(column: Array) -> tuple[Array, Mask | None]:
    """A column in a type that GDAL has, and where it is empty. What no number holds is text."""
    if column.dtype.kind == "f":
        return column.astype(np.float64), np.isnan(column)
    if np.can_cast(column.dtype, np.int64):
        return column.astype(np.bool_ if column.dtype.kind == "b" else np.int64), None
    values = column.tolist() if column.dtype.kind in "uO" else column.astype(str).tolist()
    gaps = np.array([value is None or value != value for value in values], np.bool_)  # Or NaN.
    present = list(itertools.compress(values, ~gaps))
    if (present or column.dtype.kind == "u") and all(isinstance(v, int | float) for v in present):
        numbers = np.array(present or np.zeros(0, np.int64))
        if numbers.dtype.kind in "bif" and numbers.tolist() == present:
            field = np.zeros(len(values), numbers.dtype)
            field[~gaps] = numbers
            return field, gaps
    return np.where(gaps, np.array(None), np.array(list(map(str, values)), object)), None
