"""Options that several commands share."""

from collections.abc import Callable
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def together(*decorators: Decorator) -> Decorator:
    def apply(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def parse_number(text: str) -> float:
    """A whole number exactly, a colour such as ``#228b22`` as its class, or a real number."""
    text = text.strip()
    if text.startswith("#") and len(text) == 7:
        return int(text[1:], 16)
    try:
        return int(text)
    except ValueError:
        return float(text)


def _parsed(parse: Callable[[str], Any], expected: str) -> Callable[..., Any]:
    def callback(_: click.Context, __: click.Parameter, text: str | None) -> Any:
        try:
            return None if text is None else parse(text)
        except ValueError:
            raise click.BadParameter(f"expected {expected}, not {text!r}") from None

    return callback


def _nodata(text: str) -> float | str | None:
    if text.lower() in ("none", "declared"):
        return None if text.lower() == "none" else "declared"
    return text if len(text) == 1 and not text.isdigit() else parse_number(text)


def _classes(name: str, description: str) -> Decorator:
    parse = _parsed(lambda text: [*map(parse_number, text.split(","))], "values such as 23,24,25")
    return click.option(name, metavar="V,V", callback=parse, help=description)


def output(name: str, description: str) -> Decorator:
    return click.option(name, metavar="FILE", help=description)


def layer(*names: str) -> Decorator:
    return click.option("--layer", type=click.Choice(names), help="Which raster --out writes.")


reading = together(
    click.argument("file"),
    click.option("--band", help="The band or variable, if the file has several."),
    click.option(
        "--nodata",
        metavar="V",
        default="declared",
        callback=_parsed(_nodata, "a number or 'none'"),
        help="Replace the file's nodata value; 'none' drops it.",
    ),
    click.option("--header/--no-header", default=None, help="Whether text begins with a header."),
    click.option("--crs", help="The coordinate system, such as EPSG:4326, if the file lacks it."),
)
classes = together(
    _classes("--select", "Take these classes as the solid or source cells."),
    _classes("--wall-values", "Take these classes as walls."),
    click.option("--walls", metavar="FILE", help="A raster whose non-zero cells are walls."),
)
min_size = click.option(
    "--min-size", type=click.IntRange(1), default=1, metavar="N", help="Ignore smaller pieces."
)
xy = click.option("--xy", is_flag=True, help="Places are map coordinates X,Y.")
history = together(
    click.option(
        "--connectivity", type=click.Choice([4, 8]), help="Join by sides (4) or corners too (8)."
    ),
    click.option(
        "--between",
        nargs=2,
        metavar="A B",
        help="When two places part or join. A place is ROW,COL, top, bottom, left or right.",
    ),
    click.option("--from", "origin", metavar="A", help="The same, from a place to every cell."),
    xy,
    click.option(
        "--at", metavar="T", callback=_parsed(parse_number, "a number"), help="A year or level."
    ),
    output("--events", "Write every split or merge: .csv or .geojson."),
    output("--curve", "Write the count over time: .csv."),
    output("--animate", "Write an animation: .gif."),
)
answering = together(
    output("--out", "Write a raster: .tif, .zarr or .npy."),
    output("--plot", "Write a picture: .png, .svg or .pdf."),
    click.option("--overwrite", is_flag=True, help="Replace output files that exist."),
    click.option("--json", is_flag=True, help="Print the answer as JSON."),
    click.option("--threads", type=click.IntRange(1), metavar="N", help="Default: one a core."),
)
