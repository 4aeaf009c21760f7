"""``gridfate erode``."""

from typing import Annotated

from click import Option
from numpy.typing import ArrayLike

import gridfate as gf
from gridfate.cli import memory
from gridfate.cli.job import Job, running
from gridfate.cli.options.common import Answering, Classes, MinSize, Questions, Reading
from gridfate.cli.options.kinds import layers, string
from gridfate.cli.options.places import files_among
from gridfate.cli.options.typed import typed_command
from gridfate.cli.outputs import Layer
from gridfate.cli.reports.timeline import Account, Timeline
from gridfate.errors import blaming, plural
from gridfate.history import YEARS


@typed_command("erode")
def command(
    reading: Reading,
    classes: Classes,
    rate: Annotated[
        str | None, string("--rate", "R|FILE", "Loss for each exposed side a year. Default: 1.")
    ],
    lakes: Annotated[
        bool,
        Option(["--lakes/--no-lakes"], default=True, help="Whether enclosed water melts ice too."),
    ],
    min_size: MinSize,
    asked: Questions,
    layer: Annotated[str | None, layers("melt-year", "labels", "heights", "critical")],
    answering: Answering,
) -> None:
    """Melt heights from their exposed sides: when do they split?

    \b
    Examples:
      gridfate erode thickness.tif --min-size 100 --out melt_year.tif
      gridfate erode cover.tif --select 23,24,25 --events splits.geojson
    """
    inputs = [classes.walls, rate, *files_among(asked.typed_places())]
    with running(reading, answering, layer, asked.outputs(), inputs) as job:
        timeline = Timeline(job, asked, YEARS, layer, "melt-year")
        timeline.read(memory.ERODE, memory.erode_bytes(classes, rate, answering.layers(layer)))
        heights, walls = job.cells_and_walls(classes, asked.locating)
        rates = _rates(job, rate or "1")
        with blaming(reading.file):
            ice = gf.erode(
                job.with_values(heights),
                rate=rates,
                lakes=lakes,
                walls=walls,
                connectivity=asked.connectivity,
                min_size=min_size,
            )
        job.assumed.append("lakes melt their shores" if lakes else "only the outside melts")
        account = Account(
            lines=_describe(ice),
            facts={"split_year": ice.split_year, "gone_year": ice.gone_year},
            nodata="taken as empty",
            never="walls shield the ice that joins them",
            deciding_event=0,
            layers={
                "melt-year": lambda: Layer("melt year", ice.melt_year, never=ice.clock.never),
                "heights": lambda: timeline.layer_at("heights", ice.heights_at),
            },
        )
        timeline.answer(ice, account)


def _rates(job: Job, text: str) -> ArrayLike:
    try:
        rate = float(text)
    except ValueError:
        job.assumed.append(f"rates from {text}")
        return job.read_aligned(text)
    job.assumed.append(f"rate {text}")
    return rate


def _describe(ice: gf.Erosion) -> list[str]:
    if len(ice.events):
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
