"""A folder of tiles as one raster. A window opens only the tiles that it touches."""

import math
from dataclasses import dataclass, field, replace
from numbers import Real
from pathlib import Path

import numpy as np

from gridfate import runtime
from gridfate._base.nodata import extreme_value, fits
from gridfate._geo.georef import Georef
from gridfate.errors import InputError, Parameter, blaming, plural, warn
from gridfate.grid import Array
from gridfate.grid._packing import Masked, masked
from gridfate.io._source import Description, InMemory, Request
from gridfate.io.rasters.datasets import held_warnings
from gridfate.io.rasters.folders import PICTURES, OpenFile, difference, open_each

TOLERANCE = 0.01  # Of a cell.
OVERLAP_RULE = "the last by name that has data counts"
_IF_SLICES = "If the files are slices, pass ", Parameter("volume")


@dataclass(frozen=True)
class Mosaic:
    """It keeps only names and places, since each task of a cluster gets a copy."""

    about: Description
    folder: Path
    names: tuple[str, ...]
    boxes: Array  # For each tile: top, left, bottom, right.
    open_file: OpenFile
    request: Request
    disagreeing: set[int] = field(default_factory=set)  # Tiles, from every window so far.

    def read(self, rows: slice, cols: slice) -> Masked:
        dtype, nodata = self.about.dtype, self.about.nodata
        shape = rows.stop - rows.start, cols.stop - cols.start
        gap = nodata if isinstance(nodata, Real) and fits(nodata, dtype) else extreme_value(dtype)
        cells, missing = np.full(shape, gap, dtype), np.ones(shape, np.bool_)
        window = np.array([rows.start, cols.start, rows.stop, cols.stop])
        for tile in runtime.in_turn("reading", _touching(self.boxes, window).tolist()):
            box = self.boxes[tile]
            shared = np.concatenate([np.maximum(box, window)[:2], np.minimum(box, window)[2:]])
            with blaming(self.names[tile]), runtime.single_threaded():  # It reports no progress.
                with held_warnings():  # They were given when the mosaic was opened.
                    source = self.open_file(str(self.folder / self.names[tile]), self.request)
                part = source.read(*_slices(shared, box))
            at = _slices(shared, window)
            has_data = ~np.ma.getmaskarray(part)
            if (has_data & ~missing[at] & (cells[at] != part.data)).any():
                self._disagrees(tile)
            np.copyto(cells[at], part.data, where=has_data | missing[at])
            missing[at] &= ~has_data
        return masked(cells, None, missing if missing.any() else None)

    def _disagrees(self, tile: int) -> None:
        """Warn once of tiles that differ where they overlap, and refuse layers of one area."""
        twins = np.flatnonzero((self.boxes[:tile] == self.boxes[tile]).all(axis=1))
        if len(twins):
            raise InputError(
                f"{self.names[twins[0]]} and {self.names[tile]} cover the same ground with "
                "different values, so they are not tiles of one map. ",
                *_IF_SLICES,
            )
        if not self.disagreeing:
            warn(f"tiles such as {self.names[tile]} overlap others and differ: {OVERLAP_RULE}")
        self.disagreeing.add(tile)


def _touching(boxes: Array, box: Array) -> Array:
    top, left, bottom, right = boxes.T
    return np.flatnonzero((top < box[2]) & (left < box[3]) & (bottom > box[0]) & (right > box[1]))


def _slices(box: Array, within: Array) -> tuple[slice, slice]:
    top, left, bottom, right = (box - np.tile(within[:2], 2)).tolist()
    return slice(top, bottom), slice(left, right)


