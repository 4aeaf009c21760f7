"""``gridfate erode``."""

from typing import Any

import click

import gridfate as gf
from gridfate.cli import options
from gridfate.cli.job import Job, running
from gridfate.cli.timeline import Timeline
from gridfate.errors import plural
from gridfate.io.reading import blaming


@click.command("erode")
@options.reading
@options.classes
@click.option("--rate", metavar="R|FILE", help="Loss for each exposed side a year. Default: 1.")
@click.option("--lakes/--no-lakes", default=True, help="Whether enclosed water melts ice too.")
@options.min_size
@options.history
@options.layer("melt-year", "labels", "heights", "critical")
@options.answering
def command(**given: Any) -> None:
    """When does it split? Melt a grid of heights from its exposed sides.

    \b
    Examples:
      gridfate erode thickness.tif --min-size 100 --out melt_year.tif
      gridfate erode cover.tif --select 23,24,25 --events splits.geojson
    """
    with running(given) as job:
        timeline = Timeline(job, "melt-year")
        timeline.read()
        heights, walls = job.cells_and_walls()
        rate, lakes = _rate(job), given["lakes"]
        with blaming(given["file"]):
            pieces = {name: given[name] for name in ("connectivity", "min_size")}
            ice = gf.erode(heights, rate=rate, lakes=lakes, walls=walls, **pieces)
        job.assumed.append("lakes melt their shores" if lakes else "only the outside melts")
        facts = {"split_year": ice.split_year, "gone_year": ice.gone_year}
        timeline.answer(ice, _describe(ice), "taken as empty", **facts)


def _rate(job: Job) -> Any:
    text = job.options.rate or "1"
    try:
        rate = float(text)
    except ValueError:
        job.assumed.append(f"rates from {text}")
        return job.read_aligned(text)
    job.assumed.append(f"rate {text}")
    return rate


def _describe(ice: gf.Erosion) -> list[str]:
    if ice.split_year is not None:
        answer = f"First split in year {ice.split_year}."
    elif ice.gone_year == 0:
        return ["Never splits: no cell is solid."]
    elif ice.min_size > 1:
        answer = f"Never splits: no piece leaves two parts of {ice.min_size:,} cells or more."
    else:
        answer = "Never splits: each piece stays whole for as long as it lasts."
    end = "walls shield some for ever" if ice.gone_year is None else f"gone in year {ice.gone_year}"
    counts = plural(ice.initial_count, "piece"), plural(len(ice.events), "split")
    return [answer, f"{counts[0]} in year 0; {counts[1]} in all; {end}."]
