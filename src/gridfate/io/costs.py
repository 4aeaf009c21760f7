"""A raster of costs, from a raster of classes and a table."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gridfate._base.files import PathName
from gridfate._base.text import decode_text
from gridfate._geo.location import Location
from gridfate._geo.places import Places
from gridfate.errors import InputError, blaming
from gridfate.grid import Mask, either, first_cell
from gridfate.io._classes import line_of, looked_up, read_listing
from gridfate.io._stored import read_bytes
from gridfate.io.raster import Raster
from gridfate.io.text import esri, grass
from gridfate.io.text.class_tables import COST, shown
from gridfate.io.text.delimited import Table, count_numbers
from gridfate.io.vectors.names import WORKBOOK

MOST_COLUMNS = 30  # Of numbers. With more, a file is taken for a grid.
_TEXT = re.compile(r"\.(csv|tsv|tab|txt)(\.gz|\.zip)?$", re.IGNORECASE)


def is_cost_table(
    path: PathName, shape: tuple[int, ...], *, text_encoding: str | None = None
) -> bool:
    """Tell a table for `read_costs` from a grid of costs for `read`, since either may be a CSV.

    Parameters
    ----------
    path : str or path-like
        The file. A pipe is taken for a table, and is not read.
    shape : tuple of int
        The rows and columns that a grid of costs would have.
    text_encoding : str, optional
        The encoding of a file that is not in Unicode, such as ``"cp1252"``.

    Returns
    -------
    bool
        True for a table.
    """
    file = Path(path)
    if WORKBOOK.search(file.name) or str(path) == "-" or file.is_fifo():
        return True
    if not _TEXT.search(file.name):
        return False
    with blaming(path):
        text = decode_text(read_bytes(path), text_encoding)
        if esri.promised_shape(text[:4096]) or grass.promised_shape(text[:4096]):
            return False
        table = Table(text)
        width = count_numbers(table.sample[-1].fields)
        if width > MOST_COLUMNS or width != shape[1]:
            return width <= MOST_COLUMNS
        rows = sum(count_numbers(row.fields) == width for row in table.rows())
    return rows != shape[0] or any(map(COST.is_usual, table.sample[0].cells[1:]))


def read_costs(
    path: PathName,
    raster: Raster,
    *,
    cost_columns: Sequence[str | int] | None = None,
    walls: Mask | Places | None = None,
    text_encoding: str | None = None,
) -> Raster:
    """Give each cell the cost of its class, from a CSV file or other delimited text.

    A cost is a positive number, or else ``inf``, ``wall`` or ``barrier`` for a class that cannot be
    entered. Every class on the map needs one, and others may be listed too.

    Parameters
    ----------
    path : str or path-like
        The table, with a row for each class.
    raster : Raster
        The classes.
    cost_columns : pair of str or int, optional
        The columns of class and of cost, by name or by number from 1. They are needed only if more
        than two hold numbers, and they are not named as usual, such as ``code`` and ``resistance``.
    walls : array_like of bool or Places, optional
        The cells that need no cost.
    text_encoding : str, optional
        The encoding of a file that is not in Unicode, such as ``"cp1252"``.

    Returns
    -------
    Raster
        A `cost` for `connect`, masked on nodata and walls.

    Warns
    -----
    InputWarning
        Of totals at the end of the table, which are left out.
    """
    listing, classes = read_listing(path, COST, cost_columns, text_encoding), raster.values
    unused = either(None, np.ma.getmaskarray(classes))
    unused = either(unused, Location(raster.georef).walls(walls, classes.shape))
    with blaming(path):
        costs = looked_up(listing, grid := np.ma.getdata(classes), unused)
        if cell := first_cell(costs <= 0):
            raise InputError(
                f"line {line_of(listing, grid[cell])}: cost {shown(costs[cell])} is not positive, "
                f"and class {shown(grid[cell])} is at row {cell[0]}, column {cell[1]}. "
                "Every step must cost something: write a small cost, or 'wall'."
            )
    masked = np.ma.MaskedArray(costs, False if unused is None else unused)
    return Raster(masked, raster.georef, notes=tuple(f"{path}: {note}" for note in listing.notes))