def open_mosaic(paths: list[Path], open_file: OpenFile, request: Request) -> Mosaic:
    """The paths are absolute, and in one folder."""
    folder = paths[0].parent
    tiles = [path for path in paths if path.suffix.lower() not in PICTURES] or paths
    abouts: list[Description] = []
    corners = []
    for path, source in open_each(tiles, open_file, request):
        about = source.about
        if about.georef is None:
            raise InputError(f"{path.name} has no place on a map, so it is no tile. ", *_IF_SLICES)
        abouts.append(about)
        if isinstance(source, InMemory):  # Text has no type, but only the one its numbers need.
            about = about._replace(dtype=abouts[0].dtype)
        try:
            corners.append(_corner(abouts[0], about))
        except InputError as error:
            raise InputError(
                f"{path.name} does not fit {tiles[0].name}: {error}. Move one out of the folder, "
                "or merge them with gdalwarp"
            ) from None

    georef = abouts[0].georef
    assert georef
    starts = _across_date_line(np.array(corners), georef)
    origin = starts.min(axis=0)
    boxes = np.hstack([starts - origin, starts - origin + [about.shape for about in abouts]])
    notes = [f"a mosaic of {plural(len(tiles), 'tile')}"]
    if any(len(_touching(boxes, box)) > 1 for box in boxes):
        notes.append(f"where they overlap, {OVERLAP_RULE}")
    if len(tiles) < len(paths):
        notes.append(f"{plural(len(paths) - len(tiles), 'picture')} left out")
    if any(path.is_dir() and not path.name.startswith(".") for path in folder.iterdir()):
        notes.append("subfolders left out")
    one_marker = len({str(about.nodata) for about in abouts}) == 1
    whole = abouts[0]._replace(
        shape=tuple(boxes[:, 2:].max(axis=0).tolist()),
        dtype=np.result_type(*{about.dtype for about in abouts}),
        georef=_moved(georef, *origin),
        nodata=abouts[0].nodata if one_marker else None,
        notes=(*notes, *abouts[0].notes),
    )
    return Mosaic(whole, folder, tuple(path.name for path in tiles), boxes, open_file, request)


def _corner(first: Description, tile: Description) -> tuple[int, int]:
    """The row and column at which a tile begins, on the grid of the first."""
    ours, theirs = first.georef, tile.georef
    assert ours
    assert theirs
    if bool(ours.crs) != bool(theirs.crs):
        raise InputError("only one of them has a coordinate system")
    if ours.crs != theirs.crs and (
        why := replace(theirs, crs=ours.crs).mismatch(theirs, tile.shape)
    ):
        raise InputError(why)
    if why := difference(first, tile):
        raise InputError(why)
    # Three corners, as rows and columns of the first tile.
    down, across = np.array([0, tile.shape[0], 0]), np.array([0, 0, tile.shape[1]])
    found = np.array(ours.position(*theirs.xy(down - 0.5, across - 0.5)))
    start = found[:, 0]
    if np.abs(found - start[:, None] - [down, across]).max() > TOLERANCE:
        if _cell_size(ours) == _cell_size(theirs):
            raise InputError("its rows or columns run another way")
        raise InputError(f"its cells are {_cell_size(theirs)}, not {_cell_size(ours)}")
    if (shift := np.abs(start - start.round()).max()) > TOLERANCE:
        raise InputError(f"its cells are shifted by {shift:.2g} of a cell")
    return round(start[0]), round(start[1])


def _cell_size(georef: Georef) -> str:
    a, b, _, d, e, _ = georef.transform
    return f"{math.hypot(a, d):.9g} x {math.hypot(b, e):.9g}"


def _across_date_line(starts: Array, georef: Georef) -> Array:
    """Move the western tiles a turn east, if more than half the globe parts them from the rest."""
    if not georef.geographic or georef.transform[1] or georef.transform[0] < 0:
        return starts
    turn = georef.full_turn / georef.transform[0]
    lefts = np.unique(starts[:, 1])
    beyond = lefts[1:][np.diff(lefts) > turn / 2]
    if len(beyond) and abs(turn - round(turn)) <= TOLERANCE:
        return starts + np.outer(starts[:, 1] < beyond[0], [0, round(turn)])
    return starts


def _moved(georef: Georef, row: int, col: int) -> Georef:
    a, b, _, d, e, _ = georef.transform
    x, y = georef.xy(row - 0.5, col - 0.5)
    return replace(georef, transform=(a, b, float(x), d, e, float(y)), shape=None)
