"""What every raster command does around its job: check outputs, read, and print a report."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import click
import numpy as np

import gridfate as gf
from gridfate import io
from gridfate.cli.memory import Estimate
from gridfate.cli.options.changes import Changes, Edit
from gridfate.cli.options.common import Answering, Classes, Locating, Reading
from gridfate.cli.options.places import Finder, files_among
from gridfate.cli.options.tiles import CHUNKS, Tiles, by_tile, scheduler
from gridfate.cli.outputs import Layer, Outputs
from gridfate.cli.terminal import printable, progress
from gridfate.errors import Parameter, blaming, plural
from gridfate.grid import Mask, Masked, finite, is_dask


class Job:
    """One run of a command: its input, its outputs, and the report that it builds up."""

    raster: io.Raster
    unedited: io.Raster | None = None  # If there are edits.
    unprojected: io.Raster | None = None  # If it was warped: what other files must line up with.
    before: "Job | None" = (
        None  # With --compare: the run without the changes, which writes nothing.
    )

    def __init__(
        self, reading: Reading, answering: Answering, outputs: Outputs, tiles: Tiles | None
    ) -> None:
        self.reading, self.answering, self.write, self.tiles = reading, answering, outputs, tiles
        self.facts: dict[str, Any] = {}
        self.lines: list[str] = []
        self.later_lines: list[str] = []  # After all the answers,
        self.tables: list[str] = []  # and after those.
        self.assumed: list[str] = []

    def read(self, reserve: float | Estimate, letters: bool = False) -> io.Raster:
        """Read the input, if memory has `reserve` bytes a cell to spare for the work."""
        given, chunks = self.reading, self.tiles.side if self.tiles else None
        options = asdict(given)  # They are named as `read` names them.
        try:
            self.raster = io.read(options.pop("file"), chunks=chunks, reserve=reserve, **options)
        except io.TooLargeError as error:
            if not self.tiles or chunks or given.volume:
                raise
            raise io.TooLargeError(f"{error} Work tile by tile with --chunks {CHUNKS}.") from None
        if given.volume:  # Its planes may lie on a map, but no answer does.
            self.write.footprint = self.raster.georef
            self.raster = replace(self.raster, georef=None)
        self.write.voxel = self.raster.spacing, self.raster.unit
        self.assumed.extend(self.raster.notes)
        self.write.check_geojson(self.raster.georef)
        if self.raster.values.dtype.kind == "U" and not letters:
            raise gf.InputError(f"{given.file} holds direction letters, which are for drain")
        return self.raster

    def project(self, reserve: float) -> None:
        """Warp the input, before any place is found on it."""
        with blaming(self.reading.file):
            self.unprojected, self.raster = self.raster, io.project(self.raster, reserve=reserve)

    def fill_voids(self, spacing: tuple[float, float] | None = None) -> None:
        """Mend the input, before any place is found on it."""
        before = self.raster.values
        with blaming(self.reading.file):
            self.raster = gf.fill_voids(self.raster, spacing=spacing)
        if is_dask(before):  # A count would take two more passes.
            self.facts["void_cells"] = None
            self.assumed.append("voids take the nearest height")
            return
        count = int(np.ma.count_masked(before) - np.ma.count_masked(self.raster.values))
        self.facts["void_cells"] = count
        self.assumed.append(f"{plural(count, 'void cell')} given the nearest height")

    def change(self, changes: Changes, locating: Locating) -> None:
        """Make the edits, in their order."""
        if changes.compare:
            self.before = before = Job(self.reading, self.answering, Outputs([], False), self.tiles)
            before.raster, before.unprojected = self.raster, self.unprojected
            before.facts, before.assumed = {**self.facts}, [*self.assumed]
        self.unedited = self.raster if changes.edits else None
        self.raster = self.edited(self.raster, changes.edits, locating)

    def edited(
        self, raster: io.Raster, edits: Sequence[Edit], locating: Locating, what: str = ""
    ) -> io.Raster:
        """A raster that lines up, after some edits. `what` names it, unless it is the input."""
        for place, rule, amount, typed in edits:
            places = self.finder(locating).on(raster).listed(place)
            rules: dict[str, Any] = {rule: amount}
            with blaming(place):
                raster = gf.edit(raster, places, **rules)
            on_map = int(np.count_nonzero(places.sizes))
            some = (
                "" if on_map == len(places) else f" ({on_map:,} of {len(places):,} are on the map)"
            )
            self.assumed.append(f"{place} is edited {typed}{what}{some}")
        return raster

    def raised(self) -> Mask | None:
        """The cells that the edits made higher, or made ground of, if there were edits."""
        if self.unedited is None:
            return None
        raised: Mask = by_tile(_is_higher, self.raster.values, self.unedited.values)
        return raised

    def zoom(self, finder: Finder) -> "io.Places | None":
        """The place that a picture is about."""
        return finder.united(self.answering.zoom) if self.answering.zoom else None

    def write_page(self, save: Callable[..., None]) -> None:
        self.write.page(self.answering.page, save, self.assumed)

    def write_layers(self, for_out: str, make: Callable[[str], Layer]) -> None:
        """Write ``--out`` and each ``--write``, with layers that are made by name."""
        for name, path in ((for_out, self.answering.out), *self.answering.write):
            self.write.raster(path, partial(make, name), self.raster.georef)

    def finder(
        self, given: Locating, connectivity: int | None = None, wrap: tuple[int, ...] = ()
    ) -> Finder:
        return Finder(self.raster, given, self.reading.text_encoding, connectivity, wrap)

    def with_values(self, values: Masked) -> io.Raster:
        """Other cells in the input's place, which for a volume is where its planes lie."""
        georef = self.raster.georef or self.write.footprint
        return replace(self.raster, values=values, georef=georef, nodata=None)

    def read_aligned(self, path: str) -> Masked:
        return self.read_beside(path).values

    def read_beside(self, path: str) -> io.Raster:
        """Another raster, which must line up with the input."""
        try:
            other = io.read(
                path,
                chunks=self.tiles.side if self.tiles else None,
                volume=self.reading.volume,
                text_encoding=self.reading.text_encoding,
            )
        except gf.InputError as error:
            if Parameter("band") not in error.parts:
                raise
            # --band is the main file's.
            raise gf.InputError(
                f"{path} holds several grids: save one as a file of its own"
            ) from None
        with blaming(path):
            (self.unprojected or self.raster).aligned(other)
        if self.unprojected:
            return io.project(replace(other, georef=self.unprojected.georef))
        return other

    def cells_and_walls(self, classes: Classes, locating: Locating) -> tuple[Masked, Mask | None]:
        """The grid after --select, and the walls."""
        raster, walls = self.raster, self.walls(classes, locating)
        return raster.select(classes.select) if classes.select else raster.values, walls

    def walls(self, classes: Classes, locating: Locating) -> Mask | None:
        """Those of --walls, and the classes of --wall-values."""
        if both := set(classes.select or ()) & set(classes.wall_values or ()):
            raise click.UsageError(f"{min(both)} is in both --select and --wall-values")
        walls = self.raster.holds(classes.wall_values) if classes.wall_values else None
        if classes.walls:
            drawn = self._read_walls(classes.walls, locating)
            walls = drawn if walls is None else walls | drawn
        if walls is not None:
            self.assumed.append(plural(int(walls.sum()), "wall cell"))
        return walls

    def _read_walls(self, path: str, locating: Locating) -> Mask:
        if io.lists_places(path, text_encoding=self.reading.text_encoding):
            return self.finder(locating).united([path], watertight=True).mask()
        return np.ma.filled(self.read_aligned(path) != 0, False)

    def note_heights(
        self, result: "gf.Flooding | gf.Routing | gf.Ponding", named: str | None
    ) -> None:
        """Take on the heights as a job has read them. `named` is the unit that was typed."""
        # The input's own system may call its values depths, which they no longer are.
        self.raster = replace(self.raster, georef=result.georef)
        self.facts["height_unit"] = result.height_unit
        if named or result.height_unit != "m":
            self.write.height_unit = result.height_unit
            self.assumed.append(f"heights are in {result.height_unit}")

    def note_nodata(self, cells: int, treatment: str) -> None:
        self.facts["nodata_cells"] = cells
        self.assumed.append(
            f"{plural(cells, 'nodata cell')}, {treatment}" if cells else "no nodata"
        )

    def all_facts(self) -> dict[str, Any]:
        return {name: finite(value) for name, value in self.facts.items()} | {
            "assumed": self.assumed
        }

    def print(self) -> None:
        if self.answering.json:
            facts = self.all_facts() | ({"before": self.before.all_facts()} if self.before else {})
            click.echo(json.dumps(facts, indent=2, allow_nan=False, default=str))
            return
        lines = [*self.lines, *self.later_lines]
        if self.before:
            earlier = [*self.before.lines, *self.before.later_lines]
            lines = ["Before the changes:", *_indented(earlier), "", "After:", *_indented(lines)]
        lines += [*self.tables, "", f"Assumed: {'; '.join(self.assumed)}."]
        lines += [f"Wrote {what}." for what in self.write.written]
        click.echo("\n".join(map(printable, lines)))


