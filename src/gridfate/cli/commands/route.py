"""``gridfate route``."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np

import gridfate as gf
from gridfate import io
from gridfate.cli import memory
from gridfate.cli.job import Job, running
from gridfate.cli.options.common import TABLES, Answering, HeightUnit, Reading
from gridfate.cli.options.kinds import file, layers, places
from gridfate.cli.options.places import files_among
from gridfate.cli.options.rivers import LAYERS, STREAM_LAYERS, RiverOptions, encodings
from gridfate.cli.options.tiles import Tiles
from gridfate.cli.options.typed import typed_command
from gridfate.cli.outputs import Layer
from gridfate.cli.reports.rivers import Rivers
from gridfate.encodings import storage
from gridfate.errors import blaming, plural
from gridfate.grid import is_dask


@dataclass(frozen=True)
class Options:
    outlets: Annotated[
        tuple[str, ...], places("--outlets", "Water also leaves here: a sinkhole, a closed lake.")
    ]
    depressions: Annotated[
        str | None, file("--depressions", f"Write each filled hollow's deepest cell: {TABLES}.")
    ]
    encoding: Annotated[str | None, encodings("The codes of --layer directions. Default: esri.")]
    layer: Annotated[str | None, layers(*LAYERS, *STREAM_LAYERS, "hand", "filled", "directions")]
    height_unit: HeightUnit


@typed_command("route")
def command(
    reading: Reading, asked: RiverOptions, given: Options, tiles: Tiles, answering: Answering
) -> None:
    """Fill heights and follow their slopes: where do rivers run?

    \b
    Examples:
      gridfate route dem.tif --gauges gauges.csv --snap 500 --catchments basins.gpkg
      gridfate route dem.tif --stream-area 5 --streams rivers.gpkg --plot rivers.png
      gridfate route dem.tif --stream-area 5 --layer hand --out hand.tif
      gridfate route dem.tif --layer directions --encoding taudem --out d8.tif
      gridfate route lidar.vrt --chunks 4096 --layer accumulation --out upstream.zarr
    """
    layer = given.layer or ("directions" if given.encoding and answering.out else None)
    asked.check(layer, tiles)
    tiles.refuse({"--depressions": given.depressions})
    outputs = asked.outputs() | {"--depressions": given.depressions}
    inputs = [*asked.inputs(), *files_among(given.outlets)]
    with running(reading, answering, layer, outputs, inputs, tiles=tiles) as job:
        extra = memory.river_bytes(asked, layer, answering)
        raster = job.read(partial(memory.route_bytes, extra))
        rivers = Rivers(job, asked, layer)
        outlets = rivers.finder.united(given.outlets) if given.outlets else None
        with blaming(reading.file):
            routing = gf.route(
                raster,
                outlets=outlets,
                spacing=asked.spacing,
                south_up=asked.south_up,
                height_unit=given.height_unit,
            )
            job.note_heights(routing, given.height_unit)
            _report_filling(job, routing)
        rivers.answer(routing)
        encoding = job.facts["encoding"] = given.encoding or "esri"
        leaves = "water leaves at the border and beside nodata"
        job.assumed.insert(0, f"{leaves}, and at the outlets" if given.outlets else leaves)
        job.write.table(given.depressions, partial(io.depression_table, routing), routing.georef)
        own_layers: dict[str, Callable[[], Layer]] = {
            "filled": lambda: Layer(
                "filled", io.Raster(routing.filled, nodata=raster.nodata), of_heights=True
            ),
            "directions": partial(_directions, routing, encoding),
            "hand": partial(_hand, routing, rivers),
        }
        rivers.write(routing, own_layers)


def _report_filling(job: Job, routing: gf.Routing) -> None:
    if is_dask(job.raster.values):
        job.facts |= {"depression_count": None, "filled_cells": None}
        job.lines.append("Depressions are filled, but not counted: that needs the grid in memory.")
        return
    hollows = routing.depressions
    cells = int(hollows["size"].sum(dtype=np.int64))
    job.facts |= {"depression_count": len(hollows), "filled_cells": cells}
    if not len(hollows):
        job.lines.append("No depression needed filling.")
        return
    row, col, depth = hollows[hollows["depth"].argmax()][["row", "col", "depth"]].tolist()
    job.lines.append(
        f"Filled {plural(cells, 'cell')} in {plural(len(hollows), 'depression')}, "
        f"by at most {depth:,.4g} at {row},{col}."
    )


def _directions(routing: gf.Routing, encoding: str) -> Layer:
    codes, (_, marker) = routing.directions(encoding), storage(gf.ENCODINGS[encoding])
    return Layer(f"{encoding} directions", io.Raster(codes, nodata=marker, encoding=encoding))


def _hand(routing: gf.Routing, rivers: Rivers) -> Layer:
    assert rivers.streams is not None
    drop = rivers.streams.height_above(routing.filled)
    dtype = np.result_type(routing.filled.dtype, np.float32)
    return Layer("hand", drop.astype(dtype, copy=False), of_heights=True)
