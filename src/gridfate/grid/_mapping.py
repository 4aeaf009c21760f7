"""The coordinate system and the transform that are stored with a DataArray."""

import re
from typing import Any

import numpy as np

from gridfate.errors import MissingExtraError, quote, require, warn
from gridfate.grid._axes import NUMBER

Transform = tuple[float, ...]


def is_grid_mapping(attrs: Any) -> bool:
    return bool(attrs.keys() & {"crs_wkt", "spatial_ref", "grid_mapping_name", "GeoTransform"})


def grid_mapping_name(array: Any) -> Any:
    """The name of the coordinate that holds the system and transform: CF's grid mapping."""
    found = [name for name, value in array.coords.items() if is_grid_mapping(value.attrs)]
    if not (extended := _extended(array)):
        return _named(array) if _named(array) in found else next(iter(found), None)
    # The grid is placed by the coordinates of its dimensions, or if it has none by any others.
    placing = array.coords.keys() & array.dims[-2:] or array.coords.keys()
    return next((name for name in found if placing & extended.get(name, set())), None)


def _extended(array: Any) -> dict[str, set[str]]:
    """The coordinates of each mapping, where CF's long form gives them: ``a: x y b: lat lon``."""
    _, *parts = re.split(r"(\S+?)\s*:", str(_named(array)))
    return {name: set(own.split()) for name, own in zip(parts[::2], parts[1::2], strict=True)}


def _named(array: Any) -> Any:
    return array.encoding.get("grid_mapping", array.attrs.get("grid_mapping"))


def stored_system(array: Any) -> Any:
    """A Rasterio CRS as rioxarray reads it, or ``None``."""
    mapping = grid_mapping_name(array)
    if mapping is None and "crs" not in array.attrs:
        described = _extended(array) and _extended(array).keys() <= array.coords.keys()
        if _named(array) and not described:
            warn(
                f"its grid mapping {quote(str(_named(array)))} is not with it, so it has no "
                "coordinate system. In xarray, open it with decode_coords='all'."
            )
        return None
    view = array.copy(deep=False)  # rioxarray's own writers copy the cells.
    view.encoding["grid_mapping"] = mapping
    try:
        require("rioxarray", "geo", "reading it")
        system = view.rio.crs
    except (MissingExtraError, ValueError, TypeError, RuntimeError) as error:
        warn(f"its coordinate system is left out: {error}")
        return None
    if not system and mapping and "grid_mapping_name" in array.coords[mapping].attrs:
        warn("its coordinate system is left out: its grid mapping is not complete")
    return system or None


def stored_transform(array: Any) -> Transform | None:
    mapping = grid_mapping_name(array)
    terms = array.attrs.get("transform")
    in_gdal_order: Any = array.coords[mapping].attrs.get("GeoTransform") if mapping else None
    if isinstance(in_gdal_order, str):
        in_gdal_order = NUMBER.findall(in_gdal_order)
    if np.shape(in_gdal_order) == (6,):
        terms = np.take(np.asarray(in_gdal_order), [1, 2, 0, 4, 5, 3])
    return tuple(map(float, terms[:6])) if np.shape(terms) in ((6,), (9,)) else None
