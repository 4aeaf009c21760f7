"""``gridfate grow``."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

import click
import numpy as np
from click import Option

import gridfate as gf
from gridfate import io
from gridfate.cli import memory, summary
from gridfate.cli.job import Job, running
from gridfate.cli.options.common import Answering, Classes, Questions, Reading
from gridfate.cli.options.kinds import layers, switch
from gridfate.cli.options.places import files_among
from gridfate.cli.options.typed import typed_command
from gridfate.cli.options.wrap import Wrapping
from gridfate.cli.outputs import Layer
from gridfate.cli.reports.timeline import Account, Timeline
from gridfate.errors import blaming, plural
from gridfate.history import YEARS


@dataclass(frozen=True)
class Points:
    wanted: Annotated[bool, switch("--points", "FILE is a CSV of coordinates on an open plane.")]
    cell_size: Annotated[
        float | None,
        Option(
            ["--cell-size"], type=float, metavar="S", help="With --points: floor to such cells."
        ),
    ]


@typed_command("grow")
def command(
    reading: Reading,
    classes: Classes,
    points: Points,
    wrap: Wrapping,
    asked: Questions,
    layer: Annotated[str | None, layers("arrival-year", "owner", "labels", "critical")],
    answering: Answering,
) -> None:
    """Spread regions a step a year: when do they merge?

    \b
    Examples:
      gridfate grow cover.tif --select 23,24,25 --wall-values 1,2 --out arrival.tif
      gridfate grow trees.csv --points --cell-size 1
    """
    files = files_among(asked.typed_places())
    with running(
        reading, answering, layer, asked.outputs(), [classes.walls, *files], volumes=True
    ) as job:
        if points.wanted:
            _refuse_raster_options(job, classes, asked, wrap)
            _from_points(job, points, asked)
        elif (asked.locating.columns and not files) or points.cell_size is not None:
            raise click.UsageError("--columns and --cell-size go with --points")
        else:
            _from_raster(Timeline(job, asked, YEARS, layer, "arrival-year", wrap), classes)


def _from_raster(timeline: Timeline, classes: Classes) -> None:
    job, asked = timeline.job, timeline.asked
    timeline.read(memory.GROW, memory.wall_bytes(classes))
    sources, walls = job.cells_and_walls(classes, asked.locating)
    regions = gf.grow(
        job.with_values(sources),
        walls=walls,
        connectivity=asked.connectivity,
        wrap=timeline.wrap,
    )
    final = regions.count_at(gf.NEVER)
    if regions.merge_year is not None:
        answer = f"All one piece in year {regions.merge_year}."
    elif final == 0:
        answer = "Never one piece: there is no source."
    else:
        present = {"walls": walls is not None, "nodata": np.ma.is_masked(sources)}
        barriers = [name for name in present if present[name]]
        since = regions.times[-1] if len(regions.times) else 0
        answer = (
            f"Never one piece: {final:,} remain from year {since} on, "
            f"kept apart by {' and '.join(barriers)}."
        )
    counts = plural(regions.initial_count, "piece"), plural(len(regions.events), "merge")
    never = regions.clock.never
    account = Account(
        lines=[answer, f"{counts[0]} in year 0; {counts[1]} in all."],
        facts={"final_count": final, "merge_year": regions.merge_year},
        nodata="taken as walls",
        never="walls or nodata keep them apart, or no source reaches them",
        deciding_event=-1,
        sources=None if job.answering.json else np.ma.filled(sources, 0).astype(bool, copy=False),
        layers={
            "arrival-year": lambda: Layer("arrival year", regions.arrival_year, never=never),
            "owner": lambda: Layer("owner", regions.owner, nodata=0),
        },
    )
    timeline.answer(regions, account)


def _refuse_raster_options(
    job: Job, classes: Classes, asked: Questions, wrap: tuple[str, ...]
) -> None:
    given = {
        "--wrap": wrap,
        "--volume": job.reading.volume,
        "--shape": job.reading.shape,
        "--dtype": job.reading.dtype,
        "--band": job.reading.band,
        "--select": classes.select,
        "--wall-values": classes.wall_values,
        "--walls": classes.walls,
        "--between": asked.between,
        "--from": asked.origin,
        "--xy": asked.locating.xy,
        "--lonlat": asked.locating.lonlat,
        "--place-crs": asked.locating.place_crs,
        "--polygons": asked.polygons,
        "--out": job.answering.out,
        "--write": job.answering.write,
        "--zoom": job.answering.zoom,
        "--at with several years": (asked.times or [])[1:],
        "--animate": asked.animate,
        "--nodata": job.reading.nodata != "declared",
        f"--connectivity {asked.connectivity}": asked.connectivity not in (None, 4),
    }
    for flag, value in given.items():
        if value:
            raise click.UsageError(f"{flag} is for rasters, not for --points")


def _from_points(job: Job, options: Points, asked: Questions) -> None:
    reading, size = job.reading, options.cell_size
    georef = io.Georef((1, 0, 0, 0, 1, 0)).with_crs(reading.crs) if reading.crs else None
    job.write.check_geojson(georef)

    columns = asked.locating.columns.split(",") if asked.locating.columns else None
    points = io.read_points(
        reading.file,
        columns=columns,
        cell_size=size,
        header=reading.header,
        text_encoding=reading.text_encoding,
    )
    with blaming(reading.file):
        regions = gf.grow_points(points)
    links = io.link_table(regions, size)
    last = links[-summary.MAIN_ROWS :]
    job.facts |= {
        "initial_count": regions.initial_count,
        "link_count": len(links),
        "final_count": regions.count_at(gf.NEVER),
        "merge_year": regions.merge_year,
        "point_count": len(points),
        "main_links": io.records(last),
    }
    if asked.at is not None:
        job.facts["count_at"] = count = regions.count_at(asked.at)
        job.lines.append(f"{plural(count, 'piece')} in year {asked.at}.")
    job.lines.append(f"All one piece in year {regions.merge_year}.")
    start = f"{summary.agreeing(len(points), 'make')} {plural(regions.initial_count, 'piece')}"
    job.lines.append(f"{plural(len(points), 'point')} {start} in year 0.")
    if len(last):
        job.lines += summary.tabulate(
            "Last links, between points counted from 0:",
            {
                **{name: list(map(str, last[name])) for name in ("year", "a", "b", "distance")},
                "middle x,y": [f"{x:.12g},{y:.12g}" for x, y in last[["x", "y"]].tolist()],
            },
        )
    job.assumed += ["an open plane", "cells join through sides"]
    if size is not None:
        job.assumed.append(f"coordinates floored to cells of {size:g}")
    job.write.table(asked.events, lambda: links, georef)
    job.write.table(asked.curve, lambda: io.curve_table(regions))
    cells = io.Georef((size, 0, 0, 0, size, 0), reading.crs) if size else None
    job.write.picture(job.answering.plot, lambda: regions.plot(at=asked.at, georef=cells))
    job.write_page(partial(regions.save_page, at=asked.at, georef=cells))
