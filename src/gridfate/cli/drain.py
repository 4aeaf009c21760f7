"""``gridfate drain``."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import click
import numpy as np

import gridfate as gf
from gridfate import io
from gridfate.cli import options, summary
from gridfate.cli.directions import choose_encoding, doubt_encoding
from gridfate.cli.job import Job, running
from gridfate.encodings import pit_code
from gridfate.errors import plural
from gridfate.io.reading import blaming
from gridfate.io.tables import records
from gridfate.io.writing import TILED_SUFFIXES

RESERVE = 30  # Bytes a cell at the peak, with steps, areas and one layer.
KINDS = {"pit": "in a pit", "edge": "at the edge", "nodata": "at nodata", "loop": "in a loop"}
CHUNKS = 4096


@click.command("drain")
@options.reading
@click.option(
    "--encoding",
    type=click.Choice(list(gf.ENCODINGS), case_sensitive=False),
    help="What the numbers mean. Needed unless the file declares it.",
)
@click.option("--south-up/--north-up", default=None, help="Default: as the file's transform says.")
@click.option("--catchment", metavar="ROW,COL", help="Measure what drains through a cell.")
@options.xy
@options.output("--sinks", "Write every basin's sink: .csv or .geojson.")
@options.output("--repair", "Write the directions with a pit in each loop, as --out does.")
@options.layer("labels", "steps", "accumulation", "catchment")
@click.option("--chunks", type=click.IntRange(1), metavar="N", help="Work in tiles of N x N cells.")
@click.option("--scheduler", metavar="ADDRESS", help="Send the tiles to this Dask cluster.")
@options.answering
def command(**given: Any) -> None:
    """Where does it drain? Follow the arrows from every cell.

    \b
    Examples:
      gridfate drain d8.tif --encoding merit --out basins.tif --sinks sinks.geojson
      gridfate drain ldd.map --layer accumulation --out upstream.tif
      gridfate drain d8.tif --encoding esri --repair mended.tif
      gridfate drain continent.vrt --encoding merit --chunks 4096 --out basins.zarr
    """
    if given["layer"] == "catchment" and not given["catchment"]:
        raise click.UsageError("--layer catchment needs --catchment")
    chunks = given["chunks"] or (CHUNKS if given["scheduler"] else None)
    for path in (given["out"], given["repair"]):
        if chunks and path:
            io.check_output(path, overwrite=given["overwrite"], suffixes=TILED_SUFFIXES)
    with running(given) as job, _scheduler(chunks, given["scheduler"]):
        try:
            raster = job.read(RESERVE, letters=True, chunks=chunks)
        except io.TooLargeError as error:
            raise io.TooLargeError(f"{error} Work tile by tile with --chunks {CHUNKS}.") from None
        _drain(job, raster)


def _scheduler(chunks: int | None, address: str | None) -> AbstractContextManager[None]:
    if chunks is None:
        return nullcontext()
    from gridfate.tiled.computing import scheduler

    return scheduler(address)


def _drain(job: Job, raster: io.Raster) -> None:
    given = job.options
    outlet = job.cell(given.catchment) if given.catchment else None
    south_up = raster.south_up if given.south_up is None else given.south_up
    with blaming(given.file):
        encoding = choose_encoding(raster, given.encoding, south_up)
        if given.repair:  # Fails now if no pit can be written.
            pit_code(encoding, raster.values.dtype, raster.nodata)
        walks = gf.drain(raster.values, encoding=encoding, south_up=south_up)
        sinks = io.sink_table(walks, raster.georef)
        catchment = None if outlet is None else walks.catchment(outlet)
    if encoding:
        doubt_encoding(raster, encoding, south_up, sinks)

    if catchment is not None:
        words, job.facts["catchment"] = summary.extent(catchment, raster.georef)
        job.lines.append(f"{words} drain through {given.catchment}.")
    _report(job, walks, sinks)
    job.facts["encoding"] = encoding
    job.assumed.insert(0, f"{encoding} directions" if encoding else "direction letters")
    job.assumed.insert(1, f"north is the {'next' if south_up else 'previous'} row")

    job.write_table("sinks", sinks, raster.georef)
    if given.out:
        _write_layer(job, walks, catchment)
    job.write_plot(walks, georef=raster.georef)
    if given.repair:
        loops = sinks[sinks["kind"] == "loop"]
        what = f"{plural(len(loops), 'loop')} ended in a pit"
        job.write_raster("repair", what, raster.with_pits(loops, encoding), raster.nodata)


def _report(job: Job, walks: gf.Drainage, sinks: Any) -> None:
    georef = job.raster.georef
    kinds = {kind: int((sinks["kind"] == kind).sum()) for kind in KINDS}
    largest, longest = int(sinks["size"].max(initial=0)), walks.longest_path
    main = sinks[np.argsort(-sinks["size"], kind="stable")]
    job.facts |= {"count": walks.count, "largest": largest, "longest_path": longest}
    job.facts |= {"sinks": kinds, "shape": walks.shape}
    job.facts["main_basins"] = records(main[: summary.MAIN_ROWS])

    ends = ", ".join(f"{count:,} {KINDS[kind]}" for kind, count in kinds.items() if count)
    job.lines.append(f"{plural(walks.count, 'basin')}" + (f", ending: {ends}." if ends else "."))
    job.lines.append(
        f"The largest has {plural(largest, 'cell')}; the longest path, {plural(longest, 'step')}."
    )
    hidden_loops = main[summary.MAIN_ROWS :][main["kind"][summary.MAIN_ROWS :] == "loop"]
    for title, rows in (
        ("Largest basins, each at its sink:", main),
        ("Further loops:", hidden_loops),
    ):
        if len(rows := rows[: summary.MAIN_ROWS]):
            ends_in = [
                f"loop of {n:,}" if n else k for k, n in rows[["kind", "loop_length"]].tolist()
            ]
            columns = {"basin": list(map(str, rows["basin"])), "sink": ends_in}
            columns |= summary.place_columns(rows, georef) | {
                "cells": summary.counted(rows["size"])
            }
            if georef:
                columns["area"] = [summary.area(size, georef) for size in rows["area"]]
            job.lines += summary.tabulate(title, dict(columns))
    missing = walks.shape[0] * walks.shape[1] - int(sinks["size"].sum())
    job.note_nodata(missing, "where walks end")
    job.assumed += summary.area_note(georef)


def _write_layer(job: Job, walks: gf.Drainage, catchment: Any) -> None:
    layer = job.options.layer or ("labels" if catchment is None else "catchment")
    if layer == "steps":
        job.write_raster("out", layer, np.where(walks.labels == 0, -1, walks.steps), -1)
    elif layer == "catchment":
        job.write_raster("out", layer, catchment)
    else:
        job.write_raster(
            "out", layer, walks.labels if layer == "labels" else walks.accumulation(), 0
        )
