"""For `rain`: runoff from land cover, and ponds as a table on the map."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from gridfate._base.files import PathName
from gridfate._base.result import table
from gridfate.errors import InputError, blaming
from gridfate.grid import Array, Number, first_cell
from gridfate.io._classes import line_of, looked_up, read_listing
from gridfate.io.raster import Raster
from gridfate.io.text.class_tables import RUNOFF, shown

if TYPE_CHECKING:
    from gridfate.ponding import Ponding


def read_runoff(
    path: PathName,
    cover: Raster,
    *,
    runoff_columns: Sequence[str | int] | None = None,
    text_encoding: str | None = None,
) -> Raster:
    """Give each cell the runoff of its class, from a CSV file or other delimited text.

    Parameters
    ----------
    path : str or path-like
        The table, with a row for each class of the map, and the share of the rain that runs off it.
    cover : Raster
        The classes of land cover.
    runoff_columns : pair of str or int, optional
        The columns of class and of runoff, by name or by number from 1. They are needed only if
        more than two hold numbers, and they have no usual names, such as ``code`` and ``runoff``.
    text_encoding : str, optional
        The encoding of a file that is not in Unicode, such as ``"cp1252"``.

    Returns
    -------
    Raster
        A `runoff` for `rain`, masked on nodata unless the table lists its value as a class.
    """
    listing = read_listing(path, RUNOFF, runoff_columns, text_encoding)
    classes, missing = np.ma.getdata(cover.values), np.ma.getmaskarray(cover.values)
    missing = missing & ~np.isin(classes, listing.classes)
    with blaming(path):
        runoff = np.ma.MaskedArray(looked_up(listing, classes, missing), missing)
        runoff.data[missing] = np.nan
        if cell := first_cell(((runoff < 0) | (runoff == np.inf)).filled(False)):
            raise InputError(
                f"line {line_of(listing, classes[cell])}: a runoff must be a finite number from 0 "
                f"up. Give class {shown(classes[cell])} {RUNOFF.advice}."
            )
    return Raster(runoff, cover.georef, notes=tuple(f"{path}: {note}" for note in listing.notes))


def pond_table(ponding: "Ponding", t: Number) -> Array:
    """`Ponding.ponds_at`, placed on the map.

    Parameters
    ----------
    ponding : Ponding
        The result whose ponds are listed.
    t : float
        The rainfall.

    Returns
    -------
    numpy.ndarray
        The table, with the deepest cell's ``x, y`` and ``spill_x, spill_y`` if there is a map.
    """
    rows, georef = ponding.ponds_at(t), ponding.georef
    if georef is None:
        return rows
    x, y = georef.xy(rows["row"], rows["col"])
    spill_x, spill_y = georef.xy(rows["spill_row"], rows["spill_col"])
    columns = {name: rows[name] for name in rows.dtype.names or ()}
    return table(**columns, x=x, y=y, spill_x=spill_x, spill_y=spill_y)
