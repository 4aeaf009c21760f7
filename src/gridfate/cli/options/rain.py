"""The options of ``rain``."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Annotated

import click
from click import Option

from gridfate.cli.options.common import (
    TABLES,
    Culverts,
    HeightOptions,
    MinSize,
    Outlets,
    Questions,
    Spacing,
)
from gridfate.cli.options.kinds import file, parse_number, parsed, string
from gridfate.cli.options.places import files_among, is_file
from gridfate.cli.options.water import PlaceOptions


def _number_or_text(text: str) -> float | str:
    with suppress(ValueError):
        return parse_number(text)
    return text


def _number_or_file(text: str) -> float | str:
    return text if is_file(text) else parse_number(text)


@dataclass(frozen=True)
class RainQuestions(Questions):
    """Ponds are always joined over eight neighbours, so that is no option."""

    connectivity: int = field(default=8, init=False)


@dataclass(frozen=True)
class RainOptions:
    runoff: Annotated[
        float | str,
        Option(
            ["--runoff"],
            default="1",
            metavar="SHARE|FILE",
            callback=parsed(_number_or_file, "a number such as 0.5, or a file"),
            help="The share of the rain that runs off: a number, a raster, or a CSV for --cover.",
        ),
    ]
    cover: Annotated[str | None, file("--cover", "Land cover, whose classes --runoff lists.")]
    runoff_columns: Annotated[
        str | None, string("--runoff-columns", "CLASS,SHARE", "Those columns, by name or number.")
    ]
    min_depth: Annotated[
        float | str,
        Option(
            ["--min-depth"],
            default="5 cm",
            metavar="D",
            callback=parsed(_number_or_text, "a depth"),
            help="Ground is wet under more than this, as in 0.1 or 4in. Default: 5cm.",
        ),
    ]
    min_size: MinSize
    heights: HeightOptions
    spacing: Spacing
    culverts: Culverts
    outlets: Outlets
    listed: PlaceOptions
    ponds: Annotated[str | None, file("--ponds", f"Write the ponds --at a rainfall: {TABLES}.")]
    catchments: Annotated[
        str | None, file("--catchments", f"Write the ground that drains to each: {TABLES}.")
    ]

    @property
    def runoff_file(self) -> str | None:
        return self.runoff if isinstance(self.runoff, str) else None

    def inputs(self) -> list[str | None]:
        named = *self.outlets, *self.listed.files, *self.culverts
        return [*files_among(named), self.runoff_file, self.cover]

    def outputs(self) -> dict[str, str | None]:
        tables = {"--ponds": self.ponds, "--catchments": self.catchments}
        return tables | {"--report": self.listed.report}

    def check(self, asked: Questions) -> None:
        self.listed.check()
        if self.cover and not self.runoff_file:
            raise click.UsageError("--cover needs --runoff, with a table of its classes")
        if self.runoff_columns and not self.cover:
            raise click.UsageError("--runoff-columns goes with --cover")
        for flag, path in (("--ponds", self.ponds), ("--catchments", self.catchments)):
            if path and not asked.times:
                raise click.UsageError(
                    f"{flag} needs --at: a rainfall in mm, or inf for full ponds"
                )
