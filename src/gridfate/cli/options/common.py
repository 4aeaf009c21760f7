"""The groups of options that the raster commands share."""

import math
from dataclasses import dataclass
from typing import Annotated

import click
from click import Option

from gridfate.cli.options.kinds import (
    classes,
    file,
    number,
    parse_number,
    parsed,
    places,
    positive,
    string,
    switch,
)

TABLES = ".csv, .geojson or .gpkg"


def _cell_sides(text: str) -> tuple[float, float]:
    height, width = map(float, text.split(",") if "," in text else [text, text])
    if not (0 < height < math.inf and 0 < width < math.inf):
        raise ValueError(text)
    return height, width


def _nodata(text: str) -> float | list[float] | str | None:
    if text.lower() in ("none", "declared"):
        return None if text.lower() == "none" else "declared"
    if len(text) == 1 and not text.isdigit():
        return text
    return [*map(parse_number, text.split(","))] if "," in text else parse_number(text)


def _times(text: str) -> list[float]:
    return list(dict.fromkeys(map(parse_number, text.split(","))))


def _shape(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.lower().replace("x", ",").split(",")))


def _layers_and_files(
    context: click.Context, option: click.Parameter, pairs: tuple[tuple[str, str], ...]
) -> tuple[tuple[str, str], ...]:
    """Each command has layers of its own, which its ``--layer`` lists."""
    [names] = (own.type for own in context.command.params if own.name == "layer")
    return tuple((names.convert(layer, option, context), path) for layer, path in pairs)


NameColumn = Annotated[
    str | None, string("--name-column", "NAME", "The column that names the places.")
]
Culverts = Annotated[
    tuple[str, ...],
    Option(["--culverts"], multiple=True, metavar="FILE", help="Lines that water passes along."),
]
Outlets = Annotated[
    tuple[str, ...], places("--outlets", "Water also leaves here: a sinkhole, a closed lake.")
]
MinSize = Annotated[int, positive("--min-size", "Ignore smaller pieces.", 1)]
Spacing = Annotated[
    tuple[float, float] | None,
    Option(
        ["--spacing"],
        metavar="H[,W]",
        callback=parsed(_cell_sides, "a positive size, or HEIGHT,WIDTH"),
        help="A cell's height and width in metres. Default: the file's.",
    ),
]


@dataclass(frozen=True)
class HeightOptions:
    """How to take a grid of heights."""

    unit: Annotated[
        str | None,
        Option(
            ["--height-unit"],
            type=click.Choice(["m", "cm", "ft", "us-ft"], case_sensitive=False),
            help="The unit of heights, levels and depths. Default: the file's, or else m.",
        ),
    ]
    fill_voids: Annotated[
        bool, switch("--fill-voids", "Give enclosed nodata the nearest height that is known.")
    ]
    sea_level: Annotated[
        float | None,
        number("--sea-level", "L", "Cells at or below L that join the border or --sea are sea."),
    ]


@dataclass(frozen=True)
class Locating:
    """How places are given."""

    xy: Annotated[bool, switch("--xy", "Places are map coordinates X,Y.")]
    lonlat: Annotated[bool, switch("--lonlat", "Places are degrees LON,LAT.")]
    columns: Annotated[
        str | None, string("--columns", "X,Y", "A CSV's coordinates, by name or number.")
    ]
    place_crs: Annotated[
        str | None, string("--place-crs", "CRS", "The system of files of places that lack one.")
    ]


@dataclass(frozen=True)
class Reading:
    """The input, and how to read it."""

    file: Annotated[str, click.Argument(["file"])]
    band: Annotated[
        str | None,
        Option(["--band"], help="The band, page, variable or member, if there are several."),
    ]
    nodata: Annotated[
        float | list[float] | str | None,
        Option(
            ["--nodata"],
            metavar="V,V",
            default="declared",
            callback=parsed(_nodata, "a number, several with commas between, or 'none'"),
            help="Replace the file's nodata value with one or more; 'none' drops it.",
        ),
    ]
    header: Annotated[
        bool | None,
        Option(["--header/--no-header"], default=None, help="Whether text begins with a header."),
    ]
    crs: Annotated[
        str | None,
        Option(["--crs"], help="The coordinate system, such as EPSG:4326, if the file lacks it."),
    ]
    volume: Annotated[bool, switch("--volume", "Pages, bands or the first axis are planes.")]
    shape: Annotated[
        tuple[int, ...] | None,
        Option(
            ["--shape"],
            metavar="[PLANES,]ROWS,COLS",
            callback=parsed(_shape, "sizes such as 400,500,600"),
            help="The shape of a file of raw cells.",
        ),
    ]
    dtype: Annotated[
        str | None, string("--dtype", "TYPE", "Their type: uint8, or big-endian '>uint16'.")
    ]
    text_encoding: Annotated[
        str | None,
        string("--text-encoding", "NAME", "Of text that is not in Unicode: cp1252, cp949."),
    ]


