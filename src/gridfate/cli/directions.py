"""Help to name a raster's encoding, and doubt one that looks wrong."""

import warnings
from typing import Any

import numpy as np

import gridfate as gf
from gridfate import io
from gridfate.encodings import FEW_FACING
from gridfate.grid import is_dask

MANY_FACING = 100  # Cells in two-cell loops. Wrong readings of real rasters gave hundreds.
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


def choose_encoding(raster: io.Raster, named: str | None, south_up: bool) -> str | None:
    if raster.georef and raster.georef.transform[0] < 0:
        raise gf.InputError("its columns run from east to west: mirror it first")
    if named or raster.encoding or raster.values.dtype.kind == "U":
        return named or raster.encoding
    height, width = raster.values.shape
    sample = _sample(
        raster, [(height * a // 4, width * b // 4) for a in (2, 1, 3) for b in (2, 1, 3)]
    )
    if fits := gf.fitting_encodings(sample, south_up=south_up):
        ranked = ", ".join(f"{name} ({cells:,})" for name, cells in fits.items())
        raise gf.InputError(
            "numeric directions need --encoding. These fit, likeliest first, "
            f"with the cells that each puts in two-cell loops: {ranked}"
        )
    values = np.unique(sample.compressed())
    held = ", ".join(f"{value:g}" for value in values[:12]) + ", ..." * (len(values) > 12)
    raise gf.InputError(
        f"numeric directions need --encoding, but none fits its values: {held}. "
        "If one marks missing cells, pass it with --nodata."
    )


def doubt_encoding(raster: io.Raster, encoding: str, south_up: bool, sinks: Any) -> None:
    """Warn if many cells point at each other, above all where another reading has far fewer."""
    pairs = sinks[sinks["loop_length"] == 2]
    if 2 * len(pairs) <= FEW_FACING:
        return
    sample = _sample(raster, [pairs[["row", "col"]][len(pairs) // 2].item()])
    fits = gf.fitting_encodings(sample, south_up=south_up)
    better = [name for name, cells in fits.items() if 10 * cells < fits[encoding]]
    if better or 2 * len(pairs) >= MANY_FACING:
        advice = f"far fewer with {', '.join(better)}" if better else "real rivers have none"
        message = (
            f"{encoding} looks wrong: {2 * len(pairs):,} cells are in two-cell loops ({advice})"
        )
        warnings.warn(message, gf.InputWarning, stacklevel=1)
