"""Places as people type them."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

import click
import numpy as np

import gridfate as gf
from gridfate import io
from gridfate.cli import summary
from gridfate.cli.options.common import Locating
from gridfate.cli.options.kinds import parse_number
from gridfate.errors import blaming
from gridfate.grid import FACES, PLACE_NAMES, Cell, as_cell, in_words

_NUMBERS = re.compile(r"[-+\d\s.,eE]*")


def is_file(text: str) -> bool:
    """Whether a place is meant as a file's name, even of one that is not there."""
    if text.lower() in PLACE_NAMES or _NUMBERS.fullmatch(text):
        return False
    return os.path.lexists(text) or re.search(r"\.[A-Za-z]|/", text) is not None


def is_cell(text: str) -> bool:
    return not (is_file(text) or text.lower() in PLACE_NAMES)


def files_among(texts: Iterable[str | None]) -> list[str]:
    """The files that some places are read from, which no output may replace."""
    return [text for text in texts if text and is_file(text)]


def with_column(lists: "Mapping[str, io.Places]", name: str) -> list[str]:
    """The lists that have a column. If none has, the first says which it has instead."""
    having = [
        text for text, own in lists.items() if name.casefold() in map(str.casefold, own.columns)
    ]
    for text in having or lists:
        with blaming(text):
            lists[text].column(name)
    return having


class Finder:
    """Finds typed places on one raster."""

    def __init__(
        self,
        raster: io.Raster,
        given: Locating,
        text_encoding: str | None,
        connectivity: int | None,
        wrap: tuple[int, ...],
    ) -> None:
        if given.xy and given.lonlat:
            raise click.UsageError("places are either --xy or --lonlat")
        self.raster, self.given, self.shape = raster, given, raster.values.shape
        self._joining: dict[str, Any] = {"connectivity": connectivity, "wrap": wrap}
        self._reading: dict[str, Any] = {
            "columns": given.columns.split(",") if given.columns else None,
            "lonlat": given.lonlat if given.xy or given.lonlat else None,
            "place_crs": given.place_crs,
            "text_encoding": text_encoding,
        }

    def on(self, raster: io.Raster) -> "Finder":
        """The same, for other cells in the same place."""
        other = copy(self)
        other.raster = raster
        return other

    def listed(self, text: str) -> "io.Places":
        """The places of a file, each with its name. Anything else is one place."""
        if is_file(text):
            return io.read_places(text, self.raster, **self._reading)
        place: Any = self.united([text])
        return place if isinstance(place, io.Places) else place.gathered()  # It was lazy.

    def named(self, texts: Sequence[str], column: str | None) -> "dict[str, io.Places]":
        """The places of some files, named by a column that at least one of them has."""
        lists = {text: self.listed(text) for text in texts}
        if column is None:
            return lists
        for text in with_column(lists, column):
            lists[text] = replace(lists[text], name_column=column)
        return lists

    def joined(self, texts: Sequence[str]) -> "io.Places | None":
        """The places of several files in one list, if any file is given."""
        return io.join_places({text: self.listed(text) for text in texts}) if texts else None

    def united(
        self, texts: Sequence[str], *, sea: bool = False, watertight: bool = False
    ) -> "io.Places":
        """One place of several, as `io.find_place` gives it."""
        parts = {text: self.cell(text, sea) if is_cell(text) else text for text in texts}
        return io.find_place(
            parts, self.raster, sea=sea, watertight=watertight, **self._joining, **self._reading
        )

    def cell(self, text: str, may_be_nodata: bool = False) -> Cell:
        georef, lonlat = self.raster.georef, self.given.lonlat
        on_map = self.given.xy or lonlat
        try:
            numbers = [*map(parse_number if on_map else int, text.split(","))]
        except ValueError:
            numbers = []
        if len(numbers) != (2 if on_map else len(self.shape)):
            raise click.UsageError(f"the place {text!r} should be {self._forms()}")
        if on_map and georef is None:
            flag = "--lonlat" if lonlat else "--xy"
            raise gf.InputError(f"{flag} needs a file with map coordinates, and this one has none")
        with blaming(f"place {text}"):
            if georef and on_map:
                x, y = map(float, georef.from_lonlat(*numbers)) if lonlat else numbers
                numbers = [*_on_map(x, y, georef, self.shape)]
            *plane, row, col = cell = as_cell(numbers, self.shape)
            window = self.raster.window(slice(row, row + 1), slice(col, col + 1))
            if np.ma.is_masked(window[(*plane, 0, 0)]) and not may_be_nodata:
                raise gf.InputError(f"{in_words(cell)} is nodata")
        return cell

    def _forms(self) -> str:
        in_volume = len(self.shape) == 3
        form = "PLANE,ROW,COL" if in_volume else "ROW,COL in whole numbers, X,Y with --xy"
        if self.given.xy or self.given.lonlat:
            form = "X,Y" if self.given.xy else "LON,LAT"
        names = (name for name in PLACE_NAMES if in_volume or name not in FACES)
        return f"{form}, a file, or one of {', '.join(names)}"


def _on_map(x: float, y: float, georef: io.Georef, shape: tuple[int, ...]) -> Cell:
    row, col = georef.cell(x, y)
    if not (0 <= row < shape[0] and 0 <= col < shape[1]):
        xs, ys = georef.xy(*np.meshgrid([-0.5, shape[0] - 0.5], [-0.5, shape[1] - 0.5]))
        low = summary.point(xs.min(), ys.min(), georef)
        high = summary.point(xs.max(), ys.max(), georef)
        raise gf.InputError(f"it is outside the grid, which runs from {low} to {high}")
    return row, col
