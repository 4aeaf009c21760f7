"""What ESRI and GRASS ASCII share: a header of keys and values, above cells between blanks."""

import re
from collections.abc import Sequence
from typing import Any

from gridfate import runtime
from gridfate.errors import InputError, plural, quote
from gridfate.grid import Array, Mask
from gridfate.io.text.delimited import MARK, has_error_value, notes_on, split_lines
from gridfate.io.text.numerals import MISSING, Numbers, is_number, to_number

_START = 4096
_ROW = re.compile(r"\n[ \t]*+[-+.\d]")
_BLANK = re.compile(r'[\s,;"]*+')


def top_of(text: str) -> str:
    """As much of a text as could be titles and a header. Every line follows a line break."""
    row = _ROW.search(text, _START)
    return "\n" + text[: row.start() if row else None]


def promised(start: str, rows: str, cols: str) -> tuple[int, int] | None:
    """The counts that follow two keys in the start of a file."""
    height, width = (
        re.search(rf"(?im)^[ \t]*+{key}[ \t]*+(\d{{1,18}})\s", start) for key in (rows, cols)
    )
    return (int(height[1]), int(width[1])) if height and width else None


class Keyed:
    """An ASCII grid's header and cells. `key` matches a header line, and captures its name."""

    def __init__(self, text: str, key: re.Pattern[str], format_: str) -> None:
        self._format = format_
        self._lines = split_lines(text)
        self._separator = " "  # A spreadsheet may have saved the file with its own.
        self._values: dict[str, tuple[int, str]] = {}
        self._body: list[int] = []
        titles: list[int] = []
        comments: list[int] = []
        for number, line in enumerate(self._lines, 1):
            if _BLANK.fullmatch(line):
                continue
            if MARK.match(line) and not has_error_value(line.split(maxsplit=1)[:1]):
                comments.append(number)
            elif not self._body and (found := key.match(line)):
                self._take(number, found)
            elif self._values:
                self._body.append(number)
            else:
                titles.append(number)
        self.notes = (
            *notes_on(self._lines, titles, "a title"),
            *notes_on(self._lines, comments, "a comment"),
        )

    def _take(self, line: int, found: re.Match[str]) -> None:
        name = found[1].lower()
        if name in self._values:
            raise InputError(f"line {line}: {name} is given twice")
        if found[0][-1] in ",;":
            self._separator = found[0][-1]
        value = found.string[found.end() :].replace(self._separator, " ")
        self._values[name] = line, value.strip()

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def word(self, name: str) -> str:
        if name not in self:
            raise InputError(f"the {self._format} header has no {name}")
        return self._values[name][1]

    def number(self, name: str) -> int | float:
        if not is_number(self.word(name)):
            raise self.fault(name, "a number")
        return to_number(self.word(name))

    def count(self, name: str) -> int:
        number = self.number(name)
        if not (number >= 1 and number % 1 == 0):
            raise self.fault(name, "a count")
        return int(number)

    def fault(self, name: str, wanted: str) -> InputError:
        line, word = self._values[name]
        return InputError(f"line {line}: {name} {quote(word)} is not {wanted}")

    def cells(
        self,
        shape: tuple[int, int],
        nodata: Any,
        missing: frozenset[str] = MISSING,
        whole_gaps: bool = False,
    ) -> tuple[Array, Mask | None]:
        """The values, which some tools wrap at any width, as `Numbers` gives them."""
        numbers = Numbers(self._separator, nodata=nodata, missing=missing)
        lengths = []
        for line in runtime.in_turn("reading", self._body):
            fields = self._lines[line - 1].replace(self._separator, " ").split()
            numbers.add(line, fields)
            lengths.append(len(fields))
        numbers.flush()
        self._check_lengths(lengths, shape)
        values, gaps = numbers.finish(whole_gaps)
        return values.reshape(shape), None if gaps is None else gaps.reshape(shape)

    def _check_lengths(self, lengths: Sequence[int], shape: tuple[int, int]) -> None:
        wrapped = len(set(lengths[:-1])) == 1 and lengths[0] > max(shape[1], lengths[-1])
        if len(lengths) == shape[0] and not wrapped:
            for line, length in zip(self._body, lengths, strict=True):
                if length != shape[1]:
                    found = plural(length, "value")
                    raise InputError(f"line {line} has {found}, but a row has {shape[1]:,}")
        if sum(lengths) != shape[0] * shape[1]:
            raise InputError(
                f"the header promises {shape[0]:,} x {shape[1]:,} values, "
                f"but the file holds {sum(lengths):,}"
            )
