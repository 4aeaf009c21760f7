"""What every raster command does around its job: check outputs, read, and print a report."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import click
import numpy as np

import gridfate as gf
from gridfate import io
from gridfate._files import replacing
from gridfate.cli.options import parse_number
from gridfate.cli.terminal import printable, progress
from gridfate.errors import plural, require
from gridfate.grid import Cell, Mask, as_cell
from gridfate.io.reading import blaming
from gridfate.io.tables import TABLE_SUFFIXES, finite
from gridfate.io.writing import RASTER_SUFFIXES

OUTPUTS = {
    "out": RASTER_SUFFIXES,
    "repair": RASTER_SUFFIXES,
    "events": TABLE_SUFFIXES,
    "sinks": TABLE_SUFFIXES,
    "curve": (".csv",),
    "plot": (".png", ".svg", ".pdf"),
    "animate": (".gif",),
}
NEEDS = {".tif": ("rasterio", "geo"), ".tiff": ("rasterio", "geo"), ".zarr": ("zarr", "dask")}
NEEDS |= dict.fromkeys([*OUTPUTS["plot"], *OUTPUTS["animate"]], ("matplotlib", "plot"))
EDGES = ("top", "bottom", "left", "right")


class Job:
    """One run of a command: its options, its input, and the report that it builds up."""

    raster: io.Raster

    def __init__(self, options: dict[str, Any]) -> None:
        self.options = SimpleNamespace(**options)
        self.outputs = {name: options[name] for name in OUTPUTS if options.get(name) is not None}
        self.facts: dict[str, Any] = {}
        self.lines: list[str] = []
        self.assumed: list[str] = []
        self.written: list[str] = []

    def check_outputs(self) -> None:
        inputs = [getattr(self.options, name, None) for name in ("file", "walls", "rate")]
        taken = {Path(path).resolve(): "an input" for path in inputs if path}
        for name, path in self.outputs.items():
            place = Path(path).resolve()
            if clash := next(filter(place.is_relative_to, taken), None):
                raise gf.InputError(f"{path} is {taken[clash]} too: give --{name} another name")
            taken[place] = f"--{name}"
            io.check_output(path, overwrite=self.options.overwrite, suffixes=OUTPUTS[name])
            if need := NEEDS.get(Path(path).suffix.lower()):
                require(*need, f"writing {path}")
        if self.options.layer and not self.options.out:
            raise click.UsageError("--layer picks the raster for --out, which is not given")

    def read(self, reserve: float, letters: bool = False, chunks: int | None = None) -> io.Raster:
        """Read the input, if memory has `reserve` bytes a cell to spare for the work."""
        given = {name: getattr(self.options, name) for name in ("band", "nodata", "header", "crs")}
        self.raster = io.read(self.options.file, reserve=reserve, chunks=chunks, **given)
        self.assumed.extend(self.raster.notes)
        self.check_geojson(self.raster.georef)
        if self.raster.values.dtype.kind == "U" and not letters:
            raise gf.InputError(f"{self.options.file} holds direction letters, which are for drain")
        return self.raster

    def check_geojson(self, georef: io.Georef | None) -> None:
        for path in self.outputs.values():
            if Path(path).suffix.lower().endswith("json") and not (georef and georef.unit):
                raise gf.InputError(
                    f"{path}: GeoJSON is in longitude and latitude, but the input has no "
                    "coordinate system. Write .csv, or name one with --crs."
                )

    def read_aligned(self, path: str) -> Any:
        other = io.read(path)
        with blaming(path):
            return self.raster.aligned(other)

    def cells_and_walls(self) -> tuple[Any, Mask | None]:
        """The grid after --select, and the walls."""
        options, raster = self.options, self.raster
        if both := set(options.select or ()) & set(options.wall_values or ()):
            raise click.UsageError(f"{min(both)} is in both --select and --wall-values")
        walls = raster.holds(options.wall_values) if options.wall_values else None
        if options.walls:
            drawn = np.ma.filled(self.read_aligned(options.walls) != 0, False)
            walls = drawn if walls is None else walls | drawn
        if walls is not None:
            self.assumed.append(plural(int(walls.sum()), "wall cell"))
        return raster.select(options.select) if options.select else raster.values, walls

    def place(self, text: str) -> Cell | Mask:
        """A cell, or the mask of an edge of the map."""
        if (name := text.lower()) not in EDGES:
            return self.cell(text)
        edge = np.zeros(self.raster.values.shape, np.bool_)
        upright = edge[::-1] if self.raster.south_up else edge
        lines = upright if name in ("top", "bottom") else upright.T
        lines[slice(1) if name in ("top", "left") else slice(-1, None)] = True
        if np.ma.getmaskarray(self.raster.values)[edge].all():
            raise gf.InputError(f"the {name} edge is all nodata")
        return edge

    def cell(self, text: str) -> Cell:
        georef, values = self.raster.georef, self.raster.values
        try:
            first, second = map(parse_number if self.options.xy else int, text.split(","))
        except ValueError:
            form = "X,Y" if self.options.xy else "ROW,COL in whole numbers, or X,Y with --xy"
            raise click.UsageError(f"the place {text!r} should be {form}") from None
        if self.options.xy and georef is None:
            raise gf.InputError("--xy needs a file with map coordinates, and this one has none")
        with blaming(f"place {text}"):
            found = georef.cell(first, second) if georef and self.options.xy else (first, second)
            row, col = as_cell(found, values.shape)
            if np.ma.is_masked(self.raster.window(slice(row, row + 1), slice(col, col + 1))):
                raise gf.InputError(f"row {row}, column {col} is nodata")
        return row, col

    def note_nodata(self, cells: int, treatment: str) -> None:
        self.facts["nodata_cells"] = cells
        self.assumed.append(
            f"{plural(cells, 'nodata cell')}, {treatment}" if cells else "no nodata"
        )

    def write_raster(self, option: str, what: str, values: Any, nodata: Any = None) -> None:
        path, overwrite = self.outputs[option], self.options.overwrite
        io.write_raster(path, values, self.raster.georef, nodata=nodata, overwrite=overwrite)
        self.written.append(f"{path} ({what})")

    def write_table(self, option: str, rows: Any, georef: io.Georef | None = None) -> None:
        if path := self.outputs.get(option):
            io.write_table(path, rows, georef, overwrite=self.options.overwrite)
            self.written.append(f"{path} ({plural(len(rows), 'row')})")

    def write_plot(self, result: Any, **choices: Any) -> None:
        if path := self.outputs.get("plot"):
            figure = result.plot(**choices)
            with replacing(path, self.options.overwrite) as partial:
                figure.savefig(partial, format=Path(path).suffix[1:].lower())
            self.written.append(f"{path} (a picture)")

    def print(self) -> None:
        if self.options.json:
            facts = {name: finite(value) for name, value in self.facts.items()}
            click.echo(json.dumps(facts | {"assumed": self.assumed}, indent=2, allow_nan=False))
            return
        lines = [*self.lines, "", f"Assumed: {'; '.join(self.assumed)}."]
        lines += [f"Wrote {what}." for what in self.written]
        click.echo("\n".join(map(printable, lines)))


@contextmanager
def running(options: dict[str, Any]) -> Iterator[Job]:
    """Check the outputs before the block, and print the report after it."""
    job = Job(options)
    job.check_outputs()
    gf.set_threads(job.options.threads)
    with progress():
        yield job
    job.print()
