"""An amount for each cell, from a raster of classes and a table of them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gridfate import runtime
from gridfate._base.files import PathName
from gridfate._base.text import advising_encoding, decode_text
from gridfate.errors import InputError, blaming, plural
from gridfate.grid import Array, Mask
from gridfate.io._stored import read_bytes
from gridfate.io.text.class_tables import Listing, Measure, shown
from gridfate.io.text.delimited import Table
from gridfate.io.vectors.names import WORKBOOK

MOST_LISTED = 20


def read_listing(
    path: PathName, measure: Measure, columns: Sequence[str | int] | None, text_encoding: str | None
) -> Listing:
    if columns is not None and (isinstance(columns, str) or len(columns) != 2):
        wanted = f" must be two names or numbers: the class's, and the {measure.noun}'s"
        raise InputError(measure.option, wanted)
    names = [str(column).strip().casefold() for column in columns or ()]
    with blaming(path):
        if WORKBOOK.search(Path(path).name):
            raise InputError(f"it is a workbook: save its sheet of {measure.plural} as CSV")
        text = decode_text(read_bytes(path), text_encoding)
        with advising_encoding(text):
            return Listing(Table(text), names, measure)


def looked_up(listing: Listing, grid: Array, unused: Mask | None) -> Array:
    """The amount of each cell's class. The `unused` cells need none, and get infinity."""
    known = listing.classes.astype(grid.dtype) if grid.dtype.kind == "f" else listing.classes
    with np.errstate(over="ignore"):
        narrow = listing.amounts.astype(np.float32)
    table = narrow if np.array_equal(narrow, listing.amounts, equal_nan=True) else listing.amounts
    amounts = np.empty(grid.shape, table.dtype)

    def look_up(rows: slice) -> Array:
        """Returns the classes that have no amount."""
        at = np.minimum(known.searchsorted(grid[rows]), len(known) - 1)
        amounts[rows] = np.where(known[at] == grid[rows], table[at], np.nan)
        if unused is not None:
            np.copyto(amounts[rows], np.inf, where=unused[rows])
        return np.unique(grid[rows][np.isnan(amounts[rows])])

    strips = runtime.in_parallel("reading classes", look_up, runtime.row_slices(grid.shape))
    if len(lacking := np.unique(np.concatenate(strips))):
        classes, measure = ", ".join(map(shown, lacking[:MOST_LISTED])), listing.measure
        if len(lacking) > MOST_LISTED:
            classes += f" and {plural(len(lacking) - MOST_LISTED, 'other')}"
        raise InputError(
            f"no {measure.noun} is given for {'classes' if len(lacking) > 1 else 'class'} "
            f"{classes}. Give each class of the map {measure.advice}. "
            f"It was read with {listing.notes[0]}."
        )
    return amounts


def line_of(listing: Listing, kind: Array) -> int:
    """The line of the table that has a class, which is compared in the raster's own type."""
    known = listing.classes.astype(kind.dtype) if kind.dtype.kind == "f" else listing.classes
    return int(listing.lines[known.searchsorted(kind)])
