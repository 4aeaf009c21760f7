"""A run's output files: checked before the work, and written after it."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeGuard

import numpy as np

import gridfate as gf
from gridfate import io
from gridfate.cli.terminal import warned
from gridfate.errors import plural, require
from gridfate.grid import Array, is_dask

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RASTERS = ("--out", "--write", "--repair")  # Any other flag writes a table, but for these:
PICTURES = {"--plot": (".png", ".svg", ".pdf"), "--animate": (".gif",)}
SUFFIXES = dict.fromkeys(("--curve", "--size-curve", "--distribution"), (".csv",)) | PICTURES
SUFFIXES["--page"] = (".html", ".htm")


class Layer(NamedTuple):
    """A raster to write, with a few words on what it is."""

    what: str
    values: Array | io.Raster | list[Array]
    nodata: float | None = None
    never: int | None = None
    of_heights: bool = False  # It has their unit: levels, depths and drops.
    bands: list[str] | None = None  # The name of each, if the values are several rasters.

    @classmethod
    def of_levels(cls, what: str, levels: Array, declared: Any) -> "Layer":
        """Tiles are written before all are seen, so their levels need their marker in advance."""
        if not is_dask(levels):
            return cls(what, levels, of_heights=True)
        if levels.dtype.kind == "f":
            return cls(what, levels, np.nan, of_heights=True)
        below = (
            max(int(np.iinfo(levels.dtype).min) - 1, -(2**53)) if levels.dtype.kind == "i" else -1
        )
        return cls(what, levels, below if declared is None else declared, of_heights=True)


class Outputs:
    """Each method that writes takes an option's path, and does nothing unless that is its own."""

    def __init__(self, paths: Iterable[tuple[str, str | None]], overwrite: bool) -> None:
        """Each of `paths` comes after its flag."""
        self.paths = [(flag, path) for flag, path in paths if path is not None]
        self.overwrite = overwrite
        self.written: list[str] = []
        # What a volume that is written keeps of the one that was read.
        self.footprint: io.Georef | None = None
        self.voxel: tuple[tuple[float, ...] | None, str | None] = None, None
        self.for_imagej = False  # Whether a flat TIFF is written as a volume is.
        self.height_unit: str | None = None
        self._folders: list[str] = []  # Of the inputs, the longest first.

    def check(self, inputs: Sequence[str], *, volume: bool, tiled: bool) -> None:
        folders = {os.path.dirname(name) + os.sep for name in inputs}  # noqa: PTH120 - as typed
        self._folders = sorted(folders - {os.sep}, key=len, reverse=True)
        taken: dict[Path, str] = {}
        for flag, path in self.paths:
            check = partial(io.check_output, path, overwrite=self.overwrite, inputs=inputs)
            if flag in RASTERS:
                check(holds="tiled raster" if tiled else "raster", volume=volume)
            else:
                check(holds="table", suffixes=SUFFIXES.get(flag, ()))
            place = Path(path).resolve()
            for other, owner in taken.items():
                if place.is_relative_to(other) or other.is_relative_to(place):
                    raise gf.InputError(f"{path} is {owner} too: give {flag} another name")
            taken[place] = flag
            if flag in PICTURES:
                require("matplotlib", "plot", f"writing {path}")

    def check_geojson(self, georef: io.Georef | None) -> None:
        for _, path in self.paths:
            if Path(path).suffix.lower().endswith("json") and not (georef and georef.unit):
                raise gf.InputError(
                    f"{path}: GeoJSON is in longitude and latitude, but the input has no "
                    "coordinate system. Write .csv, or name one with --crs."
                )

    def wants(self, path: str | None) -> TypeGuard[str]:
        return any(path == own for _, own in self.paths)

    def raster(self, path: str | None, make: Callable[[], Layer], georef: io.Georef | None) -> None:
        if self.wants(path):
            what, values, nodata, never, of_heights, bands = make()
            spacing: Any
            spacing, unit = self.voxel
            if self.for_imagej:
                spacing = spacing or 1.0
            elif getattr(values, "ndim", None) == 2:
                spacing = None
            io.write_raster(
                path,
                values,
                georef or self.footprint,
                nodata=nodata,
                never=never,
                overwrite=self.overwrite,
                spacing=spacing,
                unit=unit,
                height_unit=self.height_unit if of_heights else None,
                bands=bands,
            )
            self.written.append(f"{path} ({what})")

    def table(
        self,
        path: str | None,
        make: Callable[[], Array | io.LazyTable],
        georef: io.Georef | None = None,
        shapes: "Callable[[], Array | io.Places | None]" = lambda: None,
        what: str | None = None,
    ) -> None:
        if self.wants(path):
            rows = make()
            io.write_table(path, rows, georef, shapes=shapes(), overwrite=self.overwrite)
            count = plural(len(rows), "row")
            self.written.append(f"{path} ({what}, {count})" if what else f"{path} ({count})")

    def picture(self, path: str | None, make: Callable[[], "Figure"]) -> None:
        if self.wants(path):
            figure = make()
            with io.replacing(path, overwrite=self.overwrite) as unnamed:
                figure.savefig(unnamed, format=Path(path).suffix[1:].lower())
            self.written.append(f"{path} (a picture)")

    def page(self, path: str | None, save: Callable[..., None], assumed: Sequence[str]) -> None:
        """It is made to be sent, so it has the run's warnings, and names no folder."""
        if self.wants(path):
            notes = [*(f"Warning: {text}" for text in warned), f"Assumed: {'; '.join(assumed)}."]
            for folder in self._folders:
                notes = [note.replace(folder, "") for note in notes]
            save(path, overwrite=self.overwrite, notes=notes)
            self.written.append(f"{path} (a page)")

    def animation(self, path: str | None, animate: Callable[..., list[Any]]) -> None:
        if self.wants(path):
            times = animate(path, overwrite=self.overwrite)
            self.written.append(f"{path} ({plural(len(times), 'frame')})")
