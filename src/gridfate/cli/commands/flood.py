"""``gridfate flood``."""

import math
import warnings
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal

import click
import numpy as np
from click import Option

import gridfate as gf
from gridfate import io
from gridfate.cli import memory, summary
from gridfate.cli.job import Job, running
from gridfate.cli.options.common import (
    TABLES,
    Answering,
    HeightOptions,
    MinSize,
    Questions,
    Reading,
)
from gridfate.cli.options.kinds import file, layers, places
from gridfate.cli.options.places import files_among
from gridfate.cli.options.tiles import Tiles, by_tile
from gridfate.cli.options.typed import typed_command
from gridfate.cli.options.wrap import Wrapping
from gridfate.cli.reports.exposure import report_places
from gridfate.cli.reports.timeline import Account, Timeline
from gridfate.errors import plural
from gridfate.grid import Array
from gridfate.history import LEVELS

MOST_STEPS = 1_000_000


@dataclass(frozen=True)
class Options:
    sea: Annotated[tuple[str, ...], places("--sea", "Let the water come from here alone.")]
    track: Annotated[
        Literal["land", "water"] | None,
        Option(
            ["--track"],
            type=click.Choice(["land", "water"]),
            help="Follow the land, which splits (the default), or the water, which merges.",
        ),
    ]
    listed: Annotated[str | None, file("--places", "Say when each of these floods.")]
    mainland: Annotated[
        tuple[str, ...], places("--mainland", "Say when each is cut off from here.")
    ]
    report: Annotated[str | None, file("--report", f"Write a row for each place: {TABLES}.")]
    step: Annotated[
        float | None,
        Option(["--curve-step", "step"], type=float, metavar="S", help="Give --curve even levels."),
    ]
    heights: HeightOptions

    @property
    def has_sea(self) -> bool:
        return bool(self.sea) or self.heights.sea_level is not None


