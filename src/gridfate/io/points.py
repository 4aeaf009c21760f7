"""Point coordinates from delimited text."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

from gridfate._base.files import PathName
from gridfate._base.nodata import EXACT
from gridfate._base.text import decode_text
from gridfate.errors import InputError, Parameter, blaming, plural, quote, warn
from gridfate.grid import Array, first_cell
from gridfate.io._stored import read_bytes
from gridfate.io.text.columns import choices, find_columns
from gridfate.io.text.delimited import (
    COMMENT,
    MARK,
    Row,
    Table,
    are_names,
    count_numbers,
    has_error_value,
    words_of,
)
from gridfate.io.text.numerals import MISSING, Numbers, is_number

USUAL_NAMES = (
    ("x", "y"),
    ("easting", "northing"),
    ("row", "col"),
    ("lon", "lat"),
    ("longitude", "latitude"),
    ("decimallongitude", "decimallatitude"),  # GBIF
    ("location-long", "location-lat"),  # Movebank
)
_ABSENT = MISSING | {"", "nan"}
_SUMMARY = re.compile(r"(grand |sub)?totals?:?|sum|mean|average", re.IGNORECASE)
# What a warning says of the lines of each kind.
_NO_POSITION = "skipped {} with no position"
_NOT_POINTS = "skipped {} as titles, units or comments"
_MARKED = "read {} starting like comments as points (a comment has a space after its mark)"
_OPEN_QUOTE = "read {} with an unclosed quote as written, not as running on below"


def read_points(
    path: PathName,
    *,
    columns: Sequence[str | int] | None = None,
    cell_size: float | None = None,
    header: bool | None = None,
) -> Array:
    """Read K x 2 whole coordinates for `grow_points` from a CSV file or other delimited text.

    Rows with no position are skipped, and counted in an `InputWarning`.

    Parameters
    ----------
    columns
        The two columns, by name or by number from 1. They are needed only if there are more than
        two, and none are named as usual, such as ``x`` and ``y``.
    cell_size
        Floor real coordinates to cells of this size. Without it they must be whole.
    header
        Whether the first line is a header. By default it is if it holds words.

    Returns
    -------
    numpy.ndarray
        A row of two ``int64`` coordinates for each point.
    """
    if cell_size is not None and not 0 < cell_size < math.inf:
        raise InputError(f"the cell size must be a positive number, not {cell_size}")
    if columns is not None and (isinstance(columns, str) or len(columns) != 2):
        raise InputError(f"columns must be two names or numbers, not {columns!r}")
    wanted = None if columns is None else [str(column).strip().casefold() for column in columns]
    with blaming(path):
        reader = _Points(Table(decode_text(read_bytes(path))))
        cells = _to_cells(reader.read(wanted, header), reader.lines, cell_size)
        for what, lines in reader.doubts.items():
            shown = quote(reader.table.lines[lines[0] - 1].strip())
            warn(f"{what.format(plural(len(lines), 'row'))}, first at line {lines[0]}: {shown}")
    return cells


class _Points:
    """Reads a table once. `lines` are those of the points, and `doubts` those to warn of."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.lines: list[int] = []
        self.doubts: dict[str, list[int]] = {}
        rows = (row for row in reversed(table.sample) if count_numbers(row.fields) > 1)
        self._typical = next(rows, table.sample[-1])
        self._numeric = {at for at, field in enumerate(self._typical.fields) if is_number(field)}

    def read(self, wanted: list[str] | None, header: bool | None) -> Array:
        rows = self.table.rows()
        names, top = self._take_header(self._top(rows), wanted, header)
        first = next((row for row in top if row.span and not self._is_marked(row)), self._typical)
        if len(self._numeric) < 2 and not (names and top):
            shown = quote(" ".join(self._typical.cells))
            raise InputError(f"expected two coordinates in a row, not {shown}")
        chosen = _choose_columns(names, [first, self._typical], wanted)
        if names and top and self._is_units(top[0], chosen):
            self._doubt(_NOT_POINTS, top.pop(0))
        points = self._read_rows(chain(top, rows), chosen, len(names) or len(first.fields))
        could_count = header is None and not names and self.table.separator is None
        if could_count and first.fields[1:] == [str(len(points) - 1)]:
            raise InputError(
                f"line {first.line} could be a judge's 'N K' or the first point: say which with ",
                Parameter("header", True),
                " or ",
                Parameter("header", False),
            )
        return points

    def _top(self, rows: Iterator[Row]) -> list[Row]:
        """The rows down to the first that has two numbers where the others have them."""
        top = []
        for row in rows:
            top.append(row)
            if count_numbers(self._numeric_fields(row)) > 1 and not self._is_marked(row):
                break
        return top

    def _take_header(
        self, top: list[Row], wanted: list[str] | None, header: bool | None
    ) -> tuple[list[str], list[Row]]:
        """The names of the columns, if they have any, and the rows below them."""
        if header is False:
            return [], top
        pairs = [wanted] if wanted and not all(map(str.isdigit, wanted)) else USUAL_NAMES
        for at in reversed(range(len(top))):
            names = self._names(top[at])
            if any(map({name.casefold() for name in names}.issuperset, pairs)):
                self._skip(top[:at], quietly=True)
                return names, top[at + 1 :]
        start = next((at for at, row in enumerate(top) if not self._is_title(row)), len(top))
        second = max(sorted(self._numeric)[:2], default=0)
        for at in reversed(range(start)):
            named = top[at].span.stop > second and any(self._numeric_fields(top[at]))
            if named and not self._is_marked(top[at]):
                self._skip(top[:at], quietly=True)
                return self._names(top[at]), top[at + 1 :]
        self._skip(top[:start], quietly=False)
        return [], top[start + bool(header) :]

    def _names(self, row: Row) -> list[str]:
        """A comment names columns, as NumPy's does, only if it fits a table that needs names."""
        names = row.fields[: row.span.stop]
        if not (names and self._is_marked(row)):
            return names
        names[0] = names[0].lstrip("#%/ ")
        if not (names[0] or self.table.separator):
            del names[0]
        return names if 2 < len(names) == len(self._typical.fields) else []

    def _is_title(self, row: Row) -> bool:
        fields = self._numeric_fields(row)
        if not row.span or COMMENT.match(self.table.text(row)):
            return True
        if has_error_value(row.fields):
            return False
        if self._is_marked(row):
            return sum(map(_is_cell, fields)) < 2
        if row.span.stop < self._typical.span.stop and 0 in self._numeric:
            return not is_number(row.fields[0]) and are_names(words_of(row.fields))
        return not count_numbers(fields) and (are_names(fields) or not any(fields))

    def _is_units(self, row: Row, chosen: list[int]) -> bool:
        units = [row.fields[at] for at in chosen if at < len(row.fields)]
        words = all(unit and not re.search(r"\d", unit) for unit in units)
        return bool(units) and words and not any(map(_is_cell, row.fields))

    def _read_rows(self, rows: Iterable[Row], chosen: list[int], width: int) -> Array:
        numbers, (left, right) = Numbers(self.table.separator, chosen), chosen
        # Between blanks a gap leaves no trace, so there a short line could shift the columns.
        least = max(left + 1, right + 1, width if self.table.separator is None else 0)
        quotes = self.table.plain_quotes and self.table.separator != "\t"
        last = None
        for row in rows:
            fields = row.fields
            fits = len(fields) >= least and not any(fields[width:])
            pair = [fields[left], fields[right]] if fits else []
            text = self.table.lines[row.line - 1]
            if MARK.match(text) and not has_error_value(row.cells[:1]):
                if COMMENT.match(text) or sum(map(_is_cell, pair)) < 2:
                    self._skip([row], quietly=not (fits and self.table.separator))
                    continue
                self._doubt(_MARKED, row)
            if not fits and row.span:
                numbers.flush()
                found = plural(max(row.span.stop, min(len(fields), width)), "field")
                raise InputError(f"line {row.line} has {found}, not {max(least, width)}")
            if quotes and text.count('"') % 2:
                self._doubt(_OPEN_QUOTE, row)
            absent = not pair or pair[0].lower() in _ABSENT or pair[1].lower() in _ABSENT
            if absent and all(not field or is_number(field) for field in pair):
                self._doubt(_NO_POSITION, row)
                continue
            numbers.add(row.line, pair)
            self.lines.append(row.line)
            last = row
        if last is None:
            raise InputError("no row has a position")
        if word := next(filter(_SUMMARY.fullmatch, last.fields), None):
            raise InputError(f"line {last.line} is a row of {quote(word)}, not a point: remove it")
        return numbers.finish()[0].reshape(-1, 2)

    def _numeric_fields(self, row: Row) -> list[str]:
        return [field for at, field in enumerate(row.fields) if at in self._numeric]

    def _is_marked(self, row: Row) -> bool:
        return MARK.match(self.table.text(row)) is not None

    def _skip(self, rows: list[Row], quietly: bool) -> None:
        """Even `quietly`, a line with two numbers is warned of: it might be a point."""
        for row in rows:
            numbers = count_numbers(field.lstrip("#%/") for field in row.fields)
            if numbers > 1 or not (quietly or self._is_marked(row) or not row.span):
                self._doubt(_NOT_POINTS, row)

    def _doubt(self, what: str, row: Row) -> None:
        self.doubts.setdefault(what, []).append(row.line)


def _is_cell(field: str) -> bool:
    """A number, or what a spreadsheet shows in place of one that is faulty or too wide."""
    return is_number(field) or has_error_value([field]) or set(field) == {"#"}


def _choose_columns(names: list[str], rows: list[Row], wanted: Sequence[str] | None) -> list[int]:
    folded = [name.casefold() for name in names]
    filled = {
        at
        for fields in (names, *(row.fields for row in rows))
        for at, field in enumerate(fields)
        if field
    }
    width = max(filled, default=0) + 1
    if wanted is None:
        wanted = next((pair for pair in USUAL_NAMES if set(pair) <= set(folded)), None)
    if wanted is None:
        if len(filled) != 2:
            among = f", from {choices(names, width)}"
            raise InputError("choose the two coordinates with ", Parameter("columns"), among)
        return sorted(filled)
    chosen = find_columns(wanted, names, width)
    if chosen[0] == chosen[1]:
        raise InputError("the two coordinates must be different columns")
    return chosen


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
