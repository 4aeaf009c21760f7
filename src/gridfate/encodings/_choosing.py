"""The encoding of a grid of directions: as named, as its file declares, or else advice."""

from itertools import product
from typing import Any

import numpy as np

from gridfate.encodings._causes import HEIGHTS, look_like_heights
from gridfate.encodings.fitting import facing_by_encoding
from gridfate.encodings.known import ENCODINGS, Encoding
from gridfate.errors import InputError, Parameter, warn
from gridfate.grid import as_grid, is_dask
from gridfate.grid._compass import Compass

SAMPLE_REACH = 1024  # Cells from its middle to the side of a window of a Dask array.
MOST_LISTED = 12


def choose_encoding(
    named: str | Encoding | None, declared: str | None, values: Any, nodata: Any, compass: Compass
) -> str | Encoding | None:
    """``None`` is for letters. Numbers with no encoding are refused, with those that would fit."""
    ours, theirs = (ENCODINGS.get(str(name).lower()) for name in (named, declared))
    if ours and theirs and ours.directions != theirs.directions:
        warn(f"it declares {declared} directions, but is read as {named}")
    if named is not None or declared:
        return declared if named is None else named
    is_numeric = hasattr(values, "dtype") and values.dtype.kind in "biuf"
    if not (is_numeric and values.ndim == 2 and values.size > 0):  # On Dask it may be NaN.
        return None
    sample = _sample(values)
    needed = "numeric directions need ", Parameter("encoding")
    if fits := facing_by_encoding(sample, nodata, compass):
        ranked = ", ".join(f"{name} ({cells:,})" for name, cells in fits.items())
        raise InputError(
            *needed,
            ". These fit, likeliest first, with the cells that each puts in two-cell loops: ",
            f"{ranked}. It is never guessed.",
        )
    cells, missing = as_grid(sample, "directions", nodata)
    known = cells if missing is None else cells[~missing]
    if look_like_heights(known):
        raise InputError(f"these are not directions. {HEIGHTS}")
    held = [f"{value:g}" for value in np.unique(known)[: MOST_LISTED + 1]]
    if len(held) > MOST_LISTED:
        held[-1] = "..."
    raise InputError(
        *needed,
        f", but none fits its values: {', '.join(held)}. If one marks missing cells, pass it with ",
        Parameter("nodata"),
        ". For ArcGIS's sums of directions, pass ",
        Parameter("encoding", "esri"),
        " and ",
        Parameter("tied_sinks", True),
        ".",
    )


def _sample(values: Any) -> Any:
    """The whole grid if it is in memory, else the first of nine windows whose cells differ."""
    if not is_dask(values):
        return values
    for quarters in product((2, 1, 3), repeat=2):
        middle = np.multiply(values.shape, quarters) // 4
        around = tuple(slice(max(at - SAMPLE_REACH, 0), at + SAMPLE_REACH) for at in middle)
        window = values[around].compute()
        if window.size and window.min() < window.max():
            break
    return window
