"""``gridfate grow``."""

from typing import Any

import click
import numpy as np

import gridfate as gf
from gridfate import io
from gridfate.cli import options, summary
from gridfate.cli.job import Job, running
from gridfate.cli.timeline import Timeline
from gridfate.errors import plural
from gridfate.io.reading import blaming
from gridfate.io.tables import records

FOR_RASTERS = (
    "band",
    "select",
    "wall_values",
    "walls",
    "between",
    "origin",
    "xy",
    "out",
    "animate",
)


@click.command("grow")
@options.reading
@options.classes
@click.option("--points", is_flag=True, help="FILE is a CSV of coordinates on an open plane.")
@click.option("--columns", metavar="X,Y", help="With --points: the columns, by name or number.")
@click.option("--cell-size", type=float, metavar="S", help="With --points: floor to such cells.")
@options.history
@options.layer("arrival-year", "owner", "labels", "critical")
@options.answering
def command(**given: Any) -> None:
    """When does it merge? Spread regions from the non-zero cells, a step a year.

    \b
    Examples:
      gridfate grow cover.tif --select 23,24,25 --wall-values 1,2 --out arrival.tif
      gridfate grow trees.csv --points --cell-size 1
    """
    with running(given) as job:
        if given["points"]:
            _from_points(job)
        elif given["columns"] or given["cell_size"] is not None:
            raise click.UsageError("--columns and --cell-size go with --points")
        else:
            _from_raster(job)


def _from_raster(job: Job) -> None:
    timeline = Timeline(job, "arrival-year")
    timeline.read()
    sources, walls = job.cells_and_walls()
    regions = gf.grow(sources, walls=walls, connectivity=job.options.connectivity)
    final = regions.count_at(gf.NEVER)
    if regions.merge_year is not None:
        answer = f"All one piece in year {regions.merge_year}."
    elif final == 0:
        answer = "Never one piece: there is no source."
    else:
        barriers = ["walls"] * (walls is not None) + ["nodata"] * bool(np.ma.is_masked(sources))
        since = regions.times[-1] if len(regions.times) else 0
        answer = (
            f"Never one piece: {final:,} remain from year {since} on, "
            f"kept apart by {' and '.join(barriers)}."
        )
    counts = plural(regions.initial_count, "piece"), plural(len(regions.events), "merge")
    lines = [answer, f"{counts[0]} in year 0; {counts[1]} in all."]
    facts = {"final_count": final, "merge_year": regions.merge_year}
    timeline.answer(regions, lines, "taken as walls", **facts)


def _from_points(job: Job) -> None:
    given = job.options
    unfit = {name: getattr(given, name) for name in FOR_RASTERS}
    unfit |= {"nodata": given.nodata != "declared", "connectivity 8": given.connectivity == 8}
    for name in filter(unfit.get, unfit):
        flag = "from" if name == "origin" else name.replace("_", "-")
        raise click.UsageError(f"--{flag} is for rasters, not for --points")
    georef = io.Georef((1, 0, 0, 0, 1, 0)).with_crs(given.crs) if given.crs else None
    job.check_geojson(georef)

    columns = given.columns and given.columns.split(",")
    points = io.read_points(
        given.file, columns=columns, cell_size=given.cell_size, header=given.header
    )
    with blaming(given.file):
        regions = gf.grow_points(points)
    links = io.link_table(regions, given.cell_size)
    last = links[-summary.MAIN_ROWS :]
    job.facts |= {
        "initial_count": regions.initial_count,
        "link_count": len(links),
        "final_count": regions.count_at(gf.NEVER),
        "merge_year": regions.merge_year,
        "point_count": len(points),
        "main_links": records(last),
    }
    if given.at is not None:
        job.facts["count_at"] = count = regions.count_at(given.at)
        job.lines.append(f"{plural(count, 'piece')} in year {given.at}.")
    job.lines.append(f"All one piece in year {regions.merge_year}.")
    job.lines.append(
        f"{plural(len(points), 'point')} make {plural(regions.initial_count, 'piece')} in year 0."
    )
    if len(last):
        job.lines += summary.tabulate(
            "Last links, between points counted from 0:",
            {
                **{name: list(map(str, last[name])) for name in ("year", "a", "b", "distance")},
                "middle x,y": [f"{x:.12g},{y:.12g}" for x, y in last[["x", "y"]].tolist()],
            },
        )
    job.assumed += ["an open plane", "cells join through sides"]
    if given.cell_size is not None:
        job.assumed.append(f"coordinates floored to cells of {given.cell_size:g}")
    job.write_table("events", links, georef)
    job.write_table("curve", io.curve_table(regions))
    size = given.cell_size
    cells = io.Georef((size, 0, 0, 0, size, 0), given.crs) if size else None
    job.write_plot(regions, at=given.at, georef=cells)