@typed_command("flood")
def command(
    reading: Reading,
    given: Options,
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
      gridfate flood dem.tif --between 88,241 343,112
      gridfate flood topography.nc --wrap x --at 0 --polygons continents.gpkg
      gridfate flood lidar.vrt --chunks 4096 --sea nodata --out level.zarr
    """
    _check(given, asked, reading)
    tiles.refuse(
        {"--volume": reading.volume, "--wrap": wrap, "--min-size": min_size > 1}
        | {"--events": asked.events, "--polygons": asked.polygons}
        | {"--plot": answering.plot, "--animate": asked.animate}
    )
    outputs = asked.outputs() | {"--report": given.report}
    inputs = files_among([*asked.typed_places(), *given.sea, *given.mainland, given.listed])
    with running(reading, answering, layer, outputs, inputs, volumes=True, tiles=tiles) as job:
        main_layer = ("level" if asked.at is None else "depth") if given.has_sea else "labels"
        timeline = Timeline(job, asked, LEVELS, layer, main_layer, wrap)
        mends = given.heights.fill_voids
        extra = (memory.SEA if given.has_sea else 0) + (memory.VOIDS if mends else 0)
        raster = timeline.read(memory.FLOOD, extra, mends)
        sea = timeline.finder.united(given.sea, sea=True) if given.sea else None
        mainland = timeline.place(given.mainland)
        listed = timeline.finder.listed(given.listed) if given.listed else None
        result = gf.flood(
            job.with_values(raster.values),
            sea=sea,
            sea_level=given.heights.sea_level,
            track=given.track or "land",
            connectivity=asked.connectivity,
            min_size=min_size,
            wrap=timeline.wrap,
            height_unit=given.heights.unit,
        )
        job.note_heights(result, given.heights.unit)

        _report_water(job, result, given, asked.at, mainland)
        if listed is not None:
            rows = result.report(listed, mainland=mainland, at=asked.at)
            report_places(job, rows, listed, asked.at, given.report)
        nodata = "open water within the sea, and a wall elsewhere"
        by_sea = given.has_sea and result.shrinking
        never = "the sea never parts them" if by_sea else "nodata keeps them apart"
        account = Account(
            lines=_describe(result),
            facts={},
            nodata=nodata if given.has_sea else "neither land nor water",
            never=never,
            layers={
                "level": lambda: timeline.layer_of_times(
                    "the level at which each cell floods", result.level
                ),
                "depth": lambda: timeline.layer_at(
                    "depth", partial(_depths, result, raster)
                )._replace(of_heights=True),
            },
            curve=lambda: io.curve_table(result, _even_levels(result, given.step)),
            plot=partial(result.plot, places=listed, mainland=mainland),
            animate_until=asked.at if given.has_sea else None,
        )
        if given.has_sea and not given.track:  # Whoever names a sea wants the flood's outline.
            account = account._replace(outlined=("the water", partial(_water_at, result)))
        timeline.answer(result, account)


def _check(given: Options, asked: Questions, reading: Reading) -> None:
    if given.heights.fill_voids and reading.volume:
        raise click.UsageError("--fill-voids is for heights, not for a --volume")
    if given.report and not given.listed:
        raise click.UsageError("--report needs --places")
    if given.mainland and not given.listed and asked.at is None:
        raise click.UsageError("--mainland needs --places or --at")
    if given.step is not None and not (asked.curve and 0 < given.step < np.inf):
        raise click.UsageError("--curve-step must be a positive number, and needs --curve")


def _water_at(result: gf.Flooding, at: float) -> Array:
    with warnings.catch_warnings(action="ignore", category=gf.InputWarning):  # Said already.
        water = gf.flood(
            result.level, track="water", connectivity=result.connectivity, wrap=result.wrap
        )
    return water.labels_at(at)


def _report_water(
    job: Job, result: gf.Flooding, given: Options, at: float | None, mainland: "io.Places | None"
) -> None:
    georef = result.georef
    if given.has_sea:
        named, level = " and ".join(given.sea), given.heights.sea_level
        low = f"what joins {named or 'the border'} at or below {level}"
        job.assumed.append(f"water comes only from the sea ({named if level is None else low})")
    else:
        job.assumed.append("water covers every cell at or below its level")
    if at is None:
        return
    area, volume = result.area_at(at), result.volume_at(at)
    job.facts["flooded"] = {"area": area, "volume": volume if np.isfinite(volume) else None}
    cell = 1 if georef else math.prod(job.raster.spacing or ())  # A voxel's size, if it has one.
    extent = summary.area(area, georef) if georef else plural(round(area / cell), "cell")
    where = " outside the sea" if given.has_sea else ""
    line = f"At level {at}, water covers {extent}{where}"
    line += f", and holds {summary.volume(volume / cell, georef)}." if np.isfinite(volume) else "."
    (job.lines if given.has_sea else job.later_lines).append(line)
    if georef and georef.unit and not job.write.height_unit:
        job.assumed.append("volumes take heights for metres")
    if mainland is not None:
        words, job.facts["cut_off"] = summary.extent(result.cut_off_at(at, mainland), georef)
        verb = summary.agreeing(job.facts["cut_off"]["cells"], "are")
        job.lines.append(f"{words} of dry land {verb} then cut off from the mainland.")


def _depths(result: gf.Flooding, raster: io.Raster, at: float) -> Any:
    return by_tile(_masked_as, result.depth_at(at), raster.values)


def _masked_as(values: Array, other: Array) -> Array:
    return np.ma.MaskedArray(values, np.ma.getmask(other))


def _finite_bounds(levels: Array) -> Array:
    finite = np.ma.masked_invalid(levels).compressed()
    return np.array([[finite.min(), finite.max()] if len(finite) else [np.inf, -np.inf]], float)


def _even_levels(result: gf.Flooding, step: float | None) -> Array | None:
    """The multiples of a step, from below the lowest level to above the highest."""
    if step is None:
        return None
    lows, highs = np.asarray(by_tile(_finite_bounds, result.level, chunks=(1, 2))).reshape(-1, 2).T
    if lows.min() == np.inf:
        return np.zeros(0)
    low, high = np.floor(float(lows.min()) / step), np.ceil(float(highs.max()) / step)
    if not high - low < MOST_STEPS:
        raise click.UsageError(f"--curve-step {step:g} would give over {MOST_STEPS:,} rows")
    return np.array([float(f"{count * step:.15g}") for count in range(int(low), int(high) + 1)])


def _describe(result: gf.History) -> list[str]:
    name, verb = ("land", "split") if result.shrinking else ("water", "merge")
    if result.tiled:
        return [f"The {name}'s {verb}s are not listed, since that needs the grid in memory."]
    if not len(result.times):
        return [f"The {name} never {verb}s: there is no piece of it to count."]
    if not len(result.events):
        large = f" of {result.min_size:,} cells or more" if result.min_size > 1 else ""
        return [f"The {name} never {verb}s: no two parts{large} are ever linked by a neck."]
    times, peak = result.events["time"], result.counts.argmax()
    first, last, count = str(times[0]), str(times[-1]), plural(len(times), verb)
    most = f"{plural(result.counts[peak], 'piece')} at level {result.times[peak]!s}"
    if result.counts[peak] < result.initial_count:
        most = f"{plural(result.initial_count, 'piece')} at the start"
    return [
        f"The {name} first {verb}s at level {first}, and last at {last}.",
        f"{count} in all; at most {most}.",
    ]
