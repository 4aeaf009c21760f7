"""``gridfate route``."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Annotated

import click

import gridfate as gf
from gridfate import io
from gridfate.cli import memory
from gridfate.cli.job import running
from gridfate.cli.options.changes import Changes
from gridfate.cli.options.common import TABLES, Answering, HeightOptions, Outlets, Reading
from gridfate.cli.options.kinds import file, layers, number, switch
from gridfate.cli.options.places import files_among
from gridfate.cli.options.rivers import LAYERS, STREAM_LAYERS, STREAM_RULES, RiverOptions, encodings
from gridfate.cli.options.tiles import Tiles
from gridfate.cli.options.typed import typed_command
from gridfate.cli.reports.rivers import Rivers
from gridfate.cli.reports.surfaces import SURFACE_LAYERS, Surfaces
from gridfate.errors import blaming


@dataclass(frozen=True)
class Options:
    heights: HeightOptions
    carve: Annotated[
        bool,
        switch("--carve", "Follow the valleys through hollows, not straight across their fill."),
    ]
    outlets: Outlets
    depressions: Annotated[
        str | None, file("--depressions", f"Write each hollow's deepest cell: {TABLES}.")
    ]
    stage: Annotated[
        float | None, number("--stage", "H", "Flood the ground that is under H above its stream.")
    ]
    encoding: Annotated[str | None, encodings("The codes of --layer directions. Default: esri.")]
    layer: Annotated[str | None, layers(*LAYERS, *STREAM_LAYERS, *SURFACE_LAYERS)]


@typed_command("route")
def command(
    reading: Reading,
    asked: RiverOptions,
    given: Options,
    changes: Changes,
    tiles: Tiles,
    answering: Answering,
) -> None:
    """Fill heights and follow their slopes: where do rivers run?

    \b
    Examples:
      gridfate route dem.tif --gauges gauges.csv --snap 500 --catchments basins.gpkg
      gridfate route N43E007.hgt --fill-voids --sea-level 0 --carve --stream-area 5 \\
          --streams rivers.gpkg --write hand hand.tif --plot rivers.png
      gridfate route lidar.tif --carve --stream-area 2ha --stage 1.5 --out depth.tif
      gridfate route dem.tif --layer directions --encoding taudem --out d8.tif
      gridfate route lidar.vrt --chunks 4096 --layer accumulation --out upstream.zarr
    """
    layer = given.layer or (_implied_layer(given, asked) if answering.out else None)
    wanted = answering.layers(layer)
    _check(given, asked, wanted)
    changes.check()
    asked.check(wanted, answering.plot, tiles)
    tiles.refuse(
        {"--depressions": given.depressions, "--carve": given.carve, "--page": answering.page}
    )
    outputs = asked.outputs() | {"--depressions": given.depressions}
    inputs = [*asked.inputs(), *files_among(given.outlets), *changes.inputs()]
    with running(reading, answering, layer, outputs, inputs, tiles=tiles) as job:
        made = {*wanted, *(["depth"] if given.stage else [])}
        extra = memory.river_bytes(asked, made, answering) + memory.CARVE * given.carve
        extra += memory.VOIDS * given.heights.fill_voids
        job.read(memory.compared(partial(memory.route_bytes, extra), changes))
        if given.heights.fill_voids:
            job.fill_voids(asked.spacing)
        job.change(changes, asked.locating)
        rivers = Rivers(job, asked, wanted)
        earlier = Rivers(job.before, asked, wanted) if job.before else None
        if earlier:
            _answer(earlier, given)
        routing, surfaces = _answer(rivers, given)
        job.write.table(given.depressions, partial(io.depression_table, routing), routing.georef)
        rivers.write(layer, surfaces.layers(given.encoding or "esri"), surfaces.depth, earlier)


def _answer(rivers: Rivers, given: Options) -> tuple[gf.Routing, Surfaces]:
    job, asked = rivers.job, rivers.asked
    outlets = rivers.finder.united(given.outlets) if given.outlets else None
    with blaming(job.reading.file):
        routing = gf.route(
            job.raster,
            carve=given.carve,
            sea_level=given.heights.sea_level,
            outlets=outlets,
            spacing=asked.spacing,
            south_up=asked.south_up,
            height_unit=given.heights.unit,
        )
        job.note_heights(routing, given.heights.unit)
        surfaces = Surfaces(job, routing, rivers.sizes, given.carve, given.stage)
        surfaces.report(given.heights.sea_level)
    rivers.answer(routing, surfaces.report_streams)
    job.facts["encoding"] = given.encoding or "esri"
    leaves = "water leaves at the border and beside nodata"
    job.assumed.insert(0, f"{leaves}, and at the outlets" if given.outlets else leaves)
    return routing, surfaces


def _implied_layer(given: Options, asked: RiverOptions) -> str | None:
    options = {"directions": given.encoding, "depth": given.stage, "accumulation": asked.weights}
    return next((layer for layer, option in options.items() if option), None)


def _check(given: Options, asked: RiverOptions, wanted: Mapping[str, str]) -> None:
    if given.stage is not None and not 0 < given.stage < math.inf:
        raise click.UsageError("--stage must be a height above 0")
    for flag, present, needed, there in (
        (wanted.get("carved"), "carved" in wanted, "--carve", given.carve),
        (wanted.get("depth"), "depth" in wanted, "--stage", given.stage),
        ("--stage", given.stage, STREAM_RULES, asked.has_streams),
    ):
        if present and not there:
            raise click.UsageError(f"{flag} needs {needed}")
