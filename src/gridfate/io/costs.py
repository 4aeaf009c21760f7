"""Costs by class, from delimited text."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gridfate import runtime
from gridfate._base.files import PathName
from gridfate._base.text import decode_text
from gridfate.errors import InputError, Parameter, blaming, plural, quote
from gridfate.grid import Array, Mask, as_mask, either, first_cell
from gridfate.io import esri, grass
from gridfate.io.delimited import COMMENT, Row, Table, count_numbers, notes_on
from gridfate.io.numerals import Numbers, is_number
from gridfate.io.raster import Raster
from gridfate.io.stored import read_bytes

BARRIERS = frozenset({"wall", "barrier", "impassable", "nodata", "∞"})  # And "inf", a number.
COST_NAME = re.compile(r"cost|resist|friction|impedance|kosten|widerstand|co[uû]t")
# An attribute table has several of these, and the earlier kind is then the class.
CLASS_NAMES = tuple(
    map(
        re.compile,
        ("[ck]las|code|cover|lulc|land.?use|categ", "^value$", r"(\b|_|^[of]|object)id$"),
    )
)
MOST_COLUMNS = 30  # Of numbers. With more, a file is taken for a grid.
MOST_LISTED = 20
_COLOUR = re.compile(r"#[0-9a-fA-F]{6}")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_TEXT = re.compile(r"\.(csv|tsv|tab|txt)(\.gz|\.zip)?$", re.IGNORECASE)
_WORKBOOK = re.compile(r"\.(xls[xm]?|ods|numbers)$", re.IGNORECASE)


def lists_classes(path: PathName, shape: tuple[int, ...]) -> bool:
    """Whether a file is for `read_costs`, and not itself a grid of costs."""
    file = Path(path)
    if _WORKBOOK.search(file.name) or str(path) == "-" or file.is_fifo():
        return True
    if not _TEXT.search(file.name):
        return False
    with blaming(path):
        text = decode_text(read_bytes(path))
        if esri.promised_shape(text[:4096]) or grass.promised_shape(text[:4096]):
            return False
        table = Table(text)
        width = count_numbers(table.sample[-1].fields)
        if width > MOST_COLUMNS or width != shape[1]:
            return width <= MOST_COLUMNS
        rows = sum(count_numbers(row.fields) == width for row in table.rows())
    return rows != shape[0] or any(map(_is_usual, table.sample[0].cells[1:]))


def read_costs(
    path: PathName,
    raster: Raster,
    *,
    cost_columns: Sequence[str | int] | None = None,
    walls: Mask | None = None,
) -> Raster:
    """Give each cell the cost of its class, from a CSV file or other delimited text.

    A cost is a positive number, or else ``inf``, ``wall`` or ``barrier`` for a class that cannot be
    entered. Every class on the map needs one, and others may be listed too.

    Parameters
    ----------
    raster
        The classes.
    cost_columns
        The columns of class and of cost, by name or by number from 1. They are needed only if more
        than two hold numbers, and they are not named as usual, such as ``code`` and ``resistance``.
    walls
        A mask of cells that need no cost.

    Returns
    -------
    Raster
        A `cost` for `connect`, masked on nodata and walls.
    """
    if cost_columns is not None and (isinstance(cost_columns, str) or len(cost_columns) != 2):
        raise InputError(
            Parameter("cost_columns"), " must be two names or numbers: the class's, and the cost's"
        )
    wanted = [str(column).strip().casefold() for column in cost_columns or ()]
    classes = raster.values
    unused = either(None, np.ma.getmaskarray(classes))
    unused = either(unused, None if walls is None else as_mask(walls, "walls", classes.shape))
    with blaming(path):
        if _WORKBOOK.search(Path(path).name):
            raise InputError("it is a workbook: save its sheet of costs as CSV")
        listing = _Listing(Table(decode_text(read_bytes(path))), wanted)
        costs = _looked_up(listing, np.ma.getdata(classes), unused)
    masked = np.ma.MaskedArray(costs, False if unused is None else unused)
    return Raster(masked, raster.georef, notes=tuple(f"{path}: {note}" for note in listing.notes))


class _Listing:
    """The classes of a table in ascending order, with their costs and their lines."""

    def __init__(self, table: Table, wanted: Sequence[str]) -> None:
        self._table = table
        rows = [row for row in table.rows() if row.span]
        listed = [row for row in rows if len(_amounts(row)) > 1 and not self._is_comment(row)]
        if not listed:
            shown = quote(table.text(table.sample[-1]).strip())
            raise InputError(f"expected a class and its cost in a row, both numbers, not {shown}")
        counts = Counter(at for row in listed for at in _amounts(row))
        self._numeric = sorted(at for at, count in counts.items() if 2 * count > len(listed))
        first = next((row for row in listed if set(self._numeric) <= set(_amounts(row))), listed[0])
        header, titles = self._header([row for row in rows if row.line < first.line], first)
        filled = sorted({at for row in listed if row.line > header for at in _amounts(row)})
        self._columns = _named(wanted, titles) if wanted else _choose(titles, self._numeric, filled)
        self._width = len(titles) or max(*self._numeric, *self._columns) + 1
        self._read([row for row in rows if row.line > header])
        kind, cost = (quote(titles[at]) if titles else at + 1 for at in self._columns)
        self.notes.insert(0, f"classes in column {kind}, costs in column {cost}")

    def _is_comment(self, row: Row) -> bool:
        return COMMENT.match(self._table.text(row)) is not None

    def _header(self, above: list[Row], first: Row) -> tuple[int, list[str]]:
        """The line and the titles of the header, or 0 and none. Units may stand below it."""
        found = []
        for row in above:
            titles = row.fields[: row.span.stop]
            titles[0] = titles[0].lstrip("#%/ ")
            if self._table.separator is None:  # Any title or comment has several words.
                titles = titles[not titles[0] :]
                if len(titles) != len(first.fields):
                    continue
            over = [titles[at] for at in self._numeric if at < len(titles) and titles[at]]
            if over and not _is_amount(over[0]) and sum(map(bool, titles)) > 1:
                usual = any(map(_is_usual, over))
                found.append((not self._is_comment(row), usual, row.last_line, titles))
        return max(found)[2:] if found else (0, [])

    def _read(self, rows: list[Row]) -> None:
        numbers, typed, skipped = Numbers(self._table.separator, self._columns), {}, []
        for row in rows:
            kind, cost = (row.fields[at] if at < len(row.fields) else "" for at in self._columns)
            kind = str(int(kind[1:], 16)) if _COLOUR.fullmatch(kind) else kind
            cost = "inf" if cost.casefold() in BARRIERS else cost
            # A class such as 23-25 goes on, to be refused by its line.
            is_class = re.search(r"\d", kind) and (is_number(kind) or _is_amount(cost))
            if self._is_comment(row) or not is_class:
                skipped += [row.line] * (not self._is_comment(row))
                continue
            self._check_width(row)
            numbers.add(row.line, [kind, cost or "nan"])
            typed[row.line] = cost
        if not typed:
            raise InputError(f"column {self._columns[0] + 1} holds no class: a class is a number")
        _refuse_thousands(typed, self._table.separator)
        self.notes = notes_on(self._table.lines, skipped, "not a class")
        classes, costs = numbers.finish()[0].reshape(-1, 2).T
        order = np.lexsort((np.isnan(costs), classes))
        self.classes, self.lines = classes[order], np.array(list(typed))[order]
        self.costs = costs[order].astype(np.float64)
        clashes = (np.diff(self.classes) == 0) & (self.costs[1:] != self.costs[:-1])
        for at in np.flatnonzero(clashes & ~np.isnan(self.costs[1:]))[:1]:
            raise InputError(
                f"class {_shown(self.classes[at])} has two costs: {_shown(self.costs[at])} on line "
                f"{self.lines[at]}, and {_shown(self.costs[at + 1])} on line {self.lines[at + 1]}"
            )

    def _check_width(self, row: Row) -> None:
        """A separator within a number or a name, or a gap between blanks, shifts the columns."""
        after, separator = self._columns[1] + 1, self._table.separator
        rest = row.fields[after] if after < len(row.fields) and after not in self._numeric else ""
        cut = separator in (",", None) and re.fullmatch(r"\d{3}", rest)
        short = separator is None and 1 < len(row.fields) <= max(self._numeric, default=0)
        if cut or short or count_numbers(row.fields[self._width :]):
            shown = quote(self._table.text(row).strip())
            raise InputError(
                f"line {row.line} does not fit the columns: {shown}. "
                "Write one class a row, with no separator inside a number or a name."
            )


def _refuse_thousands(costs: dict[int, str], separator: str | None) -> None:
    """A warning will not do here: 1.000 taken as 1 makes a barrier the best of ground."""
    pointed = {line: cost for line, cost in costs.items() if "." in cost}
    possible = separator == ";" or (separator != "," and len(pointed) < len(costs))
    if possible and pointed and all(map(_THOUSANDS.fullmatch, pointed.values())):
        line, cost = next(iter(pointed.items()))
        raise InputError(
            f"line {line}: the point in {quote(cost)} could mark decimals or thousands. Write "
            "nothing between thousands, and decimals to fewer or more than three places."
        )


def _is_usual(title: str) -> bool:
    return any(name.search(title.casefold()) for name in (COST_NAME, *CLASS_NAMES))


def _is_amount(field: str) -> bool:
    return bool(field) and (is_number(field) or field.casefold() in BARRIERS)


def _amounts(row: Row) -> list[int]:
    """The columns in which a row has what could be a class or a cost."""
    return [at for at, f in enumerate(row.fields) if _is_amount(f) or _COLOUR.fullmatch(f)]


def _named(wanted: Sequence[str], titles: list[str]) -> list[int]:
    folded, chosen = [title.casefold() for title in titles], []
    for name in wanted:
        if folded.count(name) > 1:
            raise InputError(f"several columns are named {quote(name)}: choose by number")
        if name not in folded and not (
            name.isdecimal() and 0 < int(name) <= (len(titles) or math.inf)
        ):
            among = f"from {', '.join(map(quote, titles))}" if titles else "by number"
            raise InputError(f"there is no column {quote(name)}: choose {among}")
        chosen.append(folded.index(name) if name in folded else int(name) - 1)
    if chosen[0] == chosen[1]:
        raise InputError("the class and the cost must be different columns")
    return chosen


def _choose(titles: list[str], numeric: list[int], filled: list[int]) -> list[int]:
    """The columns of class and cost, where names or the lack of any other leave no doubt.

    Most rows have numbers in the `numeric` columns, and some in the `filled` ones.
    """
    names = {at: titles[at].casefold() for at in filled if at < len(titles) and titles[at]}
    usable = [at for at in numeric if at in names] if titles else numeric
    costs = [at for at in names if COST_NAME.search(names[at])]
    others = [at for at in usable if at not in costs]
    matches = ([at for at in others if name.search(names.get(at, ""))] for name in CLASS_NAMES)
    classes = next(filter(None, matches), others[:1] if len(usable) <= 2 else [])
    if not costs and len(usable) == 2:
        classes = classes[:1]
        costs = [at for at in usable if at not in classes]
    if len(classes) == len(costs) == 1:
        return [*classes, *costs]
    among = f"from {', '.join(map(quote, titles))}" if titles else "by number"
    raise InputError(
        "choose the numeric columns of class and cost with ",
        Parameter("cost_columns"),
        f", {among}",
    )


def _looked_up(listing: _Listing, grid: Array, unused: Mask | None) -> Array:
    known = listing.classes.astype(grid.dtype) if grid.dtype.kind == "f" else listing.classes
    with np.errstate(over="ignore"):
        narrow = listing.costs.astype(np.float32)
    table = narrow if np.array_equal(narrow, listing.costs, equal_nan=True) else listing.costs
    costs = np.empty(grid.shape, table.dtype)

    def look_up(rows: slice) -> Array:
        """Returns the classes that have no cost."""
        at = np.minimum(known.searchsorted(grid[rows]), len(known) - 1)
        costs[rows] = np.where(known[at] == grid[rows], table[at], np.nan)
        if unused is not None:
            np.copyto(costs[rows], np.inf, where=unused[rows])
        return np.unique(grid[rows][np.isnan(costs[rows])])

    strips = runtime.in_parallel("reading costs", look_up, runtime.row_slices(grid.shape))
    if len(lacking := np.unique(np.concatenate(strips))):
        more = f" and {plural(len(lacking) - MOST_LISTED, 'other')}" * (len(lacking) > MOST_LISTED)
        raise InputError(
            f"no cost is given for class{'es' * (len(lacking) > 1)} "
            f"{', '.join(map(_shown, lacking[:MOST_LISTED]))}{more}. Give each class of the map a "
            f"number, or 'wall' if it cannot be entered. It was read with {listing.notes[0]}."
        )
    if cell := first_cell(costs <= 0):
        raise InputError(
            f"line {listing.lines[known.searchsorted(grid[cell])]}: cost {_shown(costs[cell])} is "
            f"not positive, and class {_shown(grid[cell])} is at row {cell[0]}, column {cell[1]}. "
            "Every step must cost something: write a small cost, or 'wall'."
        )
    return costs


def _shown(number: object) -> str:
    return str(number).removesuffix(".0")
