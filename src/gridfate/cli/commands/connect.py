"""``gridfate connect``."""

import math
from typing import Annotated

import click
import numpy as np

import gridfate as gf
from gridfate import io
from gridfate.cli import memory
from gridfate.cli.job import Job, running
from gridfate.cli.options.changes import Changes
from gridfate.cli.options.common import Answering, Classes, Locating, Reading
from gridfate.cli.options.kinds import layers
from gridfate.cli.options.patches import Asked, PatchOptions, check
from gridfate.cli.options.places import files_among
from gridfate.cli.options.typed import typed_command
from gridfate.cli.reports.patch_files import draw, write_files
from gridfate.cli.reports.patches import PatchReport
from gridfate.cli.sizes import Sizes
from gridfate.errors import blaming, plural, warn
from gridfate.grid import Array, Mask


@typed_command("connect")
def command(
    reading: Reading,
    classes: Classes,
    given: PatchOptions,
    changes: Changes,
    asked: Asked,
    layer: Annotated[str | None, layers("labels", "groups", "reach", "owner", "corridor")],
    answering: Answering,
) -> None:
    """Link patches of habitat: at what distance or cost do they join?

    \b
    Examples:
      gridfate connect cover.tif --select 23,24,25 --within 1km --plot network.png
      gridfate connect cover.tif --select 3 --cost resistance.csv --within 2000 \\
          --min-area 5ha --patches patches.gpkg --links links.gpkg --curve groups.csv
      gridfate connect cover.tif --select 3 --cost cost.tif --corridor 4 17 --out corridor.tif
    """
    check(given, asked, layer, answering)
    changes.check()
    if changes.compare and any(end.isdecimal() for end in asked.corridor or ()):
        raise click.UsageError("edits may renumber the patches: give --corridor two places")
    outputs = {"--patches": asked.patches, "--links": asked.links, "--curve": asked.curve}
    inputs = [classes.walls, given.cost, *files_among(asked.corridor or ()), *changes.inputs()]
    with running(reading, answering, layer, outputs, inputs) as job:
        by_cost = bool(given.cost or classes.walls or classes.wall_values)
        work = memory.CONNECT_BY_COST if by_cost else memory.CONNECT
        job.read(memory.compared(lambda *_: work, changes))
        job.change(changes, asked.locating)
        zoom = job.zoom(job.finder(asked.locating))
        earlier = _answer(job.before, classes, given, asked)[0] if job.before else None
        network, pair = _answer(job, classes, given, asked)
        write_files(job, network, asked, layer, pair)
        draw(job, network, asked, pair, zoom, earlier)


def _answer(
    job: Job, classes: Classes, given: PatchOptions, asked: Asked
) -> tuple[PatchReport, tuple[int, int] | None]:
    sizes = Sizes(job.raster.georef, given.spacing)
    within, at = (d.on_grid(sizes) if d else None for d in (asked.within, asked.at))
    patches = _connect(job, classes, given, asked.locating, sizes)
    pair = _pair(job, patches, asked.corridor, asked.locating) if asked.corridor else None
    network = PatchReport(job, patches, sizes)
    if pair:
        network.answer_corridor(pair)
    if within is not None:
        network.answer_within(within, asked.probability or 0.5, at)
    network.answer_merging()
    if network.graph:
        needed = asked.importance or asked.colour == "importance"
        network.answer_indices()
        if asked.importance is not False and (needed or asked.patches or network.is_small()):
            network.answer_importance(needed)
    network.list_patches()
    return network, pair


def _connect(
    job: Job, classes: Classes, given: PatchOptions, locating: Locating, sizes: Sizes
) -> gf.Patches:
    georef = job.raster.georef
    cells, walls = job.cells_and_walls(classes, locating)
    if georef and georef.geographic and not given.spacing:
        with blaming(job.reading.file):
            gf.connect(job.raster)  # It refuses degrees, which it should before the costs are read.
    min_size = given.min_size
    if given.min_area:
        areas = georef.cell_areas(cells.shape) if georef and not given.spacing else None
        cell_area = math.prod(given.spacing or ()) if areas is None else float(areas)
        size = given.min_area.on_grid(sizes) / cell_area
        min_size = max(1, math.ceil(min(size * (1 - 1e-9), cells.size + 1)))
        if 0 < size < 1 and not given.min_area.has_unit:
            warn(f"{given.min_area.typed} is less than one cell. For hectares, add 'ha'.")
    cost = _read_cost(job, given, walls)
    with blaming(" with ".join(filter(None, [job.reading.file, given.cost]))):
        patches = gf.connect(
            io.Raster(np.ma.asarray(cells), georef),
            cost=cost,
            walls=walls,
            spacing=given.spacing,
            connectivity=given.connectivity,
            min_size=min_size,
        )

    through = "sides and corners" if given.connectivity == 8 else "sides"
    job.facts |= {"shape": patches.shape, "connectivity": given.connectivity or 4}
    job.assumed.insert(0, f"cells join through {through} (connectivity {given.connectivity or 4})")
    if not classes.select:
        job.assumed.append("every cell that is not 0 is habitat")
    if min_size > 1:
        job.assumed.append(f"patches under {min_size:,} cells are ignored")
    treatment = "which lines may cross" if patches.straight else "taken as walls"
    job.note_nodata(int(np.ma.count_masked(job.raster.values)), treatment)
    job.assumed += sizes.notes()
    return patches


def _read_cost(job: Job, given: PatchOptions, walls: Mask | None) -> Array | None:
    if not given.cost:
        return None
    shape, encoding = job.raster.values.shape, job.reading.text_encoding
    if not (given.cost_columns or io.is_cost_table(given.cost, shape, text_encoding=encoding)):
        cost = job.read_aligned(given.cost)
        if gaps := np.count_nonzero(np.ma.getmask(cost) > np.ma.getmaskarray(job.raster.values)):
            job.assumed.append(f"{plural(int(gaps), 'cell')} with no cost, taken as walls")
        return cost
    columns = given.cost_columns.split(",") if given.cost_columns else None
    listed = io.read_costs(
        given.cost, job.raster, cost_columns=columns, walls=walls, text_encoding=encoding
    )
    job.assumed += listed.notes
    return listed.values


def _pair(
    job: Job, patches: gf.Patches, texts: tuple[str, str], given: Locating
) -> tuple[int, int]:
    """The patches that --corridor names. A place on several means the one that it covers most."""

    def patch_at(text: str) -> int:
        if text.isdecimal():
            return int(text)
        cells = job.finder(given).united([text]).flat()
        covered = np.bincount(patches.labels.ravel()[cells], minlength=2)[1:]
        if not covered.any():
            at = np.unravel_index(cells, patches.shape)
            nearest = patches.owner[at][patches.reach[at].argmin()]
            advice = f". The nearest is {nearest}" if nearest else ""
            raise gf.InputError(f"{text} is on no patch{advice}")
        patch, count = int(covered.argmax()) + 1, int(np.count_nonzero(covered))
        among = f", the main one of {count:,}" if count > 1 else ""
        job.assumed.append(f"{text} is patch {patch}{among}")
        return patch

    return patch_at(texts[0]), patch_at(texts[1])
