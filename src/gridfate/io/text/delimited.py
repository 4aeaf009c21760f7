"""Split delimited text into rows of fields."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile, islice

from gridfate import runtime
from gridfate.errors import InputError, plural, quote
from gridfate.io.text.numerals import ERROR_VALUE, is_number

SEPARATORS = ("\t", ";", "|", ",", None)  # A tie goes to the earlier. None is any run of blanks.
SAMPLE_LINES = 15  # From each end of the table,
SAMPLE_FIELDS = 300  # and from the start of each row.
MOST_NOTED = 5
# A line that starts so may be a comment. Whether it is one depends on the table around it.
MARK = re.compile(r'\s*+"?(?:#+|//|%+|```|sep=(?=.\s*+$))')
COMMENT = re.compile(r'\s*+"?(?:##?|//|%+) ')  # This is one in any table of numbers.
_FILLED = re.compile(r"""[^\s,;|"']""")
_BETWEEN = re.compile(r"""[\s,;|"']+""")
_NAME = re.compile(r"\W*+[^\W\d]|:?(?:---|===)|\d+[-/]\d")  # A word, an underline or a date.


@dataclass(slots=True)
class Row:
    line: int
    fields: list[str]
    span: range  # From the first field that is not empty to the last.
    last_line: int  # A quoted field may hold line breaks.

    @property
    def cells(self) -> list[str]:
        return self.fields[self.span.start : self.span.stop]


class Table:
    """Text, with the separator that makes the best table of it.

    `sample` holds some rows from both ends that are neither empty nor marked as comments.
    """

    def __init__(self, text: str, separators: Sequence[str | None] = SEPARATORS) -> None:
        self.lines = split_lines(text)
        filled = _both_ends(self.lines, lambda line: not MARK.match(line))
        filled = filled or _both_ends(self.lines, lambda line: not COMMENT.match(line))
        samples = {
            separator: list(_split(filled, separator, _quotes_are_plain(filled, separator)))
            for separator in separators
            if separator == separators[-1] or any(str(separator) in line for line in filled)
        }
        self.separator = max(samples, key=lambda mark: _merit(samples[mark], mark))
        self.sample = [row for row in samples[self.separator] if row.span]
        self.plain_quotes = '"' not in text or _quotes_are_plain(self.lines, self.separator)
        if not self.sample:
            raise InputError("there is no data in it")

    def rows(self) -> Iterator[Row]:
        """Every row but blank lines. One of bare separators is a row with no fields."""
        progress = runtime.in_turn("reading", self.lines)
        for row in _split(self.lines, self.separator, self.plain_quotes):
            next(progress)
            if row.line < row.last_line and self._hides_rows(row):
                raise InputError(
                    f"line {row.line}: a quote in {quote(self.text(row))} takes in the rows "
                    f"down to line {row.last_line}. Close it, or remove it."
                )
            line = self.lines[row.line - 1]
            if row.line < row.last_line or _FILLED.search(line):
                yield row
            elif len(row.fields) > 1 or line.strip():
                yield Row(row.line, [], range(0), row.line)

    def text(self, row: Row) -> str:
        return self.lines[row.line - 1]

    def is_marked(self, row: Row) -> bool:
        return MARK.match(self.text(row)) is not None

    def is_comment(self, row: Row) -> bool:
        return COMMENT.match(self.text(row)) is not None

    def _hides_rows(self, row: Row) -> bool:
        """A quoted note may hold line breaks, but not a row's worth of fields with numbers."""
        for field in row.fields:
            parts = [part for line in field.split("\n") for part in line.split(self.separator)]
            if "\n" in field and len(parts) >= row.span.stop and count_numbers(parts) > 1:
                return True
        return False


def split_lines(text: str) -> list[str]:
    return text.replace("\u2212", "-").split("\n")


def words_of(fields: list[str]) -> list[str]:
    """What some fields hold, whatever stands between."""
    return _BETWEEN.sub(" ", " ".join(fields)).split()


def count_numbers(fields: Iterable[str]) -> int:
    return sum(map(is_number, filter(None, fields)))


def has_error_value(fields: Iterable[str]) -> bool:
    return any(map(ERROR_VALUE.fullmatch, fields))


