"""Each kind of option in one call: a switch, a file, a number, a place and so on."""

from collections.abc import Callable
from typing import Any

import click
from click import Option


def parse_number(text: str) -> float:
    """A whole number exactly, a colour such as ``#228b22`` as its class, or a real number."""
    text = text.strip()
    if text.startswith("#") and len(text) == 7:
        return int(text[1:], 16)
    try:
        return int(text)
    except ValueError:
        return float(text)


def parsed(parse: Callable[[str], Any], expected: str) -> Callable[..., Any]:
    def callback(_: click.Context, __: click.Parameter, text: str | None) -> Any:
        try:
            return None if text is None else parse(text)
        except ValueError:
            raise click.BadParameter(f"expected {expected}, not {text!r}") from None

    return callback


def classes(name: str, description: str) -> Option:
    parse = parsed(lambda text: [*map(parse_number, text.split(","))], "values such as 23,24,25")
    return Option([name], metavar="V,V", callback=parse, help=description)


def number(name: str, metavar: str, description: str) -> Option:
    parse = parsed(parse_number, "a number")
    return Option([name], metavar=metavar, callback=parse, help=description)


def string(name: str, metavar: str, description: str) -> Option:
    return Option([name], metavar=metavar, help=description)


def file(name: str, description: str) -> Option:
    return string(name, "FILE", description)


def places(name: str, description: str) -> Option:
    """An option for one place, which may be repeated to unite several."""
    return Option([name], multiple=True, metavar="PLACE", help=description)


def layers(*names: str) -> Option:
    return Option(["--layer"], type=click.Choice(names), help="Which raster --out writes.")


def switch(name: str, description: str) -> Option:
    return Option([name], is_flag=True, help=description)


def positive(name: str, description: str, default: int | None = None) -> Option:
    return Option([name], type=click.IntRange(1), default=default, metavar="N", help=description)
