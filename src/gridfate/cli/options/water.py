"""The options of ``flood``."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

import click
from click import Option

from gridfate.cli.options.common import (
    TABLES,
    Culverts,
    HeightOptions,
    NameColumn,
    Questions,
    Reading,
)
from gridfate.cli.options.kinds import file, number, places, string
from gridfate.cli.options.places import files_among
from gridfate.cli.options.quantities import LENGTHS, Quantity, quantity


@dataclass(frozen=True)
class PlaceOptions:
    """The places to report on."""

    files: Annotated[
        tuple[str, ...],
        Option(["--places"], multiple=True, metavar="FILE", help="Say when each of these floods."),
    ]
    name_column: NameColumn
    floor: Annotated[str | None, string("--floor", "COLUMN", "The height of each one's floor.")]
    around: Annotated[
        Quantity | None, quantity("--around", "D", LENGTHS, "Measure each with the cells within D.")
    ]
    report: Annotated[str | None, file("--report", f"Write a row for each place: {TABLES}.")]

    def check(self) -> None:
        given = {"--report": self.report, "--name-column": self.name_column}
        for flag, value in (given | {"--floor": self.floor, "--around": self.around}).items():
            if value and not self.files:
                raise click.UsageError(f"{flag} needs --places")


@dataclass(frozen=True)
class WaterOptions:
    sea: Annotated[tuple[str, ...], places("--sea", "Let the water come from here alone.")]
    heights: HeightOptions
    culverts: Culverts
    tide: Annotated[str | None, file("--tide", "A raster that is added to the water's level.")]
    min_depth: Annotated[
        float | None, number("--min-depth", "D", "Ground counts as wet from this depth on.")
    ]
    track: Annotated[
        Literal["land", "water"] | None,
        Option(
            ["--track"],
            type=click.Choice(["land", "water"]),
            help="Follow the land, which splits (the default), or the water, which merges.",
        ),
    ]
    listed: PlaceOptions
    mainland: Annotated[
        tuple[str, ...], places("--mainland", "Say when each is cut off from here.")
    ]
    step: Annotated[
        float | None,
        Option(["--curve-step", "step"], type=float, metavar="S", help="Give --curve even levels."),
    ]

    @property
    def has_sea(self) -> bool:
        return bool(self.sea) or self.heights.sea_level is not None

    def inputs(self) -> list[str | None]:
        named = *self.sea, *self.mainland, *self.listed.files, *self.culverts
        return [*files_among(named), self.tide]

    def check(self, asked: Questions, reading: Reading) -> None:
        self.listed.check()
        if self.heights.fill_voids and reading.volume:
            raise click.UsageError("--fill-voids is for heights, not for a --volume")
        if self.culverts and not self.has_sea:
            raise click.UsageError("--culverts needs --sea or --sea-level")
        if self.mainland and not self.listed.files and asked.at is None:
            raise click.UsageError("--mainland needs --places or --at")
        if self.step is not None and not (asked.curve and 0 < self.step < math.inf):
            raise click.UsageError("--curve-step must be a positive number, and needs --curve")
