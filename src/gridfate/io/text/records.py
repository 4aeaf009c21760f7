"""Tell the rows of data below a header from comments, units, footers and totals."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator

from gridfate.errors import InputError, plural, quote, warn
from gridfate.io.text.columns import bare_name
from gridfate.io.text.delimited import MARK, Row, counts_up, has_error_value, words_of
from gridfate.io.text.header import Header, has_two_numbers
from gridfate.io.text.numerals import is_number

SUMMARY_ROWS = 30  # Summaries are looked for in this many, at the end.
_SUMMARY = re.compile(
    "(grand|sub)?totals?|sum|mean|average|avg|median|st(andar)?d?dev(iation)?"
    "|(gesamt)?summe|gesamt|mittelwert|moyenne|promedio|합계|평균"
)
_SUMMARY_OR_NAME = re.compile("min(imum)?|max(imum)?|count|sd|std")  # A lynx may be called Max.
_DIGIT = re.compile(r"\d")
# What a warning says of the lines of each kind.
NOT_DATA = "skipped {} as titles, units or comments"
_SUMMARIES = "skipped {} as totals or other summaries (rename a row to keep it)"
_LIKE_SUMMARY = "read {} as data that may be a total or another summary"
_LIKE_NUMBERS = "read {} as data that may be the numbers of the columns"


class Records:
    """The rows of a table that hold data in the `chosen` columns. They can be read once.

    `noted` collects the lines to warn of, under what to say of them. In a `keyed` table, a row that
    starts with a number is never a summary.
    """

    def __init__(self, header: Header, chosen: list[int], keyed: bool = False) -> None:
        self._header, self._table, self._chosen, self._keyed = header, header.table, chosen, keyed
        self._is_shapes = len(chosen) == 1  # Well-known text has both coordinates in one.
        # Between blanks a gap leaves no trace, so there a short line could shift the columns.
        self._least = max(chosen) + 1 if self._table.separator else header.width
        self.noted: dict[str, list[int]] = defaultdict(list, {NOT_DATA: header.skipped})
        self.empty: list[int] = []  # The lines of bare separators,
        self.marked: list[int] = []  # and those of data that start as comments do.

    def __iter__(self) -> Iterator[Row]:
        titles, width, lines = self._header.titles, self._header.width, self._table.lines
        last: deque[Row] = deque()  # Rows are held back until it is clear that more follow.
        for row in self._header.below:
            if not row.span:
                if last or titles:
                    self.empty.append(row.line)
                continue
            if MARK.match(lines[row.line - 1]) and not self._starts_with_value(row):
                if self._is_comment(row):
                    if self._could_be_data(row):
                        self.noted[NOT_DATA].append(row.line)
                    continue
                self.marked.append(row.line)
            if (
                row.fields[: row.span.stop] == titles
                or (row.span.stop < width and self._is_prose(row))
                or (not last and titles and self._is_units(row))
            ):
                self.noted[NOT_DATA].append(row.line)
                continue
            if not (last or titles) and row.span.stop > 2 and counts_up(row.cells):
                self.noted[_LIKE_NUMBERS].append(row.line)
            last.append(row)
            if len(last) > SUMMARY_ROWS:
                yield last.popleft()
        yield from self._without_summaries(list(last))

    def whole_rows(self) -> Iterator[Row]:
        """The same rows, with an error for one that is too long or too short."""
        width = self._header.width
        for row in self:
            if row.span.stop > width or len(row.fields) < self._least:
                found = plural(max(row.span.stop, min(len(row.fields), width)), "field")
                raise InputError(f"line {row.line} has {found}, not {width}")
            yield row

    def warn(self) -> None:
        for what, lines in self.noted.items():
            if lines:
                shown = quote(self._table.lines[lines[0] - 1].strip())
                warn(f"{what.format(plural(len(lines), 'row'))}, first at line {lines[0]}: {shown}")

    def _cells(self, row: Row) -> list[str]:
        return [row.fields[at] for at in self._chosen if at < len(row.fields)]

    def _starts_with_value(self, row: Row) -> bool:
        """Whether a row starts with data, which may look like a mark: ``#N/A``, or a colour."""
        return self._header.is_value(row.cells[0]) or has_error_value(row.cells[:1])

    def _is_comment(self, row: Row) -> bool:
        """Whether a marked line is a comment, rather than a row with a name such as ``#12``."""
        fits = row.span.stop <= self._header.width and len(row.fields) >= self._least
        is_data = self._is_shapes or all(map(self._header.is_cell, filter(None, self._cells(row))))
        return self._table.is_comment(row) or not (fits and is_data)

    def _could_be_data(self, comment: Row) -> bool:
        has_value = self._is_shapes or any(map(is_number, self._cells(comment)))
        return has_two_numbers(comment) or (has_value and self._table.separator is not None)

    def _is_prose(self, row: Row) -> bool:
        """Whether a short row is a footer or a subheading, rather than data that was cut off."""
        if len(row.fields) <= min(self._chosen):
            return True
        if self._is_shapes or row.span.stop >= self._least:
            return len(row.fields) == 1
        cells = self._cells(row)
        return not (any(map(self._header.is_cell, cells)) or all(map(is_number, words_of(cells))))

    def _is_units(self, row: Row) -> bool:
        cells = self._cells(row)
        words = (cell and not (_DIGIT.search(cell) or self._header.is_cell(cell)) for cell in cells)
        return len(cells) == 2 and all(words)

    def _without_summaries(self, rows: list[Row]) -> list[Row]:
        """Only the last rows are summaries: higher up, or twice, "Total" is a petrol station."""
        keyed = [self._keyed and self._starts_with_value(row) for row in rows]
        labels = [
            "" if is_keyed else _label(row) for row, is_keyed in zip(rows, keyed, strict=True)
        ]
        end = len(rows)
        while end > 1 and _is_summary(labels[end - 1]) and labels[end - 1] != labels[end - 2]:
            end -= 1
        if end < len(rows) - 1 or (end < len(rows) and _SUMMARY.fullmatch(labels[-1])):
            self.noted[_SUMMARIES] = [row.line for row in rows[end:]]
            return rows[:end]
        if len(rows) > 1 and not keyed[-1]:
            new = (bare_name(cell) for cell in rows[-1].cells if cell not in rows[-2].fields)
            if _is_summary(labels[-1]) or any(map(_SUMMARY.fullmatch, new)):
                self.noted[_LIKE_SUMMARY].append(rows[-1].line)
        return rows


def _label(row: Row) -> str:
    """All the words of a row, run together."""
    words = (cell for cell in row.cells if cell[:1].isalpha() and not is_number(cell))
    return "".join(map(bare_name, words))


def _is_summary(label: str) -> bool:
    return bool(_SUMMARY.fullmatch(label) or _SUMMARY_OR_NAME.fullmatch(label))
