"""What ``gridfate connect`` reads: its grid, its patches, and the costs between them."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any

import click
import numpy as np

import gridfate as gf
from gridfate import io
from gridfate.cli import memory
from gridfate.cli.job import Job
from gridfate.cli.options.changes import Changes
from gridfate.cli.options.common import Classes, Locating
from gridfate.cli.options.patches import PatchOptions
from gridfate.cli.options.places import files_among, is_file
from gridfate.cli.sizes import Sizes
from gridfate.errors import blaming, plural, warn
from gridfate.grid import Mask


class Habitat:
    """Reads the grid that edits change: any --cover, or else the file or its shapes' grid."""

    def __init__(
        self, job: Job, classes: Classes, given: PatchOptions, changes: Changes, locating: Locating
    ) -> None:
        self._classes, self._given, self._file = classes, given, job.reading.file
        self.locating, self.is_projected = locating, given.project
        self._apart: io.Raster | io.Places | None = None  # The patches, unless they are that grid.
        by_cost = bool(given.cost or classes.walls or classes.wall_values)
        work = memory.connect_bytes(by_cost, given, changes)
        self._are_shapes = not self._read_raster(job, work)
        if self._are_shapes:
            self._read_grid_of_shapes(job, changes, work)
        elif given.cell_size or given.name_column:
            flag = "--cell-size" if given.cell_size else "--name-column"
            raise click.UsageError(f"{flag} is for a file of shapes, and {self._file} is a raster")
        elif given.ids:
            ids: Any = np.ma.asarray(job.raster.values.filled(0))
            job.raster = replace(job.raster, values=ids, nodata=None)
        self._cost_edits = given.cost_edits + changes.edits * bool(given.cover or self._are_shapes)
        if given.project and not given.cell_size:
            self._project(job, work)
        self._refuse_degrees(job)
        if self._are_shapes:
            self._apart = job.finder(self.locating).named([self._file], given.name_column)[
                self._file
            ]
        elif given.cover:
            self._apart, job.raster = job.raster, job.read_beside(given.cover)

    @property
    def has_ids(self) -> bool:
        return self._given.ids or self._are_shapes

    def _read_raster(self, job: Job, work: float) -> bool:
        """False if the file lists shapes. Names do not tell, since a GeoPackage may hold either."""
        try:
            job.read(work)
        except (gf.InputError, OSError):
            with suppress(gf.InputError, OSError):
                encoding = job.reading.text_encoding
                if self._file != "-" and io.lists_places(self._file, text_encoding=encoding):
                    return False
            raise
        return True

    def _read_grid_of_shapes(self, job: Job, changes: Changes, work: float) -> None:
        given, classes = self._given, self._classes
        if classes.select:
            raise click.UsageError(f"--select is for a raster, and {self._file} holds shapes")
        grid = given.cover or given.cost or given.weights
        if bool(grid) == bool(given.cell_size):
            sources = "that of --cost, --cover or --weights, or else one of --cell-size"
            raise click.UsageError(f"the shapes of {self._file} need one grid: {sources}")
        if not (given.cover or given.cost) and (changes.edits or classes.wall_values):
            flag = "--edit" if changes.edits else "--wall-values"
            raise click.UsageError(f"with shapes, {flag} is for the grid of --cover or --cost")
        if grid:
            if grid == given.cost and _is_table(job, given, (0, 0)):
                raise click.UsageError(f"{grid} is a table: give its classes' raster as --cover")
            job.reading = replace(job.reading, file=grid)
            job.read(work)
            if not (given.cover or given.cost):  # Where there is no weight, there is still ground.
                job.raster = io.Raster(
                    np.ma.zeros(job.raster.values.shape, np.uint8), job.raster.georef
                )
            return
        assert given.cell_size
        others = [f for f in files_among([*given.region, classes.walls]) if io.lists_places(f)]
        job.raster = io.grid_around(
            [self._file, *others],
            given.cell_size.amount,
            project=given.project,
            place_crs=self.locating.place_crs or job.reading.crs,
            reserve=work,
            text_encoding=job.reading.text_encoding,
        )
        given.cell_size.on_grid(Sizes(job.raster.georef, None))
        job.write.check_geojson(job.raster.georef)
        job.assumed += job.raster.notes
        if job.raster.notes:
            self._leave(None)
        box = "" if given.region else ", whose box is the landscape (--region sets another)"
        job.assumed.append(f"cells of {given.cell_size.amount:g} round the shapes{box}")

    def _project(self, job: Job, work: float) -> None:
        georef = job.raster.georef
        job.project(work)
        assert georef
        if self.locating.xy and not georef.geographic:
            raise click.UsageError("--project moves the map: give places as --lonlat, not --xy")
        self._leave(georef.crs)
        job.assumed.append(job.raster.notes[-1])

    def _leave(self, crs: str | None) -> None:
        """On a new projection, coordinates with no system still mean the old one, or degrees."""
        old, self.is_projected = self.locating, True
        place_crs = old.place_crs or (None if old.lonlat else crs or "EPSG:4326")
        self.locating = replace(old, xy=False, lonlat=old.xy or old.lonlat, place_crs=place_crs)

    def _refuse_degrees(self, job: Job) -> None:
        """As the job would, but before the costs are read."""
        georef = job.raster.georef
        if georef and georef.geographic and not self._given.spacing:
            with blaming(job.reading.file):
                gf.connect(io.Raster(np.ma.zeros(job.raster.values.shape, np.bool_), georef))

    def connect(self, job: Job, *, edited: bool) -> gf.Patches:
        """Find the patches of one run. Only that which is `edited` has --edit-cost."""
        given, classes = self._given, self._classes
        classes = replace(classes, select=None) if given.cover else classes
        walls, min_size = job.walls(classes, self.locating), self._min_size(job)
        cost = self._costs(job, walls) if given.cost else None
        if cost is not None and edited:
            cost = job.edited(cost, given.cost_edits, self.locating, " in the costs")
        weights = job.read_aligned(given.weights) if given.weights else None
        habitat, region = self._habitat(job), self._region(job)
        with blaming(" with ".join(filter(None, [self._file, given.cost]))):
            patches = gf.connect(
                habitat,
                cost=None if cost is None else cost.values,
                walls=walls,
                spacing=given.spacing,
                connectivity=given.connectivity,
                min_size=min_size,
                ids=given.ids,
                weights=weights,
                region=region,
                watertight=given.watertight,
            )
        self._note(job, patches, min_size)
        if edited and not job.before:  # A comparison says so by itself.
            self._warn_of_edits_within(job, patches)
        return patches

    def _warn_of_edits_within(self, job: Job, patches: gf.Patches) -> None:
        for edit in self._cost_edits if patches.ids is not None else ():
            if patches.labels.ravel()[job.finder(self.locating).listed(edit.place).flat()].any():
                warn(
                    f"{edit.place} runs within a patch, which stays one and is crossed for "
                    "nothing. For a cut to count, give each side a shape or an id of its own."
                )

    def _habitat(self, job: Job) -> "io.Raster | io.Places":
        raster, select = job.raster if self._apart is None else self._apart, self._classes.select
        if isinstance(raster, io.Places):
            return raster
        if select and self._given.ids:
            return io.Raster(raster.values * raster.holds(select), raster.georef)
        return io.Raster(raster.select(select) if select else raster.values, raster.georef)

    def _region(self, job: Job) -> "io.Places | Mask | None":
        texts, encoding = self._given.region, job.reading.text_encoding
        if len(texts) == 1 and is_file(texts[0]):
            if io.lists_places(texts[0], text_encoding=encoding):
                return job.finder(self.locating).listed(texts[0])
            return np.ma.filled(job.read_aligned(texts[0]) != 0, False)
        if texts:
            return job.finder(self.locating).united(texts)
        is_padded = job.unprojected and self.has_ids
        return (
            ~np.ma.getmaskarray(job.raster.values) if is_padded and not self._given.cost else None
        )

    def _min_size(self, job: Job) -> int:
        given, georef, shape = self._given, job.raster.georef, job.raster.values.shape
        if not given.min_area:
            return given.min_size
        areas = georef.cell_areas(shape) if georef and not given.spacing else None
        cell_area = math.prod(given.spacing or ()) if areas is None else float(areas)
        size = given.min_area.on_grid(Sizes(georef, given.spacing)) / cell_area
        if 0 < size < 1 and not given.min_area.has_unit:
            warn(f"{given.min_area.typed} is less than one cell. For hectares, add 'ha'.")
        return max(1, math.ceil(min(size * (1 - 1e-9), math.prod(shape) + 1)))

    def _costs(self, job: Job, walls: Mask | None) -> io.Raster:
        given, cover = self._given, job.raster
        assert given.cost
        if given.cover or (not self._are_shapes and _is_table(job, given, cover.values.shape)):
            listed = io.read_costs(
                given.cost,
                cover,
                cost_columns=given.cost_columns.split(",") if given.cost_columns else None,
                walls=walls,
                text_encoding=job.reading.text_encoding,
            )
            job.assumed += listed.notes
            return listed
        if self._are_shapes:
            return job.raster
        cost = job.read_aligned(given.cost)
        if gaps := np.count_nonzero(np.ma.getmask(cost) > np.ma.getmaskarray(job.raster.values)):
            job.assumed.append(f"{plural(int(gaps), 'cell')} with no cost, taken as nodata")
        if job.unedited and not given.cost_edits:
            warn(
                f"--edit leaves the costs of {given.cost} as they are. For those, add --edit-cost."
            )
        return io.Raster(cost, job.raster.georef)

    def _note(self, job: Job, patches: gf.Patches, min_size: int) -> None:
        given, connectivity = self._given, self._given.connectivity or 4
        job.facts |= {"shape": patches.shape, "connectivity": connectivity}
        if patches.ids is not None:
            job.assumed.insert(0, f"each {'shape' if self._are_shapes else 'value'} is one patch")
        else:
            through = "sides and corners" if connectivity == 8 else "sides"
            job.assumed.insert(0, f"cells join through {through} (connectivity {connectivity})")
            if not self._classes.select:
                job.assumed.append("every cell that is not 0 is habitat")
        if min_size > 1:
            job.assumed.append(f"patches under {min_size:,} cells are ignored")
        if given.weights:
            job.assumed.append(f"in the indices, areas are weighted by {given.weights}")
        if given.watertight:
            job.assumed.append("no way slips between walls at a corner")
        treatment = "which lines may cross" if patches.straight else "which no way enters"
        job.note_nodata(int(np.ma.count_masked(job.raster.values)), treatment)


def _is_table(job: Job, given: PatchOptions, shape: tuple[int, ...]) -> bool:
    assert given.cost
    encoding = job.reading.text_encoding
    return bool(given.cost_columns) or io.is_cost_table(given.cost, shape, text_encoding=encoding)
