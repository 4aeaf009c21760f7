"""Find the columns of a table by their names, or by their numbers."""

import re
from collections.abc import Iterable, Sequence

from gridfate.errors import InputError, Parameter, quote

# For each kind of coordinates, the `bare_name` that each of its columns goes by.
KINDS = {
    "wkt": ("wkt|geometry|geom|thegeom|wktgeom",),
    "lonlat": ("(lon|long|lng|longitude)(dd|deg)?", "(lat|latitude)(dd|deg)?"),
    "map": ("east(ing)?s?", "north(ing)?s?"),
    "xy": ("x(coord|coordinate|m)?", "y(coord|coordinate|m)?"),
    "cells": ("row", "col(umn)?"),
}
_PREFIX = re.compile(r"^(point|coord)(?=[xy])|^(decimal|location)(?=l)")  # ArcGIS, GBIF, Movebank


def bare_name(title: str) -> str:
    """A name without its letter case, its unit in brackets, its punctuation and a usual prefix."""
    return _PREFIX.sub("", re.sub(r"[(\[].*|[\W_]", "", title.casefold()))


def match_coordinates(titles: list[str], kinds: Iterable[str]) -> tuple[str, list[list[int]]]:
    """The first of some `KINDS` that a header names, if any, and each coordinate's columns."""
    names = list(map(bare_name, titles))
    for kind in kinds:
        found = [
            [at for at, name in enumerate(names) if re.fullmatch(usual, name)]
            for usual in KINDS[kind]
        ]
        if all(found):
            return kind, found
    return "", []


def without_rivals(found: list[list[int]], titles: list[str]) -> list[int]:
    """The one column of each coordinate."""
    for columns in found:
        if len(columns) > 1:
            rivals = " and ".join(quote(titles[at]) for at in columns)
            raise InputError(f"{rivals} name one coordinate: choose with ", Parameter("columns"))
    return [columns[0] for columns in found]


def columns_named(name: str, titles: list[str]) -> list[int]:
    """The columns with a case-folded name or, if there are none, with that `bare_name`."""
    exact = [at for at, title in enumerate(titles) if title.casefold() == name]
    if exact or name.isdecimal() or not bare_name(name) or re.search(r"[(\[]", name):
        return exact  # Whoever asks for "x (m)" does not want "x (ft)".
    return [at for at, title in enumerate(titles) if bare_name(title) == bare_name(name)]


def find_columns(wanted: Sequence[str], titles: list[str], width: int) -> list[int]:
    """Where two case-folded names, or numbers from 1, stand. A title wins over a number."""
    chosen = []
    for name in wanted:
        found = columns_named(name, titles) or [at for at in range(width) if name == str(at + 1)]
        if len(found) > 1:
            raise InputError(f"several columns are named {quote(name)}: choose by number")
        if not found:
            among = choices(titles, width)
            raise InputError(f"there is no column {quote(name)}: choose from {among}")
        chosen += found
    if chosen[0] == chosen[1]:
        raise InputError(f"the two must be different columns, but both are column {chosen[0] + 1}")
    return chosen


def choices(titles: list[str], width: int) -> str:
    return ", ".join(map(quote, titles)) or f"1 to {width}"
