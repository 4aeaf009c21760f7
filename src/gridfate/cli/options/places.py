"""Places as people type them."""

import os
import re
from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from operator import or_
from typing import Any

import click
import numpy as np

import gridfate as gf
from gridfate import io
from gridfate._domain import EDGES, FACES, NAMES, Domain, TiledDomain
from gridfate.cli import summary
from gridfate.cli.options.common import Locating, parse_number
from gridfate.errors import blaming
from gridfate.grid import Cell, as_cell, in_words, is_dask
from gridfate.io.vectors.names import is_raster_file, split_layer

_NUMBERS = re.compile(r"[-+\d\s.,eE]*")


def is_file(text: str) -> bool:
    """Whether a place is meant as a file's name, even of one that is not there."""
    if text.lower() in NAMES or _NUMBERS.fullmatch(text):
        return False
    return os.path.lexists(text) or re.search(r"\.[A-Za-z]|/", text) is not None


def files_among(texts: Iterable[str | None]) -> list[str]:
    """The files that some places are read from, which no output may replace."""
    return [os.fspath(split_layer(text)[0]) for text in texts if text and is_file(text)]


class Finder:
    """Finds places on one raster. On one in chunks, `united` may give a lazy stand-in for them."""

    def __init__(
        self,
        raster: io.Raster,
        given: Locating,
        connectivity: int | None = None,
        wrap: tuple[int, ...] = (),
    ) -> None:
        if given.xy and given.lonlat:
            raise click.UsageError("places are either --xy or --lonlat")
        self.raster, self.given, self.connectivity = raster, given, connectivity
        self.shape, self.wrap = raster.values.shape, wrap

    @cached_property
    def domain(self) -> Domain | TiledDomain:
        kind = TiledDomain if is_dask(self.raster.values) else Domain
        return kind.of_raster(self.raster, self.connectivity, self.wrap)

    def listed(self, text: str) -> io.Places:
        """The places of a file, each with its name. Anything else is one place."""
        if not is_file(text):
            place: Any = self.united([text]).named(text)
            return place if isinstance(place, io.Places) else place.gathered()
        given = self.given
        return io.read_places(
            text,
            self.raster,
            columns=given.columns.split(",") if given.columns else None,
            lonlat=given.lonlat if given.xy or given.lonlat else None,
            place_crs=given.place_crs,
        )

    def united(self, texts: Sequence[str], *, with_nodata: bool = False) -> io.Places:
        """One place of several, each of which has a cell with data.

        `with_nodata`, any cell will do, and a point on nodata is all the nodata joined to it.
        """
        places = [self._place(text, with_nodata) for text in texts]
        return reduce(or_, map(self.domain.places, places)) if places[1:] else places[0]

    def _place(self, text: str, with_nodata: bool) -> io.Places:
        name = text.lower()
        if name in NAMES:
            place = self.domain.places(name, shore=not with_nodata)
        elif is_file(text):
            place = self._in_file(text, with_nodata)
        else:
            cell = self.cell(text, with_nodata)
            place = io.Places.of_block([range(at, at + 1) for at in cell], self.shape)
            if with_nodata and self._is_nodata(cell):
                return self.domain.places(self.domain.nodata_joined_to(place))
            return place
        if self.domain.is_empty(place):
            raise gf.InputError(f"{text} selects no cell of the map")
        if not with_nodata and not self.domain.has_data(place):
            raise gf.InputError(f"{f'the {name} edge' if name in EDGES else text} is all nodata")
        return place

    def _in_file(self, text: str, with_nodata: bool) -> io.Places:
        values: Any = self.raster.values
        if is_dask(values) and is_raster_file(text):
            mask = io.read(text, chunks=max(values.chunksize))
            with blaming(text):
                return self.domain.places(self.raster.aligned(mask) != 0)
        place = self.listed(text)
        whole = self.domain.places(place | place)
        if with_nodata and place.shapes is not None and place.sizes.max(initial=0) == 1:
            whole = whole | self.domain.places(self.domain.nodata_joined_to(whole))
        return whole

    def cell(self, text: str, with_nodata: bool = False) -> Cell:
        georef, lonlat = self.raster.georef, self.given.lonlat
        on_map = self.given.xy or lonlat
        try:
            numbers = [*map(parse_number if on_map else int, text.split(","))]
        except ValueError:
            numbers = []
        if len(numbers) != (2 if on_map else len(self.shape)):
            form = (
                "PLANE,ROW,COL"
                if len(self.shape) == 3
                else "ROW,COL in whole numbers, X,Y with --xy"
            )
            form = ("LON,LAT" if lonlat else "X,Y") if on_map else form
            names = (name for name in NAMES if len(self.shape) == 3 or name not in FACES)
            raise click.UsageError(
                f"the place {text!r} should be {form}, a file, or one of {', '.join(names)}"
            )
        if on_map and georef is None:
            flag = "--lonlat" if lonlat else "--xy"
            raise gf.InputError(f"{flag} needs a file with map coordinates, and this one has none")
        with blaming(f"place {text}"):
            if georef and on_map:
                x, y = map(float, georef.from_lonlat(*numbers)) if lonlat else numbers
                numbers = [*_on_map(x, y, georef, self.shape)]
            cell = as_cell(numbers, self.shape)
            if not with_nodata and self._is_nodata(cell):
                raise gf.InputError(f"{in_words(cell)} is nodata")
        return cell

    def _is_nodata(self, cell: Cell) -> bool:
        *plane, row, col = cell
        window = self.raster.window(slice(row, row + 1), slice(col, col + 1))
        return np.ma.is_masked(window[(*plane, 0, 0)])


def _on_map(x: float, y: float, georef: io.Georef, shape: tuple[int, ...]) -> Cell:
    row, col = georef.cell(x, y)
    if not (0 <= row < shape[0] and 0 <= col < shape[1]):
        xs, ys = georef.xy(
            np.multiply([0, 0, 1, 1], shape[0]) - 0.5, np.multiply([0, 1, 0, 1], shape[1]) - 0.5
        )
        low, high = (summary.point(pick(xs), pick(ys), georef) for pick in (min, max))
        raise gf.InputError(f"it is outside the grid, which runs from {low} to {high}")
    return row, col
