"""Find the header of a table that lists things: points, places, or classes with their costs."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, takewhile

from gridfate.io.text.columns import columns_named
from gridfate.io.text.delimited import (
    Row,
    Table,
    are_names,
    count_numbers,
    has_error_value,
    words_of,
)
from gridfate.io.text.numerals import is_number

TITLE_ROWS = 1000  # The header is looked for in this many, besides comments.
# Given a row's titles and the table's `typical` row, it says what the titles name, if anything.
Usual = Callable[[list[str], Row], object]


class Header:
    """The `titles` of a table's columns, if it has any, and the rows `below` them.

    The header is the row that holds the `wanted` names or, with none wanted, `usual` ones. Then it
    is `named`. Failing that, it is the last row of words above the numbers.

    `present` says whether there is one, if that is known, and `in_comments` whether a comment may
    be it. `numeric` are the columns in which most rows of the `sample` have a field that
    `is_value`, and `typical` is the first row that fills them. `skipped` lines might be data.
    """

    def __init__(
        self,
        table: Table,
        wanted: Sequence[str],
        usual: Usual,
        *,
        present: bool | None = None,
        in_comments: bool = True,
        sample: Sequence[Row] = (),
        is_value: Callable[[str], bool] = is_number,
    ) -> None:
        self.table, self.is_value, self._in_comments = table, is_value, in_comments
        data = [row for row in sample or table.sample if sum(map(is_value, row.fields)) > 1]
        counts = Counter(at for row in data for at, cell in enumerate(row.fields) if is_value(cell))
        self.numeric = sorted(at for at, count in counts.items() if 2 * count > len(data))
        full = (row for row in data if sum(map(is_value, self._cells(row))) == len(self.numeric))
        self.typical = next(chain(full, data, reversed(table.sample)))

        numbers = [name for name in wanted if name.isdecimal() and len(name) < 4]  # Not a year.
        names = [name for name in wanted if name not in numbers]
        least = max(map(int, numbers), default=0)
        # Where only its names can give the columns, a comment header may follow "Version,2,2024".
        self._data_like_titles = 0 if numbers else 1
        rows = table.rows()
        top, named = ([], None) if present is False else self._read_top(rows, names, usual)
        above = [] if named else list(takewhile(self._may_precede_header, top))
        candidates = (row for row in above if row.span.stop >= least and self._could_head(row))
        head = named or max(filter(self._is_title, candidates), key=self._merit, default=None)
        self.named = named is not None
        self.line, self.titles = (head.line, self._titles(head)) if head else (0, [])
        words = list(takewhile(self._is_title, (row for row in above if row.line > self.line)))

        # Words with nothing over the numbers are passed on: they may be a row with no position.
        prose = [row for row in words if any(self._cells(row)) and not table.is_marked(row)]
        self.skipped = [row.line for row in top if row.line < self.line and has_two_numbers(row)]
        self.skipped += [row.line for row in prose]
        if present and not head:  # Then the first row of numbers is the header.
            del top[len(words) : len(words) + 1]
        self.below = chain((row for row in top if row.line > self.line and row not in prose), rows)

        self.width = len(self.titles or self.typical.fields)
        if not head or table.is_comment(head):  # Words may follow, for which there is no title.
            ragged = (row for row in data if not count_numbers(row.fields[self.width :]))
            self.width = max([self.width, *(row.span.stop for row in ragged)])

    def _read_top(
        self, rows: Iterator[Row], names: Sequence[str], usual: Usual
    ) -> tuple[list[Row], Row | None]:
        """The first rows, and the header among them, if its names tell it."""
        top, best, layout = [], None, None
        data_rows = number_rows = plain_rows = 0
        for row in rows:
            top.append(row)
            is_comment, titles = self.table.is_comment(row), self._titles(row)
            in_data = number_rows > 0 or data_rows > self._data_like_titles
            if is_comment and (in_data or (best and not self.table.is_comment(best))):
                continue
            chosen = [columns_named(name, titles) for name in names]
            found = chosen if names else usual(titles, self.typical)
            if found and all(chosen):
                if (found, len(titles), is_comment) != layout:  # Or else it explains the row above.
                    best, layout = row, (found, len(titles), is_comment)
            elif row.span and not is_comment and self._is_data(row):
                # A title may look like data, as "Origin,500,4000" does, but starts with a word.
                data_rows += 1
                number_rows += is_number(row.cells[0])
                if best or number_rows > 1:
                    break
            plain_rows += not self.table.is_marked(row)
            if plain_rows > TITLE_ROWS:
                break
        return top, best

    def _titles(self, row: Row) -> list[str]:
        """A comment names the columns, as NumPy's does, only if it fits them."""
        titles, blanks = row.fields[: row.span.stop], self.table.separator is None
        if not (titles and self.table.is_marked(row)):
            return titles
        if blanks and not titles[0].strip("#%/"):
            del titles[0]
        else:
            titles[0] = re.sub(r"^(#+|//|%+ ) *(?=.)", "", titles[0])
        last = max(self.numeric, default=0)
        fits = len(titles) == len(self.typical.fields) if blanks else len(titles) > last
        return titles if fits and self._in_comments else []

    def _cells(self, row: Row) -> list[str]:
        return [row.fields[at] for at in self.numeric if at < len(row.fields)]

    def _is_data(self, row: Row) -> bool:
        return sum(map(self.is_value, self._cells(row))) >= min(2, len(self.numeric))

    def _is_title(self, row: Row) -> bool:
        """Words, rather than a row with slips in it, which must be an error."""
        cells = self._cells(row)
        if not row.span or self.table.is_comment(row):
            return True
        if has_error_value(row.fields):
            return False
        if self.table.is_marked(row):
            return sum(map(self.is_cell, cells)) < 2
        if row.span.stop < self.typical.span.stop and 0 in self.numeric:
            return not is_number(row.fields[0]) and are_names(words_of(row.fields))
        return not any(map(self.is_value, cells)) and (are_names(cells) or not any(cells))

    def _may_precede_header(self, row: Row) -> bool:
        """Also a short row such as "Survey,2020", which with no header below it is an error."""
        is_short = row.span.stop < self.typical.span.stop and count_numbers(row.fields) < 2
        return self._is_title(row) or (is_short and not is_number(row.cells[0]))

    def _could_head(self, row: Row) -> bool:
        titles = self._titles(row)
        over = [titles[at] for at in self.numeric if at < len(titles)]
        if self.table.separator is None and len(titles) != len(self.typical.fields):
            return False  # Any title has several words.
        return len(over) > 1 and any(over) and not any(map(self.is_value, over))

    def _merit(self, row: Row) -> tuple[bool, bool, int]:
        """A row of units repeats itself, is in brackets, or has nothing over a column of text."""
        cells = self._cells(row)
        is_units = len(set(cells)) == 1 or all(cell.startswith(("(", "[")) for cell in cells)
        is_units = is_units or not (row.fields[0] or 0 in self.numeric)
        return not self.table.is_marked(row), not is_units, row.line

    def is_cell(self, field: str) -> bool:
        """A value, or what a spreadsheet shows in place of one that is faulty or too wide."""
        return self.is_value(field) or has_error_value([field]) or set(field) == {"#"}


def has_two_numbers(row: Row) -> bool:
    """Whether a title or a comment might be data."""
    return count_numbers(field.lstrip("#%/") for field in row.fields) > 1
