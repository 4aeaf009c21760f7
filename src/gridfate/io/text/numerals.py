"""Turn fields of text into numbers, exactly or not at all."""

import math
import re
from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np

from gridfate._base.nodata import EXACT
from gridfate.errors import InputError, quote, warn
from gridfate.grid import Array, Mask
from gridfate.grid._markers import as_markers

MISSING = frozenset({"na", "n/a", "#n/a", "null", "none"})  # NaN is a number already.
ABSENT = MISSING | {"", "nan"}
BATCH = 1 << 11  # Fields parsed at a time, however long the rows are.
# What a spreadsheet shows for a failed formula, in any language.
ERROR_VALUE = re.compile(r"#[^\s#]+[!?]|#\w/\w|#NV|#GETTING_DATA|Err:\d+", re.IGNORECASE)
_WHOLE = re.compile(r"[+-]?\d+(?:[.,]0*)?")
_GROUPED = re.compile(r"[+-]?\d{1,3}(?:[.,'\s]\d{3})+(?:[.,]\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def is_number(field: str) -> bool:
    """Whether a field is a number, or a word for a missing one."""
    try:
        float(field.replace(",", ".").replace("_", "?"))  # Python reads 1_0 as ten.
    except ValueError:
        return field.lower() in MISSING
    return True


def to_number(field: str) -> int | float:
    """A field that `is_number`, as an integer if it is written as one."""
    plain = field.replace(",", ".")
    real = math.nan if field.lower() in MISSING else float(plain)
    if math.isfinite(real) and _WHOLE.fullmatch(plain) and ("." not in plain or abs(real) >= EXACT):
        return int(Decimal(plain))
    return real


class Numbers:
    """Collects the fields of a file, row by row, and gives them back as one flat array.

    `items` are the places in a row, from 0, of the fields that are added. `missing` are the words
    for nodata.
    """

    def __init__(
        self,
        separator: str | None,
        items: Sequence[int] = range(2**31),
        nodata: Any = None,
        missing: frozenset[str] = MISSING,
    ) -> None:
        self._items, self._nodata = items, as_markers(nodata)
        words = "|".join(re.escape(word) for word in missing)
        self._gap = re.compile(f";(?i:{words})(?=;)")
        self._fields: list[str] = []  # The batch that is not yet parsed,
        self._rows: list[tuple[int, int]] = []  # and each row's start in it, and its line.
        self._batches: list[Array] = []
        self._count = 0
        self._large: list[tuple[Array, Array]] = []  # The places and values of long integers.
        self._rounded: str | None = None  # The first field that float64 would change.
        self._marks: dict[str, str] = {}  # The first field with each decimal mark.
        # Where semicolons separate, the comma is decimal, so a point may be between thousands.
        self._doubtful = "." if separator == ";" else ","

    def add(self, line: int, fields: list[str]) -> None:
        self._rows.append((len(self._fields), line))
        self._fields += fields
        if len(self._fields) >= BATCH:
            self.flush()

    def flush(self) -> None:
        """Parse what was added, and so refuse any field that is no number."""
        if not self._fields:
            return
        joined = ";".join(self._fields)
        values = self._parse(joined.replace(",", "."))
        self._note_marks(joined)
        self._note_large(values)
        self._batches.append(values)
        self._count += len(values)
        self._fields, self._rows = [], []

    def finish(self, whole_gaps: bool = False) -> tuple[Array, Mask | None]:
        """The values, as integers if all are whole, and which of those integers are missing.

        Missing values make the others real, unless that would round one or `whole_gaps` is set.
        """
        self.flush()
        self._check_marks()
        values, self._batches = np.concatenate(self._batches), []
        gaps = np.isnan(values) if whole_gaps or self._rounded else None
        if gaps is not None:
            values[gaps] = 0
        for places, _ in self._large:
            values[places] = 0
        low, high = values.min(), values.max()
        parts = (values[at : at + BATCH] for at in range(0, len(values), BATCH))
        if low > -EXACT and high < EXACT and all((part == np.rint(part)).all() for part in parts):
            narrow = low > -(2**31) and high < 2**31 - 1 and not self._large
            values = values.astype(np.int32 if narrow else np.int64)
        elif self._rounded:
            raise self._too_long(self._rounded)
        elif gaps is not None:
            values[gaps] = np.nan
        for places, integers in self._large:
            values[places] = integers
        return values, gaps if gaps is not None and gaps.any() else None

    def _parse(self, joined: str) -> Array:
        line = f"0;{joined};0"  # So that each field lies between two separators.
        with suppress(ValueError):
            return self._load(line)
        with suppress(ValueError):
            return self._load(self._gap.sub(";nan", line))
        fields = ["nan" if self._gap.sub("", f";{f};") == ";" else f for f in self._fields]
        for at, field in enumerate(fields):
            if not is_number(field):
                fault = " is not a number" if field else "empty (in a grid, write nan for nodata)"
                if _GROUPED.fullmatch(field):
                    fault += ": write nothing between thousands"
                raise InputError(self._show(at) + fault)
        return np.array([float(to_number(field)) for field in fields])  # Digits of other scripts.

    def _load(self, line: str) -> Array:
        values = np.loadtxt([line], delimiter=";", comments=None)
        return values[1:-1].reshape(len(self._fields))

    def _show(self, at: int) -> str:
        """A field of the batch, with its line and item."""
        start, line = self._rows[bisect_right(self._rows, (at, math.inf)) - 1]
        field = self._fields[at]
        return f"line {line}, item {self._items[at - start] + 1}: {quote(field) if field else ''}"

    def _note_marks(self, joined: str) -> None:
        for mark in ".,":
            if mark not in self._marks and mark in joined:
                self._marks[mark] = self._show(joined.count(";", 0, joined.index(mark)))
        if self._doubtful and self._doubtful in joined:
            marked = (field for field in self._fields if self._doubtful in field)
            if not all(map(_MAYBE_THOUSANDS.fullmatch, marked)):
                self._doubtful = ""

    def _check_marks(self) -> None:
        """Refuse a file in which a mark might be separating thousands."""
        if len(self._marks) == 2:
            raise InputError(
                f"{self._marks[',']} has a comma, and {self._marks['.']} a point: "
                "use one decimal mark, and none between thousands"
            )
        if self._doubtful in self._marks:
            doubt = f"{self._marks[self._doubtful]} could mark decimals or thousands"
            if self._doubtful == ",":
                raise InputError(
                    f"{doubt}. Write decimals with a point, and nothing between thousands."
                )
            warn(f"{doubt}, and was read as decimals. Write nothing between thousands.")

    def _note_large(self, values: Array) -> None:
        """Keep the whole numbers that float64 may have rounded."""
        size = np.abs(values)
        # Tools print the largest float32, their favourite nodata, to varying numbers of digits.
        large = np.flatnonzero((size >= EXACT) & ~((size > 3.39e38) & (size <= 3.403e38))).tolist()
        fields = [self._fields[at] for at in large]
        integers = {}
        for field in filter(_WHOLE.fullmatch, dict.fromkeys(fields)):
            number = to_number(field)
            rounded = math.isinf(number) or number != float(number)
            if -(2**63) <= number < 2**63:
                integers[field] = number
            if rounded and number not in self._nodata:
                if field not in integers:
                    raise self._too_long(self._show(self._fields.index(field)))
                self._rounded = self._rounded or self._show(self._fields.index(field))
        if integers:
            places = [at for at, field in zip(large, fields, strict=True) if field in integers]
            exact = [integers[field] for field in fields if field in integers]
            self._large.append((self._count + np.array(places), np.array(exact, np.int64)))

    @staticmethod
    def _too_long(shown: str) -> InputError:
        return InputError(
            f"{shown} would be rounded: so long a number is exact only below 2**63, among whole "
            "numbers. Write it with an exponent to have it rounded."
        )
