"""``gridfate rain``."""

from typing import Annotated, Any

import click
import numpy as np

from gridfate import io
from gridfate.cli import memory
from gridfate.cli.job import Job, running
from gridfate.cli.options.changes import Changes
from gridfate.cli.options.common import Answering, Reading
from gridfate.cli.options.kinds import layers
from gridfate.cli.options.places import files_among
from gridfate.cli.options.rain import RainOptions, RainQuestions
from gridfate.cli.options.typed import typed_command
from gridfate.cli.reports.exposure import RAIN_TERMS, PlaceReport
from gridfate.cli.reports.ponds import Rain
from gridfate.cli.reports.timeline import Timeline
from gridfate.errors import InputError, plural, warn
from gridfate.grid import Masked
from gridfate.history import RAINFALL


@typed_command("rain")
def command(
    reading: Reading,
    given: RainOptions,
    changes: Changes,
    asked: RainQuestions,
    layer: Annotated[str | None, layers("onset", "depth", "catchments", "labels", "critical")],
    answering: Answering,
) -> None:
    """Let rain run into hollows: where does it pond, and after how much?

    This is screening: it knows no time, no friction and no sewers.

    \b
    Examples:
      gridfate rain dem.tif --at 20,50,100 --out depth.tif --ponds ponds.gpkg --plot ponds.png
      gridfate rain dem.tif --cover cover.tif --runoff runoff.csv --edit houses.gpkg by=10 \\
          --places houses.gpkg --around 1 --at 50 --report houses.csv
      gridfate rain dem.tif --culverts culverts.gpkg --compare --at 50 --plot change.png
    """
    given.check(asked)
    changes.check(given.culverts)
    inputs = [*files_among(asked.typed_places()), *given.inputs(), *changes.inputs()]
    with running(reading, answering, layer, asked.outputs() | given.outputs(), inputs) as job:
        main_layer = "onset" if asked.at is None else "depth"
        timeline = Timeline(job, asked, RAINFALL, layer, main_layer)
        extra = memory.VOIDS * given.heights.fill_voids + memory.RUNOFF * bool(given.runoff_file)
        job.read(memory.compared(memory.history_bytes(memory.RAIN, extra, asked), changes))
        if given.heights.fill_voids:
            job.fill_voids(given.spacing)
        runoff = _runoff(job, given)
        job.change(changes, asked.locating)
        timeline.find_places()
        listed = None
        if given.listed.files:
            listed = PlaceReport(timeline.finder, given.listed, RAIN_TERMS, given.spacing)
            if doubt := listed.mind_edits(job):  # Rain ponds on roofs too.
                warn(doubt)
        rain, earlier = Rain(timeline, given, runoff, given.culverts), None
        if job.before:
            unchanged = Timeline(job.before, asked, RAINFALL, layer, main_layer)
            unchanged.find_places()
            earlier = Rain(unchanged, given, runoff, ())
            earlier.answer(listed, None)
        rain.answer(listed, earlier)


def _runoff(job: Job, given: RainOptions) -> Any:
    path, encoding = given.runoff_file, job.reading.text_encoding
    if path is None:
        share = "all" if given.runoff == 1 else f"{given.runoff} of"
        job.assumed.append(f"{share} the rain runs off")
        return given.runoff
    job.assumed.append(f"runoff is from {path}")
    if given.cover:
        runoff = _by_cover(job, path, given.cover, given)
    elif io.is_cost_table(path, job.raster.values.shape, text_encoding=encoding):
        raise click.UsageError(f"{path} is a table, which needs the classes of a --cover")
    else:
        runoff = job.read_aligned(path)
    if 1 < (most := np.ma.filled(runoff, 0).max(initial=0)) <= 10:  # Beyond that, `rain` warns.
        warn(f"by {path}, ground sheds up to {most:g} times the rain. Are those shares of it?")
    return runoff


def _by_cover(job: Job, table: str, path: str, given: RainOptions) -> Masked:
    cover, columns = job.read_beside(path), given.runoff_columns
    runoff = io.read_runoff(
        table,
        cover,
        runoff_columns=columns.split(",") if columns else None,
        text_encoding=job.reading.text_encoding,
    )
    job.assumed += runoff.notes
    gaps = np.ma.getmaskarray(runoff.values) & ~np.ma.getmaskarray(job.raster.values)
    if given.heights.sea_level is None and (count := int(gaps.sum())):  # They may be sea.
        raise InputError(
            f"{path} has nodata on {plural(count, 'cell')} of ground, with the value "
            f"{cover.values.data[gaps][0]}. To give them a runoff, list that as a class in {table}."
        )
    return runoff.values