@dataclass(frozen=True)
class Classes:
    """Which cells take part, and which are walls."""

    select: Annotated[
        list[float] | None, classes("--select", "Take these classes as the solid or source cells.")
    ]
    wall_values: Annotated[
        list[float] | None, classes("--wall-values", "Take these classes as walls.")
    ]
    walls: Annotated[str | None, file("--walls", "Walls: shapes, or a raster's non-zero cells.")]


@dataclass(frozen=True)
class Questions:
    """What can be asked of any history."""

    connectivity: Annotated[
        int | None,
        Option(
            ["--connectivity"],
            type=click.Choice([4, 8, 6, 18, 26]),
            help="Join by sides (4) or corners too (8). In a volume: 6, 18 or 26.",
        ),
    ]
    between: Annotated[
        tuple[str, str] | None,
        Option(
            ["--between"],
            nargs=2,
            metavar="A B",
            help="When and where two places part or join. A place is ROW,COL, a file, top, "
            "bottom, left, right, edges or nodata; in a volume, PLANE,ROW,COL, front or back too.",
        ),
    ]
    origin: Annotated[tuple[str, ...], places("--from", "The same, from a place to every cell.")]
    locating: Locating
    times: Annotated[
        list[float] | None,
        Option(
            ["--at"],
            metavar="T,T",
            callback=parsed(_times, "a number, or several with commas between"),
            help="A year, level, radius or rainfall in mm, or several.",
        ),
    ]
    events: Annotated[str | None, file("--events", f"Write every split or merge: {TABLES}.")]
    polygons: Annotated[str | None, file("--polygons", f"Write the pieces --at a time: {TABLES}.")]
    curve: Annotated[str | None, file("--curve", "Write the count, and more, over time: .csv.")]
    animate: Annotated[str | None, file("--animate", "Write an animation: .gif.")]

    @property
    def at(self) -> float | None:
        """The time of the picture: of several, the latest."""
        return max(self.times) if self.times else None

    def outputs(self) -> dict[str, str | None]:
        tables = {"--events": self.events, "--polygons": self.polygons, "--curve": self.curve}
        return tables | {"--animate": self.animate}

    def typed_places(self) -> list[str]:
        return [*(self.between or ()), *self.origin]


@dataclass(frozen=True)
class Answering:
    """How to work, and where the answer goes."""

    out: Annotated[str | None, file("--out", "Write a raster: .tif, .nc, .zarr or .npy.")]
    write: Annotated[
        tuple[tuple[str, str], ...],
        Option(
            ["--write"],
            nargs=2,
            multiple=True,
            metavar="LAYER FILE",
            callback=_layers_and_files,
            help="Write another layer too. It may be repeated.",
        ),
    ]
    plot: Annotated[str | None, file("--plot", "Write a picture: .png, .svg or .pdf.")]
    page: Annotated[str | None, file("--page", "Write a web page to explore and to send: .html.")]
    zoom: Annotated[tuple[str, ...], places("--zoom", "Draw only the map round this place.")]
    overwrite: Annotated[bool, switch("--overwrite", "Replace output files that exist.")]
    json: Annotated[bool, switch("--json", "Print the answer as JSON.")]
    threads: Annotated[int | None, positive("--threads", "Default: one a core.")]

    def layers(self, for_out: str | None) -> dict[str, str]:
        """The layers that are asked for, each with the words that ask for it."""
        written = {layer: f"--write {layer}" for layer, _ in self.write}
        return written | ({for_out: f"--layer {for_out}"} if for_out else {})
