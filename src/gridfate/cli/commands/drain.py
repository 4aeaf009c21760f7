"""``gridfate drain``."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

import click
from click import Option

import gridfate as gf
from gridfate import io
from gridfate.cli import memory
from gridfate.cli.job import Job, running
from gridfate.cli.options.common import Answering, Reading, file, layers
from gridfate.cli.options.encoding import choose_encoding
from gridfate.cli.options.rivers import LAYERS, STREAM_LAYERS, RiverOptions, encodings
from gridfate.cli.options.tiles import Tiles
from gridfate.cli.options.typed import typed_command
from gridfate.cli.options.wrap import Wrapping, wrap_note, wrapped_axes
from gridfate.cli.outputs import Layer
from gridfate.cli.reports.rivers import Rivers, read
from gridfate.encodings.known import pit_code
from gridfate.errors import blaming, plural


@dataclass(frozen=True)
class Options:
    encoding: Annotated[
        str | None, encodings("What the numbers mean. Needed unless the file declares it.")
    ]
    tied_sinks: Annotated[
        bool,
        Option(["--tied-sinks"], is_flag=True, help="Read ArcGIS's sums of directions as pits."),
    ]
    repair: Annotated[
        str | None, file("--repair", "Write the directions with a pit in each loop, as --out does.")
    ]
    wrap: Wrapping
    layer: Annotated[str | None, layers(*LAYERS, *STREAM_LAYERS)]


@typed_command("drain")
def command(
    reading: Reading, given: Options, asked: RiverOptions, tiles: Tiles, answering: Answering
) -> None:
    """Where does it drain? Follow the arrows from every cell.

    \b
    Examples:
      gridfate drain d8.tif --encoding merit --out basins.tif --sinks sinks.geojson
      gridfate drain ldd.map --layer accumulation --out upstream.tif
      gridfate drain ldd.map --gauges gauges.csv --snap 5000 --catchments basins.gpkg
      gridfate drain d8.tif --encoding esri --repair mended.tif
      gridfate drain globe.tif --encoding merit --wrap x --basins basins.gpkg
      gridfate drain continent.vrt --encoding merit --chunks 4096 --out basins.zarr
    """
    asked.check(given.layer)
    if "z" in given.wrap:
        raise click.UsageError("drain takes no volumes, so it wraps only x and y")
    asked.check_tiled(tiles, given.layer, answering, given.repair)
    outputs = {"--repair": given.repair} | asked.outputs()
    with running(reading, answering, given.layer, outputs, asked.inputs()) as job, tiles.running():
        extra = memory.river_bytes(asked, given.layer, answering)
        extra += memory.REPAIR * bool(given.repair)
        raster = read(job, partial(memory.drain_bytes, extra), tiles, letters=True)
        _drain(job, raster, given, asked)


def _drain(job: Job, raster: io.Raster, given: Options, asked: RiverOptions) -> None:
    wrap = wrapped_axes(given.wrap, volume=False)
    rivers = Rivers(job, asked, given.layer, wrap)
    with blaming(job.reading.file):
        encoding = choose_encoding(raster, given.encoding, asked.south_up)
        if given.repair:  # Fails now if no pit can be written.
            pit_code(encoding, raster.values.dtype, raster.nodata)
        walks = gf.drain(
            raster,
            encoding=encoding,
            south_up=asked.south_up,
            tied_sinks=given.tied_sinks,
            spacing=asked.spacing,
            wrap=wrap,
        )
    rivers.answer(walks)
    job.facts["encoding"] = encoding
    job.assumed.insert(0, f"{encoding} directions" if encoding else "direction letters")
    job.assumed += wrap_note(given.wrap)
    rivers.write(walks, {})
    job.write.raster(given.repair, lambda: _repaired(raster, walks, encoding), raster.georef)


def _repaired(raster: io.Raster, walks: gf.Drainage, encoding: str | None) -> Layer:
    loops = walks.sinks_of(walks.largest_basins(walks.sink_counts["loop"], "loop"))
    what = f"{plural(len(loops), 'loop')} ended in a pit"
    return Layer(what, replace(raster, values=raster.with_pits(loops, encoding), encoding=encoding))
