"""``gridfate flood``."""

from typing import Annotated

import click

from gridfate.cli import memory
from gridfate.cli.job import running
from gridfate.cli.options.changes import Changes
from gridfate.cli.options.common import Answering, MinSize, Questions, Reading
from gridfate.cli.options.kinds import layers
from gridfate.cli.options.places import files_among
from gridfate.cli.options.tiles import Tiles
from gridfate.cli.options.typed import typed_command
from gridfate.cli.options.water import WaterOptions
from gridfate.cli.options.wrap import Wrapping
from gridfate.cli.reports.exposure import PlaceReport
from gridfate.cli.reports.timeline import Timeline
from gridfate.cli.reports.water import Flood
from gridfate.history import LEVELS


@typed_command("flood")
def command(
    reading: Reading,
    given: WaterOptions,
    changes: Changes,
    min_size: MinSize,
    wrap: Wrapping,
    asked: Questions,
    tiles: Tiles,
    layer: Annotated[str | None, layers("labels", "level", "depth", "critical")],
    answering: Answering,
) -> None:
    """Raise water over heights: what floods, and what is cut off?

    \b
    Examples:
      gridfate flood dem.tif --sea nodata --at 2 --out depth.tif --plot map.png
      gridfate flood dem.tif --sea left --places towns.gpkg --mainland right --report towns.csv
      gridfate flood dem.tif --sea-level 0 --edit dyke.gpkg at-least=crest --compare --at 1,2,3
      gridfate flood dem.tif --between 88,241 343,112
      gridfate flood topography.nc --wrap x --at 0 --polygons continents.gpkg
      gridfate flood lidar.vrt --chunks 4096 --sea nodata --out level.zarr
    """
    given.check(asked, reading)
    changes.check(given.culverts)
    if changes.edits and reading.volume:
        raise click.UsageError("--edit is for maps, not for a --volume")
    tiles.refuse(
        {"--volume": reading.volume, "--wrap": wrap, "--min-size": min_size > 1}
        | {"--events": asked.events, "--polygons": asked.polygons, "--culverts": given.culverts}
        | {"--plot": answering.plot, "--animate": asked.animate, "--page": answering.page}
    )
    outputs = asked.outputs() | {"--report": given.listed.report}
    inputs = [*files_among(asked.typed_places()), *given.inputs(), *changes.inputs()]
    with running(reading, answering, layer, outputs, inputs, volumes=True, tiles=tiles) as job:
        main_layer = ("level" if asked.at is None else "depth") if given.has_sea else "labels"
        timeline = Timeline(job, asked, LEVELS, layer, main_layer, wrap)
        extra = memory.SEA * given.has_sea + memory.VOIDS * given.heights.fill_voids
        extra += memory.TIDE * bool(given.tide or given.min_depth)
        job.read(memory.compared(memory.history_bytes(memory.FLOOD, extra, asked), changes))
        if given.heights.fill_voids:
            job.fill_voids()
        job.change(changes, asked.locating)
        timeline.find_places()
        listed = PlaceReport(timeline.finder, given.listed) if given.listed.files else None
        if listed and (doubt := listed.mind_edits(job)):  # It is meant, for a road that is raised.
            job.later_lines.append(f"{doubt[0].upper()}{doubt[1:]}")
            job.assumed.append("places on raised ground are measured on top of it")
        tide = job.read_beside(given.tide) if given.tide else None
        flood, earlier = Flood(timeline, given, min_size, tide, given.culverts), None
        if job.before:
            unchanged = Timeline(job.before, asked, LEVELS, layer, main_layer, wrap)
            unchanged.find_places()
            earlier = Flood(unchanged, given, min_size, tide, ())
            earlier.answer(listed, None)
        flood.answer(listed, earlier)
