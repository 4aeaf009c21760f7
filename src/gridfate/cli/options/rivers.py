"""Options that ``route`` and ``drain`` share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import click
from click import Option

import gridfate as gf
from gridfate.cli.options.common import TABLES, Locating, NameColumn, Spacing
from gridfate.cli.options.kinds import file, places, positive, string, switch
from gridfate.cli.options.places import files_among, is_cell
from gridfate.cli.options.quantities import AREAS, LENGTHS, Quantity, quantity
from gridfate.cli.options.tiles import Tiles
from gridfate.cli.sizes import KM2

LAYERS = (
    "labels",
    "steps",
    "accumulation",
    "catchment",
    "gauges",
    "area",
    "length",
    "upstream-length",
)
STREAM_LAYERS = ("order", "distance", "reaches")
IN_MEMORY = ("length", "upstream-length", "order", "reaches")
STREAM_RULES = "--stream-area or --stream-cells, or else --streams-through"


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
    name_column: NameColumn
    locating: Locating
    snap: Annotated[
        Quantity | None,
        quantity("--snap", "R", LENGTHS, "Move each to the largest river within R: 500 (m), 2km."),
    ]
    snap_to_streams: Annotated[
        bool, switch("--snap-to-streams", "Move each to the nearest stream within --snap instead.")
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
    through: Annotated[
        tuple[str, ...],
        places("--streams-through", "Your own streams: these cells, and all below them."),
    ]
    streams: Annotated[str | None, file("--streams", f"Write the streams as lines: {TABLES}.")]
    sinks: Annotated[str | None, file("--sinks", f"Write every basin's sink: {TABLES}.")]
    basins: Annotated[str | None, file("--basins", "Write the same table, as polygons.")]
    weights: Annotated[
        str | None, file("--weights", "Accumulate this raster, such as rain, in place of cells.")
    ]

    def outputs(self) -> dict[str, str | None]:
        gauged = {"--catchments": self.catchments, "--report": self.report}
        return gauged | {"--streams": self.streams, "--sinks": self.sinks, "--basins": self.basins}

    def inputs(self) -> list[str]:
        return [
            *files_among([self.gauges, *self.catchment, *self.through]),
            *filter(None, [self.weights]),
        ]

    @property
    def has_one_cell(self) -> bool:
        """Whether that is the form of ``--catchment``."""
        return len(self.catchment) == 1 and is_cell(self.catchment[0])

    @property
    def has_streams(self) -> bool:
        return bool(self.stream_area or self.stream_cells or self.through)

    @property
    def radius(self) -> float | None:
        return self.snap.amount if self.snap else None

    def snapping(self, streams: "gf.Streams | None") -> dict[str, Any]:
        """For `Drainage.gauges`, to which a radius of 0 says more than none."""
        onto = streams if self.snap_to_streams else None
        return {"radius": self.radius, "onto": onto} if self.snap else {}

    @property
    def min_area(self) -> float | None:
        """In square metres."""
        area = self.stream_area
        return area.amount * (1 if area.has_unit else KM2) if area else None

    def check(self, layers: Mapping[str, str], plot: str | None, tiles: Tiles) -> None:
        """Refuse an option that lacks the one that it builds on, or that cannot go with tiles.

        `layers` are as `Answering.layers` gives them.
        """
        if sum(map(bool, (self.stream_area, self.stream_cells, self.through))) > 1:
            raise click.UsageError(
                "streams begin either at --stream-area or at --stream-cells, "
                "or run --streams-through a place"
            )
        if self.min_area == 0:
            raise click.UsageError("--stream-area must be more than 0")
        weighed = self.gauges or "accumulation" in layers
        by_streams = (
            (layers.get(name), name in layers, STREAM_RULES, self.has_streams)
            for name in (*STREAM_LAYERS, "hand")
        )
        for flag, given, needed, there in (
            (layers.get("catchment"), "catchment" in layers, "--catchment", self.catchment),
            (layers.get("gauges"), "gauges" in layers, "--gauges", self.gauges),
            *by_streams,
            ("--streams", self.streams, STREAM_RULES, self.has_streams),
            ("--snap", self.radius, "--gauges or --catchment", self.gauges or self.catchment),
            ("--snap-to-streams", self.snap_to_streams, STREAM_RULES, self.has_streams),
            ("--snap-to-streams", self.snap_to_streams, "--snap, of more than 0", self.radius),
            ("--catchments", self.catchments, "--gauges", self.gauges),
            ("--report", self.report, "--gauges", self.gauges),
            ("--name-column", self.name_column, "--gauges", self.gauges),
            ("--area-column", self.area_column, "--gauges", self.gauges),
            ("--area-column", self.area_column, "--snap, to say how far to look", self.snap),
            ("--weights", self.weights, "--gauges, or the layer accumulation", weighed),
        ):
            if given and not there:
                raise click.UsageError(f"{flag} needs {needed}")
        tiles.refuse(
            {
                "--streams": self.streams,
                "--basins": self.basins,
                "--plot with streams": plot and self.has_streams,
                "a --catchment of several cells": self.catchment and not self.has_one_cell,
            }
            | {words: name in IN_MEMORY for name, words in layers.items()}
        )
