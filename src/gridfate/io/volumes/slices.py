"""A folder of slices as one volume."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from gridfate import runtime
from gridfate.errors import InputError, blaming, plural, warn
from gridfate.grid._packing import Masked, masked
from gridfate.grid._voxels import Voxel
from gridfate.io._source import Description, Request, choose
from gridfate.io.rasters.datasets import held_warnings
from gridfate.io.rasters.folders import DIGITS, OpenFile, difference, open_each
from gridfate.io.volumes.stacks import declared_voxel


@dataclass(frozen=True)
class Slices:
    about: Description
    first: Description
    paths: list[Path]
    open_file: OpenFile
    request: Request

    def read(self, rows: slice, cols: slice) -> Masked:
        shape = len(self.paths), rows.stop - rows.start, cols.stop - cols.start
        cells, missing = np.empty(shape, self.about.dtype), None
        for plane, (path, source) in enumerate(open_each(self.paths, self.open_file, self.request)):
            if why := _misfit(self.first, source.about):
                raise InputError(f"{path.name} does not fit {self.paths[0].name}: {why}")
            with blaming(path.name), runtime.single_threaded():  # It reports no progress.
                part = source.read(rows, cols)
            cells[plane] = part.data
            if np.ma.is_masked(part):
                missing = np.zeros(shape, np.bool_) if missing is None else missing
                missing[plane] = part.mask
        return masked(cells, None, missing)


def _misfit(first: Description, other: Description) -> str | None:
    if other.shape != first.shape:
        return f"its shape is {other.shape}, not {first.shape}"
    if first.georef and other.georef and (why := first.georef.mismatch(other.georef, first.shape)):
        return f"{why}, so they are tiles, not the slices of a volume"
    if str(other.nodata) != str(first.nodata):
        return f"its nodata is {other.nodata}, not {first.nodata}"
    if other.voxel != first.voxel:
        return "its pixel size differs"
    return difference(first, other)


def open_slices(paths: list[Path], open_file: OpenFile, request: Request) -> Slices:
    """The paths are in natural order. Only the first is opened before the cells are read."""
    paths, request = _choose_series(paths, request)
    _check_numbers([path.name for path in paths])
    with held_warnings():  # Reading gives them.
        [(_, source)] = open_each(paths[:1], open_file, request)
    first = source.about
    note = f"{plural(len(paths), 'slice')}, from {paths[0].name} to {paths[-1].name}"
    about = first._replace(
        shape=(len(paths), *first.shape),
        notes=(note, *first.notes),
        voxel=_voxel(paths[0], first.voxel),
    )
    return Slices(about, first, paths, open_file, request)


def _choose_series(paths: list[Path], request: Request) -> tuple[list[Path], Request]:
    """The files whose names differ only in their numbers. Scanners leave previews beside them."""
    by_pattern: dict[str, list[Path]] = {}
    for path in paths:
        by_pattern.setdefault(DIGITS.sub("#", path.name.lower()), []).append(path)
    series = {pattern: files for pattern, files in by_pattern.items() if len(files) > 1}
    if len(series) > 1:
        choice, request = request.split_band()
        number = choose(choice, dict(enumerate(series, 1)), "series of slices")
        return list(series.values())[number - 1], request
    if not series:
        return paths, request
    [(pattern, files)] = series.items()
    if others := [alone[0].name for alone in by_pattern.values() if len(alone) == 1]:
        count = plural(len(others), "raster")
        warn(f"{count} left out, such as {others[0]}, since the slices are named {pattern}")
    return files, request


def _check_numbers(names: list[str]) -> None:
    """Warn if a series seems to lack a slice, or to hold several channels or times."""
    if len({DIGITS.sub("#", name.lower()) for name in names}) > 1:
        return
    numbers = [[int(digits) for digits in DIGITS.findall(name)] for name in names]
    counters = [counter for counter in zip(*numbers, strict=True) if len(set(counter)) > 1]
    if len(counters) > 1:
        warn(
            f"several numbers vary in the names from {names[0]} to {names[-1]}, and each file is "
            "taken as a plane. Give each channel or time a folder of its own."
        )
    elif counters:
        steps = [after - before for before, after in pairwise(counters[0])]
        if len(set(steps)) > 1:
            at = steps.index(max(steps) if min(steps) else 0)
            warn(
                f"{names[at + 1]} follows {names[at]}, which is out of step with the other "
                "slices: is one missing? They are stacked as they are."
            )


def _voxel(path: Path, pixel: Voxel) -> Voxel:
    if not pixel.spacing:
        return Voxel()
    if path.suffix.lower() in (".tif", ".tiff") and (declared := declared_voxel(path)).spacing:
        return declared
    note = "slices as far apart as a pixel is wide"
    return Voxel((pixel.spacing[-1], *pixel.spacing), pixel.unit, (note,))
