"""``gridfate drain``."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

import click

import gridfate as gf
from gridfate import io
from gridfate.cli import memory
from gridfate.cli.job import running
from gridfate.cli.options.common import Answering, Reading
from gridfate.cli.options.kinds import file, layers, switch
from gridfate.cli.options.rivers import LAYERS, STREAM_LAYERS, RiverOptions, encodings
from gridfate.cli.options.tiles import Tiles
from gridfate.cli.options.typed import typed_command
from gridfate.cli.options.wrap import Wrapping, wrap_note, wrapped_axes
from gridfate.cli.outputs import Layer
from gridfate.cli.reports.rivers import Rivers
from gridfate.encodings import pit_code
from gridfate.errors import blaming, plural


@dataclass(frozen=True)
class Options:
    encoding: Annotated[
        str | None, encodings("What the numbers mean. Needed unless the file declares it.")
    ]
    tied_sinks: Annotated[bool, switch("--tied-sinks", "Read ArcGIS's sums of directions as pits.")]
    repair: Annotated[
        str | None, file("--repair", "Write the directions with a pit in each loop, as --out does.")
    ]
    wrap: Wrapping
    layer: Annotated[str | None, layers(*LAYERS, *STREAM_LAYERS)]


@typed_command("drain")
def command(
    reading: Reading, given: Options, asked: RiverOptions, tiles: Tiles, answering: Answering
) -> None:
    """Follow flow directions from every cell: where does it drain?

    \b
    Examples:
      gridfate drain d8.tif --encoding merit --out basins.tif --sinks sinks.geojson
      gridfate drain ldd.map --layer accumulation --out upstream.tif
      gridfate drain ldd.map --gauges gauges.csv --snap 5000 --catchments basins.gpkg
      gridfate drain d8.tif --encoding esri --repair mended.tif
      gridfate drain globe.tif --encoding merit --wrap x --basins basins.gpkg
      gridfate drain continent.vrt --encoding merit --chunks 4096 --out basins.zarr
    """
    layer = given.layer or ("accumulation" if asked.weights and answering.out else None)
    wanted = answering.layers(layer)
    asked.check(wanted, answering.plot, tiles)
    tiles.refuse({"--page": answering.page})
    if "z" in given.wrap:
        raise click.UsageError("drain takes no volumes, so it wraps only x and y")
    outputs = {"--repair": given.repair} | asked.outputs()
    with running(reading, answering, layer, outputs, asked.inputs(), tiles=tiles) as job:
        extra = memory.river_bytes(asked, wanted, answering)
        extra += memory.REPAIR if given.repair else 0
        raster = job.read(partial(memory.drain_bytes, extra), letters=True)
        wrap, encoding = wrapped_axes(given.wrap, volume=False), given.encoding or raster.encoding
        rivers = Rivers(job, asked, wanted, wrap)
        with blaming(reading.file):
            walks = gf.drain(
                raster,
                encoding=given.encoding,
                south_up=asked.south_up,
                tied_sinks=given.tied_sinks,
                spacing=asked.spacing,
                wrap=wrap,
            )
            if given.repair:  # Fails before the walks are followed, if no pit can be written.
                pit_code(encoding, raster.values.dtype, raster.nodata)
        rivers.answer(walks)
        job.facts["encoding"] = encoding
        job.assumed.insert(0, f"{encoding} directions" if encoding else "direction letters")
        job.assumed += wrap_note(given.wrap)
        rivers.write(layer, {})
        job.write.raster(given.repair, lambda: _repaired(raster, walks, encoding), raster.georef)


def _repaired(raster: io.Raster, walks: gf.Drainage, encoding: str | None) -> Layer:
    loops = walks.sinks_of(walks.largest_basins(walks.sink_counts["loop"], "loop"))
    what = f"{plural(len(loops), 'loop')} ended in a pit"
    return Layer(what, replace(raster, values=raster.with_pits(loops, encoding), encoding=encoding))
