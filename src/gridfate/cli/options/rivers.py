"""Options that ``route`` and ``drain`` share."""

from dataclasses import dataclass
from typing import Annotated, Any

import click
from click import Option

import gridfate as gf
from gridfate.cli.options.common import TABLES, Locating, Spacing
from gridfate.cli.options.kinds import file, places, positive, string
from gridfate.cli.options.places import files_among, is_cell
from gridfate.cli.options.quantities import AREAS, LENGTHS, Quantity, quantity
from gridfate.cli.options.tiles import Tiles
from gridfate.cli.sizes import KM2

LAYERS = ("labels", "steps", "accumulation", "catchment", "area", "length", "gauges")
STREAM_LAYERS = ("order", "distance")


def encodings(description: str) -> Option:
    names = click.Choice(list(gf.ENCODINGS), case_sensitive=False)
    return Option(["--encoding"], type=names, help=description)


@dataclass(frozen=True)
class RiverOptions:
    """What can be asked of any drainage."""

    south_up: Annotated[
        bool | None,
        Option(
            ["--south-up/--north-up"], default=None, help="Default: as the file's transform says."
        ),
    ]
    spacing: Spacing
    catchment: Annotated[
        tuple[str, ...], places("--catchment", "Measure what drains through a place: ROW,COL.")
    ]
    gauges: Annotated[str | None, file("--gauges", "Measure what drains to each point of a file.")]
    locating: Locating
    snap: Annotated[
        Quantity | None,
        quantity("--snap", "R", LENGTHS, "Move each to the largest river within R: 500 (m), 2km."),
    ]
    area_column: Annotated[
        str | None, string("--area-column", "NAME", "Snap to the km² in this column instead.")
    ]
    catchments: Annotated[
        str | None, file("--catchments", f"Write the gauges' catchments as polygons: {TABLES}.")
    ]
    report: Annotated[str | None, file("--report", "Write the same table, as the snapped points.")]
    stream_area: Annotated[
        Quantity | None,
        quantity("--stream-area", "KM2", AREAS, "Streams begin where this drains: 5 (km²), 20ha."),
    ]
    stream_cells: Annotated[int | None, positive("--stream-cells", "The same, in cells.")]
    streams: Annotated[str | None, file("--streams", f"Write the streams as lines: {TABLES}.")]
    sinks: Annotated[str | None, file("--sinks", f"Write every basin's sink: {TABLES}.")]
    basins: Annotated[str | None, file("--basins", "Write the same table, as polygons.")]

    def outputs(self) -> dict[str, str | None]:
        gauged = {"--catchments": self.catchments, "--report": self.report}
        return gauged | {"--streams": self.streams, "--sinks": self.sinks, "--basins": self.basins}

    def inputs(self) -> list[str]:
        return files_among([self.gauges, *self.catchment])

    @property
    def has_one_cell(self) -> bool:
        """Whether that is the form of ``--catchment``."""
        return len(self.catchment) == 1 and is_cell(self.catchment[0])

    @property
    def has_streams(self) -> bool:
        return bool(self.stream_area or self.stream_cells)

    @property
    def radius(self) -> float | None:
        return self.snap.amount if self.snap else None

    @property
    def snapping(self) -> dict[str, Any]:
        """For `Drainage.gauges`, to which a radius of 0 says more than none."""
        return {"radius": self.radius} if self.snap else {}

    @property
    def min_area(self) -> float | None:
        """In square metres."""
        area = self.stream_area
        return area.amount * (1 if area.has_unit else KM2) if area else None

    def check(self, layer: str | None, tiles: Tiles) -> None:
        """Refuse an option that lacks the one that it builds on, or that cannot go with tiles."""
        if self.stream_area and self.stream_cells:
            raise click.UsageError("streams begin either at --stream-area or at --stream-cells")
        if self.min_area == 0:
            raise click.UsageError("--stream-area must be more than 0")
        threshold = "--stream-area or --stream-cells"
        for flag, given, needed, there in (
            ("--layer catchment", layer == "catchment", "--catchment", self.catchment),
            ("--layer gauges", layer == "gauges", "--gauges", self.gauges),
            (f"--layer {layer}", layer in (*STREAM_LAYERS, "hand"), threshold, self.has_streams),
            ("--streams", self.streams, threshold, self.has_streams),
            ("--snap", self.radius, "--gauges or --catchment", self.gauges or self.catchment),
            ("--catchments", self.catchments, "--gauges", self.gauges),
            ("--report", self.report, "--gauges", self.gauges),
            ("--area-column", self.area_column, "--gauges", self.gauges),
            ("--area-column", self.area_column, "--snap, to say how far to look", self.snap),
        ):
            if given and not there:
                raise click.UsageError(f"{flag} needs {needed}")
        tiles.refuse(
            {
                "--stream-area": self.stream_area,
                "--stream-cells": self.stream_cells,
                "--basins": self.basins,
                "--layer length": layer == "length",
                "a --catchment of several cells": self.catchment and not self.has_one_cell,
            }
        )
