"""Point coordinates from delimited text."""

import math
from collections.abc import Sequence

import numpy as np

from gridfate._base.files import PathName
from gridfate._base.nodata import EXACT
from gridfate._base.text import advising_encoding, decode_text
from gridfate.errors import InputError, Parameter, blaming, quote
from gridfate.grid import Array, first_cell
from gridfate.io._stored import read_bytes
from gridfate.io.text.columns import (
    choices,
    columns_named,
    find_columns,
    match_coordinates,
    without_rivals,
)
from gridfate.io.text.delimited import Row, Table
from gridfate.io.text.header import Header
from gridfate.io.text.numerals import ABSENT, Numbers, is_number
from gridfate.io.text.records import Records

# Of several pairs of coordinates, one that is written just so comes before any other.
PLAIN_NAMES = (
    ("x", "y"),
    ("easting", "northing"),
    ("row", "col"),
    ("lon", "lat"),
    ("longitude", "latitude"),
    ("decimallongitude", "decimallatitude"),  # GBIF
    ("location-long", "location-lat"),  # Movebank
)
_KINDS = ("xy", "map", "cells", "lonlat")
# What a warning says of the lines of each kind.
_NO_POSITION = "skipped {} with no position"
_MARKED = "read {} starting like comments as points (a comment has a space after its mark)"
_OPEN_QUOTE = "read {} with an unclosed quote as written, not as running on below"


def read_points(
    path: PathName,
    *,
    columns: Sequence[str | int] | None = None,
    cell_size: float | None = None,
    header: bool | None = None,
    text_encoding: str | None = None,
) -> Array:
    """Read K x 2 whole coordinates for `grow_points` from a CSV file or other delimited text.

    Parameters
    ----------
    path : str or path-like
        The file, which may be packed as ``.gz`` or ``.zip``, or ``"-"`` for standard input.
    columns : pair of str or int, optional
        The two columns, by name or by number from 1. They are needed only if there are more than
        two, and none are named as usual, such as ``x`` and ``y`` or ``POINT_X`` and ``POINT_Y``.
    cell_size : float, optional
        Floor real coordinates to cells of this size. Without it they must be whole.
    header : bool, optional
        Whether the first line is a header. By default it is if it holds words.
    text_encoding : str, optional
        The encoding of a file that is not in Unicode, such as ``"cp1252"``.

    Returns
    -------
    numpy.ndarray
        A row of two ``int64`` coordinates for each point.

    Raises
    ------
    InputError
        If the columns are in doubt, a coordinate is no number, or no row has a position.

    Warns
    -----
    InputWarning
        Of rows that are left out: those with no position, units, footers, and totals at the end.
    """
    if cell_size is not None and not 0 < cell_size < math.inf:
        raise InputError(f"the cell size must be a positive number, not {cell_size}")
    if columns is not None and (isinstance(columns, str) or len(columns) != 2):
        raise InputError(f"columns must be two names or numbers, not {columns!r}")
    wanted = [str(column).strip().casefold() for column in (() if columns is None else columns)]
    with blaming(path):
        text = decode_text(read_bytes(path), text_encoding)
    with blaming(path), advising_encoding(text):
        table = Table(text)
        needs_names = len(table.sample[-1].fields) > 2  # Or else "# y x" is only a comment.
        head = Header(table, wanted, _usual, present=header, in_comments=needs_names)
        chosen = _choose_columns(head, wanted)
        records = Records(head, chosen)
        points, lines = _read_rows(records, head, chosen)
        could_count = header is None and not head.titles and table.separator is None
        if could_count and table.lines[lines[0] - 1].split()[1:] == [str(len(points) - 1)]:
            raise InputError(
                f"line {lines[0]} could be a judge's 'N K' or the first point: say which with ",
                Parameter("header", True),
                " or ",
                Parameter("header", False),
            )
        cells = _to_cells(points, lines, cell_size)
        records.warn()
    return cells


def _plain_pair(titles: list[str]) -> tuple[str, str] | None:
    folded = {title.casefold() for title in titles}
    return next(filter(folded.issuperset, PLAIN_NAMES), None)


def _usual(titles: list[str], typical: Row) -> object:
    if pair := _plain_pair(titles):
        return [columns_named(name, titles) for name in pair]
    over_numbers = [
        title if is_number(cell) else ""
        for title, cell in zip(titles, typical.fields, strict=False)
    ]
    return match_coordinates(over_numbers, _KINDS)[1]


def _choose_columns(head: Header, wanted: Sequence[str]) -> list[int]:
    titles = head.titles
    if len(head.numeric) < 2 and not titles:
        shown = quote(" ".join(head.typical.cells))
        raise InputError(f"expected two coordinates in a row, not {shown}")
    filled = {at for row in (titles, head.typical.fields) for at, field in enumerate(row) if field}
    width = max(filled) + 1
    if names := wanted or _plain_pair(titles):
        return find_columns(names, titles, width)
    if found := match_coordinates(titles, _KINDS)[1]:
        return without_rivals(found, titles)
    if len(filled) != 2:
        among = f", from {choices(titles, width)}"
        raise InputError("choose the two coordinates with ", Parameter("columns"), among)
    return sorted(filled)


def _read_rows(records: Records, head: Header, chosen: list[int]) -> tuple[Array, list[int]]:
    """The points, and their lines."""
    table, noted = head.table, records.noted
    numbers = Numbers(table.separator, chosen)
    left, right = chosen
    ignores_quotes = table.plain_quotes and table.separator != "\t"
    lines = []
    for row in records.whole_rows():
        pair = [row.fields[left], row.fields[right]]
        if ignores_quotes and table.lines[row.line - 1].count('"') % 2:
            noted[_OPEN_QUOTE].append(row.line)
        absent = pair[0].lower() in ABSENT or pair[1].lower() in ABSENT
        if absent and all(not field or is_number(field) for field in pair):
            noted[_NO_POSITION].append(row.line)
            continue
        numbers.add(row.line, pair)
        lines.append(row.line)
    noted[_MARKED] = records.marked
    if head.width == 2:  # With no other column, an empty row is all that a lost point leaves.
        noted[_NO_POSITION] = sorted(noted[_NO_POSITION] + records.empty)
    if not lines:
        raise InputError("expected two coordinates in a row, but no row has a position")
    return numbers.finish()[0].reshape(-1, 2), lines


def _to_cells(points: Array, lines: list[int], cell_size: float | None) -> Array:
    size = 1 if cell_size is None else cell_size
    exact = points.dtype.kind == "i" and size % 1 == 0 and size < EXACT
    with np.errstate(over="ignore"):
        cells = points.astype(np.int64) // int(size) if exact else points / size
    limit = 2**60 if exact else EXACT
    if at := first_cell(~((-limit < cells) & (cells < limit))):
        raise InputError(f"line {lines[at[0]]}: {points[at]} is no usable coordinate")
    if exact:
        return cells
    nearest = np.rint(cells)
    if cell_size is not None:  # 0.3 / 0.1 falls just short of 3, but is on the edge of cell 3.
        on_edge = np.abs(cells - nearest) <= 4 * np.finfo(float).eps * np.abs(nearest)
        return np.where(on_edge, nearest, np.floor(cells)).astype(np.int64)
    if at := first_cell(cells != nearest):
        raise InputError(
            f"line {lines[at[0]]}: {points[at]} is not whole. Give ",
            Parameter("cell_size"),
            " to floor the coordinates to cells.",
        )
    return cells.astype(np.int64)
