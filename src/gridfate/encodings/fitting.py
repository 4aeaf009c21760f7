"""Which encodings can read a grid, and how many cells each makes point at each other."""

from contextlib import suppress
from typing import Any

import numpy as np

from gridfate import runtime
from gridfate.encodings._decoding import decode
from gridfate.encodings.known import ENCODINGS, STEPS
from gridfate.errors import InputError
from gridfate.grid import Array, index_type
from gridfate.grid._compass import Compass
from gridfate.grid._labelled import compass_of, plain

FEW_FACING = 4  # A loop or two is an ordinary fault, and says nothing of the encoding.


def fitting_encodings(
    directions: Any, *, nodata: Any = None, south_up: bool | None = None
) -> dict[str, int]:
    """The named encodings that can read a numeric grid, likeliest first.

    Each comes with the number of cells that it puts in two-cell loops. Real river networks have
    none, and a wrong reading usually makes many. This is evidence for a person, not proof:
    directions from a priority flood may have none either way.

    Parameters
    ----------
    directions : array_like, Raster or xarray.DataArray
        The grid of flow directions.
    nodata : float, optional
        The value of missing cells, in place of any that the grid declares.
    south_up : bool, optional
        Whether north is the next row. By default the grid's place on the map says, or it is not.

    Returns
    -------
    dict
        The name of each encoding that fits, with its cells in two-cell loops.

    Examples
    --------
    >>> fitting_encodings([[1, 5], [3, 9]])
    {'ldd': 0}
    """
    cells = plain(directions, "directions", nodata)
    return facing_by_encoding(cells.values, cells.nodata, compass_of(directions).unless(south_up))


def facing_by_encoding(directions: Any, nodata: Any, compass: Compass) -> dict[str, int]:
    fits = {}
    for name in ENCODINGS:
        with suppress(InputError):
            fits[name] = 2 * len(two_cell_loops(decode(directions, name, nodata, compass)))
    return dict(sorted(fits.items(), key=lambda fit: max(fit[1], FEW_FACING)))


def two_cell_loops(code: Array) -> Array:
    """The flat index of the first of each two cells that point at each other."""
    flat = code.ravel()
    width = code.shape[1]

    def within(part: slice) -> Array:
        found = [np.zeros(0, index_type(len(flat)))]
        for value, (rows, cols) in enumerate(STEPS[:4]):
            offset = max(rows * width + cols, 0)
            ahead = flat[part.start + offset : part.stop + offset]
            facing = flat[part][: len(ahead)] == value
            facing &= ahead == value + 4
            if facing.any():
                cells = part.start + np.flatnonzero(facing)
                columns = cells % width + cols
                found.append(cells[(columns >= 0) & (columns < width)].astype(found[0].dtype))
        return np.concatenate(found)

    parts = runtime.slices(0, len(flat))
    return np.concatenate(runtime.in_parallel("reading directions", within, parts))
