"""Read vector files, through pyogrio."""

from pathlib import Path

import numpy as np

from gridfate.errors import InputError, quote, require
from gridfate.grid import Array


def read_features(path: Path, layer: str | None) -> tuple[Array, str | None, dict[str, Array]]:
    """The shapes of one layer, their coordinate system, and their columns."""
    pyogrio, shapely = (require(name, "geo", "a vector file") for name in ("pyogrio", "shapely"))
    errors = pyogrio.errors
    name = str(path.absolute())
    try:
        layers = [str(layer_name) for layer_name, kind in pyogrio.list_layers(name) if kind]
        layer = _choose_layer(layers, layer, path)
        key = pyogrio.read_info(name, layer)["fid_column"]
        options = {"force_2d": True, "datetime_as_string": True, "return_fids": True}
        about, keys, shapes, fields = pyogrio.raw.read(name, layer, **options)
        shapes = shapely.from_wkb(shapes, on_invalid="fix")
    except (errors.DataSourceError, errors.DataLayerError, shapely.errors.GEOSException) as error:
        cause = str(error).replace(name, path.name).partition(";")[0]
        raise InputError(f"cannot be read as a vector file: {cause}") from None
    if not len(shapes):
        raise InputError("it lists no place")
    columns = {key: keys} if key and key.lower() not in ("fid", "ogc_fid") else {}
    for title, values, dtype in zip(about["fields"], fields, about["dtypes"], strict=True):
        if values.dtype.kind == "f" and dtype.startswith(("int", "bool")):  # It has gaps.
            whole = np.nan_to_num(values).astype(dtype).astype(object)
            values = np.where(np.isnan(values), np.array(None), whole)
        columns[str(title)] = values
    # GeoPackage has no way to name no system, and so has two systems that are called so.
    undefined = about["crs"] is None or '["undefined' in about["crs"][:24].lower()
    return shapes, None if undefined else about["crs"], columns


def _choose_layer(layers: list[str], choice: str | None, path: Path) -> str:
    if not layers:
        raise InputError("it has no layer of points, lines or polygons")
    if choice in layers or (choice is None and len(layers) == 1):
        return choice or layers[0]
    fault = "it has several layers" if choice is None else f"{quote(choice)} is none of its layers"
    listed = ", ".join(map(quote, layers))
    raise InputError(f"{fault}: {listed}. Name one after a colon, as {path.name}:{layers[0]}")
