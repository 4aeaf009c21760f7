"""Help to name a raster's encoding."""

from typing import Any

import numpy as np

import gridfate as gf
from gridfate import io
from gridfate.encodings._causes import HEIGHTS, look_like_heights
from gridfate.errors import warn
from gridfate.grid import is_dask

SAMPLE_REACH = 1024


def _sample(raster: io.Raster, centres: list[tuple[int, int]]) -> Any:
    """The whole raster if it is in memory, else the first of some windows that holds data."""
    if not is_dask(raster.values):
        return raster.values
    for centre in centres:
        window = raster.window(
            *(slice(max(at - SAMPLE_REACH, 0), at + SAMPLE_REACH) for at in centre)
        )
        if window.min() < window.max():
            break
    return window


def _differ(one: str, other: str) -> bool:
    return gf.ENCODINGS[one].directions != gf.ENCODINGS[other].directions


def choose_encoding(raster: io.Raster, named: str | None, south_up: bool | None) -> str | None:
    if named and raster.encoding and _differ(named, raster.encoding):
        warn(f"it declares {raster.encoding} directions, but is read as {named}")
    if named or raster.encoding or raster.values.dtype.kind == "U":
        return named or raster.encoding
    height, width = raster.values.shape
    sample = _sample(
        raster, [(height * a // 4, width * b // 4) for a in (2, 1, 3) for b in (2, 1, 3)]
    )
    if fits := gf.fitting_encodings(io.Raster(sample, raster.georef), south_up=south_up):
        ranked = ", ".join(f"{name} ({cells:,})" for name, cells in fits.items())
        raise gf.InputError(
            "numeric directions need --encoding. These fit, likeliest first, "
            f"with the cells that each puts in two-cell loops: {ranked}"
        )
    if look_like_heights(sample.compressed()):
        raise gf.InputError(f"these are not directions. {HEIGHTS}")
    values = np.unique(sample.compressed())
    held = ", ".join(f"{value:g}" for value in values[:12]) + ", ..." * (len(values) > 12)
    raise gf.InputError(
        f"numeric directions need --encoding, but none fits its values: {held}. "
        "If one marks missing cells, pass it with --nodata. "
        "For ArcGIS's sums of directions, pass --encoding esri --tied-sinks."
    )
