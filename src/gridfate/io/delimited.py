"""Split delimited text into rows of fields, and fields into numbers."""

import csv
import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from gridfate.errors import InputError, quote
from gridfate.grid import Array

MISSING = {"na", "n/a", "#n/a", "null", "none"}  # NaN is a number already.
_IGNORED = re.compile(r"""[\s,;"]*$|\s*"?(#(?!N/A)|//|%|```|sep=.\s*$)""")
_QUOTED = re.compile(r'"[^"]*"')
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


class Line(NamedTuple):
    number: int
    text: str


def content_lines(text: str) -> list[Line]:
    """The lines that are neither blank nor comments."""
    lines = enumerate(text.replace("\u2212", "-").split("\n"), 1)
    found = [Line(number, line) for number, line in lines if not _IGNORED.match(line)]
    if not found:
        raise InputError("there is no data in it")
    return found


class Dialect:
    """How a table separates its fields and writes its decimals, judged by its last line."""

    def __init__(self, last: Line, separator: str | None = "") -> None:
        self.separator = _find_separator(last.text) if separator == "" else separator
        self._comma: tuple[int, str] | None = None  # The first number written with a comma,
        self._point: tuple[int, str] | None = None  # and with a point.
        self._comma_is_decimal = self.separator == ";"

    def fields(self, line: Line) -> list[str]:
        """A line's fields, without the empty ones that trailing separators leave."""
        if '"' in line.text:
            text = line.text if self.separator else " ".join(line.text.split())
            try:
                [fields] = csv.reader(
                    [text], delimiter=self.separator or " ", skipinitialspace=True
                )
            except csv.Error as error:
                raise InputError(f"line {line.number}: {error}") from None
        else:
            fields = line.text.split(self.separator)
        fields = [field.strip() for field in fields] if self.separator else fields
        while fields and not fields[-1]:
            fields.pop()
        return fields

    def numbers(self, line: Line, fields: list[str], columns: Iterable[int] | None = None) -> Array:
        """Fields as ``int64`` if they are written so, else as ``float64``."""
        joined = "".join(fields)
        if "," in joined or "." in joined:
            self._note_marks(line, fields, joined)
        plain = [field.replace(",", ".") for field in fields] if "," in joined else fields
        if "_" not in joined:  # Python reads 1_0 as ten.
            for dtype in (np.float64,) if "." in joined else (np.int64, np.float64):
                try:
                    return np.array(plain, dtype)
                except (ValueError, OverflowError):
                    continue
        for column, field in zip(columns or range(len(fields)), fields, strict=True):
            if not is_number(field):
                fault = (
                    f"{quote(field)} is not a number"
                    if field
                    else "empty (in a grid, write nan for nodata)"
                )
                raise InputError(f"line {line.number}, item {column + 1}: {fault}")
        return np.array(["nan" if field.lower() in MISSING else field for field in plain], float)

    def _note_marks(self, line: Line, fields: list[str], joined: str) -> None:
        if "." in joined and not self._point:
            self._point = line.number, next(field for field in fields if "." in field)
        if "," in joined and not (self._comma and self._comma_is_decimal):
            marked = [field for field in fields if "," in field]
            self._comma = self._comma or (line.number, marked[0])
            self._comma_is_decimal |= not all(map(_MAYBE_THOUSANDS.fullmatch, marked))

    def check_decimals(self) -> None:
        """After the last row: refuse a file in which a mark might be separating thousands."""
        if self._comma and self._point:
            raise InputError(
                f"line {self._comma[0]} has {quote(self._comma[1])} and line {self._point[0]} has "
                f"{quote(self._point[1])}: use one decimal mark, and none between thousands"
            )
        if self._comma and not self._comma_is_decimal:
            raise InputError(
                f"line {self._comma[0]}: the comma in {quote(self._comma[1])} could mark decimals "
                "or thousands. Write decimals with a point, and nothing between thousands."
            )


def _find_separator(text: str) -> str | None:
    """``None`` stands for any run of blanks."""
    bare = _QUOTED.sub("q", text).strip()
    for mark in ";|":
        if mark in bare:
            return mark
    # In "1,5 2,5" the commas are decimal; in "1, 5" and "oak tree,1,5" they separate.
    words = bare.split()
    decimal_commas = len(words) > 1 and all(map(is_number, words)) and ", " not in bare
    if "\t" in bare and not re.search(r",\s|\s,", bare):
        return None if " " in bare and all(map(is_number, words)) else "\t"
    return "," if "," in bare and not decimal_commas else None


def is_number(field: str) -> bool:
    try:
        float(field.replace(",", ".").replace("_", "?"))
    except ValueError:
        return field.lower() in MISSING
    return True


def whole_if_possible(values: Array) -> Array:
    """Whole numbers as integers, however they were written."""
    if (
        values.dtype.kind == "f"
        and not ((np.abs(values) < 2**53) & (values == np.rint(values))).all()
    ):
        return values
    narrow = values.min(initial=0) > -(2**31) and values.max(initial=0) < 2**31 - 1
    return values.astype(np.int32 if narrow else np.int64)
