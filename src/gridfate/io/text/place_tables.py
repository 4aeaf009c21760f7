"""Places as rows of delimited text.

GDAL's reader would take a title for the header, and a decimal comma for the end of the number.
"""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from gridfate._base.columns import NAME_COLUMNS
from gridfate._base.text import NAME_THE_ENCODING, UNDECODED
from gridfate.errors import InputError, Parameter, quote
from gridfate.grid import Array
from gridfate.io.text.columns import choices, find_columns, match_coordinates, without_rivals
from gridfate.io.text.delimited import SEPARATORS, Row, Table
from gridfate.io.text.header import Header
from gridfate.io.text.numerals import ABSENT, Numbers
from gridfate.io.text.records import Records

_LONG = re.compile(r"-?[1-9]\d{15,18}")  # Only an integer can hold so many digits.
# 007 and 2E5 are codes.
_AMOUNT = re.compile(r"-?(0|[1-9]\d{0,14})([.,]\d+([eE][+-]?\d+)?)?|" + _LONG.pattern)
_WKT = re.compile(
    r"((multi)?(point|linestring|polygon)|geometrycollection) *[zm]* *(\(|empty)", re.IGNORECASE
)


def find_header(text: str, wanted: Sequence[str], kinds: Sequence[str]) -> Header:
    """Shapes hold no numbers to tell the separator by, so first try each for a header's names."""

    def usual(titles: list[str], _: Row) -> object:
        return match_coordinates(titles, kinds)[1]

    for separator in () if _by_number(wanted) else SEPARATORS:
        if separator in (",", None) or str(separator) in text:
            header = Header(Table(text, [separator]), wanted, usual)
            if header.named:
                return header
    return Header(Table(text), wanted, usual)


def _by_number(wanted: Sequence[str]) -> bool:
    return bool(wanted) and all(map(str.isdecimal, wanted))


def _without_false_shapes(header: Header) -> list[str]:
    """The titles, but none for a column such as ``geom`` that holds no well-known text."""
    titles = list(header.titles)
    for columns in match_coordinates(titles, ["wkt"])[1]:
        for at in columns:
            fields = (row.fields[at] for row in header.table.rows() if at < len(row.fields))
            if not any(map(_WKT.match, fields)):
                titles[at] = ""
    return titles


def _choose_columns(
    header: Header, wanted: Sequence[str], kinds: Sequence[str], told: bool
) -> tuple[str, list[int]]:
    """The kind of coordinates and their columns. `told` is whether the system was given."""
    titles = header.titles
    if header.named and not wanted:
        kind, found = match_coordinates(_without_false_shapes(header), kinds)
        if not found:
            kind, found = match_coordinates(titles, kinds)
        return kind, without_rivals(found, titles)
    if told and not (wanted or titles) and len(header.numeric) == 2:
        return "xy", header.numeric
    if not (header.named or _by_number(wanted)):
        names = " and ".join(map(quote, wanted)) or "coordinates, such as x and y or lon and lat"
        among = f", from {choices(titles[:12], header.width)}"
        raise InputError(
            f"no header names {names}. Choose two columns with ", Parameter("columns"), among
        )
    chosen = find_columns(wanted, titles, header.width)
    # A column that is chosen by number is x or y, whatever its title says.
    pair = ["" if name.isdecimal() else titles[at] for name, at in zip(wanted, chosen, strict=True)]
    kind, found = match_coordinates(pair, [kind for kind in kinds if kind != "wkt"])
    if found == [[1], [0]]:
        raise InputError(f"name the columns the other way round: {pair[1]},{pair[0]}")
    return kind or "xy", chosen


def read_rows(
    header: Header, wanted: Sequence[str], kinds: Sequence[str], told: bool, check_text: bool
) -> tuple[str, Array, dict[str, Array]]:
    """The kind of coordinates, each row's two numbers or well-known text, and the named columns.

    `check_text` refuses bytes that did not decode, in the header and in the rows that are kept.
    """
    if check_text:
        _check_decoded(header.line, header.titles)
    kind, chosen = _choose_columns(header, wanted, kinds, told)
    table = header.table
    titles = header.titles + [""] * (header.width - len(header.titles))
    records = Records(header, chosen)
    rows = list(records.whole_rows())
    if check_text:
        for row in rows:
            _check_decoded(row.line, row.fields)
    records.warn()
    if not rows:
        raise InputError("it lists no place")
    texts = np.array([(row.fields + [""] * len(titles))[: len(titles)] for row in rows], object)
    columns = {}
    if kind == "wkt":
        positions = texts[:, chosen[0]]
    else:
        numbers = Numbers(table.separator, chosen)
        for row, pair in zip(rows, texts[:, chosen].tolist(), strict=True):
            numbers.add(row.line, [field or "nan" for field in pair])
        positions = numbers.finish()[0].reshape(-1, 2)
    for at, title in enumerate(titles):
        name = title or f"column_{at + 1}"
        while name in columns:
            name += "_"
        if at in chosen and kind != "wkt":
            columns[name] = positions[:, chosen.index(at)]
        elif at not in chosen and (title or any(texts[:, at])):
            columns[name] = _typed(title, texts[:, at].tolist(), table.separator)
    return kind, positions, columns


def _check_decoded(line: int, fields: list[str]) -> None:
    for field in fields:
        if UNDECODED in field:
            seen = f"line {line}: {quote(field)} has bytes that do not decode. "
            raise InputError(seen, *NAME_THE_ENCODING)


def _typed(title: str, fields: list[str], separator: str | None) -> Array:
    """Numbers, if the column holds amounts and loses nothing by it. Otherwise its own text."""
    text = np.array([field or None for field in fields], object)
    present = [field for field in fields if field.lower() not in ABSENT]
    if not present or title.casefold() in NAME_COLUMNS or not all(map(_AMOUNT.fullmatch, present)):
        return text
    numbers = Numbers(separator)
    with suppress(InputError):  # Such as 1,234, which has two readings.
        numbers.add(0, [field or "nan" for field in fields])
        values, gaps = numbers.finish(whole_gaps=True)
        if len(np.unique(values)) < len(set(present)):  # Sections 1.1 and 1.10.
            return text
        if values.dtype.kind == "f" and any(map(_LONG.fullmatch, present)):
            return text
        if gaps is not None and values.dtype.kind == "i":
            return np.where(gaps, np.array(None), values.astype(object))
        return values
    return text