def are_names(fields: Sequence[str]) -> bool:
    """Whether fields could name columns. A row of ``?``, ``12m`` or ``ND`` could not."""
    repeated = len(fields) > 1 and len(set(fields)) == 1 and fields[0].isalpha()
    return any(map(_NAME.match, fields)) and not repeated and not has_error_value(fields)


def counts_up(cells: list[str]) -> bool:
    """Whether some cells count from 0 or from 1, as the numbers of columns do."""
    return any(all(cell == str(at) for at, cell in enumerate(cells, first)) for first in (0, 1))


def notes_on(lines: Sequence[str], skipped: Sequence[int], kind: str) -> list[str]:
    """Say which lines were skipped as a title, a comment or the like."""
    shown, rest = skipped[:MOST_NOTED], skipped[MOST_NOTED:]
    notes = [f"line {line} is {kind}: {quote(lines[line - 1].strip())}" for line in shown]
    return [*notes, f"likewise {plural(len(rest), 'more line')}"] if rest else notes


def _both_ends(lines: list[str], wanted: Callable[[str], bool]) -> list[str]:
    """Some `wanted` lines that hold something, from the top and from the bottom."""
    found: set[int] = set()
    for order in (range(len(lines)), reversed(range(len(lines)))):
        filled = (at for at in order if _FILLED.search(lines[at]) and wanted(lines[at]))
        found.update(islice(filled, SAMPLE_LINES))
    return [lines[at] for at in sorted(found)]


def _split(lines: list[str], separator: str | None, plain_quotes: bool) -> Iterator[Row]:
    reader = csv.reader(
        (f"{line if separator else _spaced(line)}\n" for line in lines),
        delimiter=separator or " ",
        skipinitialspace=True,
        quoting=csv.QUOTE_NONE if plain_quotes else csv.QUOTE_MINIMAL,
    )
    padding = ' \t\f\v"' if plain_quotes else None
    first = 1
    while (fields := _next_fields(reader)) is not None:
        line = lines[first - 1]
        if '"' in line or (separator and (" " in line or (separator != "\t" and "\t" in line))):
            fields = [field.strip(padding) for field in fields]
        start, stop = 0, len(fields)
        while stop and not fields[stop - 1]:
            stop -= 1
        while start < stop and not fields[start]:
            start += 1
        yield Row(first, fields, range(start, stop), reader.line_num)
        first = reader.line_num + 1


def _spaced(line: str) -> str:
    """A line with no blanks but spaces, and none at its ends."""
    return line.strip() if line.isprintable() else " ".join(line.split())


def _next_fields(reader: Iterator[list[str]]) -> list[str] | None:
    """The next row, however long its fields are."""
    limit = csv.field_size_limit(2**31 - 1)  # It is the whole program's, so put it back.
    try:
        return next(reader, None)
    finally:
        csv.field_size_limit(limit)


def _quotes_are_plain(lines: list[str], separator: str | None) -> bool:
    """Whether to take quotes for ordinary characters, as exports that quote nothing mean them.

    They are if the lines make an even table as they stand. Commas may be even by chance, as in
    ``"1,5","2,5"``, so there some quote must also lack its partner.
    """
    table = [line for line in lines if line.strip() and not COMMENT.match(line)]
    if separator is None:
        return not any('"' in line for line in table)
    table = list(dropwhile(lambda line: separator not in line, table))
    even = len({line.count(separator) for line in table}) == 1
    return even and (separator != "," or any(line.count('"') % 2 for line in table))


def _merit(sample: list[Row], separator: str | None) -> tuple[int, int]:
    """How well a separator explains a sample: the rows that hold only numbers, and those of the
    usual width. With no numbers to go by, the rows that it splits at all.
    """
    widths = Counter(len(row.fields) for row in sample)
    numeric: Counter[int] = Counter()
    pure = 0
    for row in sample:
        filled = [field for field in row.fields[:SAMPLE_FIELDS] if field]
        # In "1, 5" the comma is no decimal mark.
        count = count_numbers(field for field in filled if field == field.strip(","))
        if count > 1:
            numeric[len(row.fields)] += 1
            pure += count == len(filled)
    # A header of the same width speaks for a separator, but any title has blanks in it.
    usual = (widths if separator else numeric)[max(numeric, key=numeric.__getitem__, default=-1)]
    return pure + usual, len(sample) - widths[1] if separator else 0
