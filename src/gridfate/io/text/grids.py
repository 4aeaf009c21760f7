"""Grids written as text: numbers or direction letters, with or without a judge's size line."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from gridfate._base.text import advising_encoding
from gridfate.errors import InputError, Parameter, plural, quote, warn
from gridfate.grid import Array, Mask
from gridfate.grid._markers import as_markers
from gridfate.grid._packing import Masked, masked
from gridfate.io._source import InMemory, Request
from gridfate.io.text.delimited import (
    SAMPLE_FIELDS,
    Row,
    Table,
    are_names,
    count_numbers,
    counts_up,
    has_error_value,
    notes_on,
    words_of,
)
from gridfate.io.text.letters import Letters, are_arrows
from gridfate.io.text.numerals import Numbers, is_number

_COUNT = re.compile(r"(\d{1,9})(?:[.]0*)?")
_PROSE = re.compile(r"[^\W\d]{2}")
_DIGITS = re.compile(r"0\d+|[01]{3,}")
_SAY_WHICH = (Parameter("header", True), " or ", Parameter("header", False))


def open_text(text: str, request: Request) -> InMemory:
    with advising_encoding(text):
        return _read_grid(Table(text), request)


def _read_grid(table: Table, request: Request) -> InMemory:
    nodata = request.marker()
    reader = _choose_reader(table, nodata, request.header)
    notes: list[str] = []
    rows = _without_comments(table, reader, notes)
    titles, empty, first = _take_titles(rows, reader)
    notes += notes_on(table.lines, [row.line for row in titles], "a title")

    below = list(islice(rows, 1))
    size = _size(first) if below and request.header is not False else None
    # Above two columns of numbers, a line of two is taken for the first row.
    doubtful = request.header is None and isinstance(reader, _Numbers) and len(reader.span) == 2
    if size and not doubtful:
        body = _read_rows(chain(below, rows), reader, size)
    elif request.header and _is_header(first, titles):
        notes.append(f"line {first.line} is a header")
        body = _read_rows(chain(below, rows), reader, None)
    else:
        body = _read_rows(chain([first], below, rows), reader, None)
    if doubtful and size == (body.shape[0] - 1, 2):
        raise InputError(
            f"line {first.line} could be the size 'N M' or the first row: say which with ",
            *_SAY_WHICH,
        )

    values, missing = reader.finish()
    grid = masked(values, nodata, missing).reshape(body.shape)
    if titles and isinstance(reader, _Numbers):
        grid = _under_heading(grid, titles[-1], body.first, notes)
    notes += notes_on(table.lines, empty + body.empty, "an empty row outside the grid")
    if body.first.span.start:
        notes.append(f"{plural(body.first.span.start, 'empty column')} left out before the grid")
    if body.padding:
        notes.append(f"{plural(body.padding, 'empty column')} left out after the grid")
    _warn_if_ambiguous(table, body, request.header)
    return InMemory(grid, nodata=nodata, notes=tuple(notes))


class _Body(NamedTuple):
    """The rows of a grid, and what lay beside and below them."""

    shape: tuple[int, int]
    first: Row
    last: Row
    padding: int  # The most empty fields at the end of a row.
    empty: list[int]  # The lines of bare separators.


class _Numbers:
    """The rows of a grid of numbers. `span` is where a sound row has its cells."""

    def __init__(self, table: Table, span: range, nodata: Any, header: bool | None) -> None:
        self._table, self.span, self._header = table, span, header
        self._numbers = Numbers(table.separator, range(span.start, 2**31), nodata)
        self._words: set[str] = set()  # The cells of a grid of one column.

    def is_comment(self, row: Row) -> bool:
        """Whether a marked line is a comment, rather than a row that starts with a bad cell."""
        first, *rest = row.cells
        if has_error_value([first]):
            return False
        if self._table.is_comment(row) or is_number(first.lstrip("#%/")):
            return True
        if first[0] not in "#%/" or row.span != self.span:
            return True
        if not rest:
            return first != first.upper()
        return not all(is_number(field) or field.startswith("#") for field in rest)

    def is_title(self, row: Row) -> bool:
        """Words, rather than a row with slips in it, which must be an error."""
        cells, width = row.cells, len(self.span)
        if row.span == range(1, self.span.stop) and cells == list(map(str, range(width - 1))):
            return True  # As pandas heads a table with its index.
        if all(map(is_number, cells)):
            return False
        words = words_of(row.fields)
        if has_error_value(words):
            return False
        count, prose = count_numbers(words), any(map(_PROSE.search, words))
        if row.span.stop == self.span.stop:
            named = are_names(cells) and (prose or width > 1)
            return not count_numbers(cells) and (named or bool(self._header))
        mostly_numbers = 2 * count > len(words) and (count >= width - 1 or is_number(words[0]))
        return not mostly_numbers and (prose or not count)

    def add(self, row: Row) -> int:
        """Take a row, and give its number of cells."""
        span = self.span
        whole = len(row.span) == len(row.fields)  # Then a copy would only cost time.
        cells = row.fields if whole and not span.start else row.fields[span.start : row.span.stop]
        if len(span) == 1 and len(self._words) < SAMPLE_FIELDS:
            self._words.update(cells)
        self._numbers.add(row.line, cells)
        if row.span != span:
            self._numbers.flush()  # A bad cell says more than a wrong length.
        if row.span.start < span.start:
            raise InputError(
                f"line {row.line} starts with {quote(row.cells[0])}, but other rows with an "
                "empty field (in a grid, write nan for nodata)"
            )
        return len(cells)

    def finish(self) -> tuple[Array, Mask | None]:
        if len(set(map(len, self._words))) == 1 and any(map(_DIGITS.fullmatch, self._words)):
            raise InputError("rows of digits could be one cell each or many: put spaces between")
        return self._numbers.finish()


def _choose_reader(table: Table, nodata: Any, header: bool | None) -> _Numbers | Letters:
    """Numbers or direction letters, by what most rows hold, or in a tie by the last row."""
    gap = "".join(one for one in as_markers(nodata) if isinstance(one, str) and len(one) == 1)
    starts = [row.cells[:SAMPLE_FIELDS] for row in table.sample]
    spans = [
        row.span
        for row, start in zip(table.sample, starts, strict=True)
        if all(map(is_number, filter(None, start)))
    ]
    lead = sum(are_arrows(start, gap) for start in starts) - len(spans)
    if lead > 0 or (lead == 0 and not count_numbers(words_of(starts[-1]))):
        return Letters(table, gap)
    last = spans[-1] if spans else table.sample[-1].span
    margin = min((span.start for span in spans if span.stop == last.stop), default=last.start)
    return _Numbers(table, range(margin, last.stop), nodata, header)


def _without_comments(table: Table, reader: _Numbers | Letters, notes: list[str]) -> Iterator[Row]:
    comments = []
    for row in table.rows():
        if table.is_marked(row) and row.span and reader.is_comment(row):
            comments.append(row.line)
        else:
            yield row
    notes += notes_on(table.lines, comments, "a comment")


def _take_titles(
    rows: Iterator[Row], reader: _Numbers | Letters
) -> tuple[list[Row], list[int], Row]:
    """The titles, the lines of bare separators among them, and the row below them."""
    titles: list[Row] = []
    empty: list[int] = []
    for row in rows:
        if not row.span:
            empty.append(row.line)
        elif _size(row) or not reader.is_title(row):
            return titles, empty, row
        else:
            titles.append(row)
    raise InputError("there is no data in it, only words")


def _size(row: Row) -> tuple[int, int] | None:
    """What a judge's ``N M`` line says. It need not use the grid's separator."""
    if row.span.start or row.span.stop > 2:
        return None
    words = row.cells if len(row.span) == 2 else words_of(row.fields)
    counts = [int(found[1]) for found in map(_COUNT.fullmatch, words) if found]
    return (counts[0], counts[1]) if len(counts) == len(words) == 2 else None


def _is_header(first: Row, titles: list[Row]) -> bool:
    """Whether the header that was promised is still to come, after the titles."""
    return not titles or (_numbers_columns(first) and titles[-1].span != first.span)


def _numbers_columns(row: Row) -> bool:
    return len(row.span) > 2 and counts_up(row.cells)


def _read_rows(
    rows: Iterator[Row], reader: _Numbers | Letters, size: tuple[int, int] | None
) -> _Body:
    first = gap = None
    count = width = padding = 0
    empty: list[int] = []
    for row in rows:
        span = row.span
        if not span:
            if first and not gap:
                gap = row
            empty.append(row.line)
            continue
        if gap:
            raise InputError(
                f"line {gap.line} has only empty fields, so it could be blank or a row of nodata: "
                "remove it, or write nan in each cell"
            )
        length = reader.add(row)
        if first is None:
            first = row
            width = size[1] if size else length
        if length != width:
            source = "the size line promises" if size else f"line {first.line} has"
            raise InputError(
                f"line {row.line} has {plural(length, 'cell')}, but {source} {width:,}"
            )
        if span.start != first.span.start:
            raise InputError(f"lines {first.line} and {row.line} start in different columns")
        last = row
        count += 1
        padding = max(padding, len(row.fields) - span.stop)
    if first is None:
        raise InputError("there is no data below the header")
    if size and count != size[0]:
        raise InputError(f"the size line promises {plural(size[0], 'row')}, not {count:,}")
    return _Body((count, width), first, last, padding, empty)


def _warn_if_ambiguous(table: Table, body: _Body, header: bool | None) -> None:
    top, (rows, cols) = body.first.line, body.shape
    if header is None and table.separator and rows > 1 and _numbers_columns(body.first):
        warn(f"line {top} was read as data, but looks like column numbers: pass ", *_SAY_WHICH)
    inner = range(top, body.last.line) if cols == 1 else ()
    if blank := [line for line in inner if not table.lines[line - 1].strip()]:
        warn(
            f"skipped {plural(len(blank), 'blank line')} in a single column, first at line "
            f"{blank[0]}: write nan for nodata"
        )


def _under_heading(grid: Masked, heading: Row, first: Row, notes: list[str]) -> Masked:
    """The grid without the row numbers that R and pandas write, under an empty name."""
    span = first.span
    names = heading.fields[span.start : heading.span.stop]
    if len(span) == grid.shape[1] and span.stop <= heading.span.stop <= len(first.fields):
        for at in heading.span:
            if heading.fields[at] and at not in span:
                raise InputError(
                    f"line {heading.line} names a column {quote(heading.fields[at])} that is "
                    "empty: remove it, or write nan in each cell"
                )
    if len(names) != grid.shape[1] or len(names) < 2:
        return grid
    column = grid.data[:, 0]
    counts = column[0] in (0, 1) and np.array_equal(column, column[0] + np.arange(len(grid)))
    if not names[0]:
        if not counts:
            raise InputError("the first column has no name: remove it, or name it if it is data")
        notes.append("the first column numbers the rows")
        return grid[:, 1:]
    if counts and len(grid) > 2:
        warn(f"column {quote(names[0])} was read as data, but looks like row numbers")
    return grid
