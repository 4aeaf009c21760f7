"""Places as rows of delimited text.

GDAL's reader would take a title for the header, and a decimal comma for the end of the number.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np

from gridfate._geo.places import NAME_COLUMNS
from gridfate.errors import InputError, Parameter, plural, quote, warn
from gridfate.grid import Array
from gridfate.io.text.delimited import COMMENT, SEPARATORS, Row, Table, count_numbers
from gridfate.io.text.numerals import MISSING, Numbers, is_number

# For each kind of coordinates, the names that its columns go by, in letters alone.
KINDS = {
    "wkt": ("wkt|geometry|geom|thegeom|wktgeom",),
    "lonlat": (
        "(decimal|location)?(lon|long|lng|longitude)(dd|deg)?",
        "(decimal|location)?(lat|latitude)(dd|deg)?",
    ),
    "map": ("east(ing)?s?", "north(ing)?s?"),
    "xy": ("(point|coord)?x(coord|coordinate|m)?", "(point|coord)?y(coord|coordinate|m)?"),
    "cells": ("row", "col(umn)?"),
}
TITLE_LINES = 1000  # The header is looked for in this many.
_ABSENT = MISSING | {"", "nan"}
_AMOUNT = re.compile(r"-?(0|[1-9]\d{0,14})([.,]\d+([eE][+-]?\d+)?)?")  # 007 and 2E5 are codes.


class Listed(NamedTuple):
    """The rows of a table of places."""

    kind: str  # One of `KINDS`.
    positions: Array  # Two numbers for each, which may be NaN, or well-known text.
    columns: dict[str, Array]


class Heading(NamedTuple):
    table: Table
    line: int  # The header's, or 0 if there is none.
    titles: list[str]
    kind: str
    chosen: list[int]


def find_heading(text: str, wanted: Sequence[str] | None, kinds: Sequence[str]) -> Heading | None:
    """The first line that names coordinates, with the first separator under which one does."""
    for separator in SEPARATORS:
        if separator in (",", None) or str(separator) in text:
            table = Table(text, [separator])
            for row in islice(table.rows(), TITLE_LINES):
                titles = row.fields[: row.span.stop]
                if found := _coordinates(titles, wanted, kinds):
                    titles[0] = titles[0].lstrip("# ") or titles[0]
                    return Heading(table, row.last_line, titles, *found)
    return None


def _letters(title: str) -> str:
    """A column's name without its unit, case and punctuation."""
    return re.sub(r"[(\[].*|[\W_]", "", title.casefold())


def _coordinates(
    titles: list[str], wanted: Sequence[str] | None, kinds: Sequence[str]
) -> tuple[str, list[int]] | None:
    if wanted:
        folded = [title.casefold() for title in titles]
        if not set(wanted) <= set(folded):
            return None
        pair = [titles[folded.index(name)] for name in wanted]
        usual = _coordinates(pair, None, kinds[1:])
        if usual and usual[1] != [0, 1]:
            raise InputError(f"name the columns the other way round: {pair[1]},{pair[0]}")
        kind, found = usual[0] if usual else "xy", [_where(re.escape(n), folded) for n in wanted]
    else:
        letters = list(map(_letters, titles))
        matches = ((kind, [_where(names, letters) for names in KINDS[kind]]) for kind in kinds)
        kind, found = next((match for match in matches if all(match[1])), ("", []))
    for places in found:
        if len(places) > 1:
            rivals = " and ".join(quote(titles[at]) for at in places)
            raise InputError(f"{rivals} name one coordinate: choose with ", Parameter("columns"))
    return (kind, [places[0] for places in found]) if found else None


def _where(pattern: str, names: list[str]) -> list[int]:
    return [at for at, name in enumerate(names) if re.fullmatch(pattern, name)]


def numbered_heading(text: str, wanted: Sequence[str] | None, told: bool) -> Heading:
    """For columns that go by number. If we were `told` what they hold, two need no choosing."""
    table = Table(text)
    typical = table.sample[-1].fields[: max(row.span.stop for row in table.sample)]
    chosen = [at for at, field in enumerate(typical) if is_number(field)]
    first = next((row for row in table.rows() if row.span.stop >= len(typical)), table.sample[0])
    if wanted and all(name.isdecimal() and 0 < int(name) <= len(typical) for name in wanted):
        chosen = [int(name) - 1 for name in wanted]
    elif wanted or not told or len(chosen) != 2 or count_numbers(first.fields) < 2:
        fault = f"no header names {' and '.join(map(quote, wanted))}" if wanted else ""
        raise InputError(
            fault or "no header names coordinates, such as x and y or lon and lat",
            ". Choose two columns with ",
            Parameter("columns"),
            f", from {', '.join(map(quote, first.cells[:12]))} or by number",
        )
    if any(is_number(first.fields[at]) for at in chosen if at < len(first.fields)):
        return Heading(table, 0, [""] * len(typical), "xy", chosen)
    return Heading(table, first.last_line, first.fields[: first.span.stop], "xy", chosen)


def read_rows(heading: Heading) -> Listed:
    table, _, titles, kind, chosen = heading
    rows = list(_place_rows(heading))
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
    return Listed(kind, positions, columns)


def _place_rows(heading: Heading) -> Iterator[Row]:
    table, header, titles, kind, chosen = heading
    width, skipped, first = len(titles), [], True
    for row in table.rows():
        pair = [row.fields[at] for at in chosen if at < len(row.fields)]
        if not row.span or row.line <= header:
            continue
        words = all(word.lower() not in _ABSENT and not re.search(r"\d", word) for word in pair)
        is_units = first and kind != "wkt" and words and not any(w.startswith("#") for w in pair)
        is_prose = len(row.fields) <= min(chosen) or len(row.fields) == 1 < width
        if COMMENT.match(table.text(row)) or is_units or is_prose:
            skipped.append(row)
            continue
        # Between blanks a gap leaves no trace, so there a short line could shift the columns.
        least = width if table.separator is None else max(chosen) + 1
        if row.span.stop > width or len(row.fields) < least:
            found = plural(max(row.span.stop, min(len(row.fields), width)), "field")
            raise InputError(f"line {row.line} has {found}, not {width}")
        first = False
        yield row
    if skipped:
        where = f"first at line {skipped[0].line}: {quote(table.text(skipped[0]).strip())}"
        warn(f"skipped {plural(len(skipped), 'row')} as units, notes or comments, {where}")


def _typed(title: str, fields: list[str], separator: str | None) -> Array:
    """Numbers, if the column holds amounts and loses nothing by it. Otherwise its own text."""
    text = np.array([field or None for field in fields], object)
    present = [field for field in fields if field.lower() not in _ABSENT]
    if not present or title.casefold() in NAME_COLUMNS or not all(map(_AMOUNT.fullmatch, present)):
        return text
    numbers = Numbers(separator)
    with suppress(InputError):  # Such as 1,234, which has two readings.
        numbers.add(0, [field or "nan" for field in fields])
        values, gaps = numbers.finish(whole_gaps=True)
        if len(np.unique(values)) < len(set(present)):  # Sections 1.1 and 1.10.
            return text
        if gaps is not None and values.dtype.kind == "i":
            return np.where(gaps, np.array(None), values.astype(object))
        return values
    return text