def _is_higher(now: Masked, before: Masked) -> Mask:
    is_higher = np.ma.getmaskarray(before) | (np.ma.getdata(now) > np.ma.getdata(before))
    return np.asarray(is_higher & ~np.ma.getmaskarray(now))


def _indented(lines: list[str]) -> list[str]:
    return [line and f"  {line}" for line in lines]


@contextmanager
def running(
    reading: Reading,
    answering: Answering,
    layer: str | None,
    outputs: Mapping[str, str | None],
    inputs: Sequence[str | None] = (),
    volumes: bool = False,
    tiles: Tiles | None = None,
) -> Iterator[Job]:
    """Check the outputs before the block, and print the report after it.

    `outputs`, by flag, and `inputs` are the command's own files, besides the shared ones.
    `volumes` says that it takes those, and `tiles` that it can work tile by tile.
    """
    if reading.volume and not volumes:
        raise click.UsageError("--volume is only for flood, grow and shrink")
    if reading.shape and len(reading.shape) == 3 and reading.shape[0] > 1 and not reading.band:
        if not volumes:
            raise click.UsageError(
                "only flood, grow and shrink take a volume: pick a plane with --band"
            )
        reading = replace(reading, volume=True)
    paths = [("--out", answering.out), *(("--write", path) for _, path in answering.write)]
    paths += [*outputs.items(), ("--plot", answering.plot), ("--page", answering.page)]
    job = Job(reading, answering, Outputs(paths, answering.overwrite), tiles)
    cluster = scheduler(tiles.scheduler) if tiles and tiles.side else None
    files = [reading.file, *filter(None, inputs), *files_among(answering.zoom)]
    job.write.check(files, volume=reading.volume, tiled=cluster is not None)
    if layer and not answering.out:
        raise click.UsageError("--layer picks the raster for --out, which is not given")
    if answering.zoom and not (answering.plot or outputs.get("--animate")):
        raise click.UsageError("--zoom is for --plot, which is not given")
    if answering.zoom and reading.volume:
        raise click.UsageError("--zoom is for maps, not for a --volume")
    gf.set_threads(answering.threads)
    with progress(), cluster or nullcontext():
        yield job
    job.print()
