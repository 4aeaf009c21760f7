"""``gridfate flood``."""

from typing import Annotated, Literal

import click

import gridfate as gf
from gridfate.cli.appetite import FLOOD
from gridfate.cli.job import running
from gridfate.cli.options import Answering, MinSize, Questions, Reading, layers
from gridfate.cli.places import files_among
from gridfate.cli.timeline import Account, Timeline
from gridfate.cli.typed import typed_command
from gridfate.errors import plural
from gridfate.history import LEVELS


@typed_command("flood")
def command(
    reading: Reading,
    track: Annotated[
        Literal["land", "water"],
        click.Option(
            ["--track"],
            type=click.Choice(["land", "water"]),
            default="land",
            help="Follow the land, which splits (the default), or the water, which merges.",
        ),
    ],
    min_size: MinSize,
    asked: Questions,
    layer: Annotated[str | None, layers("labels", "critical")],
    answering: Answering,
) -> None:
    """At what level is it cut off? Raise water over a surface.

    \b
    Examples:
      gridfate flood dem.tif --between 88,241 343,112
      gridfate flood dem.tif --track water --from left --out reached_at.tif
      gridfate flood dem.tif --at 500 --out islands.tif
    """
    with running(reading, answering, layer, asked.outputs(), files_among(asked.places())) as job:
        timeline = Timeline(job, asked, LEVELS, layer, "labels")
        surface = timeline.read(FLOOD).values
        result = gf.flood(surface, track=track, connectivity=asked.connectivity, min_size=min_size)
        job.assumed.append("water covers every cell at or below its level")
        account = Account(
            lines=_describe(result),
            facts={},
            nodata="neither land nor water",
            never="nodata keeps them apart",
        )
        timeline.answer(result, account)


def _describe(result: gf.History) -> list[str]:
    name, verb = ("land", "split") if result.shrinking else ("water", "merge")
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
